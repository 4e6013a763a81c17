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
_UPPER = 1 - ALPHA / 2
_Z = float(ndtri(_UPPER))


class Estimate(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


def rng_for(seed: int, *names: object) -> np.random.Generator:
    """A generator of its own for each name, so that no result depends on which others ran."""
    return np.random.default_rng(int(digest(seed, *names), 16))


def codes(groups: ArrayLike) -> np.ndarray:
    """0, 1, ... for the distinct groups in sorted order, whatever order the rows are in."""
    return pd.factorize(pd.Series(groups), sort=True)[0]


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
    p = hit.mean()
    residuals = np.bincount(group, hit - p) / len(hit)
    return _wilson(p, residuals, least=_kish(group), most=len(hit))


def mean(values: ArrayLike, groups: ArrayLike) -> Estimate:
    """The mean of the values that are not NaN, with a cluster-robust t interval."""
    value, group = _known(values, groups)
    if not len(value):
        return Estimate()
    centre = value.mean()
    return _student(centre, np.bincount(group, value - centre) / len(value))


def bootstrap_mean(values: ArrayLike, groups: ArrayLike, rng: np.random.Generator) -> Estimate:
    """The mean of the values that are not NaN, with a percentile interval over resampled groups."""
    value, group = _known(values, groups)
    if not len(value):
        return Estimate()
    sums, sizes = np.bincount(group, value), np.bincount(group)
    if len(sizes) < 2:
        return Estimate(float(value.mean()))
    return Estimate(float(value.mean()), *bootstrap_ratio(sums, sizes, rng))


def bootstrap_ratio(
    numerators: np.ndarray, denominators: np.ndarray, rng: np.random.Generator
) -> tuple[float, float]:
    """The percentile interval of Σ numerators / Σ denominators, given one of each per group."""
    n = len(numerators)
    ratios = []
    # In blocks, so that memory does not grow with draws × groups.
    for block in np.array_split(np.arange(DRAWS), min(DRAWS, 1 + n // 500)):
        picks = rng.integers(n, size=(len(block), n))
        totals = denominators[picks].sum(axis=1)
        ratios.append(numerators[picks].sum(axis=1)[totals > 0] / totals[totals > 0])
    low, high = np.quantile(np.concatenate(ratios), [1 - _UPPER, _UPPER])
    return float(low), float(high)


def auroc(scores: ArrayLike, positive: ArrayLike, groups: ArrayLike) -> Estimate:
    """The chance that a positive outscores a negative, a tie counting half. NaN scores lowest.

    The variance is DeLong's, summed by group (Obuchowski, 1997). It gives an effective sample size
    as in `share`, so the interval stays inside 0 to 1 and has a width even at 1.
    """
    is_positive, group = np.asarray(positive, dtype=bool), codes(groups)
    m, n = int(is_positive.sum()), int((~is_positive).sum())
    if not m or not n:
        return Estimate()
    area, influence = _placements(scores, is_positive)
    least = min(_kish(group[is_positive]), _kish(group[~is_positive]))
    return _wilson(area, np.bincount(group, influence), least, most=_pairs_worth(m, n))


def auroc_difference(
    scores: ArrayLike, others: ArrayLike, positive: ArrayLike, groups: ArrayLike
) -> Estimate:
    """The AUROC of `scores` minus that of `others` on the same traces, with a paired interval."""
    is_positive = np.asarray(positive, dtype=bool)
    if is_positive.all() or not is_positive.any():
        return Estimate()
    area, influence = _placements(scores, is_positive)
    other_area, other_influence = _placements(others, is_positive)
    group = codes(groups)
    # The smaller class sets how well the variance is known.
    fewest = min(len(np.unique(group[side])) for side in (is_positive, ~is_positive))
    return _student(area - other_area, np.bincount(group, influence - other_influence), fewest)


def auroc_by(scores: ArrayLike, positive: ArrayLike, problems: ArrayLike) -> pd.DataFrame:
    """`auroc`, `n_positive` and `n_negative`, indexed by each problem that has both classes."""
    frame = pd.DataFrame(
        {
            "score": _lowest_if_missing(scores),
            "positive": np.asarray(positive, dtype=bool),
            "problem": np.asarray(problems),
        }
    )
    frame["rank"] = frame.groupby("problem")["score"].rank() * frame["positive"]
    by_problem = frame.groupby("problem")
    m = by_problem["positive"].sum()
    n = by_problem.size() - m
    area = (by_problem["rank"].sum() - m * (m + 1) / 2) / (m * n)
    return pd.DataFrame({"auroc": area, "n_positive": m, "n_negative": n})[(m > 0) & (n > 0)]


def auroc_within(scores: ArrayLike, positive: ArrayLike, problems: ArrayLike) -> Estimate:
    """The mean of each problem's own AUROC, which recognising hard problems cannot raise."""
    each = auroc_by(scores, positive, problems)
    if each.empty:
        return Estimate()
    areas, n = each["auroc"].to_numpy(), len(each)
    most = n**2 / (1 / _pairs_worth(each["n_positive"], each["n_negative"])).sum()
    return _wilson(areas.mean(), (areas - areas.mean()) / n, least=n, most=most)


def _known(values: ArrayLike, groups: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    value = np.asarray(values, dtype=float)
    known = ~np.isnan(value)
    return value[known], codes(np.asarray(groups)[known])


def _lowest_if_missing(scores: ArrayLike) -> np.ndarray:
    score = np.asarray(scores, dtype=float)
    return np.where(np.isnan(score), -np.inf, score)


def _placements(scores: ArrayLike, positive: np.ndarray) -> tuple[float, np.ndarray]:
    """The AUROC, and each trace's share of its error."""
    score = _lowest_if_missing(scores)

    def beaten(these: np.ndarray, those: np.ndarray) -> np.ndarray:
        ordered = np.sort(those)
        below, up_to = ordered.searchsorted(these, "left"), ordered.searchsorted(these, "right")
        return (below + up_to) / (2 * len(those))

    wins = beaten(score[positive], score[~positive])
    losses = 1 - beaten(score[~positive], score[positive])
    area = float(wins.mean())
    influence = np.empty(len(score))
    influence[positive] = (wins - area) / len(wins)
    influence[~positive] = (losses - area) / len(losses)
    return area, influence


def _pairs_worth(m: int, n: int) -> float:
    """The trials whose share varies as much as a chance AUROC of m against n traces."""
    return 3 * m * n / (m + n + 1)


def _kish(group: np.ndarray) -> float:
    """The effective number of trials if those of one group always agree."""
    return len(group) ** 2 / float(np.square(np.bincount(group)).sum())


def _variance(residuals: np.ndarray) -> float:
    return float(np.square(residuals).sum()) * len(residuals) / (len(residuals) - 1)


def _student(centre: float, residuals: np.ndarray, n_groups: int | None = None) -> Estimate:
    freedom = (n_groups or len(residuals)) - 1
    if freedom < 1:
        return Estimate(float(centre))
    half = stdtrit(freedom, _UPPER) * np.sqrt(_variance(residuals))
    return Estimate(float(centre), float(centre - half), float(centre + half))


def _wilson(p: float, residuals: np.ndarray, least: float, most: float) -> Estimate:
    n = least
    if len(residuals) > 1 and 0 < p < 1:
        n = p * (1 - p) / max(_variance(residuals), p * (1 - p) / most)
        # A variance from few groups is itself uncertain.
        n *= (
            stdtrit(max(most, len(residuals)) - 1, _UPPER) / stdtrit(len(residuals) - 1, _UPPER)
        ) ** 2
        n = max(n, least)
    centre = (p + _Z**2 / (2 * n)) / (1 + _Z**2 / n)
    half = _Z * np.sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2)) / (1 + _Z**2 / n)
    low, high = (0.0 if p == 0 else centre - half), (1.0 if p == 1 else centre + half)
    return Estimate(float(p), float(low), float(high))
