defaults:
  - run_keys
  - model: llama3-70b
  - backend: auto
  - task: sat
  - _self_
  - experiment: null

select: null         # whose rollouts to rerun, by their label in the tables; null is model's own
trigger: null        # wrong_sat, right_sat, unsat, sat_claim, wrong, right, witness, monitor;
                     # null is the first two or, in a task such as math, wrong and right
arms: null           # names or template files; null is the task's own. Those of SAT are
                     # generic_retry, placebo, hint_only and proof_search
run_first: false     # first roll out what run would, from the keys below
