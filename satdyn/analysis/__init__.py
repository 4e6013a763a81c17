"""DataFrames in, DataFrames out: no I/O and no plotting."""
