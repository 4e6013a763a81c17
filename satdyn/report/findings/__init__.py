"""The wording of findings: their strictest figure, their doubts, their gaps, and which lead."""
