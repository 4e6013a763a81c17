"""Whether a wrong trace can be flagged before it answers."""
