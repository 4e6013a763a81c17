"""Boolean satisfiability."""
