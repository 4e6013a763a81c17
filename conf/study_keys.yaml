defaults:
  - _self_

study: outputs/main  # the folder that holds everything
report: true
viewer: {}           # which traces the report embeds: viewer.traces=2000, viewer.model=NAME, ...
trust: null          # import paths that the study names, and that you allow on this machine
# The study remembers these; null keeps what it has.
false_alarm: null    # the share of correct traces that a saved detector may flag; at first 0.1
scorer: null         # one scorer of segments, or default: each that covers the corpus
tagger: null         # a rules file for sentence roles, or default
features: null       # your own feature functions: [my_package.module.function]
markers: null        # a file of further thinking markers, or default
