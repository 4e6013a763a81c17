"""Score the sentence tagger against labels of your own."""

from satdyn.cli.main import main

if __name__ == "__main__":
    main("score_tagger", __doc__)
