# @package _global_
# Sampling as published for the 3.5 family. Its chat template opens the thinking.
# On a small GPU, lower model.context.
defaults: [/model_base, _self_]
model:
  name: qwen3.5-9b
  id: Qwen/Qwen3.5-9B
  thinking: true
  context: 262144
  parameters: 9.0
sampling:
  temperature: 1.0
  top_k: 20
  presence_penalty: 1.5
