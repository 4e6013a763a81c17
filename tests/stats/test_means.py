import numpy as np
import pytest
from scipy.stats import ttest_1samp

from satdyn import stats


def test_symmetric_groups_of_one_size_get_the_t_interval_of_their_means():
    half = np.random.default_rng(0).normal(size=(6, 3))
    sums = 1 + np.r_[half, -half]
    _, low, high = stats.clustered_ratios(sums, np.full((12, 1), 4))
    expected = ttest_1samp(sums / 4, 0).confidence_interval()
    assert np.array([low, high]) == pytest.approx(np.array(expected))


def test_only_the_long_tails_side_is_widened():
    values = np.array([1.0, 1, 2, 2, 3, 15])
    _, low, high = stats.mean_interval(values, np.arange(6))
    plain = ttest_1samp(values, 0).confidence_interval()
    assert low == pytest.approx(plain.low) and high > plain.high + 1


def test_problems_that_all_agree_never_give_an_interval_of_no_width():
    five = np.arange(5)
    assert stats.mean_interval(np.ones(5), five, stats.SHARE) == pytest.approx((1, 0.05**0.2, 1))
    _, low, high = stats.mean_interval(np.full(5, 0.3), five)
    assert 0 < low < 0.2 < 0.4 < high
    assert np.isnan(stats.mean_interval(np.zeros(50), np.arange(50))[1:]).all()


def test_three_corrections_in_three_give_no_interval():
    value, *bounds = stats.mean_interval([1, 1, 1, np.nan, 1], list("abcdc"), stats.SHARE)
    assert value == 1 and np.isnan(bounds).all()
