"""The least difference in accuracy between two conditions that `comparisons` would call clear."""

from math import comb

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames
from satdyn.analysis.comparisons import ALL
from satdyn.analysis.planning.cells import matched
from satdyn.tasks.contract import Outcome


def least_differences(pilot: pd.DataFrame, planned: pd.DataFrame) -> dict[str, float]:
    """Over all of the planned problems and, where they have several labels, for each."""
    labels = sorted(planned["label"].dropna().unique(), key=frames.natural)
    conditions = set(planned["condition"])
    n_pairs = len(conditions) - 1 if frames.BASELINE in conditions else comb(len(conditions), 2)
    # Holm's correction is this strict with the clearest of its tests.
    alpha = stats.ALPHA / (max(n_pairs, 1) * (1 + len(labels)))
    problems = planned.drop_duplicates("problem_id")
    samples = len(planned) / len(problems) / len(conditions)
    chosen = {ALL: problems}
    if len(labels) > 1:
        chosen |= {label: problems[problems["label"] == label] for label in labels}
    pilot = pilot.assign(correct=(pilot["outcome"] == Outcome.CORRECT.value).astype(float))
    return {label: _least(pilot, rows, samples, alpha) for label, rows in chosen.items()}


def _least(pilot: pd.DataFrame, problems: pd.DataFrame, samples: float, alpha: float) -> float:
    """The other condition loses a share q = δ / p of the right answers, evenly over problems.

    Below an accuracy of a half it mends wrong ones instead, and p is their share. With a
    problem's own rate r, m samples, and the w and v of `_moments`, its difference has the variance

        (w + (1 − q) · p − (1 − q)² · E[r²]) / m + q² · (E[r²] − p²) + 2v,    E[r²] = p − w
    """
    cells = list(matched(pilot, problems, "label"))
    moments, sizes = [_moments(alike) for _, alike in cells], [len(rows) for rows, _ in cells]
    accuracy, w, v = np.average(moments, axis=0, weights=sizes)
    p = max(accuracy, 1 - accuracy)
    square = max(p - w, p**2)

    def standard_error(delta: np.ndarray) -> np.ndarray:
        q = delta / p
        noise = (w + (1 - q) * p - (1 - q) ** 2 * square) / samples
        return np.sqrt((noise + q**2 * (square - p**2) + 2 * v) / len(problems))

    n_groups = stats.kish_size(stats.codes(problems["group"]))
    return stats.least_difference(standard_error, n_groups, alpha, p)


def _moments(rollouts: pd.DataFrame) -> tuple[float, float, float]:
    """The accuracy, the variance w of one prompt's samples, and v of one problem's conditions.

    Without repeated samples all of the variance is taken for w. With one condition v is 0.
    """
    accuracy = rollouts["correct"].mean()
    prompts = rollouts.groupby(["problem_id", "condition"])["correct"].agg(["mean", "var", "size"])
    if prompts["var"].count() < stats.MIN_PROBLEMS:
        return accuracy, accuracy * (1 - accuracy), 0.0
    w = prompts["var"].mean()
    centred = prompts["mean"] - prompts["mean"].groupby("condition").transform("mean")
    between = centred.groupby("problem_id").var()
    if between.count() < stats.MIN_PROBLEMS:
        return accuracy, w, 0.0
    return accuracy, w, max(between.mean() - w * (1 / prompts["size"]).mean(), 0.0)
