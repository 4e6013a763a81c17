"""Every interval, bootstrap, AUROC and test.

Traces of one problem are dependent, so every estimate is clustered by `groups`. Intervals are
95% ones. A figure that the data cannot give is NaN.
"""

# ruff: noqa: F401
from satdyn.stats.clusters import MIN_PROBLEMS, cluster_variance, codes, fewest_groups, sum_by
from satdyn.stats.crossfit import MIN_CROSSFIT_PROBLEMS, crossfit_aurocs, deal_folds
from satdyn.stats.intervals import (
    ALPHA,
    Estimate,
    clustered_ratios,
    effective_size,
    share,
    share_difference,
    t_interval,
)
from satdyn.stats.logistic import LogisticFits, fit_logistic, standardise
from satdyn.stats.resampling import bootstrap, bootstrap_mean, bootstrap_ratios, rng_for
from satdyn.stats.roc import auroc, auroc_difference, auroc_within, count_below
from satdyn.stats.significance import holm, mean_differences, sign_test, signed_rank, spread, t_test
