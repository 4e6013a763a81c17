"""Two-sided tests that give a p-value, or NaN, on any data: constant and tied data too."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, ndtr, stdtr

from satdyn.stats.clusters import cluster_se, codes, fewest_groups, sum_by
from satdyn.stats.intervals import Estimate, effective_size, t_interval

# Values that differ by less than this share of their size differ by rounding error alone.
_ROUNDING = 1e-12


class Differences(NamedTuple):
    first_mean: np.ndarray
    second_mean: np.ndarray
    delta: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray


def sign_test(won: int, lost: int) -> float:
    """The exact test of whether wins and losses are equally likely."""
    return float(min(1, 2 * bdtr(min(won, lost), won + lost, 0.5)))


def t_test(differences: np.ndarray) -> float:
    """Is the mean difference 0? With no spread t is undefined, and a sign test stands in."""
    n = len(differences)
    if _constant(differences):
        return sign_test(np.count_nonzero(differences), 0)
    t = differences.mean() / differences.std(ddof=1) * np.sqrt(n)
    return float(2 * stdtr(n - 1, -abs(t)))


def signed_rank(differences: np.ndarray) -> float:
    """Wilcoxon's test, with zeros dropped: the p of `scipy.stats.wilcoxon`.

    That is exact up to 13 differences, or 50 without ties and zeros, and normal beyond. SciPy
    takes over a second for 13 with a tie, and a study makes thousands of such tests.
    """
    moved = differences[differences != 0]
    if not len(moved):
        return 1.0
    _, size, tied = np.unique(np.abs(moved), return_inverse=True, return_counts=True)
    # Doubled, so that the mean rank of a tie is whole.
    ranks = (2 * tied.cumsum() - tied + 1)[size]
    seen = ranks[moved > 0].sum()
    if len(differences) > (50 if len(tied) == len(differences) else 13):
        z = (2 * seen - ranks.sum()) / np.sqrt(np.square(ranks, dtype=float).sum())
        return float(2 * ndtr(-abs(z)))
    # The chance of each sum of ranks, when every rank is counted or not on the toss of a coin.
    chances = np.zeros(ranks.sum() + 1)
    chances[0] = 0.5 ** len(ranks)
    for rank in ranks:
        chances[rank:] = chances[rank:] + chances[:-rank]
    return float(min(1, 2 * chances[: min(seen, ranks.sum() - seen) + 1].sum()))


def mean_differences(values: np.ndarray, first: np.ndarray, groups: ArrayLike) -> Differences:
    """For each column, the mean of the m `first` rows less that of the n others, and its t test.

    The variance is cluster-robust, and at least s² · deff · (1/m + 1/n), where s² is the variance
    of all rows and deff the design effect of the residuals. Without that floor, a small class in
    which a rare feature never occurs would seem to have no variance. The degrees of freedom come
    from the class with fewer groups.
    """
    group, m, n = codes(groups), first.sum(), (~first).sum()
    missing = np.full(values.shape[1], np.nan)
    means = [values[side].mean(axis=0) if side.any() else missing for side in (first, ~first)]
    delta, n_groups = means[0] - means[1], fewest_groups(group, first)
    if n_groups < 2:
        return Differences(means[0], means[1], delta, missing, missing, missing)
    residuals = values - np.where(first[:, None], means[0], means[1])
    influence = sum_by(group, residuals * np.where(first, 1 / m, -1 / n)[:, None])
    design_effect = len(values) / effective_size(residuals, group)
    min_se = np.sqrt(values.var(axis=0, ddof=1) * design_effect * (1 / m + 1 / n))
    se = np.maximum(cluster_se(influence, n_groups), min_se)
    constant = _constant(values)
    delta[constant] = se[constant] = 0
    p = 2 * stdtr(n_groups - 1, -np.abs(delta) / np.where(constant, 1, se))
    return Differences(means[0], means[1], *t_interval(delta, se, n_groups - 1), p)


def spread(first: np.ndarray, second: np.ndarray) -> float:
    """The root mean variance of two samples, which puts differences of means on one scale."""
    root = float(np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2))
    return root if root > _ROUNDING * np.abs(first).max() else 0.0


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's adjustment of those that are not NaN. statsmodels' collects garbage on every call."""
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted


def _constant(values: np.ndarray) -> np.ndarray:
    return np.ptp(values, axis=0) <= _ROUNDING * np.abs(values).max(axis=0)


def mean_difference(
    values: np.ndarray, first: np.ndarray, groups: np.ndarray
) -> tuple[Estimate, float]:
    found = mean_differences(values[:, None], first, groups)
    return Estimate(found.delta[0], found.low[0], found.high[0]), found.p[0]
