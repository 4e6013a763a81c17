"""Rerun the rollouts that a trigger picks, once under each arm, then analyse."""

from satdyn.cli.main import main

if __name__ == "__main__":
    main("intervene", __doc__)
