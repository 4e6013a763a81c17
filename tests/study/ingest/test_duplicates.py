from collections import Counter
from itertools import permutations

import pytest

from satdyn.study.ingest.duplicates import Duplicates


@pytest.mark.parametrize("files", list(permutations(["aab", "aab", "ab", "ac"])))
def test_copies_and_checkpoints_add_nothing_in_any_order(files):
    duplicates, rollouts = Duplicates(), set()
    for file in map(Counter, files):
        before = duplicates.in_other_runs(file)
        rollouts |= {(row, before[row] + n) for row in file for n in range(file[row])}
        duplicates.add(file)
    assert Counter(row for row, _ in rollouts) == Counter("aab" + "ac")
