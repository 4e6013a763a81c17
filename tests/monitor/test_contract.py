import numpy as np

from satdyn.monitor.contract import first_flags


def test_a_trace_is_flagged_at_its_first_score_strictly_above_the_threshold():
    scores = [None, 1.0, 2.0, 0.0, 3.0, np.nan, 2.0]
    assert list(first_flags(scores, 1)) == [2]
    assert list(first_flags(scores, 1, trace=np.array([0, 0, 1, 2, 1, 2, 0]))) == [6, 2]
    assert not len(first_flags(scores, 3)) and not len(first_flags([], 0))
