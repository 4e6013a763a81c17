# @package _global_
# The Shape of Overthinking's main corpus: AIME 2024 and 2025, 6,000 rollouts.
defaults:
  - override /model: qwen3-8b
  - override /task: aime

samples: 100
