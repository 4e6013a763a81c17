import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import poisson
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from satdyn import stats


def wilson(k, n):
    return pytest.approx(proportion_confint(k, n, method="wilson"), abs=1e-12)


@pytest.mark.parametrize("k", [0, 3, 13, 20])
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


def test_a_difference_of_shares_is_newcombes():
    first, second = (stats.share(np.arange(n) < k, np.arange(n)) for k, n in [(17, 20), (4, 30)])
    expected = confint_proportions_2indep(17, 20, 4, 30, method="newcomb")
    assert stats.share_difference(first, second) == pytest.approx((17 / 20 - 4 / 30, *expected))


@pytest.mark.parametrize("k", [1, 2])
def test_one_or_two_hits_get_the_poisson_bound(k):
    low = stats.share(np.arange(20) < k, np.arange(20)).low
    assert poisson.sf(k - 1, 20 * low) == pytest.approx(0.05)
