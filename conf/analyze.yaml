defaults:
  - study_keys
  - _self_

seed: null           # of splits and bootstraps, at first 0; the study remembers it
