"""Continuous batching on top of transformers."""
