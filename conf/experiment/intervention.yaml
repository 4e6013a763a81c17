# @package _global_
# For satdyn.intervene: 60 unsatisfiable formulas, all rerun, and right SAT answers to measure harm.
defaults:
  - override /model: llama3-70b

run_first: true
level: [2, 3, 4, 5]
problems: 30
trigger: [unsat, right_sat]
