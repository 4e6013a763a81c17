# @package _global_
# The Tell-Tale Trace's grid: 60,000 rollouts, one job for each model.
level: [2, 3, 4, 5, 6]
conditions: [T0, D1, D2]
problems: 200
samples: 4

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      model: qwen3-8b,qwen3-14b,llama3-8b,llama3-70b,olmo2-13b
