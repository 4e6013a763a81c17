"""Sentence roles: the rules file and the tagger."""
