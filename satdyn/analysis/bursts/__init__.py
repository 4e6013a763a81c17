"""Backtracking bursts and the filters built on them."""
