import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp, wilcoxon
from statsmodels.stats.multitest import multipletests

from satdyn import stats


def test_holm_matches_statsmodels_and_skips_missing_tests():
    p = np.array([0.04, np.nan, 0.001, 0.03, 0.6])
    adjusted = stats.holm(p)
    assert np.isnan(adjusted[1])
    assert np.delete(adjusted, 1) == pytest.approx(multipletests(np.delete(p, 1), method="holm")[1])


@pytest.mark.parametrize(("n", "digits"), [(6, 0), (8, 9), (14, 0), (50, 9), (51, 9), (300, 1)])
def test_paired_tests_match_scipy(n, digits):
    differences = np.random.default_rng(n).normal(0.4, 1.5, n).round(digits)
    assert stats.signed_rank(differences) == pytest.approx(wilcoxon(differences).pvalue)
    assert stats.t_test(differences) == pytest.approx(ttest_1samp(differences, 0).pvalue)


def test_constant_differences_get_a_sign_test():
    assert stats.t_test(np.zeros(8)) == stats.signed_rank(np.zeros(8)) == 1
    assert stats.t_test(np.full(5, 0.1)) == 2 / 2**5


def test_a_rare_role_missing_from_a_small_class_is_not_significant():
    rng, problem = np.random.default_rng(2), np.repeat(np.arange(60), 3)
    rejected = []
    for _ in range(400):
        values = (rng.exponential(size=60) * (rng.random(60) < 0.15))[problem]
        rejected.append(stats.mean_differences(values[:, None], problem < 10, problem).p < 0.05)
    assert np.mean(rejected) <= 0.05


@pytest.mark.parametrize(("won", "lost"), [(1, 0), (3, 3), (2, 11), (140, 100)])
def test_the_sign_test_matches_scipy(won, lost):
    assert stats.sign_test(won, lost) == pytest.approx(binomtest(won, won + lost).pvalue)


def test_a_difference_of_means_by_hand():
    first = np.arange(10) < 5
    values = np.c_[np.where(first, 3.0, 0), np.full(10, 5)]
    found = stats.mean_differences(values, first, np.arange(10))
    # The variance of all rows is 2.5, so the floor is 2.5 · (1/5 + 1/5). The robust variance is 0.
    assert found.delta == pytest.approx([3, 0])
    assert found.high[0] == pytest.approx(3 + 2.7764, abs=1e-3)
    assert found.p[1] == 1 and np.isnan(found.high[1])
    assert np.isnan(stats.mean_differences(values, first, [0, *range(9)]).high).all()


@pytest.mark.parametrize("evenness", [1, 20])
def test_a_difference_within_problems_keeps_its_coverage_and_its_power(evenness):
    rng, problem = np.random.default_rng(0), np.repeat(np.arange(30), 20)
    wrong = rng.random(600) < rng.beta(evenness, evenness, 30)[problem]
    noise = rng.normal(size=(30, 1000))[problem] + rng.normal(size=(600, 1000))
    assert 0.01 < np.mean(stats.mean_differences(noise, wrong, problem).p < 0.05) < 0.06
    assert (
        np.mean(stats.mean_differences(noise + 0.7 * wrong[:, None], wrong, problem).low > 0) > 0.7
    )
