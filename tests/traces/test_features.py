from math import log

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satdyn.traces.features import feature_names, role_features, transition_matrix
from satdyn.traces.roles.tagger import Tagger

# K is a kind of V, and S a hunch that the coarse view counts as F.
TAGGER = Tagger.parse(
    "{roles: [A, V, K, B, S, F], view: {K: V, S: F}, final: F, default: A, rules: []}"
)


def test_a_worked_example():
    features = role_features("AVVBAVVF", TAGGER)
    assert features["density_V"] == 0.5
    assert features["self_transition"] == pytest.approx(2 / 7)
    assert features["transition_entropy"] == pytest.approx(0.5941, abs=5e-5)
    assert features["cycle_rate"] == pytest.approx(2 / 6)
    assert features["finalization_timing"] == 1
    assert transition_matrix("AVVBAVVF", "AVBF") == [
        [0, 1, 0, 0],
        [0, 0.5, 0.25, 0.25],
        [1, 0, 0, 0],
        [0, 0, 0, 0],
    ]


def test_the_two_views_differ_but_timing_waits_for_the_real_answer():
    features = role_features("VKSFF", TAGGER)
    assert (features["density_V"], features["fine_density_V"]) == (0.4, 0.2)
    assert (features["self_transition"], features["fine_self_transition"]) == (0.75, 0.25)
    assert features["finalization_timing"] == features["fine_finalization_timing"] == 0.8
    assert role_features("SA", TAGGER)["finalization_timing"] == 1


def test_what_is_undefined_is_missing():
    assert role_features([], TAGGER) == dict.fromkeys(feature_names(TAGGER))
    one, two = role_features("A", TAGGER), role_features("AV", TAGGER)
    assert (one["density_A"], one["self_transition"], one["transition_entropy"]) == (1, None, None)
    assert (two["self_transition"], two["transition_entropy"], two["cycle_rate"]) == (0, 0, None)


@given(st.text("AVKBSF", min_size=3, max_size=40))
def test_the_features_equal_their_definitions(roles):
    features = role_features(roles, TAGGER)
    matrix = transition_matrix(roles, TAGGER.roles)
    shares = [roles[:-1].count(role) / (len(roles) - 1) for role in TAGGER.roles]
    entropies = [-sum(p * log(p) for p in row if p) for row in matrix]
    bigrams = [roles[i : i + 2] for i in range(len(roles) - 1)]
    repeats = [bigrams[i] in bigrams[max(0, i - 4) : i] for i in range(1, len(bigrams))]
    assert features["fine_cycle_rate"] == pytest.approx(sum(repeats) / len(repeats))
    assert features["fine_self_transition"] == pytest.approx(
        sum(share * matrix[i][i] for i, share in enumerate(shares))
    )
    assert features["fine_transition_entropy"] == pytest.approx(
        sum(share * entropy for share, entropy in zip(shares, entropies, strict=True))
    )
