from satdyn.study.records import Watch
from satdyn.tasks.math.family import MathFamily
from tests.study.records import rollout, tables_of


def test_every_family_has_sentences_that_point_into_the_stored_text(tmp_path):
    math = MathFamily(name="math")
    problem = math.read_problem({"answer": "4"})
    records = {
        "a": rollout("a", math, problem=problem, reasoning="Add. Done.", response="\\boxed{4}"),
        "b": rollout("b", response="<think>\nTry x1. It fails.</think>\nUNSAT"),
    }
    tables, sentences = tables_of(tmp_path, *records.values())
    assert sentences["role"].isna().tolist() == [True] * 3 + [False] * 3
    for row in sentences.itertuples():
        assert getattr(records[row.rollout_id], row.field)[row.start : row.end] == row.text
    assert tables.sentences["rollout_id"].tolist() == ["b"] * 3


def test_origins_and_what_a_rerun_of_a_rerun_inherits(tmp_path):
    made_for = rollout().text_hash()
    tables, _ = tables_of(
        tmp_path,
        rollout("a"),
        rollout("b", watch=Watch(name="loops", key="k", on_flag="log")),
        rollout("c", model="other", parent_id="a", parent_hash=made_for),
        rollout("d", model="other", parent_id="c", parent_hash=made_for),
        rollout("e", parent_id="a", parent_hash="another text"),
    )
    assert tables.rollouts["origin"].tolist() == ["original", "monitored", "rerun", "rerun"]
    assert tables.rollouts["model"].tolist() == ["m"] * 4
    assert tables.rollouts["rerun_model"].dropna().tolist() == ["other"] * 2
    assert tables.notices[-1].message.startswith("1 reruns are left out")
