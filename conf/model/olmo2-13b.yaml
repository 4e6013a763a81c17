# @package _global_
# The sampling is our choice: that of the Llama models, with which it is compared.
model:
  name: olmo2-13b
  id: allenai/OLMo-2-1124-13B-Instruct
  revision: null
  quantization: null
  thinking: null
  system_prompt: null
  context: 4096
  parameters: 13.7
  gated: false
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
