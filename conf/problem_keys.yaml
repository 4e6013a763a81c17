defaults:
  - _self_

level: null          # one, a list, or for run: frontier. SAT has 1 to 8, and null is 3
problems: null       # for each level; null is 50 generated ones, or all of a given set
