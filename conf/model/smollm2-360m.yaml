# @package _global_
# Small enough for a CPU. It rambles, so it has a token budget.
defaults: [/model_base, _self_]
model:
  name: smollm2-360m
  id: HuggingFaceTB/SmolLM2-360M-Instruct
  context: 8192
  parameters: 0.362
  toy: true
  gpus: 0
sampling:
  top_p: 0.9
  max_tokens: 640
