import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from satdyn import stats
from satdyn.stats.crossfit import FOLDS


def aurocs(x, wrong, problem, seed=0):
    strata = np.zeros(len(x))
    return stats.crossfit_aurocs(x, wrong, problem, problems=problem, strata=strata, seed=seed)


def test_the_pooled_auroc_is_the_mean_of_scikit_learns_over_equal_folds():
    problem = np.arange(100)
    wrong = problem < 30
    x = np.random.default_rng(0).normal(size=(100, 4)) + wrong[:, None] * [1, 0.5, 0, 0]
    model, areas = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10)), []
    for test in stats.deal_folds(problem, FOLDS, (0, "fold"), wrong) == np.arange(FOLDS)[:, None]:
        scores = model.fit(x[~test], wrong[~test]).decision_function(x[test])
        areas.append(roc_auc_score(wrong[test], scores))
    pooled, within_problem, _ = aurocs(x, wrong, problem)
    assert pooled.value == pytest.approx(np.mean(areas))
    assert pooled.low > 0.5
    assert np.isnan(within_problem).all()


def test_cross_validation_is_unbiased_and_its_interval_honest_on_clustered_noise():
    rng, problem = np.random.default_rng(0), np.repeat(np.arange(70), 3)
    found = []
    for seed in range(120):
        wrong = rng.permutation(np.arange(70) < 14)[problem]
        x = rng.normal(size=(70, 6))[problem] + 0.2 * rng.normal(size=(len(problem), 6))
        found.append(aurocs(x, wrong, problem, seed)[0])
    area, low, high = np.transpose(found)
    assert area.mean() == pytest.approx(0.5, abs=0.025)
    assert ((low > 0.5) | (high < 0.5)).mean() <= 0.05


def test_folds_keep_a_group_together_and_hold_both_classes():
    wrong = np.arange(80) < 20
    fold = stats.deal_folds(np.repeat(np.arange(40), 2).astype(str), FOLDS, (0,), wrong)
    assert (fold[::2] == fold[1::2]).all()
    assert np.bincount(fold, wrong).tolist() == [4] * FOLDS
