"""A study run by run: what each stored, what has been retracted, and what has yet to start."""
