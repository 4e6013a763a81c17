defaults:
  - run_keys
  - model: llama3-70b
  - backend: auto
  - task: sat
  - _self_
  - experiment: null

select: null         # whose rollouts to rerun, by their label in the tables; null is model's own
trigger: null        # wrong_sat, right_sat, unsat, witness, sat_claim, monitor; null is the first two
arms: null           # names or template files; null is generic_retry, placebo, hint_only, proof_search
run_first: false     # first roll out what run would, from the keys below
