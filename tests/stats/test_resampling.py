import numpy as np
import pytest

from satdyn import stats


def test_the_bootstrap_resamples_problems_in_any_order():
    values, problem = np.repeat(np.arange(50.0), 10), np.repeat(np.arange(50), 10)
    found = stats.bootstrap_mean(values, problem, stats.rng_for(0, "a"))
    half = 1.96 * np.arange(50).std() / np.sqrt(50)
    assert found == pytest.approx((24.5, 24.5 - half, 24.5 + half), abs=0.4)
    assert stats.bootstrap_mean(values[::-1], problem[::-1], stats.rng_for(0, "a")) == found


@pytest.mark.parametrize("n_groups", [7, 300])
def test_the_bootstrap_equals_a_plain_loop_whatever_its_blocks(n_groups):
    values, rng = np.sqrt(np.arange(n_groups)), np.random.default_rng(0)
    means = [values[rng.integers(n_groups, size=n_groups)].mean() for _ in range(2000)]
    found = stats.bootstrap(
        lambda counts: counts @ values / n_groups, n_groups, np.random.default_rng(0)
    )
    assert found == pytest.approx(np.quantile(means, [0.025, 0.975]))


def test_one_group_gives_a_mean_and_no_interval():
    value, *bounds = stats.bootstrap_mean([1, np.nan, 3], list("aba"), stats.rng_for(0))
    assert value == 2
    assert np.isnan(bounds).all()
