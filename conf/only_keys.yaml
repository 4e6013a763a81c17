defaults:
  - _self_

only:                # a subset, for output=: each is a label of the results, or a list
  task: null
  model: null        # a bare name means each of its variants
  level: null
  condition: null    # reruns and branches go with their parents
