"""Intervals for many figures at once, from sums with one row for each group of questions."""

import numpy as np
from scipy.special import stdtrit

from satdyn.stats import ALPHA, DRAWS


def sum_by(group: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Groups × columns, from rows × columns."""
    n_groups, n_columns = group.max() + 1, values.shape[1]
    cells = (group[:, None] * n_columns + np.arange(n_columns)).ravel()
    return np.bincount(cells, values.ravel(), n_groups * n_columns).reshape(-1, n_columns)


def ratio(sums: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Σ sums / Σ sizes; each group's part in its error; and the number of groups that have data.

    The squares of the parts add up to the cluster-robust variance.
    """
    total, n_groups = sizes.sum(axis=0), (sizes > 0).sum(axis=0)
    total = np.where(total > 0, total, np.nan)
    value = sums.sum(axis=0) / total
    few = np.sqrt(n_groups / np.maximum(n_groups - 1, 1))
    return value, (sums - value * sizes) / total * few, n_groups


def student(
    value: np.ndarray, parts: np.ndarray, n_groups: np.ndarray | int, least: np.ndarray | float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The bounds of a t interval, on a standard error of at least `least`; NaN with one group."""
    freedom = np.where(n_groups > 1, n_groups - 1, np.nan)
    half = stdtrit(freedom, 1 - ALPHA / 2) * np.maximum(np.linalg.norm(parts, axis=0), least)
    return value - half, value + half


def bootstrap(sums: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The bounds, 2 × columns, of Σ sums / Σ sizes over resampled groups; NaN with one group."""
    n = len(sizes)
    if n < 2:
        return np.full((2, sums.shape[1]), np.nan)
    ratios = []
    # In blocks, so that memory does not grow with draws × groups.
    for block in np.array_split(np.arange(DRAWS), min(DRAWS, 1 + n // 50)):
        picks = rng.integers(n, size=(len(block), n)) + n * np.arange(len(block))[:, None]
        times = np.bincount(picks.ravel(), minlength=picks.size).reshape(-1, n).astype(float)
        ratios.append(times @ sums / (times @ sizes)[:, None])
    return np.quantile(np.concatenate(ratios), [ALPHA / 2, 1 - ALPHA / 2], axis=0)
