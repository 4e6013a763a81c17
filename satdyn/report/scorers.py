"""The results on backtracking, which have a series of rows for each model and scorer."""

from typing import Any

import pandas as pd

from satdyn.monitor.bursts import DEPTHS
from satdyn.report import style, wording
from satdyn.report.charts import Mark
from satdyn.report.contract import Analysed
from satdyn.report.tables import where

POPULATIONS = {
    "all": Mark("all traces", style.INK),
    "complete": Mark("complete traces", style.GREEN),
}
# Up to this many series, a figure can give each one a row of panels.
_FEW = 2
# Where fewer of a model's traces reach the first checkpoint, figures by depth say nothing.
_LONG_SHARE = 0.1


class ByScorer:
    def __init__(self, analysed: Analysed) -> None:
        self._results = analysed.results
        corpus = self._results["burst_corpus"].drop_duplicates(["model", "scorer"])
        each = list(corpus["scorer"])
        # The one that covers the most models first.
        self.scorers = sorted(set(each), key=lambda scorer: (-each.count(scorer), scorer))
        self.series = self._series(corpus)
        self.many = len(self.series) > _FEW
        cutoffs = self.rows("filters", population="all", filter="hard_cutoff", depth=DEPTHS[0])
        self.short_traces = bool((cutoffs["drop"] < _LONG_SHARE).all())

    def rows(self, result: str, **values: Any) -> pd.DataFrame:
        """The rows of a result with these values, and the name of each one's `series`."""
        rows = where(self._results[result], **values)
        return rows.assign(series=self._series(rows))

    def caption(self, text: str) -> str:
        return f"{text} Scorer: {wording.listed(self.scorers, None)}."

    def _series(self, rows: pd.DataFrame) -> list[str]:
        if len(self.scorers) > 1:
            return list(rows["model"] + ", by " + rows["scorer"])
        return list(rows["model"])
