# @package _global_
# Sampling as in the checkpoint's generation config. Four GPUs of 48 GB or more hold it.
defaults: [/model_base, _self_]
model:
  name: llama3-70b
  id: meta-llama/Meta-Llama-3-70B-Instruct
  context: 8192
  parameters: 70.6
  gated: true
  gpus: 4
sampling:
  top_p: 0.9
