defaults:
  - run_keys
  - model: qwen3-8b
  - backend: auto
  - task: sat
  - _self_
  - experiment: null
