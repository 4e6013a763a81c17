"""Intervals in closed form: Student's for a mean, and Wilson's for a share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from satdyn.stats.clusters import cluster_variance, codes, kish_size, sum_by

ALPHA = 0.05
_UPPER = 1 - ALPHA / 2
_Z = float(ndtri(_UPPER))

# A number, or an array with one for each of several figures.
Numbers = Any


class Estimate(NamedTuple):
    value: Numbers = np.nan
    low: Numbers = np.nan
    high: Numbers = np.nan

    def named(self, name: str) -> dict[str, Numbers]:
        """As a row's main figure: NAME, low and high."""
        return {name: self.value, "low": self.low, "high": self.high}

    def prefixed(self, name: str) -> dict[str, Numbers]:
        """As one of a row's figures: NAME, NAME_low and NAME_high."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def t_interval(value: Numbers, se: Numbers, df: Numbers) -> Estimate:
    """value ± t · se. The bounds are NaN without a degree of freedom."""
    half = stdtrit(df, _UPPER) * se
    return Estimate(value, value - half, value + half)


def clustered_ratios(sums: np.ndarray, sizes: np.ndarray) -> Estimate:
    """Each column's Σ sums / Σ sizes, from a row per group, with a cluster-robust t interval."""
    total, n_groups = sizes.sum(axis=0), (sizes > 0).sum(axis=0)
    total = np.where(total > 0, total, np.nan)
    ratio = sums.sum(axis=0) / total
    variance = cluster_variance((sums - ratio * sizes) / total, n_groups)
    return t_interval(ratio, np.sqrt(variance), n_groups - 1)


def share(hits: ArrayLike, groups: ArrayLike) -> Estimate:
    """The share of trials that hit, with Wilson's interval on their effective sample size."""
    hit = np.asarray(hits, dtype=float)
    return wilson(hit.mean(), effective_size(hit, groups)) if len(hit) else Estimate()


def share_difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` − `second`, for independent shares (Newcombe, 1998, method 10)."""
    value = first.value - second.value
    below = np.hypot(first.value - first.low, second.high - second.value)
    above = np.hypot(first.high - first.value, second.value - second.low)
    return Estimate(value, value - below, value + above)


def wilson(p: float, n: float) -> Estimate:
    centre = (p + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * np.sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    low, high = (0.0 if p == 0 else centre - half), (1.0 if p == 1 else centre + half)
    return Estimate(float(p), float(low), float(high))


def effective_size(values: ArrayLike, groups: ArrayLike) -> Numbers:
    """How many independent rows would give as exact a mean of each column as these do.

    It is at most the number of rows, and at least what is left if a group's rows always agree.
    Constant values, such as a share of 0% or 100%, cannot show how far they do and get the least.
    """
    value, group = np.asarray(values, dtype=float), codes(groups)
    influence = sum_by(group, value - value.mean(axis=0)) / len(value)
    n_groups = len(influence)
    return size_from_influence(value.var(axis=0), influence, n_groups, kish_size(group), len(value))


def size_from_influence(
    unit_variance: Numbers, influence: np.ndarray, n_groups: int, least: float, most: float
) -> Numbers:
    """The variance of one value over that of the estimate, kept from `least` to `most`.

    A variance from few groups is itself uncertain, so the size shrinks by the squared ratio of
    the t quantiles for `most` values and for `n_groups` (Korn and Graubard, 1998).
    """
    if n_groups < 2:
        return least
    variance = np.maximum(cluster_variance(influence, len(influence)), unit_variance / most)
    size = unit_variance / np.where(variance > 0, variance, np.inf)
    shrink = (stdtrit(max(most, n_groups) - 1, _UPPER) / stdtrit(n_groups - 1, _UPPER)) ** 2
    return np.maximum(size * shrink, least)
