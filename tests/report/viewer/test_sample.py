from satdyn.report.viewer.options import ViewerOptions
from satdyn.report.viewer.sample import Sample
from tests.reruns import parent, rerun
from tests.synthetic import CORRECT, TRUNCATED, WRONG, from_traces

ROLLOUTS = from_traces(
    [{"model": "big", "outcome": CORRECT} for _ in range(50)]
    + [{"model": "big", "outcome": WRONG, "level": 4, "source_id": "theirs"}]
    + [{"model": "small", "outcome": TRUNCATED} for _ in range(2)]
).rollouts


def drawn(rollouts=ROLLOUTS, **keys):
    return rollouts.set_index("rollout_id").loc[Sample(rollouts, ViewerOptions(**keys), 0).order()]


def test_every_stratum_has_a_turn_before_any_has_two():
    assert set(drawn()["outcome"][:3]) == {CORRECT, WRONG, TRUNCATED}


def test_the_order_of_rows_does_not_matter():
    assert list(drawn().index) == list(drawn(ROLLOUTS[::-1]).index)


def test_the_sample_can_be_aimed():
    assert list(drawn(level=4)["outcome"]) == [WRONG]
    assert list(drawn(model="small", ids="theirs")["outcome"]) == [WRONG, TRUNCATED, TRUNCATED]
    assert Sample(ROLLOUTS, ViewerOptions(ids=["theirs", "typo"]), 0).unknown == ["typo"]


def test_the_match_is_an_original_and_of_the_same_model_where_there_is_one():
    wrong, lone = parent("w", "UNSAT", False), parent("lone", "UNSAT", False)
    rows = [wrong, lone, rerun(lone, "a", "UNSAT"), parent("own", "UNSAT", True, problem_id="w")]
    rows += [parent(f"o{i}", "UNSAT", True, problem_id="w", model="other") for i in range(9)]
    sample = Sample(from_traces(rows).rollouts, ViewerOptions(), 0)
    assert sample.companions("w")["match"] == ["own"]
    assert sample.companions("lone")["match"] == []


def test_a_parent_brings_some_branches_of_each_kind_and_the_rest_wait():
    branches = [
        {"origin": "branch", "parent_id": "p", "branch_at": at, "insert": insert, "outcome": WRONG}
        for at in (0, 5, 9)
        for insert in ("none", "doubt")
        for _ in range(20)
    ]
    branches[7]["outcome"] = CORRECT
    others = [{"outcome": CORRECT} for _ in range(10)]
    order = drawn(from_traces([{"rollout_id": "p", "outcome": WRONG}, *branches, *others]).rollouts)
    first = order[:35].query("origin == 'branch'")
    assert len(order) == 131 and len(first) == 24 and CORRECT in set(first["outcome"])
    assert set(first.groupby(["branch_at", "insert"]).size()) == {4}
