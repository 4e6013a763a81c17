defaults:
  - study_keys
  - task: sat
  - _self_

input: null          # a file or folder: rows, chats, a batch, or logs of lighteval, lm-eval or Inspect
name: null           # the model's name, where the file has none
columns: {}          # columns.response=completion reads our field from your column, or a.dotted.path
                     # only if given: columns.claim (your extracted answer, which we grade),
                     # columns.correct (your grade), columns.variant (joins the model's label)
problem_file: null   # what generate wrote, for rows that have only a problem_id
seed: null           # of splits and bootstraps, at first 0; the study remembers it
analyze: true
