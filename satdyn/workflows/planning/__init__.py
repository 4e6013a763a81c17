"""`level=frontier`, and the forecast of a dry run."""
