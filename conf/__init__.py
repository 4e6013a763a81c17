"""Hydra configs, shipped as satdyn.conf."""
