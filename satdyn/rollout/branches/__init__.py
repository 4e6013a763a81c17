"""Continuing a trace: from a stored rollout's sentence, or live from a monitor's flag."""
