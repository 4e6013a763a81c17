"""The tokens that missing rollouts will take, and how fast earlier ones came."""

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis.planning.cells import matched


def total(pilot: pd.DataFrame, missing: pd.DataFrame, column: str) -> stats.Estimate:
    """The expected sum of `column`, from its mean in each level, label and condition.

    The interval holds the error of those means, and not the luck of the rollouts to come.
    """
    value, weight, influence = 0.0, np.zeros(len(pilot)), np.zeros(len(pilot))
    for rows, alike in matched(pilot.reset_index(drop=True), missing, "label", "condition"):
        mean, stands_for = alike[column].mean(), len(rows) / len(alike)
        value += len(rows) * mean
        weight[alike.index] += stands_for / len(missing)
        influence[alike.index] += stands_for * (alike[column] - mean)
    group = stats.codes(pilot["group"])
    influence, weight = stats.sum_by(group, influence), stats.sum_by(group, weight)
    found = stats.influence_interval(value, influence, weight)
    return stats.Estimate(value, float(np.maximum(found.low, 0)), float(found.high))


def tokens_per_second(pilot: pd.DataFrame) -> float:
    """Over the largest batches, since a small one leaves an engine idle. NaN with none timed.

    `batch` names the rollouts that were sent together, and `seconds` is when each one ended.
    """
    timed = pilot[pilot["seconds"] > 0].groupby("batch")
    largest = timed.size() >= timed.size().max() / 2
    if not largest.any():
        return np.nan
    return float(timed["n_tokens"].sum()[largest].sum() / timed["seconds"].max()[largest].sum())
