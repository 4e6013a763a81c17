"""Have a model score each segment for backtracking, or judge unconfirmed answers; then analyse."""

from satdyn.cli.main import main

if __name__ == "__main__":
    main("annotate", __doc__)
