import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from satdyn import stats


def test_auroc_counts_ties_as_half_and_missing_scores_as_lowest():
    rng = np.random.default_rng(0)
    scores, positive = rng.integers(5, size=200).astype(float), rng.random(200) < 0.3
    found = stats.auroc(np.where(scores == 0, np.nan, scores), positive, np.arange(200))
    assert found.value == pytest.approx(roc_auc_score(positive, scores))


def test_a_perfect_auroc_keeps_a_width_and_one_class_has_none():
    assert stats.auroc(range(10), np.arange(10) >= 5, range(10))[1:] == pytest.approx(
        proportion_confint(5, 5, method="wilson")
    )
    assert np.isnan(stats.auroc([1, 2], [True, True], [0, 1])).all()
    assert np.isnan(stats.auroc([], [], [])).all()


def test_recognising_hard_problems_earns_nothing_within_a_problem():
    problem = np.repeat(np.arange(10), 4)
    positive = np.tile([True, True, False, False], 10)
    positive[2::4] = np.arange(10) >= 5
    assert stats.auroc(problem, positive, problem).value > 0.59
    assert stats.auroc(problem, positive, problem, strata=problem).value == 0.5
    assert stats.auroc_within(problem, positive, problem).value == 0.5


def test_auroc_within_is_the_mean_over_problems_with_both_classes():
    scores, positive = [3, 1, 2, 2, 5, 0, 9], [1, 0, 1, 0, 0, 0, 1]
    problems = list("aabbbbc")
    assert stats.auroc_within(scores, positive, problems).value == (1 + 1.5 / 3) / 2
    assert np.isnan(stats.auroc_within(scores, positive, problems, fewest=3).value)


def test_auroc_intervals_cover_chance_on_clustered_noise():
    rng, problem = np.random.default_rng(1), np.repeat(np.arange(40), 5)
    covered = []
    for _ in range(300):
        positive = rng.random(200) < rng.beta(0.4, 0.8, 40)[problem]
        first, second = rng.normal(size=(2, 40))[:, problem] + 0.3 * rng.normal(size=(2, 200))
        area = stats.auroc(first, positive, problem)
        gain = stats.auroc_difference(first, second, positive, problem)
        covered.append((area.low <= 0.5 <= area.high, gain.low <= 0 <= gain.high))
    assert np.mean(covered, axis=0) == pytest.approx(0.955, abs=0.03)
