# @package _global_
# Sampling as in the checkpoint's generation config.
defaults: [/model_base, _self_]
model:
  name: llama3-8b
  id: meta-llama/Meta-Llama-3-8B-Instruct
  context: 8192
  parameters: 8.0
  gated: true
sampling:
  top_p: 0.9
