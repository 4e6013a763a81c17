"""List a study's runs, and how far each has come. Loads no model and writes nothing."""

from satdyn.cli.main import main

if __name__ == "__main__":
    main("status", __doc__)
