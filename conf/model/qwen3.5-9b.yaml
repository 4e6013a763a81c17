# @package _global_
# Sampling as published for the 3.5 family. Its chat template opens the thinking.
# On a small GPU, lower model.context.
model:
  name: qwen3.5-9b
  id: Qwen/Qwen3.5-9B
  revision: null
  quantization: null
  thinking: true
  system_prompt: null
  context: 262144
  parameters: 9.0
  gated: false
  toy: false
  gpus: 1
sampling:
  temperature: 1.0
  top_p: 0.95
  top_k: 20
  min_p: 0.0
  presence_penalty: 1.5
  repetition_penalty: 1.0
  max_tokens: null
