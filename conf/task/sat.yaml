_target_: satdyn.tasks.sat.family.Sat
name: sat
generator: uniform  # or twin: SAT/UNSAT pairs with the same literal counts
labels: [SAT, UNSAT]
path: null          # a DIMACS file or a folder of them, in place of the generator
templates: null     # a folder of NAME.txt prompts that add to or replace ours
require_assignment: true  # false where the prompt asked only for a verdict
levels:             # clauses of two and of three literals; the same for both labels
  "1": {variables: 3, binary: 4, ternary: 1}
  "2": {variables: 4, binary: 5, ternary: 2}
  "3": {variables: 5, binary: 6, ternary: 4}
  "4": {variables: 6, binary: 7, ternary: 6}
  "5": {variables: 8, binary: 8, ternary: 10}
  "6": {variables: 10, binary: 9, ternary: 16}
  "7": {variables: 12, binary: 6, ternary: 32}
  "8": {variables: 16, binary: 0, ternary: 64}
