"""Roll out what the study lacks, then analyse it."""

from satdyn.cli.main import main

if __name__ == "__main__":
    main("run", __doc__)
