"""Hydra, Slurm and the terminal."""
