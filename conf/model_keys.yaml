defaults:
  - study_keys
  - _self_

seed: 0              # of problems and sampling, and of no analysis
shard: null          # i/n does one n-th of the work, and no analysis
dry_run: false       # show the plan, one request and, after a pilot, cost and power; load nothing
prefetch: false      # only download weights and data, as on a login node
analyze: true
