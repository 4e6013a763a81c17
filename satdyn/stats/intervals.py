"""An estimate with its interval, and Wilson's interval for a share."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv, ndtri, stdtrit

from satdyn.stats.clusters import cluster_variance, codes, kish_size, sum_by

ALPHA = 0.05
_alpha = ContextVar("alpha", default=ALPHA)
# With fewer hits or misses than this, Wilson's inner bound is too near.
_FEW_HITS = 2.5

# A number, or an array with one for each of several figures.
Numbers = Any
# The least and the most that one problem's value can be.
Limits = tuple[float, float]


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

    def withheld_unless(self, shown: Numbers) -> "Estimate":
        """The value, with its bounds only where they can be trusted."""
        low, high = (np.where(shown, bound, np.nan)[()] for bound in (self.low, self.high))
        return Estimate(self.value, low, high)


@contextmanager
def at_alpha(value: float) -> Iterator[None]:
    """Within this block, every interval is made to miss with this chance in place of `ALPHA`.

    Stretching a 95% interval would not do: t's tails, skew and unseen problems all grow faster.
    """
    token = _alpha.set(value)
    try:
        yield
    finally:
        _alpha.reset(token)


def alpha() -> float:
    return _alpha.get()


def t_quantile(df: Numbers) -> Numbers:
    """How many standard errors an interval reaches to each side. NaN with no degree of freedom."""
    return stdtrit(df, 1 - alpha() / 2)


def t_interval(value: Numbers, se: Numbers, df: Numbers) -> Estimate:
    half = t_quantile(df) * se
    return Estimate(value, value - half, value + half)


def unseen_share(n_groups: Numbers) -> Numbers:
    """How common a kind of problem can be and yet, one time in 20, not be drawn: about 3 / n."""
    return 1 - alpha() ** (1 / n_groups)


def allow_for_unseen(found: Estimate, n_groups: Numbers, limits: Limits) -> Estimate:
    """Widened to where the value would be if an `unseen_share` of problems lay at either limit.

    No variance can show such problems: five corrections in five have none.
    """
    unseen, (least, most) = unseen_share(n_groups), limits
    low = np.minimum(found.low, found.value - unseen * (found.value - least))
    high = np.maximum(found.high, found.value + unseen * (most - found.value))
    return Estimate(found.value, np.maximum(low, least), np.minimum(high, most))


def share(hits: ArrayLike, groups: ArrayLike) -> Estimate:
    """The share of trials that hit, with Wilson's interval on their effective sample size."""
    hit, group = np.asarray(hits, dtype=float), codes(groups)
    if not len(hit):
        return Estimate()
    found, n_groups = wilson(hit.mean(), effective_size(hit, group)), kish_size(group)
    # With one trial a problem, Wilson's interval allows for unseen problems by itself.
    if n_groups < len(hit):
        found = allow_for_unseen(found, n_groups, (0, 1))
    return Estimate(*map(float, found))


def share_difference(first: Estimate, second: Estimate) -> Estimate:
    """`first` − `second`, for independent shares (Newcombe, 1998, method 10)."""
    value = first.value - second.value
    below = np.hypot(first.value - first.low, second.high - second.value)
    above = np.hypot(first.high - first.value, second.value - second.low)
    return Estimate(value, value - below, value + above)


def wilson(p: float, n: float) -> Estimate:
    """Wilson's interval, with the Poisson bound near 0 and 1 (Brown, Cai and DasGupta, 2001).

    Unmodified, it covers only 84% of the time where about one trial in 6n hits.
    """
    z = float(ndtri(1 - alpha() / 2))

    def low(rate: float) -> float:
        if rate <= 0:
            return 0.0
        half = z * np.sqrt(max(rate * (1 - rate), 0) / n + z**2 / (4 * n**2))
        bound = (rate + z**2 / (2 * n) - half) / (1 + z**2 / n)
        return float(
            min(bound, gammaincinv(rate * n, alpha()) / n) if rate * n < _FEW_HITS else bound
        )

    return Estimate(float(p), low(p), 1 - low(1 - p))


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
    shrink = (t_quantile(max(most, n_groups) - 1) / t_quantile(n_groups - 1)) ** 2
    return np.maximum(size * shrink, least)
