"""The cluster bootstrap: percentile intervals over groups drawn with replacement."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from satdyn.hashing import digest
from satdyn.stats.clusters import codes
from satdyn.stats.intervals import ALPHA, Estimate

DRAWS = 2000


def rng_for(seed: int, *names: object) -> np.random.Generator:
    """A generator of its own for each name, so that no result depends on which others ran."""
    return np.random.default_rng(int(digest(seed, *names), 16))


def bootstrap(
    statistic: Callable[[np.ndarray], ArrayLike], n_groups: int, rng: np.random.Generator
) -> np.ndarray:
    """A row of lows and a row of highs, which are NaN with one group.

    `statistic` takes how often each group was drawn, as draws × groups, and returns draws ×
    figures. A draw in which a figure is NaN is left out of that figure's interval.
    """
    figures = []
    # In blocks, so that memory does not grow with draws × groups.
    for block in np.array_split(np.arange(DRAWS), min(DRAWS, 1 + n_groups // 50)):
        picks = rng.integers(n_groups, size=(len(block), n_groups))
        cells = picks + n_groups * np.arange(len(block))[:, None]
        counts = np.bincount(cells.ravel(), minlength=cells.size).reshape(cells.shape)
        figures.append(statistic(counts.astype(float)))
    bounds = np.nanquantile(np.concatenate(figures), [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    return bounds if n_groups > 1 else np.full_like(bounds, np.nan)


def bootstrap_ratios(sums: np.ndarray, sizes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The `bootstrap` of each column's Σ sums / Σ sizes, from a row per group."""

    def ratios(counts: np.ndarray) -> np.ndarray:
        totals = counts @ sizes
        return counts @ sums / np.where(totals > 0, totals, np.nan)

    return bootstrap(ratios, len(sums), rng)


def bootstrap_mean(values: ArrayLike, groups: ArrayLike, rng: np.random.Generator) -> Estimate:
    """The mean of the values that are not NaN."""
    value = np.asarray(values, dtype=float)
    known = ~np.isnan(value)
    if not known.any():
        return Estimate()
    value, group = value[known], codes(np.asarray(groups)[known])
    low, high = bootstrap_ratios(np.bincount(group, value), np.bincount(group), rng)
    return Estimate(float(value.mean()), float(low), float(high))
