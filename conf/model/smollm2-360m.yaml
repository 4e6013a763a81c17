# @package _global_
# Small enough for a CPU. It rambles, so it has a token budget.
model:
  name: smollm2-360m
  id: HuggingFaceTB/SmolLM2-360M-Instruct
  revision: null
  quantization: null
  thinking: null
  system_prompt: null
  context: 8192
  parameters: 0.362
  gated: false
  toy: true
  gpus: 0
sampling:
  temperature: 0.6
  top_p: 0.9
  top_k: 0
  min_p: 0.0
  presence_penalty: 0.0
  repetition_penalty: 1.0
  max_tokens: 640
