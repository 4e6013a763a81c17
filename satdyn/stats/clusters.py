"""Sums and variances over groups of dependent rows."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

# A comparison that rests on fewer problems than this gives no number.
MIN_PROBLEMS = 5


def codes(groups: ArrayLike) -> np.ndarray:
    """0, 1, ... for the distinct groups in sorted order, whatever order the rows are in."""
    values = np.asarray(groups)
    if _can_count(values):
        return (np.bincount(values) > 0).cumsum()[values] - 1
    return pd.factorize(values, sort=True, use_na_sentinel=False)[0]


def _can_count(values: np.ndarray) -> bool:
    """Most groups are codes already, and counting those is several times faster than hashing."""
    return (
        values.dtype == np.intp
        and len(values) > 0
        and 0 <= values.min() <= values.max() < 16 * len(values)
    )


def sum_by(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """`values` with one row for each group code: the sum of that group's rows."""
    width = values[0].size
    cells = group[:, None] * width + np.arange(width)
    return np.bincount(cells.ravel(), values.ravel()).reshape(-1, *values.shape[1:])


def centred(values: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """Each row of `values` less the mean row of its stratum, which is given as a code."""
    return values - (sum_by(stratum, values) / np.bincount(stratum)[:, None])[stratum]


def cluster_variance(influence: np.ndarray, n_groups: np.ndarray | int) -> np.ndarray:
    """The cluster-robust variance G / (G − 1) · Σ u_g², with G = `n_groups`.

    Row g of `influence` is u_g: what group g adds to the error of each estimate.
    """
    return np.square(influence).sum(axis=0) * n_groups / np.maximum(n_groups - 1, 1)


def fewest_groups(group: np.ndarray, positive: np.ndarray) -> int:
    """The number of groups in the smaller class, which sets how well a variance is known."""
    group = codes(group)
    return min(int(np.count_nonzero(np.bincount(group[side]))) for side in (positive, ~positive))


def in_mixed_strata(strata: ArrayLike, positive: np.ndarray) -> np.ndarray:
    """The rows whose stratum holds both classes."""
    stratum = codes(strata)
    n_positive = np.bincount(stratum, positive)
    return ((n_positive > 0) & (n_positive < np.bincount(stratum)))[stratum]


def kish_size(group: np.ndarray) -> float:
    """Kish's (Σ n_g)² / Σ n_g²: the effective sample size if a group's rows always agree."""
    return len(group) ** 2 / float(np.square(np.bincount(group)).sum())
