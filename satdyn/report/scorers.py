"""The results on backtracking, which have a series of rows for each model and scorer."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from satdyn.analysis.scorecard.bursts import LONG_SHARE
from satdyn.monitor.bursts import DEPTHS
from satdyn.report import wording
from satdyn.report.contract import Analysed, Block, Finding, Headline, Section
from satdyn.report.style import GREEN, INK, Mark
from satdyn.report.tables import where

POPULATIONS = {"all": Mark("all traces", INK), "complete": Mark("complete traces", GREEN)}
# Up to this many series, a figure can give each one a row of panels.
FEW = 2
_MOST_PANELS = 6


def of_long_traces(filters: pd.DataFrame) -> pd.DataFrame:
    """One row of this result for each series whose traces are long enough for bursts."""
    cutoffs = where(filters, population="all", filter="hard_cutoff", depth=DEPTHS[0])
    return cutoffs[cutoffs["drop"] >= LONG_SHARE]


class ByScorer:
    def __init__(self, analysed: Analysed) -> None:
        self._results = analysed.results
        corpus = where(self._results["burst_corpus"], population="all")
        # The models that are left out of every row.
        long = of_long_traces(self._results["filters"])["model"]
        self.short = wording.in_order(set(corpus["model"]) - set(long))
        corpus = corpus[~corpus["model"].isin(self.short)]
        each = list(corpus["scorer"])
        # The one that covers the most models first.
        self.scorers = sorted(set(each), key=lambda scorer: (-each.count(scorer), scorer))
        self.series = self._series(corpus)
        rarer = np.minimum(corpus["n_wrong"], corpus["n_traces"] - corpus["n_wrong"])
        # How many traces each series has of its rarer outcome, right or wrong.
        self.n_rarer = pd.Series(list(rarer), self.series, dtype=float)

    def rows(self, result: str, among: Sequence[str] = (), /, **values: Any) -> pd.DataFrame:
        """The rows of a result with these values, each with its `series`, which may be chosen."""
        rows = where(self._results[result], **values)
        rows = rows[~rows["model"].isin(self.short)]
        rows = rows.assign(series=self._series(rows))
        return rows[rows["series"].isin(among)] if among else rows

    def section(
        self,
        name: str,
        question: str,
        answers: Sequence[tuple[Finding, str]],
        blocks: Iterable[Block],
        *results: str,
    ) -> Section:
        """The first finding, every answer in full, and the blocks with their scorers named."""
        parts: list[Block] = [
            part for brief, text in answers[:1] for part in (brief, Headline(text))
        ]
        parts += [text for _, text in answers[1:]]
        scorers = f" Scorer: {wording.listed(self.scorers, None)}."
        parts += [
            block if isinstance(block, str) else replace(block, caption=block.caption + scorers)
            for block in blocks
        ]
        if self.short and parts:
            names = wording.listed(self.short)
            parts.append(f"Left out, as few of their traces reach {DEPTHS[0]:,} words: {names}.")
        left_out = [model.removesuffix(wording.PROVISIONAL) for model in self.short]
        return replace(Section.of(name, question, parts, *results), left_out=left_out)

    def among(self, chosen: Iterable[str]) -> list[str]:
        """These series, each once and in order."""
        wanted = set(chosen)
        return [series for series in self.series if series in wanted]

    def fullest(self, among: Sequence[str]) -> tuple[list[str], str]:
        """Those of these series that get a panel each, and what a caption must say of the rest."""
        shown = self.among(self.n_rarer[list(among)].nlargest(_MOST_PANELS).index)
        if len(shown) == len(among):
            return shown, ""
        n = wording.out_of(len(shown), len(among))
        return shown, f" Shown are the {n} with the most traces of both outcomes."

    def truncation_doubts(
        self, scorer: str, found: Iterable[str], holds: Collection[str]
    ) -> list[str]:
        """The models with incomplete traces whose finding does not hold without them."""
        whole, complete = (
            self.rows("burst_corpus", scorer=scorer, population=name).set_index("model")["n_traces"]
            for name in POPULATIONS
        )
        return [m for m in found if m not in holds and whole[m] > complete.get(m, 0)]

    def _series(self, rows: pd.DataFrame) -> list[str]:
        if len(self.scorers) > 1:
            return list(rows["model"] + ", by " + rows["scorer"])
        return list(rows["model"])
