import json

import pandas as pd

from satdyn import load
from tests.commands import ingest_rows, satdyn, served
from tests.folders import graded
from tests.scripted import optimist, perfect, prompt_of
from tests.server import Server


def reformable(body):
    return perfect(body) if "proof by contradiction" in prompt_of(body) else optimist(body)


def asked(command, study, *keys, script=reformable):
    with Server(script) as server:
        satdyn(command, *served(server, study), "report=false", *keys)
    return server.requests


def test_reruns_follow_their_parents_and_are_paid_for_once(tmp_path):
    asked("run", tmp_path, "level=2", "problems=8", "sampling.temperature=0.3")
    before = load(tmp_path).results["outcomes"]
    requests = asked("intervene", tmp_path, "analyze=false")
    assert len(requests) == (4 + 4) * 4
    assert {(body["temperature"], len(body["messages"])) for body in requests} == {(0.3, 1)}
    assert not asked("intervene", tmp_path, "trigger=[unsat,witness,sat_claim]")
    study = load(tmp_path)
    pd.testing.assert_frame_equal(study.results["outcomes"], before)
    arms = study.results["intervention"].groupby("arm")["corrected"].max().to_dict()
    assert arms == {"generic_retry": 0, "placebo": 0, "hint_only": 0, "proof_search": 4}
    parents = study.rollouts.set_index("rollout_id")["problem_id"]
    reruns = study.rollouts.dropna(subset="parent_id")
    assert reruns["parent_id"].map(parents).equals(reruns["problem_id"])


def test_an_arm_is_one_file(tmp_path):
    (tmp_path / "shout.txt").write_text("{opening} THINK!\n{formula}\n{closing}")
    asked("run", tmp_path, "problems=2", "analyze=false")
    (request,) = asked("intervene", tmp_path, "trigger=wrong_sat", f"arms=[{tmp_path}/shout.txt]")
    assert "you answered SAT. THINK!" in prompt_of(request)
    assert set(load(tmp_path).results["intervention"]["arm"]) == {"shout"}


def test_the_experiment_goes_from_an_empty_study_to_the_table(tmp_path):
    requests = asked("intervene", tmp_path, "experiment=intervention", "problems=2")
    assert len(requests) == 8 + 8 * 4
    table = load(tmp_path).results["intervention"]
    assert set(table.loc[table["arm"] == "proof_search", "accuracy"]) == {1}


def test_with_nothing_to_rerun_it_says_why(tmp_path):
    asked("run", tmp_path, "problems=2", "analyze=false", script=perfect)
    with Server(perfect) as server:
        keys = [*served(server, tmp_path), "analyze=false"]
        assert "2 correct_complete" in satdyn("intervene", *keys).output
        assert "scripted" in satdyn("intervene", *keys, "select=other", ok=False).output
    assert not server.requests


def test_ingested_rollouts_are_rerun_by_the_configured_model(tmp_path):
    row = {"model": "theirs", "formula": [[1], [-1]], "response": "x1 = true, so it is SAT."}
    study = tmp_path / "study"
    ingest_rows(study, [row])
    assert len(asked("intervene", study, "select=theirs")) == 4
    rollouts = load(study).rollouts
    assert set(rollouts["model"]) == {"theirs"}
    assert set(rollouts["rerun_model"].dropna()) == {"scripted"}


def test_a_rerun_is_dropped_when_another_text_of_its_parent_counts(tmp_path):
    early, late = tmp_path / "early", tmp_path / "late"
    asked("run", early, "problems=2", "analyze=false", script=lambda b: f"Well. {optimist(b)}")
    asked("run", late, "problems=2", "analyze=false")
    asked("intervene", late, "analyze=false", "arms=placebo")
    for path in (early / "raw").iterdir():
        path.rename(late / "raw" / path.name)
    assert "2 reruns are left out" in satdyn("analyze", f"study={late}", "report=false").output
    assert len(asked("intervene", late, "arms=placebo", "analyze=false")) == 2
    assert len(graded(late)) == 4


def test_reruns_without_any_parent_get_a_message(tmp_path):
    asked("run", tmp_path, "problems=2", "analyze=false")
    parents = list((tmp_path / "raw").iterdir())
    asked("intervene", tmp_path, "analyze=false", "arms=placebo")
    for path in parents:
        path.unlink()
    assert "only reruns" in satdyn("analyze", f"study={tmp_path}", ok=False).output


def ingest(folder, rows, *keys):
    (folder / "rows.jsonl").write_text(json.dumps(rows))
    return satdyn("ingest", f"study={folder}", f"input={folder}/rows.jsonl", "name=scripted", *keys)


def test_of_several_tasks_none_is_rerun_unless_it_is_named(tmp_path):
    asked("run", tmp_path, "problems=2", "analyze=false")
    row = {"question": "One and one?", "answer": "2", "response": r"\boxed{3}"}
    ingest(tmp_path, [row], "task=math", "analyze=false")
    with Server(perfect) as server:
        ran = satdyn("intervene", *served(server, tmp_path), "task=aime24", ok=False)
    assert "one of math, sat" in ran.output
    assert not server.requests
    assert len(asked("intervene", tmp_path, "task=math", "analyze=false")) == 1


def test_arms_that_different_settings_made_are_pointed_out(tmp_path):
    case = {"formula": [[1], [-1]], "response": "Final answer: SAT"}
    retry = case | {"parent_id": "a", "condition": "retry"}
    rows = [case | {"id": "a"}, retry, retry | {"response": "Final answer: UNSAT"}]
    output = ingest(tmp_path, rows, "report=false").output
    assert "0.5 of 1" in output
    assert "not all made by one model" not in output
    with Server(perfect) as server:
        ran = satdyn("intervene", *served(server, tmp_path), "arms=placebo", "report=false")
    assert "not all made by one model" in ran.output
