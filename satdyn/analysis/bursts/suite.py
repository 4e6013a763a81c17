"""Every analysis of backtracking bursts, for one task."""

import pandas as pd

from satdyn.analysis.contract import Corpus, Findings, Options


def analyse(corpus: Corpus, options: Options) -> Findings:
    return Findings()


def across(results: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    return {}
