import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_1samp, wilcoxon
from sklearn.metrics import roc_auc_score
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from satdyn import stats
from satdyn.stats import significance


def wilson(k, n):
    return pytest.approx(proportion_confint(k, n, method="wilson"), abs=1e-12)


@pytest.mark.parametrize("k", [0, 1, 13, 20])
def test_one_sample_a_problem_gives_wilsons_interval(k):
    assert stats.share(np.arange(20) < k, np.arange(20))[1:] == wilson(k, 20)


@pytest.mark.parametrize("k", [0, 7, 20])
def test_copies_of_a_sample_add_nothing(k):
    problem = np.repeat(np.arange(20), 8)
    assert stats.share(problem < k, problem)[1:] == wilson(k, 20)


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 6)), min_size=1, max_size=40))
def test_a_share_is_never_surer_than_independent_trials(trials):
    hits, groups = zip(*trials, strict=True)
    value, low, high = stats.share(hits, groups)
    least, most = proportion_confint(sum(hits), len(hits), method="wilson")
    assert 0 <= low <= value <= high <= 1
    assert low <= least + 1e-12 and high >= most - 1e-12


@pytest.mark.parametrize("accuracy", [0.5, 0.85])
def test_a_share_covers_the_truth_when_samples_are_correlated(accuracy):
    rng, problem = np.random.default_rng(0), np.repeat(np.arange(30), 8)
    covered = []
    for _ in range(500):
        chance = rng.beta(accuracy, 1 - accuracy, 30)[problem]
        _, low, high = stats.share(rng.random(len(problem)) < chance, problem)
        covered.append(low <= accuracy <= high)
    assert 0.93 <= np.mean(covered) <= 0.99


def test_auroc_counts_ties_as_half_and_missing_scores_as_lowest():
    rng = np.random.default_rng(0)
    scores, positive = rng.integers(5, size=200).astype(float), rng.random(200) < 0.3
    found = stats.auroc(np.where(scores == 0, np.nan, scores), positive, np.arange(200))
    assert found.value == pytest.approx(roc_auc_score(positive, scores))


def test_a_perfect_auroc_keeps_a_width_and_one_class_has_none():
    assert stats.auroc(range(10), np.arange(10) >= 5, range(10))[1:] == wilson(5, 5)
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


def test_the_bootstrap_resamples_problems_in_any_order():
    values, problem = np.repeat(np.arange(50.0), 10), np.repeat(np.arange(50), 10)
    found = stats.bootstrap_mean(values, problem, stats.rng_for(0, "a"))
    half = 1.96 * np.arange(50).std() / np.sqrt(50)
    assert found == pytest.approx((24.5, 24.5 - half, 24.5 + half), abs=0.4)
    assert stats.bootstrap_mean(values[::-1], problem[::-1], stats.rng_for(0, "a")) == found


def test_holm_matches_statsmodels_and_skips_missing_tests():
    p = np.array([0.04, np.nan, 0.001, 0.03, 0.6])
    adjusted = stats.holm(p)
    assert np.isnan(adjusted[1])
    assert np.delete(adjusted, 1) == pytest.approx(multipletests(np.delete(p, 1), method="holm")[1])


@pytest.mark.parametrize(("n", "digits"), [(6, 0), (8, 9), (14, 0), (50, 9), (51, 9), (300, 1)])
def test_paired_tests_match_scipy(n, digits):
    differences = np.random.default_rng(n).normal(0.4, 1.5, n).round(digits)
    assert significance.signed_rank(differences) == pytest.approx(wilcoxon(differences).pvalue)
    assert significance.t_test(differences) == pytest.approx(ttest_1samp(differences, 0).pvalue)


def test_constant_differences_get_a_sign_test():
    assert significance.t_test(np.zeros(8)) == significance.signed_rank(np.zeros(8)) == 1
    assert significance.t_test(np.full(5, 0.1)) == 2 / 2**5


def test_a_rare_role_missing_from_a_small_class_is_not_significant():
    rng, problem = np.random.default_rng(2), np.repeat(np.arange(60), 3)
    rejected = []
    for _ in range(400):
        values = (rng.exponential(size=60) * (rng.random(60) < 0.15))[problem]
        rejected.append(significance.mean_difference(values, problem < 10, problem)[1] < 0.05)
    assert np.mean(rejected) <= 0.05
