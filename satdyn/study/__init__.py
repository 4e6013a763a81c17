"""Records, the append-only store, and the tables derived from it."""
