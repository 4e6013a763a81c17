import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import chi2

from satdyn.analysis.bursts.likelihood import added_signal


def test_the_likelihood_ratio_equals_statsmodels():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4, 300))
    wrong = x[0] + 0.8 * x[2] + rng.logistic(size=300) > 0
    test = added_signal(x, wrong, np.arange(300))
    small, full = (sm.Logit(wrong, sm.add_constant(x[:k].T)).fit(disp=0).llf for k in (1, 4))
    assert (test["lr"], test["df"]) == (pytest.approx(2 * (full - small)), 3)
    assert test["p_lr"] == pytest.approx(chi2.sf(test["lr"], 3))
    assert test["p_lr"] <= test["p"] < 0.05


def test_features_that_add_nothing_new_cost_no_degrees_of_freedom():
    count = np.arange(40.0)
    wrong = count % 3 == 0
    separating = np.array([count, np.ones(40), 2 * count, wrong])
    redundant = np.array([count, np.ones(40), 2 * count, count])
    one, none = (added_signal(x, wrong, np.arange(40)) for x in (separating, redundant))
    assert (one["df"], none["df"]) == (1, 0)
    assert one["p"] < 1e-6
    assert np.isnan(none["p"])


def test_p_keeps_its_rate_on_30_clustered_questions_and_p_lr_does_not():
    rng, group, tests = np.random.default_rng(0), np.repeat(np.arange(30), 20), []
    for _ in range(150):
        wrong = rng.random(600) < rng.beta(0.6, 0.8, 30)[group]
        x = rng.exponential(size=(4, 4, 30))[..., group] + 0.5 * rng.exponential(size=(4, 4, 600))
        tests += [added_signal(each, wrong, group) for each in x]
    assert np.mean([test["p_lr"] < 0.05 for test in tests]) > 0.5
    assert 0.02 < np.mean([test["p"] < 0.05 for test in tests]) < 0.07
