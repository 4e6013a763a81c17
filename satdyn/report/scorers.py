"""The results on backtracking, which have a series of rows for each model and scorer."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from satdyn.monitor.bursts import DEPTHS
from satdyn.report import wording
from satdyn.report.contract import Analysed, Block, Finding, Headline
from satdyn.report.style import GREEN, INK, Mark
from satdyn.report.tables import where

POPULATIONS = {"all": Mark("all traces", INK), "complete": Mark("complete traces", GREEN)}
# Up to this many series, a figure can give each one a row of panels.
_FEW = 2
_MOST_PANELS = 6
# Where fewer of a model's traces reach the first checkpoint, nearly all its events fall into one
# burst and no filter can act.
_LONG_SHARE = 0.1


class ByScorer:
    def __init__(self, analysed: Analysed) -> None:
        self._results = analysed.results
        corpus = self._results["burst_corpus"].drop_duplicates(["model", "scorer"])
        cutoffs = where(
            self._results["filters"], population="all", filter="hard_cutoff", depth=DEPTHS[0]
        )
        long = cutoffs.loc[cutoffs["drop"] >= _LONG_SHARE, "model"]
        # The models that are left out of every row.
        self.short = wording.in_order(set(corpus["model"]) - set(long))
        corpus = corpus[~corpus["model"].isin(self.short)]
        each = list(corpus["scorer"])
        # The one that covers the most models first.
        self.scorers = sorted(set(each), key=lambda scorer: (-each.count(scorer), scorer))
        self.series = self._series(corpus)
        self.many = len(self.series) > _FEW

    def rows(self, result: str, **values: Any) -> pd.DataFrame:
        """The rows of a result with these values, and the name of each one's `series`."""
        rows = where(self._results[result], **values)
        rows = rows[~rows["model"].isin(self.short)]
        return rows.assign(series=self._series(rows))

    def parts(
        self, answers: Sequence[tuple[Finding, str]], blocks: Iterable[Block]
    ) -> Iterator[Block]:
        """The first finding, every answer in full, and the blocks with their scorers named."""
        for finding, text in answers[:1]:
            yield from (finding, Headline(text))
        yield from (text for _, text in answers[1:])
        if self.short:
            names = wording.listed(self.short, None)
            yield f"Left out, as few of their traces reach {DEPTHS[0]:,} words: {names}."
        scorers = f" Scorer: {wording.listed(self.scorers, None)}."
        for block in blocks:
            yield (
                block if isinstance(block, str) else replace(block, caption=block.caption + scorers)
            )

    def fullest(self, among: Iterable[str]) -> tuple[list[str], str]:
        """Those of these series that get a panel each, and what a caption must say of the rest."""
        corpus = self.rows("burst_corpus", population="all").set_index("series")
        rarer = np.minimum(corpus["n_wrong"], corpus["n_traces"] - corpus["n_wrong"])
        chosen = rarer[rarer.index.isin(list(among))].nlargest(_MOST_PANELS).index
        shown = [series for series in self.series if series in chosen]
        if len(shown) == len(self.series):
            return shown, ""
        n = wording.out_of(len(shown), len(self.series))
        return shown, f" Shown are the {n} with the most traces of both outcomes."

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
