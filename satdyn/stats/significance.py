"""Two-sided tests that give a p-value, or NaN, on any data: constant and tied data too."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, ndtr, stdtr

from satdyn.stats.clusters import cluster_variance, codes, fewest_groups, kish_size, sum_by
from satdyn.stats.intervals import effective_size, t_interval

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
        return sign_test(int(np.count_nonzero(differences)), 0)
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
    """For each column, the mean of the `first` rows less that of the others, and its t test.

    The difference is Σ w_i x_i, with w_i = ±1 / the size of row i's class. Its variance is
    cluster-robust, with degrees of freedom from the class with fewer groups. A small class in
    which a rare feature never occurs would seem to have no variance, so there is a floor:

        s² · ((1 − ρ) Σ w_i² + ρ · max(Σ W_g², Σ w_i²))

    s² is the variance of all rows, W_g the sum of group g's weights, and ρ the correlation of
    the residuals within a group, from their design effect 1 + ρ · (rows in a group − 1).
    """
    group = codes(groups)
    missing = np.full(values.shape[1], np.nan)
    means = [values[side].mean(axis=0) if side.any() else missing for side in (first, ~first)]
    delta, n_groups = means[0] - means[1], fewest_groups(group, first)
    if n_groups < 2:
        return Differences(means[0], means[1], delta, missing, missing, missing)
    residuals = values - np.where(first[:, None], means[0], means[1])
    weights = np.where(first, 1 / first.sum(), -1 / (~first).sum())
    robust = cluster_variance(sum_by(group, residuals * weights[:, None]), n_groups)
    design_effect = len(group) / effective_size(residuals, group)
    rho = (design_effect - 1) / (len(group) / kish_size(group) - 1 or np.inf)
    by_row, by_group = np.square(weights).sum(), np.square(sum_by(group, weights)).sum()
    floor = values.var(axis=0, ddof=1) * ((1 - rho) * by_row + rho * max(by_group, by_row))
    se = np.sqrt(np.maximum(robust, floor))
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
