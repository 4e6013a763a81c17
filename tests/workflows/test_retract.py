"""`status` and `retract`."""

import json
import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest

from satdyn import load
from satdyn.study.index import Index
from satdyn.study.store import Store
from satdyn.workflows.status import runs_of
from tests.commands import ingest_rows, satdyn, served, spawn
from tests.folders import snapshot
from tests.scripted import optimist, perfect, prompt_of
from tests.server import Reply, Server
from tests.workflows.conftest import UNSAT

QUIET = "analyze=false"


def ask(study, *keys, script=perfect, command="run", model="m", ok=True):
    """Returns the number of requests."""
    with Server(script) as server:
        satdyn(command, *served(server, study, model), "level=1", "problems=4", QUIET, *keys, ok=ok)
    return len(server.requests)


def retract(study, *keys, ok=True):
    return satdyn("retract", f"study={study}", QUIET, *keys, ok=ok).output


def ids(study):
    return [row.run_id for row in runs_of(study)]


def states(study):
    return [(row.state, row.done, row.planned) for row in runs_of(study)]


def index(study):
    return Index.of(Store(study))


def refusing(word):
    return lambda body: Reply("no", status=400) if word in prompt_of(body) else optimist(body)


def test_a_retracted_run_leaves_every_result_and_comes_back(tmp_path):
    ask(tmp_path)
    satdyn("analyze", f"study={tmp_path}", "report=false")
    alone = load(tmp_path)
    ask(tmp_path, "sampling.temperature=2", script=optimist)
    ask(tmp_path, "sampling.temperature=2", "arms=placebo", command="intervene")
    whole, raw = index(tmp_path), snapshot(tmp_path / "raw")
    shown = satdyn("status", f"study={tmp_path}").output.splitlines()
    assert all(word in shown[2] for word in (ids(tmp_path)[1], "m (temperature=2.0)", "4 of 4"))

    retract(tmp_path, f"run={ids(tmp_path)[1]}", "analyze=true", "report=false")
    assert raw.items() <= snapshot(tmp_path / "raw").items()
    assert [row.state for row in runs_of(tmp_path)] == ["done", "retracted", "retracted"]
    after = load(tmp_path)
    pd.testing.assert_frame_equal(after.rollouts, alone.rollouts)
    assert set(after.results) == set(alone.results)
    for name, frame in alone.results.items():
        pd.testing.assert_frame_equal(after.results[name], frame, obj=name)
    assert "already" in retract(tmp_path, f"run={ids(tmp_path)[1]}")

    retract(tmp_path, f"run={ids(tmp_path)[1][-6:]}", "undo=true")
    assert index(tmp_path).places == whole.places


def test_the_same_run_asks_again_and_after_an_undo_the_earlier_counts(tmp_path):
    ask(tmp_path, script=optimist)
    (first,) = ids(tmp_path)
    ask(tmp_path, "arms=placebo", command="intervene")
    before = index(tmp_path).places
    retract(tmp_path, f"run={first}")
    assert ask(tmp_path, script=lambda body: "Again. " + optimist(body)) == 4
    again = index(tmp_path)
    assert [each.response[:6] for each in again.rollouts()] == ["Again."] * 4
    assert not again.parents and len(again.plans) == len(again.pins) == 1
    assert ask(tmp_path) == 0
    assert "4 stored earlier by another run" in retract(tmp_path, f"run={first}", "undo=true")
    assert index(tmp_path).places == before


def test_reruns_count_again_if_their_parents_come_back_word_for_word(tmp_path):
    ask(tmp_path, script=optimist)
    assert ask(tmp_path, "arms=placebo", command="intervene") == 4
    retract(tmp_path, "model=m")
    assert not index(tmp_path).places
    assert ask(tmp_path, script=optimist) == 4
    assert ask(tmp_path, "arms=placebo", command="intervene") == 0


def test_the_unfinished_reruns_of_retracted_parents_are_no_longer_planned(tmp_path):
    ask(tmp_path, script=optimist)
    ask(tmp_path, "seed=1", script=optimist)
    keys = "arms=[placebo,generic_retry]", "backend.retries=0"
    ask(tmp_path, *keys, script=refusing("a second time"), command="intervene", ok=False)
    assert states(tmp_path)[2] == ("unfinished", 8, 16)
    retract(tmp_path, f"run={ids(tmp_path)[0]}")
    assert states(tmp_path)[2] == ("unfinished", 4, 8)
    assert ask(tmp_path, *keys, command="intervene") == 4
    assert states(tmp_path)[2] == ("done", 8, 8)


def test_only_what_an_unfinished_run_touches_is_provisional(tmp_path):
    ask(tmp_path, "level=[1,2]", "conditions=[T0,D2]")
    keys = "level=2", "conditions=[T0,D1,D2]", "problems=6"
    with Server(refusing("overseer")) as server:
        satdyn("run", *served(server, tmp_path, "m"), *keys, "report=false", ok=False)
    study, (_, unfinished) = load(tmp_path), runs_of(tmp_path)
    assert (unfinished.done, unfinished.planned, unfinished.failures) == (12, 18, 6)
    rollouts, outcomes = study.rollouts, study.results["outcomes"]
    assert rollouts["provisional"].equals(rollouts["run_id"] == unfinished.run_id)
    assert unfinished.tokens == rollouts.loc[rollouts["provisional"], "n_tokens"].sum()
    assert outcomes["provisional"].equals((outcomes["level"] == 2).astype(bool))
    assert study.results["comparisons"]["provisional"].all()
    retract(tmp_path, f"run={unfinished.run_id}", "analyze=true", "report=false")
    study = load(tmp_path)
    assert len(study.rollouts) == 16 and not study.rollouts["provisional"].any()
    assert not {"provisional", "failed_requests"} & set(study.results["notices"]["kind"])


def test_a_run_that_finished_a_retracted_one_is_unfinished(tmp_path):
    ask(tmp_path)
    ask(tmp_path, "problems=6")
    assert "unfinished" in retract(tmp_path, f"run={ids(tmp_path)[0]}")
    assert states(tmp_path) == [("retracted", 4, 4), ("unfinished", 2, 6)]


def test_a_model_goes_by_its_label_with_its_plans(tmp_path):
    label = "m (temperature=1.0, top_p=0.5)"
    ask(tmp_path)
    other = "sampling.temperature=1", "sampling.top_p=0.5"
    ask(tmp_path, *other)
    ask(tmp_path, *other, "conditions=[D1]", script=refusing("overseer"), ok=False)
    ask(tmp_path, "conditions=[D1]", script=refusing("overseer"), model="mute", ok=False)
    assert f"{label}; mute" in retract(tmp_path, "model=n", ok=False)
    retract(tmp_path, f"model=[{label},mute]")
    assert [row.state for row in runs_of(tmp_path)] == ["done", *["retracted"] * 3]
    assert not index(tmp_path).failures
    run = f"run={ids(tmp_path)[1]}"
    assert f"model={label} undo=true" in retract(tmp_path, run, "undo=true", ok=False)
    retract(tmp_path, f"model={label}", "undo=true")
    assert [row.state for row in runs_of(tmp_path)] == ["done", "done", "unfinished", "retracted"]


def ingest_file(study, name, *rows):
    return ingest_rows(study, [{"formula": UNSAT} | row for row in rows], file=name)


def test_one_model_of_a_file_goes_and_the_same_ingest_adds_it_again(tmp_path):
    study = tmp_path / "study"
    rows = [{"model": name, "response": "Final answer: UNSAT"} for name in ("a", "007")]
    rows.append({"model": "007", "response": "", "finish_reason": "error"})
    ingest_file(study, "rows.jsonl", *rows)
    retract(study, "model=007")
    assert [each.model for each in index(study).rollouts()] == ["a"]
    assert not index(study).failures
    assert "Added 1 rollouts; 1 were" in ingest_file(study, "rows.jsonl", *rows)
    retract(study, "model=007", "undo=true")
    assert (len(index(study).places), len(index(study).failures)) == (2, 1)


def test_an_undo_that_would_merge_the_equal_answers_of_two_runs_is_refused(tmp_path):
    study, same = tmp_path / "study", {"id": "q1", "response": "Final answer: UNSAT"}
    first, second = ((same, {"id": "q2", "response": f"{n}. Final answer: SAT"}) for n in "AB")
    ingest_file(study, "first.jsonl", *first)
    retract(study, f"run={ids(study)[0]}")
    ingest_file(study, "second.jsonl", *second)
    undo = f"run={ids(study)[0]}", "undo=true"
    assert "count only once" in retract(study, *undo, ok=False)
    retract(study, f"run={ids(study)[1]}")
    retract(study, *undo)
    ingest_file(study, "second.jsonl", *second)
    assert len(index(study).places) == 4


def test_with_nothing_left_no_result_stands(ingest):
    study = ingest("study", "m", "analyze=true")
    (study / "results" / "mine.csv").write_text("mine\n")
    satdyn("retract", f"study={study}", "model=m")
    left = {path.name for path in study.rglob("*.*") if path.parent.name != "raw"}
    assert {name for name in left if name[0] != "."} == {"study.json", "mine.csv"}
    assert "retracted" in satdyn("analyze", f"study={study}", ok=False).output
    satdyn("retract", f"study={study}", "model=m", "undo=true", "report=false")
    assert len(load(study).rollouts) == 1


def test_a_retraction_travels_in_a_merge_and_spares_the_other_studys_copies(tmp_path):
    ours, theirs = tmp_path / "ours", tmp_path / "theirs"
    ask(theirs, script=optimist)
    retract(theirs, "model=m")
    ask(ours)
    before = index(ours).places
    shutil.copytree(theirs / "raw", ours / "raw", dirs_exist_ok=True)
    assert index(ours).places == before


def test_a_run_of_format_1_is_listed_and_retracted_under_any_file_name(tmp_path):
    study = shutil.copytree(Path(__file__).parents[1] / "format1" / "study", tmp_path / "study")
    before = snapshot(study)
    assert satdyn("status", f"study={study}").output.count(" unfinished\n") == 1
    assert snapshot(study) == before
    rows, whole = runs_of(study), index(study)
    assert {row.command for row in rows} == {"run", "ingest", "intervene", "annotate"}
    ingested = next(row for row in rows if row.command == "ingest")
    retract(study, f"run=[{rows[-1].run_id},{ingested.run_id}]")
    for number, path in enumerate(study.glob("raw/*")):
        path.rename(path.with_name(f"{number}.jsonl"))
    gone = [row for row in runs_of(study) if row.state == "retracted"]
    assert [row.command for row in gone] == ["ingest", "intervene", "run"]
    assert len(whole.places) - len(index(study).places) == sum(row.done for row in gone)
    assert json.loads((study / "study.json").read_text())["format"] == 2


def test_the_unstarted_jobs_of_a_killed_sweep_are_listed(tmp_path):
    reached = threading.Event()

    def script(body):
        if body["model"] == "a":
            return perfect(body)
        reached.set()
        return Reply("never ends", fault="stall")

    keys = "-m", "level=1", "problems=2", QUIET
    with Server(script) as server, spawn("run", *served(server, tmp_path, "a,b,c,d"), *keys) as job:
        assert reached.wait(200)
        job.kill()
    found = {row.model: (row.state, row.done, row.planned) for row in runs_of(tmp_path)}
    waiting = ("not started", 0, 2)
    assert found == {"a": ("done", 2, 2), "b": ("unfinished", 0, 2), "c": waiting, "d": waiting}
    retract(tmp_path, "model=d")
    with Server(perfect) as server:
        satdyn("run", *served(server, tmp_path, "a,b,c"), *keys)
    found = sorted((row.model, row.state) for row in runs_of(tmp_path))
    assert found == [*((model, "done") for model in "abbc"), ("d", "retracted")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("retract", "run=ID or model=LABEL"),
        ("retract run=x model=m", "run=ID or model=LABEL"),
        ("retract run=123456", "1 of 1"),
        ("retract model=", "The study has: m."),
        ("retract model=[m,n]", "model=n matches nothing"),
        ("retract model=m undo=true", "none"),
        ("retract model=m study=nowhere", "no study"),
        ("status study=nowhere", "no study"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(arguments, message, ingest, monkeypatch):
    study = ingest("study")
    monkeypatch.chdir(study)
    before, (command, *keys) = snapshot(study / "raw"), arguments.split()
    assert message in satdyn(command, "study=.", *keys, ok=False).output
    assert snapshot(study / "raw") == before
    assert not (study / "nowhere").exists()


def test_a_name_cannot_drive_the_terminal(ingest):
    assert r"m\x1b[2J" in satdyn("status", f"study={ingest('study', 'm' + chr(27) + '[2J')}").output
