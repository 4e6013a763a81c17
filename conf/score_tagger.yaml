defaults:
  - task: sat
  - _self_

labels: null  # rows with text and role, or with response and spans of [start, end, role]
tagger: null  # a rules file; null takes the task's own
misses: 10    # how many disagreements to print
