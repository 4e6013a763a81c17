"""The AUROC: the chance that a positive outscores a negative. A tie counts half; NaN is lowest."""

import numpy as np
from numpy.typing import ArrayLike

from satdyn.stats.clusters import MIN_PROBLEMS, cluster_variance, codes, fewest_groups, kish_size
from satdyn.stats.intervals import (
    Estimate,
    allow_for_unseen,
    size_from_influence,
    t_interval,
    wilson,
)
from satdyn.stats.means import DIFFERENCE_OF_SHARES, mean_interval


def auroc(
    scores: ArrayLike,
    positive: ArrayLike,
    groups: ArrayLike,
    *,
    strata: ArrayLike | None = None,
    inflation: float = 1.0,
) -> Estimate:
    """The AUROC, with DeLong's variance summed by group (Obuchowski, 1997) times `inflation`.

    The interval is Wilson's on the effective sample size, so it stays inside 0 to 1 and has a
    width even at 1. With `strata`, only traces of one stratum are compared, and the strata are
    weighted as in van Elteren's test.
    """
    compared = _Compared(positive, groups, strata)
    if not compared.most:
        return Estimate()
    area, influence = compared.mean(compared.placements(scores))
    size = size_from_influence(
        area * (1 - area), influence, compared.n_groups, compared.least, compared.most
    )
    return wilson(area, size / inflation)


def auroc_within(
    scores: ArrayLike,
    positive: ArrayLike,
    problems: ArrayLike,
    *,
    inflation: float = 1.0,
    fewest: int = 1,
) -> Estimate:
    """The mean of each problem's own AUROC, which recognising hard problems cannot raise.

    It needs `fewest` problems with both classes, and five for an interval.
    """
    areas, sizes = _own_areas(scores, positive, problems)
    count = len(areas)
    if count < fewest:
        return Estimate()
    area, most = areas.mean(), count**2 / (1 / sizes).sum()
    size = size_from_influence(area * (1 - area), (areas - area) / count, count, count, most)
    found = allow_for_unseen(wilson(area, size / inflation), count, (0, 1))
    return found.withheld_unless(count >= MIN_PROBLEMS)


def auroc_difference(
    scores: ArrayLike,
    others: ArrayLike,
    positive: ArrayLike,
    groups: ArrayLike,
    *,
    strata: ArrayLike | None = None,
) -> Estimate:
    """The `auroc` of `scores` minus that of `others` on the same traces, with a paired interval.

    It allows for unseen problems on which one score is right and the other guesses.
    """
    compared = _Compared(positive, groups, strata)
    if not compared.most:
        return Estimate()
    gain, influence = compared.mean(compared.placements(scores) - compared.placements(others))
    se = np.sqrt(cluster_variance(influence, compared.n_groups))
    found = t_interval(gain, se, compared.n_groups - 1)
    unseen = allow_for_unseen(Estimate(gain, gain, gain), compared.least, (gain - 0.5, gain + 0.5))
    low, high = np.clip([min(found.low, unseen.low), max(found.high, unseen.high)], -1, 1)
    return Estimate(gain, low, high).withheld_unless(compared.n_groups >= MIN_PROBLEMS)


def auroc_difference_within(
    scores: ArrayLike, others: ArrayLike, positive: ArrayLike, problems: ArrayLike
) -> Estimate:
    """The `auroc_within` of `scores` minus that of `others`. It needs five problems."""
    gains = _own_areas(scores, positive, problems)[0] - _own_areas(others, positive, problems)[0]
    if len(gains) < MIN_PROBLEMS:
        return Estimate()
    return mean_interval(gains, np.arange(len(gains)), DIFFERENCE_OF_SHARES)


class _Compared:
    """The traces whose stratum holds both classes, and the weight of each."""

    def __init__(self, positive: ArrayLike, groups: ArrayLike, strata: ArrayLike | None) -> None:
        is_positive = np.asarray(positive, dtype=bool)
        stratum = np.zeros(len(is_positive), dtype=int) if strata is None else codes(strata)
        m, n = np.bincount(stratum, is_positive), np.bincount(stratum, ~is_positive)
        sizes = _null_size(m, n)
        # The effective sample size if all traces were independent.
        self.most = sizes.sum()
        self._used = used = sizes[stratum] > 0
        self._positive, self._stratum = is_positive[used], stratum[used]
        self._group = codes(np.asarray(groups)[used])
        own_class = np.where(self._positive, m[self._stratum], n[self._stratum])
        self._weight = sizes[self._stratum] / self.most / own_class
        self.n_groups = fewest_groups(self._group, self._positive)

    @property
    def least(self) -> float:
        """The effective sample size if a group's traces always agree."""
        return min(kish_size(self._group[side]) for side in (self._positive, ~self._positive))

    def placements(self, scores: ArrayLike) -> np.ndarray:
        return _placements(np.asarray(scores)[self._used], self._positive, self._stratum)

    def mean(self, placements: np.ndarray) -> tuple[float, np.ndarray]:
        """The area, and what each group adds to its error."""
        positive = self._positive
        area = float(np.average(placements[positive], weights=self._weight[positive]))
        # Centred on the overall area: a small stratum's own would hide much of its variance.
        return area, np.bincount(self._group, self._weight * (placements - area))


def _own_areas(
    scores: ArrayLike, positive: ArrayLike, problems: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """The AUROC and the `_null_size` of each problem with both classes."""
    is_positive, problem = np.asarray(positive, dtype=bool), codes(problems)
    m, n = np.bincount(problem, is_positive), np.bincount(problem, ~is_positive)
    both = (m > 0) & (n > 0)
    wins = _outscored(scores, is_positive, problem) * is_positive
    return np.bincount(problem, wins)[both] / (m * n)[both], _null_size(m, n)[both]


def count_below(rising: np.ndarray, values: np.ndarray) -> np.ndarray:
    """How many of the sorted `rising` lie below each value, a tie counting half."""
    return (rising.searchsorted(values, "left") + rising.searchsorted(values, "right")) / 2


def _placements(scores: ArrayLike, positive: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """For each trace, the share of its pairs in its stratum that the positive wins.

    The mean over either class of a stratum is that stratum's AUROC.
    """
    m, n = np.bincount(stratum, positive)[stratum], np.bincount(stratum, ~positive)[stratum]
    beaten = _outscored(scores, positive, stratum) / np.maximum(np.where(positive, n, m), 1)
    return np.where(positive, beaten, 1 - beaten)


def _outscored(scores: ArrayLike, positive: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """For each trace, how many of the other class in its stratum score lower."""
    score = np.asarray(scores, dtype=float)
    # One sort serves all strata: the key orders by stratum, and then by score.
    start = stratum * len(score)
    key = start + np.unique(np.where(np.isnan(score), -np.inf, score), return_inverse=True)[1]
    order, counts = np.argsort(key), np.empty(len(score))
    for side in (positive[order], ~positive[order]):
        own, rivals = order[side], key[order[~side]]
        counts[own] = count_below(rivals, key[own]) - rivals.searchsorted(start[own])
    return counts


def _null_size(m: np.ndarray, n: np.ndarray) -> np.ndarray:
    """Effective sample size: the N whose binomial variance equals the AUROC's under the null.

    With m positives and n negatives, 1 / 4N = (m + n + 1) / 12mn.
    """
    return 3 * m * n / (m + n + 1)
