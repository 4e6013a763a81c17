"""Add traces that were made elsewhere, then analyse."""

import logging

from satdyn.cli.main import main

if __name__ == "__main__":
    # The readers say which columns and files they took.
    logging.getLogger("satdyn").setLevel(logging.INFO)
    main("ingest", __doc__)
