"""The results on backtracking, which have a series of rows for each model and scorer."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from satdyn.monitor.bursts import DEPTHS
from satdyn.report import wording
from satdyn.report.contract import Analysed, Block, Headline
from satdyn.report.style import GREEN, INK, Mark
from satdyn.report.tables import where

POPULATIONS = {"all": Mark("all traces", INK), "complete": Mark("complete traces", GREEN)}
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

    def parts(self, findings: Sequence[str], blocks: Iterable[Block]) -> Iterator[Block]:
        """A section's findings, then its blocks with the scorers named in every caption."""
        for place, finding in enumerate(findings):
            # On short traces this is a side result, and stays off the top of the report.
            yield finding if place or self.short_traces else Headline(finding)
        scorers = f" Scorer: {wording.listed(self.scorers, None)}."
        for block in blocks:
            yield (
                block if isinstance(block, str) else replace(block, caption=block.caption + scorers)
            )

    def truncation_doubts(self, scorer: str, found: Iterable[str], holds: Collection[str]) -> str:
        """The models with incomplete traces whose finding does not hold without them, as a list."""
        whole, complete = (
            self.rows("burst_corpus", scorer=scorer, population=name).set_index("model")["n_traces"]
            for name in POPULATIONS
        )
        doubtful = (m for m in found if m not in holds and whole[m] > complete.get(m, 0))
        return wording.listed(doubtful)

    def _series(self, rows: pd.DataFrame) -> list[str]:
        if len(self.scorers) > 1:
            return list(rows["model"] + ", by " + rows["scorer"])
        return list(rows["model"])
