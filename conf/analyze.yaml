defaults:
  - study_keys
  - _self_
