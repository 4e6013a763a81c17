defaults:
  - _self_

level: null          # one or a list; SAT has 1 to 8, and null is 3
problems: null       # for each level; null is 50 generated ones, or all of a given set
