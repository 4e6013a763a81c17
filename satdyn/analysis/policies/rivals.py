"""What a monitor that inserts must beat: no monitor, a bare doubt, and starting again.

Two policies seldom spend the same. To compare them at equal tokens, the dearer one drops rollouts
at random until it spends as little as the other. With accuracies a and mean costs t:

    equal_gain = a · min(1, t' / t) − a' · min(1, t / t')
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis.frames import Row
from satdyn.analysis.policies.cases import CORRECT

# Rollouts that agree in these were asked for with the same seed.
REQUEST = ["problem_id", "condition", "sample", "seed"]


class Measures(NamedTuple):
    """For each watched rollout. NaN where a rival has no counterpart of it."""

    right: np.ndarray
    spent: np.ndarray


def measures(rollouts: pd.DataFrame, unit: str) -> Measures:
    right = (rollouts["outcome"] == CORRECT).where(rollouts["outcome"].notna())
    return Measures(right.to_numpy(dtype=float), rollouts[f"n_{unit}"].to_numpy(dtype=float))


def twins(watched: pd.DataFrame, others: pd.DataFrame) -> pd.DataFrame:
    """A row for each watched rollout: the one of `others` with its request, or an empty one."""
    return watched[REQUEST].merge(others.drop_duplicates(REQUEST), how="left")


def other_samples(watched: pd.DataFrame, originals: pd.DataFrame, unit: str) -> Measures:
    """The mean of the unmonitored samples of the same prompt, without the rollout's own twin."""
    right, spent = measures(originals, unit)
    values = originals[REQUEST].assign(right=right, spent=spent, n=1)

    def totals(keys: list[str]) -> pd.DataFrame:
        sums = values.groupby(keys, dropna=False)[["right", "spent", "n"]].sum().reset_index()
        return watched[keys].merge(sums, how="left")[["right", "spent", "n"]].fillna(0)

    others = totals(REQUEST[:2]) - totals(REQUEST)
    n = others["n"].where(others["n"] > 0)
    return Measures((others["right"] / n).to_numpy(float), (others["spent"] / n).to_numpy(float))


def restarted(watched: pd.DataFrame, fresh: Measures, unit: str) -> Measures:
    """Where the first insert was made, the rollout is given up for a fresh one."""
    own, stopped = measures(watched, unit), (watched["n_inserts"] > 0).to_numpy()
    lost = watched["n_tokens_to_insert" if unit == "tokens" else "flag_words"].to_numpy(float)
    return Measures(
        np.where(stopped, fresh.right, own.right), np.where(stopped, lost + fresh.spent, own.spent)
    )


def compare(ours: Measures, theirs: Measures, groups: np.ndarray, rng: np.random.Generator) -> Row:
    """The rival's figures, and the monitor's gains over it, on the rollouts that both have."""
    both = ~np.isnan(theirs.right)
    columns = np.column_stack([*ours, *theirs, np.ones(len(both))])[both]
    right, _, their_right, their_spent, _ = columns.T
    group = stats.codes(groups[both])
    sums = stats.sum_by(group, columns)

    def equal_gain(counts: np.ndarray) -> np.ndarray:
        hits, cost, their_hits, their_cost, n = (counts @ sums).T
        ratio = np.maximum(their_cost, 1) / np.maximum(cost, 1)
        return (hits * np.minimum(1, ratio) - their_hits * np.minimum(1, 1 / ratio)) / n

    equal = stats.Estimate(float(equal_gain(np.ones(len(sums)))))
    if len(sums) >= stats.MIN_PROBLEMS:
        found = stats.Estimate(equal.value, *stats.bootstrap(equal_gain, len(sums), rng))
        equal = stats.expanded(found, stats.kish_size(group), stats.DIFFERENCE_OF_SHARES)
    gain = stats.mean_interval(right - their_right, group, stats.DIFFERENCE_OF_SHARES)
    return {
        "n": len(group),
        "n_problems": len(sums),
        "tokens": their_spent.mean(),
        **stats.share(their_right, group).named("accuracy"),
        **gain.prefixed("gain"),
        **equal.prefixed("equal_gain"),
    }
