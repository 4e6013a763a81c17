# @package _global_
# Sampling as in the checkpoint's generation config.
model:
  name: llama3-8b
  id: meta-llama/Meta-Llama-3-8B-Instruct
  revision: null
  quantization: null
  thinking: null
  system_prompt: null
  context: 8192
  parameters: 8.0
  gated: true
  toy: false
  gpus: 1
sampling:
  temperature: 0.6
  top_p: 0.9
  top_k: 0
  min_p: 0.0
  presence_penalty: 0.0
  repetition_penalty: 1.0
  max_tokens: null
