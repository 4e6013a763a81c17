# @package _global_
# A real model on a CPU, in about five minutes on two cores.
defaults:
  - override /model: smollm2-360m

level: 1
problems: 16
