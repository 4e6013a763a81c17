"""Write problems with their labels, for use anywhere."""

from satdyn.cli.main import main

if __name__ == "__main__":
    main("generate", __doc__)
