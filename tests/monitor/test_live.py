"""The monitor as users meet it: fitted, loaded and run through the commands."""

import json
import random
import shutil

import pandas as pd
import pytest

import satdyn as library
from tests.commands import satdyn, served
from tests.scripted import perfect, prompt_of
from tests.server import Reply, Server

HEALTHY = ["Set x1 to true.", "Clause 2 is satisfied.", "That is a conflict.", "Backtrack to x2."]
QUIET = ("report=false",)
FIT = ("level=2", "problems=120", "samples=2", "conditions=[T0]")


def reasoner(body):
    """Where it will be wrong, it mostly goes on checking one clause. Its seed decides its text."""
    rng = random.Random(body["seed"])
    failing = "attempted" not in prompt_of(body) and rng.random() < 0.4
    weights = [1, 12, 1, 1] if failing else [1, 1, 1, 1]
    work = "".join(s + rng.choice(" \n") for s in rng.choices(HEALTHY, weights, k=30))
    answer = perfect(body)
    if failing:
        answer = "Final answer: " + ("SAT" if "UNSAT" in answer else "UNSAT")
    if rng.random() < 0.5:
        return Reply(answer, reasoning=work, piece_size=rng.randint(20, 90))
    return Reply(f"<think>{work}</think>{answer}", piece_size=rng.randint(20, 90))


@pytest.fixture(scope="module")
def server():
    with Server(reasoner) as running:
        yield running


@pytest.fixture(scope="module")
def fitted(server, tmp_path_factory):
    study = tmp_path_factory.mktemp("fitted")
    satdyn("run", *served(server, study), *FIT, *QUIET)
    return study, study / "detectors" / "sat-scripted-dynamics.json"


def test_live_flags_equal_the_analysis_and_lead_to_repair(server, fitted, tmp_path):
    study = shutil.copytree(fitted[0], tmp_path / "study")
    before, keys = library.load(study).results["outcomes"], served(server, study)
    satdyn("run", *keys, *FIT, f"monitor={fitted[1]}", "on_flag=log", "analyze=false")
    satdyn("intervene", *keys, "trigger=monitor", "arms=[generic_retry]", *QUIET)

    derived = library.load(study)
    rollouts = derived.rollouts[derived.rollouts["parent_id"].isna()]
    live = rollouts[rollouts["monitor"].notna()].set_index(["problem_id", "sample"])
    replay = derived.tables["warnings"].merge(rollouts[["rollout_id", "problem_id", "sample"]])
    replay = replay.set_index(["problem_id", "sample"]).loc[live.index]
    assert len(live) == 240 and live["flagged"].sum() > 50
    pd.testing.assert_series_equal(live["flag_index"], replay["flag_index"], check_dtype=False)
    assert (live["monitor_fitted"] == ~replay["held_out"]).all()

    pd.testing.assert_frame_equal(derived.results["outcomes"], before)
    assert (study / "detectors" / fitted[1].name).read_text() == fitted[1].read_text()
    result = derived.results["monitors"].dropna(subset="arm").set_index("policy")
    assert (result["n"] == replay["held_out"].sum()).all()
    assert result.loc["cap", "gain_low"] > 0


@pytest.mark.parametrize(
    ("keys", "changes", "words"),
    [
        (["model.id=other"], {}, "model scripted, not other"),
        (["sampling.temperature=0.3"], {}, "temperature="),
        (["level=[2,3]"], {}, "level 2, not 3"),
        ([], {"task": "aime"}, "task aime, not sat"),
        ([], {"tagger": "0"}, "another tagger"),
        ([], {"setup": {}, "model": "ingested"}, "model ingested, not scripted"),
        ([], {"kind": "other"}, "not a detector"),
        ([], {"threshold": None}, "damaged"),
    ],
)
def test_a_mismatch_is_refused_before_any_request(server, fitted, tmp_path, keys, changes, words):
    path = tmp_path / "detector.json"
    path.write_text(json.dumps(json.loads(fitted[1].read_text()) | changes))
    sent = len(server.requests)
    ran = satdyn("run", *served(server, tmp_path / "s"), *FIT, *keys, f"monitor={path}", ok=False)
    assert words in " ".join(ran.output.split())
    assert len(server.requests) == sent


@pytest.mark.parametrize("content", [None, b"", b"[1]", b"\xff\xfe{"])
def test_a_file_that_is_no_detector(server, tmp_path, content):
    path = tmp_path / "detector.json"
    if content is not None:
        path.write_bytes(content)
    ran = satdyn("run", *served(server, tmp_path / "s"), f"monitor={path}", ok=False)
    assert "monitor=loops" in ran.output


def test_a_detector_of_ingested_traces_matches_by_name(server, fitted, tmp_path):
    path = tmp_path / "detector.json"
    changes = {"setup": {}, "model": "Scripted (ingested)"}
    path.write_text(json.dumps(json.loads(fitted[1].read_text()) | changes), encoding="utf-8-sig")
    satdyn("run", *served(server, tmp_path / "s"), *FIT, f"monitor={path}", "dry_run=true")


def test_a_stop_hangs_up_and_keeps_the_text(tmp_path):
    text = "Let me check it again. " * 2000
    with Server(lambda body: Reply(text, piece_size=50, delay=0.002)) as server:
        keys = ("level=1", "problems=4", "samples=1", "conditions=[T0]", "monitor=loops")
        satdyn("run", *served(server, tmp_path), *keys)
    assert [(e.hung_up, e.n_sent < len(text) / 2) for e in server.exchanges] == [(True, True)] * 4
    rollouts = library.load(tmp_path).rollouts
    assert set(rollouts["detail"]) == {"stopped_by_monitor"}
    assert rollouts["flag_words"].between(200, 415).all()
    assert (rollouts["n_words"] >= rollouts["flag_words"]).all()
    assert "its worth is unknown" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_real_aime_traces_are_flagged_live_as_in_their_replay(data, tmp_path):
    rows = map(json.loads, (data / "math/aime25.jsonl").read_bytes().splitlines())
    rows = [row for row in rows if row["model"] == "QwQ-32B"]
    questions = [{"question": f"Recite <{n}>.", "answer": r["answer"]} for n, r in enumerate(rows)]
    path, study = tmp_path / "questions.json", tmp_path / "study"
    path.write_text(json.dumps(questions))

    def recite(body):
        n = int(prompt_of(body).split("<")[1].split(">")[0])
        return Reply(rows[n]["response"], piece_size=301 + n)

    with Server(recite) as server:
        keys = (*served(server, study), "task=math", f"task.path={path}", "samples=1", *QUIET)
        satdyn("run", *keys)
        replay = library.load(study).tables["prefix_decisions"].query("depth == 5000")
        # With one sample a question the fitted cutoff drops nothing, so set one that does.
        cutoff = replay["saved_score"].mean()
        detector = json.loads((study / "detectors/math-scripted-bursts-5000.json").read_text())
        (tmp_path / "detector.json").write_text(json.dumps(detector | {"cutoff": cutoff}))
        satdyn("run", *keys, f"monitor={tmp_path / 'detector.json'}")

    rollouts = library.load(study).rollouts
    replay = replay.merge(rollouts[["rollout_id", "problem_id"]]).set_index("problem_id")
    expected = replay.loc[replay["saved_score"] > cutoff, "saved_score"]
    live = rollouts[rollouts["flagged"]].set_index("problem_id")
    assert 3 <= len(expected) < len(replay)
    assert live["flag_score"].to_dict() == pytest.approx(expected.to_dict(), abs=1e-12)
    assert (live["flag_words"] > 5000).all()
