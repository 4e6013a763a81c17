"""The least difference that a paired comparison of shares can be expected to show."""

from collections.abc import Callable

import numpy as np
from scipy.special import ndtri

from satdyn.stats.clusters import MIN_PROBLEMS
from satdyn.stats.intervals import unseen_share

POWER = 0.8


def least_difference(
    standard_error: Callable[[np.ndarray], np.ndarray], n_groups: float, alpha: float, most: float
) -> float:
    """The least δ up to `most` that is clear with the chance `POWER`, or NaN.

    A difference is clear where its t test passes at `alpha` and its interval excludes 0. The
    interval allows for a share u of unseen problems, so the estimate must also pass u / (1 − u).
    """
    from statsmodels.stats.power import TTestPower

    if n_groups < MIN_PROBLEMS:
        return np.nan
    # The standard errors that δ must span for the t test.
    effect = TTestPower().solve_power(nobs=n_groups, alpha=alpha, power=POWER) * np.sqrt(n_groups)
    delta, unseen = np.arange(1, 1000 * most) / 1000, unseen_share(n_groups)
    error = standard_error(delta)
    clear = (delta >= effect * error) & (delta - ndtri(POWER) * error > unseen / (1 - unseen))
    return float(delta[clear][0]) if clear.any() else np.nan
