"""The forecasts against simulated runs, which are judged by the analyses themselves."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from satdyn import stats
from satdyn.analysis import comparisons
from satdyn.analysis.planning import cost
from satdyn.analysis.planning.cells import stand_in
from satdyn.analysis.planning.needs import chances
from satdyn.analysis.planning.power import least_differences
from satdyn.tasks.sat.family import Sat
from tests.power import grid, measured_power, rolled, spread_rates


@pytest.mark.parametrize(
    ("n", "samples", "accuracy"), [(100, 1, 0.6), (60, 4, 0.6), (60, 16, 0.99), (200, 2, 0.15)]
)
def test_the_least_difference_shows_four_times_in_five(n, samples, accuracy):
    rng = np.random.default_rng(0)
    pilot = rolled(grid(1000, 4), spread_rates(1000, accuracy, rng), rng)
    delta = least_differences(pilot, grid(n, samples, ["T0", "D1"]))["all"]
    assert 0.72 < measured_power(n, samples, accuracy, delta, 400, rng) < 0.88


def test_the_simulated_test_is_that_of_comparisons():
    rng = np.random.default_rng(0)
    rollouts = rolled(grid(30, 2, ["T0", "D1"]), spread_rates(30, 0.6, rng), rng)
    corpus = SimpleNamespace(
        family=Sat(),
        originals=rollouts.assign(model="m", wrong_sat=False, base_condition=rollouts.condition),
    )
    found = comparisons.analyse(corpus, None).results["comparisons"]
    right = (rollouts["outcome"] == "correct_complete").groupby(
        [rollouts.problem_id, rollouts.condition]
    )
    differences = right.mean().unstack().eval("D1 - T0").to_numpy()
    assert list(found["label"]) == ["all", "SAT", "UNSAT"]
    assert found["p"][0] == pytest.approx(stats.clustered_t_test(differences, range(30)))
    interval = stats.mean_interval(differences, range(30), stats.DIFFERENCE_OF_SHARES)
    assert found["low"][0] == pytest.approx(interval.low)


def test_conditions_that_suit_different_problems_need_a_larger_difference():
    rng = np.random.default_rng(0)
    planned, rates = grid(100, 8, ["T0", "D1"]), spread_rates(100, 0.6, rng)
    alike = rolled(planned, rates, rng)
    unlike = pd.concat(
        [alike[alike.condition == "T0"], rolled(grid(100, 8, ["D1"]), rates[::-1], rng)]
    )
    least = [least_differences(pilot, planned)["all"] for pilot in (alike, unlike)]
    assert least[1] > 1.5 * least[0]


def test_tokens_are_summed_by_cell():
    pilot = grid(20, 1)
    pilot["n"] = np.where(pilot["label"] == "SAT", 100.0, 1000.0) + np.repeat([-10, 10], 10)
    missing = grid(40, 1)
    missing = missing[(missing["label"] == "SAT") | (missing.index < 10)].assign(stratum="4")
    found = cost.total(pilot, missing, "n")
    assert found.value == pytest.approx(20 * 100 + 5 * 1000)
    # 10 · √(20² + 5²) / √10 is the standard error.
    assert 2 * 65 < found.high - found.value < 2.5 * 65


def test_the_pace_is_that_of_the_large_batches():
    rows = [(0, 9.0), *((1, s) for s in (1.0, 2.0, 4.0)), (None, np.nan)]
    pilot = pd.DataFrame(rows, columns=["batch", "seconds"]).assign(n_tokens=100)
    assert cost.tokens_per_second(pilot) == 75
    assert np.isnan(cost.tokens_per_second(pilot[4:]))


def test_the_next_easier_level_stands_in():
    assert [stand_in(x, {"2", "9", "10"}) for x in ("1", "8", "9", "11")] == ["2", "2", "9", "10"]


def test_the_chance_of_enough_data_grows_with_the_run():
    rng = np.random.default_rng(0)
    pilot = rolled(grid(20, 1), np.full(20, 0.6), rng)
    pilot = pilot.assign(denies=False, has_dynamics=True, hidden_reasoning=False)

    def found(n, samples):
        keys = ["problem_id", "sample"]
        rollouts = pd.concat([pilot, grid(n, samples)]).drop_duplicates(keys)
        return {need.result: p for need, p in chances(rollouts, Sat(), True, 0)}

    small, middling, large = found(20, 1), found(40, 2), found(300, 4)
    assert small["pairs"] == small["early_warning"] == small["voting"] == 0
    assert 0.05 < middling["pairs"] < 0.95 and min(large.values()) > 0.95


@pytest.mark.parametrize(("n_repeated", "chance"), [(9, 0), (10, 1)])
def test_a_vote_needs_half_of_one_conditions_problems(n_repeated, chance):
    pilot = rolled(grid(20, 1), np.full(20, 0.6), np.random.default_rng(0))
    pilot = pilot.assign(denies=False, has_dynamics=True, hidden_reasoning=False)
    other = pd.concat([grid(20, 1), grid(n_repeated, 2)]).drop_duplicates(["problem_id", "sample"])
    found = chances(pd.concat([pilot, other.assign(condition="D1")]), Sat(), True, 0)
    assert {need.result: p for need, p in found}["voting"] == chance
