"""Readers of traces made elsewhere."""
