# @package _global_
# Any other model: model.id is a hub id, a folder, or the name that a server knows.
defaults: [/model_base, _self_]
model:
  name: ${model.id}
sampling:
  top_k: null
  min_p: null
  presence_penalty: null
  repetition_penalty: null
