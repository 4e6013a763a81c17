defaults:
  - _self_

study: outputs/main  # the folder that holds everything
seed: 0              # of problems, sampling, splits and bootstraps
false_alarm: 0.1     # the share of correct traces that a saved detector may flag
scorer: null         # one scorer of segments; null takes each that covers the corpus
report: true
viewer: {}           # which traces the report embeds: viewer.traces=2000, viewer.model=NAME, ...
# The study remembers these three; null keeps what it has.
tagger: null         # a rules file for sentence roles, or default
features: null       # your own feature functions: [my_package.module.function]
markers: null        # a file of further thinking markers, or default
