"""The rollouts, sentences and segments tables, built from raw records."""
