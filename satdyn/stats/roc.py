"""The AUROC: the chance that a positive outscores a negative. A tie counts half; NaN is lowest."""

import numpy as np
from numpy.typing import ArrayLike

from satdyn.stats.clusters import cluster_variance, codes, fewest_groups, kish_size
from satdyn.stats.intervals import Estimate, size_from_influence, t_interval, wilson


def auroc(
    scores: ArrayLike,
    positive: ArrayLike,
    groups: ArrayLike,
    *,
    strata: ArrayLike | None = None,
    inflation: float = 1.0,
) -> Estimate:
    """The AUROC, with DeLong's variance summed by group (Obuchowski, 1997) times `inflation`.

    The interval is Wilson's on the effective sample size, so it stays inside 0 to 1 and has a
    width even at 1. With `strata`, only traces of one stratum are compared, and the strata are
    weighted as in van Elteren's test.
    """
    is_positive = np.asarray(positive, dtype=bool)
    stratum = np.zeros(len(is_positive), dtype=int) if strata is None else codes(strata)
    m, n = np.bincount(stratum, is_positive), np.bincount(stratum, ~is_positive)
    sizes = _null_size(m, n)
    if not sizes.any():
        return Estimate()
    used = sizes[stratum] > 0
    placement = _placements(scores, is_positive, stratum)[used]
    is_positive, stratum, group = is_positive[used], stratum[used], codes(np.asarray(groups)[used])
    weight = sizes[stratum] / sizes.sum() / np.where(is_positive, m[stratum], n[stratum])
    area = float(np.average(placement[is_positive], weights=weight[is_positive]))
    # Centred on the overall area: a small stratum's own would hide much of its variance.
    influence = np.bincount(group, weight * (placement - area))
    n_groups = fewest_groups(group, is_positive)
    least = min(kish_size(group[is_positive]), kish_size(group[~is_positive]))
    size = size_from_influence(area * (1 - area), influence, n_groups, least, sizes.sum())
    return wilson(area, size / inflation)


def auroc_within(
    scores: ArrayLike,
    positive: ArrayLike,
    problems: ArrayLike,
    *,
    inflation: float = 1.0,
    fewest: int = 1,
) -> Estimate:
    """The mean of each problem's own AUROC, which recognising hard problems cannot raise.

    It needs `fewest` problems with both classes.
    """
    is_positive, problem = np.asarray(positive, dtype=bool), codes(problems)
    m, n = np.bincount(problem, is_positive), np.bincount(problem, ~is_positive)
    both = (m > 0) & (n > 0)
    count = int(both.sum())
    if count < fewest:
        return Estimate()
    wins = _outscored(scores, is_positive, problem) * is_positive
    areas = np.bincount(problem, wins)[both] / (m * n)[both]
    area, most = areas.mean(), count**2 / (1 / _null_size(m, n)[both]).sum()
    size = size_from_influence(area * (1 - area), (areas - area) / count, count, count, most)
    return wilson(area, size / inflation)


def auroc_difference(
    scores: ArrayLike, others: ArrayLike, positive: ArrayLike, groups: ArrayLike
) -> Estimate:
    """The AUROC of `scores` minus that of `others` on the same traces, with a paired interval."""
    is_positive, group = np.asarray(positive, dtype=bool), codes(groups)
    if is_positive.all() or not is_positive.any():
        return Estimate()
    stratum = np.zeros_like(group)
    gains = _placements(scores, is_positive, stratum) - _placements(others, is_positive, stratum)
    gain = gains[is_positive].mean()
    class_size = np.where(is_positive, is_positive.sum(), (~is_positive).sum())
    influence = np.bincount(group, (gains - gain) / class_size)
    se = np.sqrt(cluster_variance(influence, len(influence)))
    return t_interval(gain, se, fewest_groups(group, is_positive) - 1)


def count_below(rising: np.ndarray, values: np.ndarray) -> np.ndarray:
    """How many of the sorted `rising` lie below each value, a tie counting half."""
    return (rising.searchsorted(values, "left") + rising.searchsorted(values, "right")) / 2


def _placements(scores: ArrayLike, positive: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """For each trace, the share of its pairs in its stratum that the positive wins.

    The mean over either class of a stratum is that stratum's AUROC.
    """
    m, n = np.bincount(stratum, positive)[stratum], np.bincount(stratum, ~positive)[stratum]
    beaten = _outscored(scores, positive, stratum) / np.maximum(np.where(positive, n, m), 1)
    return np.where(positive, beaten, 1 - beaten)


def _outscored(scores: ArrayLike, positive: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """For each trace, how many of the other class in its stratum score lower."""
    score = np.asarray(scores, dtype=float)
    # One sort serves all strata: the key orders by stratum, and then by score.
    start = stratum * len(score)
    key = start + np.unique(np.where(np.isnan(score), -np.inf, score), return_inverse=True)[1]
    order, counts = np.argsort(key), np.empty(len(score))
    for side in (positive[order], ~positive[order]):
        own, rivals = order[side], key[order[~side]]
        counts[own] = count_below(rivals, key[own]) - rivals.searchsorted(start[own])
    return counts


def _null_size(m: np.ndarray, n: np.ndarray) -> np.ndarray:
    """Effective sample size: the N whose binomial variance equals the AUROC's under the null.

    With m positives and n negatives, 1 / 4N = (m + n + 1) / 12mn.
    """
    return 3 * m * n / (m + n + 1)
