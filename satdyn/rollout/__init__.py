"""Plan what is missing, run it, watch it live."""
