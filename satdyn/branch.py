"""Continue stored rollouts from chosen sentences, with or without an insert, then analyse."""

from satdyn.cli.main import main

if __name__ == "__main__":
    main("branch", __doc__)
