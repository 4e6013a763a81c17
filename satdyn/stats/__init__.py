"""Statistics that the analyses share. Traces of one problem are dependent, so all take `groups`.

Every interval is a 95% one. A figure that the data cannot give is NaN.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtri, stdtrit

from satdyn.hashing import digest

ALPHA = 0.05
DRAWS = 2000
# A comparison that rests on fewer problems than this gives no number.
MIN_PROBLEMS = 5
_UPPER = 1 - ALPHA / 2
_Z = float(ndtri(_UPPER))


class Estimate(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan

    def named(self, name: str) -> dict[str, float]:
        """As a row's main figure: NAME, low and high."""
        return {name: self.value, "low": self.low, "high": self.high}

    def prefixed(self, name: str) -> dict[str, float]:
        """As one of a row's figures: NAME, NAME_low and NAME_high."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


def rng_for(seed: int, *names: object) -> np.random.Generator:
    """A generator of its own for each name, so that no result depends on which others ran."""
    return np.random.default_rng(int(digest(seed, *names), 16))


def codes(groups: ArrayLike) -> np.ndarray:
    """0, 1, ... for the distinct groups in sorted order, whatever order the rows are in."""
    names = np.asarray(groups)
    if names.dtype == object:
        return pd.factorize(names, sort=True)[0]
    return np.unique(names, return_inverse=True)[1]


def share(hits: ArrayLike, groups: ArrayLike) -> Estimate:
    """The share p of n trials that hit, with Wilson's interval on an effective sample size.

    That size is p(1 - p) / v, where v is the cluster-robust variance of p (Korn and Graubard,
    1998). It is at most n, so the interval is never narrower than for independent trials, and at
    least what is left if a group's trials always agree. At 0% and 100% the data cannot show how
    far they agree, so the least is used.
    """
    hit, group = np.asarray(hits, dtype=float), codes(groups)
    if not len(hit):
        return Estimate()
    return _wilson(hit.mean(), effective_size(hit, group))


def effective_size(values: ArrayLike, groups: ArrayLike) -> float:
    """How many independent values would give as exact a mean as these do."""
    value, group = np.asarray(values, dtype=float), codes(groups)
    residuals = np.bincount(group, value - value.mean()) / len(value)
    return _effective(value.var(), residuals, _kish(group), len(value), len(residuals))


def spread(first: np.ndarray, second: np.ndarray) -> float:
    """The root mean variance of two samples, which puts differences of means on one scale."""
    root = float(np.sqrt((first.var(ddof=1) + second.var(ddof=1)) / 2))
    # Rounding error is no spread.
    return root if root > 1e-12 * np.abs(first).max() else 0.0


def t_interval(centre: float, error: float, freedom: int) -> Estimate:
    half = stdtrit(freedom, _UPPER) * error
    return Estimate(float(centre), float(centre - half), float(centre + half))


def bootstrap_mean(values: ArrayLike, groups: ArrayLike, rng: np.random.Generator) -> Estimate:
    """The mean of the values that are not NaN, with a percentile interval over resampled groups."""
    value = np.asarray(values, dtype=float)
    known = ~np.isnan(value)
    value, group = value[known], codes(np.asarray(groups)[known])
    if not len(value):
        return Estimate()
    sums, sizes = np.bincount(group, value), np.bincount(group)
    if len(sizes) < 2:
        return Estimate(float(value.mean()))
    low, high = bootstrap_ratios(sums[:, None], sizes[:, None], rng)[:, 0]
    return Estimate(float(value.mean()), float(low), float(high))


def bootstrap_ratios(
    numerators: np.ndarray, denominators: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Percentile intervals of each column's Σ numerators / Σ denominators, from a row per group.

    Returns a row of lows and a row of highs.
    """
    n = len(numerators)
    blocks = []
    # In blocks, so that memory does not grow with draws × groups.
    for block in np.array_split(np.arange(DRAWS), min(DRAWS, 1 + n // 500)):
        picks = rng.integers(n, size=(len(block), n)) + n * np.arange(len(block))[:, None]
        times = np.bincount(picks.ravel(), minlength=picks.size).reshape(-1, n).astype(float)
        totals = times @ denominators
        blocks.append(times @ numerators / np.where(totals > 0, totals, np.nan))
    ratios = np.concatenate(blocks)
    quantile = np.nanquantile if np.isnan(ratios).any() else np.quantile
    return quantile(ratios, [1 - _UPPER, _UPPER], axis=0)


def auroc(
    scores: ArrayLike,
    positive: ArrayLike,
    groups: ArrayLike,
    *,
    strata: ArrayLike | None = None,
    inflation: float = 1.0,
) -> Estimate:
    """The chance that a positive outscores a negative, a tie counting half. NaN scores lowest.

    The variance is DeLong's, summed by group (Obuchowski, 1997), times `inflation`. It gives an
    effective sample size as in `share`, so the interval stays inside 0 to 1 and has a width even
    at 1. With `strata`, only traces of one stratum are compared, and the strata are weighted as
    in van Elteren's test.
    """
    score, is_positive = _lowest_if_missing(scores), np.asarray(positive, dtype=bool)
    stratum = np.zeros(len(score), dtype=int) if strata is None else codes(strata)
    m, n = np.bincount(stratum, is_positive), np.bincount(stratum, ~is_positive)
    weights = _pairs_worth(m, n)
    if not weights.any():
        return Estimate()
    placement = np.zeros(len(score))
    for number in np.flatnonzero(weights):
        here = stratum == number
        placement[here] = _placements(score[here], is_positive[here])
    used = weights[stratum] > 0
    weight = (weights[stratum] / weights.sum() / np.where(is_positive, m[stratum], n[stratum]))[
        used
    ]
    placement, is_positive = placement[used], is_positive[used]
    area = float(np.average(placement[is_positive], weights=weight[is_positive]))
    group = codes(np.asarray(groups)[used])
    # Centred on the overall area: a small stratum's own would hide much of its variance.
    residuals = np.bincount(group, weight * (placement - area))
    least = min(_kish(group[is_positive]), _kish(group[~is_positive]))
    size = _effective(
        area * (1 - area), residuals, least, weights.sum(), fewest_groups(group, is_positive)
    )
    return _wilson(area, size / inflation)


def auroc_difference(
    scores: ArrayLike, others: ArrayLike, positive: ArrayLike, groups: ArrayLike
) -> Estimate:
    """The AUROC of `scores` minus that of `others` on the same traces, with a paired interval."""
    is_positive = np.asarray(positive, dtype=bool)
    if is_positive.all() or not is_positive.any():
        return Estimate()
    gains = _placements(scores, is_positive) - _placements(others, is_positive)
    gain, group = float(gains[is_positive].mean()), codes(groups)
    fewest = fewest_groups(group, is_positive)
    if fewest < 2:
        return Estimate(gain)
    class_size = np.where(is_positive, is_positive.sum(), (~is_positive).sum())
    error = np.sqrt(_variance(np.bincount(group, (gains - gain) / class_size)))
    return t_interval(gain, error, fewest - 1)


def auroc_within(
    scores: ArrayLike,
    positive: ArrayLike,
    problems: ArrayLike,
    *,
    inflation: float = 1.0,
    fewest: int = 1,
) -> Estimate:
    """The mean of each problem's own AUROC, which recognising hard problems cannot raise.

    It needs `fewest` problems with both classes.
    """
    is_positive, problem = np.asarray(positive, dtype=bool), codes(problems)
    m, n = np.bincount(problem, is_positive), np.bincount(problem, ~is_positive)
    both = (m > 0) & (n > 0)
    count = int(both.sum())
    if count < fewest:
        return Estimate()
    # One sort for all problems: the key orders by problem, and then by score.
    floor = problem * len(problem)
    key = floor + codes(_lowest_if_missing(scores))
    negatives, mine = np.sort(key[~is_positive]), key[is_positive]
    beaten = (negatives.searchsorted(mine, "left") + negatives.searchsorted(mine, "right")) / 2
    beaten -= negatives.searchsorted(floor[is_positive])
    areas = np.bincount(problem[is_positive], beaten, len(m))[both] / (m * n)[both]
    area, most = areas.mean(), count**2 / (1 / _pairs_worth(m, n)[both]).sum()
    size = _effective(area * (1 - area), (areas - area) / count, count, most, count)
    return _wilson(area, size / inflation)


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's adjustment over those that are not NaN.

    statsmodels has it too, but runs the garbage collector on every call.
    """
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    scaled = p_values[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(scaled))
    return adjusted


def _lowest_if_missing(scores: ArrayLike) -> np.ndarray:
    score = np.asarray(scores, dtype=float)
    return np.where(np.isnan(score), -np.inf, score)


def _placements(scores: ArrayLike, positive: np.ndarray) -> np.ndarray:
    """For each trace, the share of its pairs that the positive wins. Each class's mean is AUROC."""
    score = _lowest_if_missing(scores)

    def beaten(these: np.ndarray, those: np.ndarray) -> np.ndarray:
        ordered = np.sort(those)
        below, up_to = ordered.searchsorted(these, "left"), ordered.searchsorted(these, "right")
        return (below + up_to) / (2 * len(those))

    placement = np.empty(len(score))
    placement[positive] = beaten(score[positive], score[~positive])
    placement[~positive] = 1 - beaten(score[~positive], score[positive])
    return placement


def fewest_groups(group: np.ndarray, positive: np.ndarray) -> int:
    """The groups of the smaller class, which set how well a variance is known."""
    return min(len(pd.unique(group[side])) for side in (positive, ~positive))


def _pairs_worth(m: np.ndarray, n: np.ndarray) -> np.ndarray:
    """The trials whose share varies as much as a chance AUROC of m against n traces."""
    return 3 * m * n / (m + n + 1)


def _kish(group: np.ndarray) -> float:
    """The effective number of trials if those of one group always agree."""
    return len(group) ** 2 / float(np.square(np.bincount(group)).sum())


def _variance(residuals: np.ndarray) -> float:
    return float(np.square(residuals).sum()) * len(residuals) / (len(residuals) - 1)


def _effective(
    unit_variance: float, residuals: np.ndarray, least: float, most: float, n_groups: int
) -> float:
    """The variance of one value over that of the estimate, kept from `least` to `most`."""
    if n_groups < 2 or unit_variance == 0:
        return least
    size = unit_variance / max(_variance(residuals), unit_variance / most)
    # A variance from few groups is itself uncertain.
    size *= (stdtrit(max(most, n_groups) - 1, _UPPER) / stdtrit(n_groups - 1, _UPPER)) ** 2
    return float(max(size, least))


def _wilson(p: float, n: float) -> Estimate:
    centre = (p + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * np.sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    low, high = (0.0 if p == 0 else centre - half), (1.0 if p == 1 else centre + half)
    return Estimate(float(p), float(low), float(high))
