from itertools import combinations

import numpy as np
import pytest

from satdyn.analysis.bursts.retained_accuracy import Questions


def test_random_dropping_is_the_mean_over_every_way_to_drop():
    questions = Questions(np.array([0, 1, 1, 2, 2, 2]), np.array([0, 0, 1, 0, 0, 1], dtype=bool))
    for k in range(7):
        masks = [np.isin(range(6), picked) for picked in combinations(range(6), k)]
        expected = np.mean([questions.retained(mask)[0] for mask in masks], axis=0)
        assert questions.at_random(np.array([k]))[0] == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(5))
def test_changes_add_up_to_the_accuracy_that_is_retained(seed):
    rng = np.random.default_rng(seed)
    questions = Questions(rng.permutation(np.arange(40) % 7), rng.random(40) < 0.4)
    order = rng.permutation(40)[: 40 - 5 * seed]
    sums = [
        questions.retained(np.isin(range(40), order[:k]))[0].sum() for k in range(len(order) + 1)
    ]
    assert questions.changes(order) == pytest.approx(np.diff(sums))
