"""Two-sided tests that give a p-value, or NaN, on any data: constant and tied data too."""

import numpy as np
from scipy.special import stdtr
from scipy.stats import rankdata, wilcoxon

from satdyn.analysis import stats

# Up to this size SciPy tries every pattern of signs, one at a time: over a second for a test.
_ENUMERATED = 13


def t_test(differences: np.ndarray) -> float:
    """Is the mean difference 0? With no spread t is undefined, and a sign test stands in."""
    n = len(differences)
    if np.ptp(differences) <= 1e-12 * np.abs(differences).max():
        return 2.0 ** (1 - n) if differences.any() else 1.0
    t = differences.mean() / differences.std(ddof=1) * np.sqrt(n)
    return float(2 * stdtr(n - 1, -abs(t)))


def signed_rank(differences: np.ndarray) -> float:
    """Wilcoxon's test as SciPy gives it, with zeros dropped."""
    moved = differences[differences != 0]
    if not len(moved):
        return 1.0
    if len(differences) > _ENUMERATED:
        return float(wilcoxon(differences).pvalue)
    ranks = rankdata(np.abs(moved))
    patterns = (np.arange(2 ** len(moved))[:, None] >> np.arange(len(moved))) & 1
    sums, seen = patterns @ ranks, ranks[moved > 0].sum()
    return float(min(1, 2 * min((sums <= seen).mean(), (sums >= seen).mean())))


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
    fewest = min(len(np.unique(group[side])) for side in (first, ~first))
    by_group = np.bincount(group, residuals * np.where(first, 1 / m, -1 / n))
    robust = np.square(by_group).sum() * fewest / (fewest - 1)
    effect = len(values) / stats.effective_size(residuals, group)
    error = np.sqrt(max(robust, values.var(ddof=1) * effect * (1 / m + 1 / n)))
    p = float(2 * stdtr(fewest - 1, -abs(delta) / error))
    return stats.t_interval(delta, error, fewest - 1), p
