defaults:
  - model_keys
  - model: qwen3-8b
  - backend: auto
  - _self_

select: null         # whose rollouts to label, by their label in the tables; null is model's own
context_words: 1500  # the most that the labeller sees of what precedes a segment
judge: false         # judge the answers that the grader could not confirm, in place of segments
