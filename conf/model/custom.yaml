# @package _global_
# Any other model: model.id is a hub id, a folder, or the name that a server knows.
# A sampling setting of null is left to the checkpoint or the server.
model:
  name: ${model.id}
  id: ???
  revision: null
  quantization: null
  thinking: null
  system_prompt: null
  context: null
  parameters: null
  gated: false
  toy: false
  gpus: 1
sampling:
  temperature: 0.6
  top_p: 0.95
  top_k: null
  min_p: null
  presence_penalty: null
  repetition_penalty: null
  max_tokens: null
