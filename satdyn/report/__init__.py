"""Figures, the page and the trace viewer."""
