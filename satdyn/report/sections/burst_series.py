"""What the sections on bursts and on filters share: one series for each model and scorer."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from satdyn.monitor.bursts import DEPTHS
from satdyn.report import style, wording
from satdyn.report.contract import Analysed

POPULATIONS = {"all": style.INK, "complete": style.GREEN}
CLASSES = {"correct": style.CORRECT, "wrong": style.WRONG}
# Up to this many series, a figure can give each one a row of panels.
FEW = 2
# Where fewer of a model's traces reach the first checkpoint, figures by depth say nothing.
_LONG_SHARE = 0.1


@dataclass(frozen=True)
class Series:
    results: Mapping[str, pd.DataFrame]
    # The name to show for each model, and for each (model, scorer).
    models: Mapping[str, str]
    labels: Mapping[tuple[str, str], str]

    @classmethod
    def of(cls, analysed: Analysed) -> "Series":
        results, models = analysed.findings.results, wording.model_names(analysed.corpus.rollouts)
        corpus = results["burst_corpus"]
        keys = list(dict.fromkeys(zip(corpus["model"], corpus["scorer"], strict=True)))
        several = corpus["scorer"].nunique() > 1
        labels = {(m, s): f"{models[m]}, by {s}" if several else models[m] for m, s in keys}
        return cls(results, models, labels)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def names(self) -> list[str]:
        return list(self.labels.values())

    @property
    def scorers(self) -> list[str]:
        """The one that covers the most models first."""
        each = [scorer for _, scorer in self.labels]
        return sorted(set(each), key=lambda scorer: (-each.count(scorer), scorer))

    @property
    def scored_by(self) -> str:
        return f"Scorer: {wording.listed(self.scorers, None)}."

    @property
    def short(self) -> bool:
        cutoffs = self.rows("filters", population="all", filter="hard_cutoff", depth=DEPTHS[0])
        return bool((cutoffs["drop"] < _LONG_SHARE).all())

    def rows(self, result: str, **values: Any) -> pd.DataFrame:
        """The rows of a result with these values, and the `series` name and `place` of each."""
        rows = where(self.results[result], **values)
        keys = list(zip(rows["model"], rows["scorer"], strict=True))
        places = {key: place for place, key in enumerate(self.labels)}
        return rows.assign(series=[self.labels[k] for k in keys], place=[places[k] for k in keys])

    def each(self, result: str, **values: Any) -> Iterator[pd.DataFrame]:
        """The same, series by series; with no rows for one that has none."""
        rows = self.rows(result, **values)
        return (rows[rows["place"] == place] for place in range(len(self)))

    def whose(self, models: Sequence[str]) -> str:
        return wording.listed(self.models[model] for model in models)


def where(frame: pd.DataFrame, **values: Any) -> pd.DataFrame:
    """A value of None picks the rows in which that column is missing."""
    for column, value in values.items():
        same = frame[column].isna() if value is None else frame[column] == value
        frame = frame[same.fillna(False)]
    return frame


def dots(axes: Axes, y: Any, rows: pd.DataFrame, columns: Sequence[str], colour: str) -> None:
    """The first of `columns` as dots, and the two after it, if given, as their intervals."""
    value, *bounds = (rows[column].to_numpy(dtype=float) for column in columns)
    if bounds:
        axes.hlines(np.asarray(y), *bounds, color=colour, linewidth=0.9)
    axes.plot(value, y, "o", color=colour, markersize=3)


def key(colours: Mapping[str, str], suffix: str = "") -> dict[str, Any]:
    return {name + suffix: Line2D([], [], color=c, marker="o") for name, c in colours.items()}


def depth_name(depth: Any) -> str:
    return "whole trace" if pd.isna(depth) else wording.number(depth, 0)


def pair(rows: pd.DataFrame, column: str, digits: int) -> list[str]:
    """Correct / wrong, from the columns that end in those words."""
    both = zip(rows[f"{column}_correct"], rows[f"{column}_wrong"], strict=True)
    return [f"{wording.number(c, digits)} / {wording.number(w, digits)}" for c, w in both]
