"""Rebuild a study's tables, results and report from its raw records."""

from satdyn.cli.main import main

if __name__ == "__main__":
    main("analyze", __doc__)
