"""Every interval, bootstrap, AUROC and test.

Traces of one problem are dependent, so every estimate is clustered by `groups`. Intervals are
95% ones, but under `at_alpha`. A figure that the data cannot give is NaN.
"""

# ruff: noqa: F401
from satdyn.stats.clusters import (
    MIN_PROBLEMS,
    centred,
    cluster_variance,
    codes,
    fewest_groups,
    in_mixed_strata,
    kish_size,
    sum_by,
)
from satdyn.stats.contrasts import Differences, mean_differences, paired_differences, subtract
from satdyn.stats.crossfit import MIN_CROSSFIT_PROBLEMS, crossfit_aurocs, deal_folds
from satdyn.stats.intervals import (
    ALPHA,
    Estimate,
    allow_for_unseen,
    at_alpha,
    effective_size,
    share,
    share_difference,
)
from satdyn.stats.logistic import LogisticFits, fit_logistic, standardise
from satdyn.stats.means import (
    DIFFERENCE_OF_SHARES,
    SHARE,
    clustered_ratios,
    influence_interval,
    mean_interval,
)
from satdyn.stats.power import POWER, least_difference
from satdyn.stats.resampling import bootstrap, bootstrap_mean, expanded, rng_for
from satdyn.stats.roc import (
    auroc,
    auroc_difference,
    auroc_difference_within,
    auroc_within,
    count_below,
)
from satdyn.stats.significance import clustered_t_test, holm, sign_test, signed_rank, spread, t_test
