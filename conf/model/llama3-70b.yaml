# @package _global_
# Sampling as in the checkpoint's generation config. Four GPUs of 48 GB or more hold it.
model:
  name: llama3-70b
  id: meta-llama/Meta-Llama-3-70B-Instruct
  revision: null
  quantization: null
  thinking: null
  system_prompt: null
  context: 8192
  parameters: 70.6
  gated: true
  toy: false
  gpus: 4
sampling:
  temperature: 0.6
  top_p: 0.9
  top_k: 0
  min_p: 0.0
  presence_penalty: 0.0
  repetition_penalty: 1.0
  max_tokens: null
