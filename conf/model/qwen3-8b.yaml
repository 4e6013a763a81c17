# @package _global_
# Sampling as published for thinking mode. The checkpoint allows 40,960 tokens; 32,768 is native.
defaults: [/model_base, _self_]
model:
  name: qwen3-8b
  id: Qwen/Qwen3-8B
  thinking: true
  context: 32768
  parameters: 8.2
sampling:
  top_k: 20
