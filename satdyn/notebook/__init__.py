"""A study from Python: `satdyn.Study`."""
