defaults:
  - problem_keys
  - task: sat
  - _self_

seed: 0
output: outputs/problems.jsonl  # FILE.jsonl, or a folder for one .cnf each
