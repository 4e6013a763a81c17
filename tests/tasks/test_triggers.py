import pytest

from satdyn.tasks.contract import Trigger
from satdyn.tasks.triggers import pick
from tests.synthetic import WRONG, Deciding, Plain, from_traces


def picked(name, rows, family=None):
    corpus = from_traces(rows, family)
    return pick(corpus.family, name, corpus.rollouts, 0).tolist()


def test_only_the_monitor_picks_monitored_rollouts_and_nothing_picks_a_rerun_or_branch():
    wrong = {"label": "UNSAT", "outcome": WRONG, "flagged": True}
    rows = [wrong | {"origin": origin} for origin in ("original", "monitored", "rerun", "branch")]
    assert picked("wrong_sat", rows) == [True, False, False, False]
    assert picked("monitor", rows) == [True, True, False, False]


@pytest.mark.parametrize(
    ("name", "family", "count"), [("right_sat", None, 1), ("right", Plain(), 2)]
)
def test_as_many_right_answers_are_picked_as_there_are_cases(name, family, count):
    rows = [{"label": "UNSAT", "outcome": WRONG}, {"outcome": WRONG}, {}, {}, {}]
    found = picked(name, rows, family)
    assert (sum(found[:2]), sum(found[2:])) == (0, count)


@pytest.mark.parametrize(
    ("name", "expected"), [("witness", [0]), ("sat_claim", [0, 1]), ("monitor", [2])]
)
def test_label_free_triggers_work_without_the_label(name, expected):
    corpus = from_traces([{"outcome": WRONG}, {}, {"label": "UNSAT", "flagged": True}])
    blind = corpus.rollouts.drop(columns=["label", "outcome", "detail", "wrong_sat"])
    for rows in (corpus.rollouts, blind):
        assert rows.index[pick(corpus.family, name, rows, 0)].tolist() == expected


def test_a_trigger_that_claims_to_be_label_free_cannot_read_it():
    class Peeking(Deciding):
        triggers = {"peek": Trigger(lambda rows, _: rows["label"] == "UNSAT", needs_label=False)}

    with pytest.raises(KeyError, match="label"):
        picked("peek", [{}], Peeking())
