import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from satdyn.monitor.bursts import PREFIX_FEATURES, BurstDetector, prefix_features
from satdyn.traces.bursts import Lines, burst_statistics, find_bursts

DEPTHS = [100, 600, 1101, 1200, 1300, 5000]
TRACE = st.lists(st.tuples(st.integers(1, 700), st.sampled_from([0, 19, 20, 40, 50, np.nan])))


def single(values):
    return {name: value.item() for name, value in values.items()}


def detector(**fields):
    origin = {"task": "t", "model": "m", "setup": {}, "tagger": "", "fitted_groups": []}
    weights = dict(zip(PREFIX_FEATURES, [0.5, 1, 0.2, 0.1, -1e-4, 1e-4], strict=True))
    defaults = {"held_out": {}, "depth": 2000, "intercept": -1, "weights": weights, "cutoff": 0.5}
    return BurstDetector(**origin | defaults | fields)


def test_a_gap_of_500_joins_and_one_of_501_splits():
    assert find_bursts(DEPTHS, [50] * 6, 50, 500) == [[0, 1], [2, 3, 4], [5]]
    assert single(burst_statistics(Lines.of_trace(DEPTHS, [50] * 6))) == {
        "n_events": 6,
        "k2": 2,
        "k3": 1,
        "s2": 5 / 6,
        "rho": 2,
        "m_max": 3,
    }


def test_low_and_missing_scores_are_no_events():
    scores = [49, None, 50, np.nan, 100, 0]
    assert find_bursts(DEPTHS, scores, 50, 500) == [[2, 4]]
    assert find_bursts([], [], 50, 500) == []
    assert not any(single(burst_statistics(Lines.of_trace([], []))).values())


@given(st.lists(TRACE, min_size=1, max_size=4))
def test_traces_taken_together_do_not_affect_each_other(traces):
    each = [(np.cumsum([w for w, _ in t], dtype=int), [s for _, s in t]) for t in traces]
    owner = np.repeat(np.arange(len(traces)), [len(trace) for trace in traces])
    lines = Lines(len(traces), owner, *map(np.concatenate, zip(*each, strict=True)))
    together = zip(*detector().replay(lines), strict=True)
    assert list(together) == [detector().judge(*trace) for trace in each]


def test_prefix_features_by_hand():
    lines = Lines.of_trace([100, 300, 900, 1300, 1999, 2000], [20, 40, 40, 60, 20, 90])
    assert single(prefix_features(lines, 2000)) == {
        "count_20": 5,
        "rate_20": 2.5,
        "s2_20": 4 / 5,
        "rho_40": 3 / 2,
        "m_max_20": 2,
        "h_50": 1300,
        "b_40": 900,
    }
    early = single(prefix_features(lines, 1000))
    assert (early["h_50"], early["b_40"]) == (1000, 1000)


@given(TRACE)
def test_nothing_from_the_depth_on_matters(later):
    depths, scores = [0, 900, 1999], [40, 20, 50]
    more = 1999 + np.cumsum([words for words, _ in later], dtype=int)
    longer = detector().judge([*depths, *more], [*scores, *(score for _, score in later)])
    assert longer == detector().judge(depths, scores)


def test_the_guard_spares_one_early_correction_at_2000_words_only():
    eager = {"cutoff": 0}
    assert not detector(**eager).judge([10], [90])[0]
    assert detector(**eager).judge([10, 20], [90, 20])[0]
    assert detector(**eager, depth=5000).judge([10], [90])[0]


def test_a_cutoff_of_one_drops_nothing_however_sure_the_score():
    assert detector(intercept=1e6, cutoff=1).judge([10, 20], [90, 90]) == (False, 1.0)


def test_a_policy_without_all_its_weights_is_refused():
    with pytest.raises(ValidationError, match="rate_20"):
        detector(weights={"h_50": 1.0})
