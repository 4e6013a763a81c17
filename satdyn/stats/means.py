"""Intervals for means and ratios that keep their coverage on few, skewed or agreeing problems."""

import numpy as np
from numpy.typing import ArrayLike

from satdyn.stats.clusters import MIN_PROBLEMS, codes
from satdyn.stats.intervals import (
    Estimate,
    Limits,
    Numbers,
    allow_for_unseen,
    t_quantile,
    unseen_share,
)

SHARE: Limits = (0.0, 1.0)
DIFFERENCE_OF_SHARES: Limits = (-1.0, 1.0)
# Values that differ by less than this share of their size differ by rounding error alone.
ROUNDING = 1e-12


def mean_interval(values: ArrayLike, groups: ArrayLike, limits: Limits | None = None) -> Estimate:
    """The mean of the values that are not NaN. `limits` are the least and most that one can be."""
    value = np.asarray(values, dtype=float)
    known = ~np.isnan(value)
    if not known.any():
        return Estimate()
    group = codes(np.asarray(groups)[known])
    found = clustered_ratios(np.bincount(group, value[known]), np.bincount(group), limits)
    return Estimate(*map(float, found))


def clustered_ratios(sums: np.ndarray, sizes: np.ndarray, limits: Limits | None = None) -> Estimate:
    """Each column's Σ sums / Σ sizes, from a row per group, with an `influence_interval`.

    Without `limits`, nothing says how far the groups that were not drawn may lie. The interval is
    then withheld unless five groups have a sum other than 0.
    """
    total = sizes.sum(axis=0)
    total = np.where(total > 0, total, np.nan)
    ratio = sums.sum(axis=0) / total
    found = influence_interval(ratio, (sums - ratio * sizes) / total, sizes / total, limits)
    return found if limits else found.withheld_unless((sums != 0).sum(axis=0) >= MIN_PROBLEMS)


def influence_interval(
    value: Numbers, influence: np.ndarray, weights: np.ndarray, limits: Limits | None = None
) -> Estimate:
    """A cluster-robust t interval, widened for skew and for the kinds of problem not drawn.

    Row g of `influence` is what group g adds to the error of each value, and of `weights` its
    share w_g of the data. With u_g = influence / √(1 − w_g) and G = 1 / Σ w_g²:

        se² = Σ u_g²        value ± t(G − 1) · se

    The long tail's side grows by Johnson's (1978) term, (2t² + 1) · Σ u_g³ / 6 se². Within
    `limits` it then allows for unseen problems. Without them, where all groups agree, an unseen
    one is taken to lie as far off as 0 does. It is withheld below five groups.
    """
    enough = (weights > 0).sum(axis=0) >= MIN_PROBLEMS
    size = 1 / np.where(enough, np.square(weights).sum(axis=0), np.nan)
    u = influence / np.sqrt(np.where(weights < 1, 1 - weights, np.nan))
    variance, t = np.square(u).sum(axis=0), t_quantile(np.maximum(size - 1, 1))
    varies = np.sqrt(variance) > ROUNDING * np.abs(value)
    skew = (2 * t**2 + 1) * (u**3).sum(axis=0) / (6 * np.where(varies, variance, np.inf))
    half = t * np.sqrt(variance)
    if limits is None:
        half = np.where(varies, half, unseen_share(size) * np.abs(value))
    found = Estimate(value, value - half + np.minimum(skew, 0), value + half + np.maximum(skew, 0))
    return allow_for_unseen(found, size, limits) if limits else found
