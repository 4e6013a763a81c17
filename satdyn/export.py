"""Write what a paper needs: LaTeX tables, figures, methods, references and a data set."""

from satdyn.cli.main import main

if __name__ == "__main__":
    main("export", __doc__)
