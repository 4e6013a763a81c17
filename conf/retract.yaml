defaults:
  - study_keys
  - _self_

run: null            # an id that status lists, or a list of them
model: null          # or a label of the results, or a list; a bare name means each of its variants
undo: false          # put back what was retracted under this run= or model=
seed: null           # of splits and bootstraps, at first 0; the study remembers it
analyze: true
