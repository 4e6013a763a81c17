from satdyn.settings import Model, Sampling
from satdyn.study.records import Failure, Plan, Setup, Watch
from tests.study.records import SAT, rollout, tables_of

SETUP = Setup(model=Model(name="m", id="m"), sampling=Sampling())


def test_an_unfinished_plan_marks_only_the_rollouts_of_its_own_origin(tmp_path):
    tables, _ = tables_of(
        tmp_path,
        rollout("a", setup=SETUP),
        rollout("b", setup=SETUP, watch=Watch(name="loops", key="k", on_flag="log")),
        Plan(task="sat", model="m", setup=SETUP, ids=["b", "c"], monitored=True),
        Failure(id="c", cause="timeout"),
    )
    assert tables.rollouts["provisional"].tolist() == [False, True]
    assert [(notice.kind, notice.model) for notice in tables.notices] == [
        ("provisional", "m"),
        ("failed_requests", "m"),
    ]
    assert "1 of 2 planned monitored rollouts are missing, 1 after" in tables.notices[0].message


def test_two_problems_under_one_id_are_kept_apart(tmp_path):
    other = SAT.read_problem({"formula": [[1]], "problem_id": "clash"})
    tables, _ = tables_of(tmp_path, rollout("a"), rollout("b", problem=other))
    first, second = tables.rollouts["problem_id"]
    assert first != second
    assert first.startswith("clash#") and second.startswith("clash#")
