import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satdyn.analysis.roles.sequences import Sequences
from satdyn.traces.features import RunningFeatures, role_features, transition_matrix
from tests.synthetic import LETTERS, from_traces, tagger


def roles_of(trace):
    return [LETTERS[letter] for letter in trace]


def sequences(*traces):
    codes = [tagger().roles.index(role) for role in roles_of("".join(traces))]
    return Sequences(tagger().roles, np.array(codes, dtype=int), np.array(list(map(len, traces))))


def test_the_worked_example():
    (row,) = sequences("AVVBAVVF").features().to_dict("records")
    assert row["density_verification"] == 0.5
    assert row["self_transition"] == 2 / 7
    assert row["cycle_rate"] == 2 / 6
    assert row["transition_entropy"] == pytest.approx(0.5941, abs=1e-4)


@settings(max_examples=40)
@given(st.lists(st.text("AKKBF", max_size=14), min_size=1, max_size=4))
def test_every_prefix_has_the_features_of_the_table_and_of_the_stream(traces):
    batch, place = sequences(*traces).prefix_features(), 0
    for trace in traces:
        stream = RunningFeatures(tagger().roles)
        for end, role in enumerate(roles_of(trace), 1):
            stream.add(role)
            known = {name: x[place] for name, x in batch.items() if not np.isnan(x[place])}
            assert known == stream.features()
            table = role_features(roles_of(trace[:end]), tagger())
            defined = {name: table[f"fine_{name}"] for name in batch}
            assert known == pytest.approx({k: x for k, x in defined.items() if x is not None})
            place += 1


def test_cutting_keeps_traces_apart():
    whole = sequences("AKFKF", "FAK", "", "ASK")
    assert list(whole.before("finalization").lengths) == [2, 0, 0, 3]
    rest = whole.without("finalization", "sat_commitment", None)
    assert rest.features().equals(sequences("AKK", "AK", "", "AK").features())


def test_transitions_never_cross_from_one_trace_to_the_next():
    cells = sequences("AKKA", "BB", "KK").transitions([True, False, True])
    assert {(c["from_role"], c["to_role"]): c["count"] for c in cells if c["count"]} == {
        ("assignment", "clause_check"): 1,
        ("clause_check", "clause_check"): 2,
        ("clause_check", "assignment"): 1,
    }
    one = [cell["probability"] for cell in sequences("AKKBAK").transitions([True])]
    matrix = transition_matrix(roles_of("AKKBAK"), tagger().roles)
    assert list(np.nan_to_num(one)) == list(np.ravel(matrix))


def test_rollouts_come_in_the_order_asked_for():
    corpus = from_traces([{"trace": trace} for trace in ("AK", "", "BBB", "P")])
    found = Sequences.of(corpus, tagger(), corpus.rollouts["rollout_id"][[2, 1, 0]])
    assert list(found.lengths) == [3, 0, 2]
    assert [found.roles[code] for code in found.codes] == roles_of("BBBAK")
