"""Detectors of failing traces, for live use and replay alike."""
