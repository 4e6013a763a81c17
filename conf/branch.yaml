defaults:
  - model_keys
  - model: qwen3-8b
  - backend: auto
  - task: sat
  - _self_

select: null         # whose rollouts to branch, by their label in the tables; null is model's own
trigger: [wrong, right]  # which of them: these, or any of intervene's
parents: null        # at most so many for each trigger; null is all
at: [0, 0.25, 0.5, 0.75]  # shares of a trace's sentences, first_slip, or verdict
insert: none         # none, doubt, feedback, a text file, or a list of them
samples: 1           # for each parent, place and insert
