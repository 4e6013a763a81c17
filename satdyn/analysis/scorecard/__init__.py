"""The scorecard: each published claim, tested on each model of a study."""
