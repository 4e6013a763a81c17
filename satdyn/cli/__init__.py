"""What the entry points share: Hydra, typed configs and the closing analysis."""
