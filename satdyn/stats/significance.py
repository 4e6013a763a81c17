"""Two-sided tests that give a p-value, or NaN, on any data: constant and tied data too."""

import numpy as np
from scipy.special import ndtr, stdtr

from satdyn import stats


def t_test(differences: np.ndarray) -> float:
    """Is the mean difference 0? With no spread t is undefined, and a sign test stands in."""
    n = len(differences)
    if np.ptp(differences) <= 1e-12 * np.abs(differences).max():
        return 2.0 ** (1 - n) if differences.any() else 1.0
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
    chances = np.zeros(ranks.sum() + 1)
    chances[0] = 0.5 ** len(ranks)
    for rank in ranks:
        chances[rank:] = chances[rank:] + chances[:-rank]
    return float(min(1, 2 * chances[: min(seen, ranks.sum() - seen) + 1].sum()))


def mean_difference(
    values: np.ndarray, first: np.ndarray, groups: np.ndarray
) -> tuple[stats.Estimate, float]:
    """The mean of the `first` values less that of the rest, and its p-value.

    The variance is cluster-robust, and at least what the pooled spread implies: a rare role may
    be absent from the whole of a small class, which would then seem to have no variance.
    """
    group = stats.codes(groups)
    m, n = first.sum(), (~first).sum()
    means = values[first].mean(), values[~first].mean()
    delta = float(means[0] - means[1])
    if np.ptp(values) <= 1e-12 * np.abs(values).max():
        return stats.Estimate(0.0, 0.0, 0.0), 1.0
    residuals = np.where(first, values - means[0], values - means[1])
    fewest = stats.fewest_groups(group, first)
    by_group = np.bincount(group, residuals * np.where(first, 1 / m, -1 / n))
    robust = np.square(by_group).sum() * fewest / (fewest - 1)
    effect = len(values) / stats.effective_size(residuals, group)
    error = np.sqrt(max(robust, values.var(ddof=1) * effect * (1 / m + 1 / n)))
    p = float(2 * stdtr(fewest - 1, -abs(delta) / error))
    return stats.t_interval(delta, error, fewest - 1), p
