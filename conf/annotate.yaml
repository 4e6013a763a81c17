defaults:
  - model_keys
  - model: qwen3-8b
  - backend: auto
  - _self_

select: null         # whose rollouts to label, by their label in the tables; null is model's own
context_words: 800   # the most that the labeller sees of what precedes a segment
judge: false         # judge the answers that the grader could not confirm, in place of segments
sampling:            # greedy, whatever the model's own settings
  temperature: 0.0
  top_p: 1.0
  top_k: 0
  min_p: 0.0
  presence_penalty: 0.0
  repetition_penalty: 1.0
  max_tokens: null   # enough for a label or a verdict
