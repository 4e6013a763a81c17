"""Wrong traces lie on hard problems, so each figure also has forms that difficulty cannot explain.

NAME is over all traces, NAME_same_level sets only traces of one level against each other, and
NAME_within only those of one problem. `traces` has `wrong`, `group`, `stratum` and `problem_id`.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from satdyn import stats
from satdyn.analysis import frames

# Suffixes of a figure's name, the strictest first.
WITHIN, SAME_LEVEL, POOLED = FORMS = ("_within", "_same_level", "")
AUROCS = frames.with_interval("auroc", "auroc_same_level", "auroc_within")
CONTROLLED_DELTAS = frames.with_interval("delta_same_level", "delta_within")
CONTRAST = (
    *("wrong_mean", "correct_mean", "delta", "low", "high", "p"),
    *(*CONTROLLED_DELTAS, "p_same_level", "p_within"),
)


class Form(NamedTuple):
    suffix: str
    value: float
    low: float
    high: float


def strictest(row: Mapping[str, Any] | pd.Series, name: str) -> Form:
    """The strictest form of `auroc` or `delta` that a result's row has.

    An AUROC with no interval had too few problems, and is passed over. A difference with none is
    not: it may be 0 in every problem. With one level, the form within it is the pooled one.
    """
    pooled = form(row, name, POOLED)
    for suffix in (WITHIN, SAME_LEVEL):
        found = form(row, name, suffix)
        one_level = suffix == SAME_LEVEL and np.allclose(found[1:], pooled[1:], equal_nan=True)
        if pd.notna(found.low if name == "auroc" else found.value) and not one_level:
            return found
    return pooled


def form(row: Mapping[str, Any] | pd.Series, name: str, suffix: str) -> Form:
    column = name + suffix
    # The bounds of a row's main figure have no prefix.
    prefix = f"{column}_" if suffix or f"{column}_low" in row else ""
    return Form(suffix, row[column], row[f"{prefix}low"], row[f"{prefix}high"])


def levels_hold_both(traces: pd.DataFrame) -> bool:
    """Whether the levels with both classes have five problems in each."""
    wrong = traces["wrong"].to_numpy()
    mixed = stats.in_mixed_strata(traces["stratum"], wrong)
    group = traces["group"].to_numpy()
    return stats.fewest_groups(group[mixed], wrong[mixed]) >= stats.MIN_PROBLEMS


def auroc_same_level(scores: ArrayLike, traces: pd.DataFrame, inflation: float = 1) -> frames.Row:
    found = stats.Estimate()
    if levels_hold_both(traces):
        wrong, group, level = traces["wrong"], traces["group"], traces["stratum"]
        found = stats.auroc(scores, wrong, group, strata=level, inflation=inflation)
    return found.prefixed("auroc_same_level")


def aurocs(scores: ArrayLike, traces: pd.DataFrame) -> frames.Row:
    """The columns `AUROCS`."""
    wrong, problem = traces["wrong"], traces["problem_id"]
    within = stats.auroc_within(scores, wrong, problem, fewest=stats.MIN_PROBLEMS)
    pooled = stats.auroc(scores, wrong, traces["group"])
    return (
        pooled.prefixed("auroc")
        | auroc_same_level(scores, traces)
        | within.prefixed("auroc_within")
    )


def auroc_gains(scores: ArrayLike, others: ArrayLike, traces: pd.DataFrame) -> frames.Row:
    """`delta` and `CONTROLLED_DELTAS`: the AUROC of `scores` less that of `others`."""
    compared = (scores, others, traces["wrong"])
    same_level = stats.Estimate()
    if levels_hold_both(traces):
        same_level = stats.auroc_difference(*compared, traces["group"], strata=traces["stratum"])
    return (
        stats.auroc_difference(*compared, traces["group"]).named("delta")
        | same_level.prefixed("delta_same_level")
        | stats.auroc_difference_within(*compared, traces["problem_id"]).prefixed("delta_within")
    )


def contrasts(values: np.ndarray, traces: pd.DataFrame) -> dict[str, np.ndarray]:
    """The columns `CONTRAST`, wrong minus correct, with a value for each column of `values`."""
    wrong, group = traces["wrong"].to_numpy(), traces["group"].to_numpy()
    same_level = missing = stats.Differences.missing(values.shape[1])
    if levels_hold_both(traces):
        same_level = stats.mean_differences(values, wrong, group, traces["stratum"])
    found = stats.mean_differences(values, wrong, group)._asdict()
    for name, side in (("wrong_mean", wrong), ("correct_mean", ~wrong)):
        found[name] = values[side].mean(axis=0) if side.any() else missing.delta
    for suffix, each in ((SAME_LEVEL, same_level), (WITHIN, _within_problems(values, traces))):
        found |= stats.Estimate(*each[:3]).prefixed(f"delta{suffix}") | {f"p{suffix}": each.p}
    return found


def _within_problems(values: np.ndarray, traces: pd.DataFrame) -> stats.Differences:
    """Each problem with both classes weighs the same."""
    wrong = traces["wrong"].to_numpy()
    mixed = stats.in_mixed_strata(traces["problem_id"], wrong)
    if not mixed.any():
        return stats.Differences.missing(values.shape[1])
    values, wrong, problem = values[mixed], wrong[mixed], stats.codes(traces["problem_id"][mixed])
    wrong_means, correct_means = (
        stats.sum_by(problem[side], values[side]) / np.bincount(problem[side])[:, None]
        for side in (wrong, ~wrong)
    )
    group = traces["group"].to_numpy()[mixed][np.unique(problem, return_index=True)[1]]
    return stats.paired_differences(wrong_means, correct_means, group)
