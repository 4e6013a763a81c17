"""Two-sided tests that give a p-value, or NaN, on any data: constant and tied data too."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, ndtr

from satdyn.stats.clusters import MIN_PROBLEMS, codes
from satdyn.stats.means import ROUNDING


def sign_test(won: int, lost: int) -> float:
    """The exact test of whether wins and losses are equally likely."""
    return float(min(1, 2 * bdtr(min(won, lost), won + lost, 0.5)))


def t_test(differences: np.ndarray) -> float:
    """Is the mean difference 0? With no spread t is undefined, and a sign test stands in."""
    from statsmodels.stats.weightstats import DescrStatsW

    if np.ptp(differences) <= ROUNDING * np.abs(differences).max():
        return sign_test(int(np.count_nonzero(differences)), 0)
    return float(DescrStatsW(differences).ttest_mean()[1])


def clustered_t_test(differences: np.ndarray, groups: ArrayLike) -> float:
    """Is the mean difference 0, with each group counting once? NaN below five groups.

    A group's value is the mean plus its cluster-robust share of the error: its own mean, where
    groups are of one size.
    """
    group, mean = codes(groups), differences.mean()
    n_groups = group.max() + 1
    if n_groups < MIN_PROBLEMS:
        return np.nan
    errors = np.bincount(group, differences - mean) * n_groups / len(group)
    return t_test((mean + errors).round(14))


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


def spread(first: np.ndarray, second: np.ndarray) -> float:
    """The root mean variance of two samples, which puts differences of means on one scale."""
    root = float(np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2))
    return root if root > ROUNDING * np.abs(first).max() else 0.0


def holm(p_values: ArrayLike) -> np.ndarray:
    """Holm's adjustment of those that are not NaN, for results that need it hundreds of times.

    statsmodels' collects garbage on every call.
    """
    p = np.asarray(p_values, dtype=float)
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted
