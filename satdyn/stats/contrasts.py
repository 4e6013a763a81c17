"""The difference between two classes' means: over all rows, within strata, or within problems."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from satdyn.stats.clusters import (
    MIN_PROBLEMS,
    centred,
    cluster_variance,
    codes,
    fewest_groups,
    in_mixed_strata,
    kish_size,
    sum_by,
)
from satdyn.stats.intervals import Numbers, effective_size, t_interval
from satdyn.stats.means import ROUNDING, clustered_ratios
from satdyn.stats.significance import t_test


class Differences(NamedTuple):
    """Each has a value for every column."""

    delta: Numbers
    low: Numbers
    high: Numbers
    p: Numbers

    @classmethod
    def missing(cls, n_columns: int) -> "Differences":
        return cls(*np.full((4, n_columns), np.nan))


def mean_differences(
    values: np.ndarray, first: np.ndarray, groups: ArrayLike, strata: ArrayLike | None = None
) -> Differences:
    """For each column, the mean of the `first` rows less that of the others, and its t test.

    With `strata` it is the mean of their own differences, weighted by mn / (m + n), as in a
    regression with an intercept for each. Either way it is Σ w_i x_i, where w_i is proportional
    to row i's class (1 or 0) less its stratum's mean class. Its variance is cluster-robust, with
    degrees of freedom from the class with fewer groups. A small class in which a rare feature
    never occurs would seem to have no variance, so there is a floor:

        s² · ((1 − ρ) Σ w_i² + ρ · max(Σ W_g², Σ w_i²))

    s² is the variance of all rows within strata, W_g the sum of group g's weights, and ρ the
    correlation of the residuals within a group, from their design effect 1 + ρ · (rows in a
    group − 1). The interval is withheld unless each class has five groups, and five groups have a
    value other than 0.
    """
    strata = np.zeros(len(first)) if strata is None else np.asarray(strata)
    used = in_mixed_strata(strata, first)
    if not used.any():
        return Differences.missing(values.shape[1])
    values, first = values[used], first[used]
    group, stratum = codes(np.asarray(groups)[used]), codes(strata[used])
    x, y = centred(values, stratum), centred(first[:, None].astype(float), stratum)[:, 0]
    weights, n_groups = y / (y @ y), fewest_groups(group, first)
    constant = np.abs(x).max(axis=0) <= ROUNDING * np.abs(values).max(axis=0)
    delta = np.where(constant, 0, weights @ x)
    if n_groups < MIN_PROBLEMS:
        return Differences.missing(len(delta))._replace(delta=delta)
    residuals = x - np.outer(y, delta)
    robust = cluster_variance(sum_by(group, residuals * weights[:, None]), n_groups)
    design_effect = len(group) / effective_size(residuals, group)
    rho = (design_effect - 1) / (len(group) / kish_size(group) - 1 or np.inf)
    by_row, by_group = np.square(weights).sum(), np.square(sum_by(group, weights)).sum()
    variance = np.square(x).sum(axis=0) / (len(x) - stratum.max() - 1)
    floor = variance * ((1 - rho) * by_row + rho * max(by_group, by_row))
    se = np.where(constant, 1, np.sqrt(np.maximum(robust, floor)))
    occurs = np.count_nonzero(sum_by(group, values != 0), axis=0) >= MIN_PROBLEMS
    found = t_interval(delta, se, n_groups - 1).withheld_unless(occurs & ~constant)
    return Differences(*found, 2 * stdtr(n_groups - 1, -np.abs(delta) / se))


def paired_differences(first: np.ndarray, second: np.ndarray, groups: ArrayLike) -> Differences:
    """For each column, the mean of `first` less `second` over the rows that have both.

    `p` tests the groups' mean differences. A column with fewer than five groups gives no number.
    """
    differences = subtract(first, second)
    found = Differences.missing(differences.shape[1])
    if not len(differences):
        return found
    group, known = codes(groups), ~np.isnan(differences)
    sums, sizes = sum_by(group, np.where(known, differences, 0)), sum_by(group, known)
    enough = np.count_nonzero(sizes, axis=0) >= MIN_PROBLEMS
    for column in np.flatnonzero(enough):
        present = sizes[:, column] > 0
        found.p[column] = t_test(sums[present, column] / sizes[present, column])
    delta, low, high = np.where(enough, clustered_ratios(sums, sizes), np.nan)
    return Differences(delta, low, high, found.p)


def subtract(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Without the rounding error of averaging, which a test of equal values takes for signal."""
    differences = first - second
    return np.where(np.abs(differences) <= ROUNDING * np.abs(first), 0, differences)
