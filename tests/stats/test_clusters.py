import numpy as np
import pytest

from satdyn import stats


@pytest.mark.parametrize("scale", [1, 1000, -1, 0.5])
def test_groups_are_counted_alike_whatever_their_names(scale):
    rng = np.random.default_rng(0)
    for size in range(30):
        groups, positive = rng.integers(0, 12, size) * scale, rng.random(size) < 0.3
        names, sides = sorted(set(groups)), [set(groups[positive]), set(groups[~positive])]
        assert list(stats.codes(groups)) == [names.index(group) for group in groups]
        assert stats.fewest_groups(groups, positive) == min(map(len, sides))
        mixed = [group in set.intersection(*sides) for group in groups]
        assert list(stats.in_mixed_strata(groups, positive)) == mixed
