"""Why answers are wrong, and how far the solutions offered are from random ones."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames
from satdyn.analysis.frames import Row

_CAUSE = ("cause", "n", "n_no_claim", "n_wrong", "share", "low", "high")
_GUESSING = ("model", "level", "n", "mean_failed", "mean_at_random", "ratio", "low", "high")


def causes(rollouts: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each cause that occurs, as a share of the wrong answers."""
    wrong = rollouts.loc[rollouts["cause"].notna(), ["model", "stratum", "group", "cause"]]
    wrong = wrong.assign(no_claim=rollouts["n_claims"].eq(0).astype(bool))
    return {
        "causes": frames.table(_shares(wrong, "model", "stratum"), ("model", "level", *_CAUSE)),
        "causes_by_model": frames.table(_shares(wrong, "model"), ("model", *_CAUSE)),
    }


def _shares(wrong: pd.DataFrame, *by: str) -> Iterator[Row]:
    for key, cell in frames.cells(wrong, *by):
        cause, group, no_claim = (cell[name].to_numpy() for name in ("cause", "group", "no_claim"))
        for name in np.unique(cause):
            hits = cause == name
            counts = {"n": hits.sum(), "n_no_claim": no_claim[hits].sum(), "n_wrong": len(cell)}
            yield key | {"cause": name} | counts | stats.share(hits, group).named("share")


def guessing(rollouts: pd.DataFrame, failed: str) -> pd.DataFrame:
    """`ratio` is the constraints that the solutions fail over those that random ones would.

    Solutions that hold count too. Among wrong ones alone, each fails at least one constraint, and
    on small problems that is more than a guess does.
    """
    columns = ["model", "stratum", "group", failed, "n_failed_at_random"]
    offered = rollouts.loc[rollouts["n_failed_at_random"].notna(), columns]
    rows = []
    for key, cell in frames.cells(offered, "model", "stratum"):
        group = stats.codes(cell["group"])
        own, random = (np.bincount(group, cell[name].astype(float)) for name in columns[-2:])
        means = {"mean_failed": own.sum() / len(cell), "mean_at_random": random.sum() / len(cell)}
        ratio = stats.Estimate(*map(float, stats.clustered_ratios(own, random)))
        rows.append(key | {"n": len(cell)} | means | ratio.named("ratio"))
    return frames.table(rows, _GUESSING)
