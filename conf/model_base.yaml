# @package _global_
# The keys that every file in model/ starts from.
model:
  name: ???            # its label in the tables
  id: ???              # a hub id, a folder, or the name that a server knows
  revision: null
  quantization: null
  thinking: null       # the chat template's switch
  system_prompt: null
  context: null        # in tokens; null is the checkpoint's own
  parameters: null     # in billions
  gated: false
  toy: false           # too small for its results to mean much
  gpus: 1              # what a cluster job asks for
sampling:              # null is left to the checkpoint or the server
  temperature: 0.6
  top_p: 0.95
  top_k: 0
  min_p: 0.0
  presence_penalty: 0.0
  repetition_penalty: 1.0
  max_tokens: null     # null is what the context leaves
