defaults:
  - only_keys
  - study_keys
  - _self_

seed: null           # of splits and bootstraps, at first 0; the study remembers it
output: null         # a folder for the results and report; the study then stays as it is
