# @package _global_
# Sampling as published for thinking mode. The checkpoint allows 40,960 tokens; 32,768 is native.
model:
  name: qwen3-8b
  id: Qwen/Qwen3-8B
  revision: null
  quantization: null
  thinking: true
  system_prompt: null
  context: 32768
  parameters: 8.2
  gated: false
  toy: false
  gpus: 1
sampling:
  temperature: 0.6
  top_p: 0.95
  top_k: 20
  min_p: 0.0
  presence_penalty: 0.0
  repetition_penalty: 1.0
  max_tokens: null
