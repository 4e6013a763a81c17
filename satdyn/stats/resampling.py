"""The cluster bootstrap: percentile intervals over groups drawn with replacement.

As they stand they are too narrow on few problems, so a result's `low` and `high` are `expanded`.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from satdyn.hashing import digest
from satdyn.stats.clusters import codes
from satdyn.stats.intervals import Estimate, Limits, allow_for_unseen, alpha, t_quantile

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
    bounds = np.nanquantile(np.concatenate(figures), [alpha() / 2, 1 - alpha() / 2], axis=0)
    return bounds if n_groups > 1 else np.full_like(bounds, np.nan)


def expanded(found: Estimate, n_groups: float, limits: Limits) -> Estimate:
    """A percentile interval stretched to a t interval's width, and allowing for unseen problems."""
    stretch = t_quantile(n_groups - 1) / t_quantile(np.inf) * np.sqrt(n_groups / (n_groups - 1))
    low, high = (found.value + stretch * (bound - found.value) for bound in found[1:])
    return allow_for_unseen(Estimate(found.value, low, high), n_groups, limits)


def bootstrap_mean(values: ArrayLike, groups: ArrayLike, rng: np.random.Generator) -> Estimate:
    """The mean of the values that are not NaN, with the plain interval of The Tell-Tale Trace."""
    value = np.asarray(values, dtype=float)
    known = ~np.isnan(value)
    if not known.any():
        return Estimate()
    value, group = value[known], codes(np.asarray(groups)[known])
    sums, sizes = np.bincount(group, value), np.bincount(group)
    low, high = bootstrap(lambda counts: counts @ sums / (counts @ sizes), len(sums), rng)
    return Estimate(float(value.mean()), float(low), float(high))
