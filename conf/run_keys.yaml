defaults:
  - problem_keys
  - model_keys
  - _self_

samples: 1           # for each problem and condition
conditions: [T0]     # T0, D1, D2, or template files of your own
monitor: null        # loops, slips, or a file from a study's detectors/
on_flag: null        # stop, log (record it and go on) or insert; null is log for slips, else stop
insert: none         # for on_flag=insert: doubt, feedback, a text file, or a list of them
