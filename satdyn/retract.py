"""Take runs or a model out of every result, or put them back, then analyse. Deletes nothing."""

from satdyn.cli.main import main

if __name__ == "__main__":
    main("retract", __doc__)
