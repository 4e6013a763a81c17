"""Picking the rows that an analysis uses, and shaping the frames that it returns."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis.contract import Corpus
from satdyn.tasks.contract import Outcome

BASELINE = "T0"
Row = dict[str, Any]


def natural(value: object) -> tuple[str | int, ...]:
    """A sort key under which "5 vars" comes before "10 vars"."""
    parts = re.split(r"([0-9]{1,18})", str(value))
    return tuple(int(part) if index % 2 else part for index, part in enumerate(parts))


def cells(frame: pd.DataFrame, *by: str) -> Iterator[tuple[Row, pd.DataFrame]]:
    """Each combination of the columns `by`, in natural order, and its rows.

    Results call a stratum `level`, so the keys do too.
    """
    names = ["level" if name == "stratum" else name for name in by]
    grouped = frame.groupby(list(by), dropna=False, observed=True)
    for key, rows in sorted(grouped, key=lambda cell: [natural(part) for part in cell[0]]):
        yield dict(zip(names, key, strict=True)), rows


def table(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    """A result with exactly these columns, even with no rows. What a row lacks is missing."""
    if rows := list(rows):
        return pd.DataFrame(rows, columns=list(columns))
    # Given no rows, pandas makes each column apart, which is slow.
    return pd.DataFrame(np.empty((0, len(columns))), columns=list(columns), dtype=object)


def with_interval(*names: str) -> tuple[str, ...]:
    """The columns that `Estimate.prefixed` fills."""
    return tuple(column for name in names for column in stats.Estimate().prefixed(name))


def claims(rollouts: pd.DataFrame) -> pd.Series:
    """The claims that count. One that an unfinished rollout made before it broke off does not."""
    return rollouts["claim"].mask(rollouts["outcome"] == Outcome.TRUNCATED.value)


def solvable(corpus: Corpus) -> pd.DataFrame:
    """The original rollouts on problems with a solution: all, for a family without a decision."""
    decision, rollouts = corpus.family.decision, corpus.originals
    return rollouts if decision is None else rollouts[rollouts["label"] == decision.solvable]


def solvable_problems(corpus: Corpus) -> str:
    """What to call the problems of `solvable` in a message."""
    decision = corpus.family.decision
    return "problems" if decision is None else f"{decision.solvable} problems"


def complete(rollouts: pd.DataFrame) -> pd.DataFrame:
    """The rollouts that ended in a readable answer, with a column that says which are `wrong`."""
    kept = rollouts[rollouts["outcome"].isin([Outcome.CORRECT.value, Outcome.WRONG.value])]
    return kept.assign(wrong=kept["outcome"] == Outcome.WRONG.value)


def class_counts(traces: pd.DataFrame) -> dict[str, float]:
    n_wrong = int(traces["wrong"].sum())
    return {
        "n_wrong": n_wrong,
        "n_correct": len(traces) - n_wrong,
        "n_problems": traces["group"].nunique(),
    }


def models(corpus: Corpus) -> list[str]:
    return sorted(corpus.originals["model"].unique(), key=natural)


def usage(corpus: Corpus, answered: pd.DataFrame) -> pd.DataFrame:
    """For each model, the traces used and those left out for too little visible reasoning."""
    rows = []
    for model in models(corpus):
        own = answered.loc[answered["model"] == model, ["wrong", "group", "has_dynamics"]]
        used = own[own["has_dynamics"]]
        rows.append({"model": model, "n_left_out": len(own) - len(used)} | class_counts(used))
    return table(rows, ("model", "n_wrong", "n_correct", "n_problems", "n_left_out"))
