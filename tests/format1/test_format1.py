"""A study that the first release wrote opens whole, and its commands ask for nothing again.

study/ and the detector files are never edited: `make.py` says how they were written.
"""

import json
import shutil
from collections import defaultdict
from pathlib import Path

import pytest

from satdyn import load
from satdyn.tasks.trust import trust
from tests.commands import satdyn, served
from tests.folders import graded
from tests.scripted import perfect
from tests.server import Server

HERE = Path(__file__).parent
*FINISHED, UNFINISHED = (
    line for line in (HERE / "commands.txt").read_text().splitlines() if not line.startswith("#")
)


def records(study):
    by_kind = defaultdict(list)
    for path in sorted(study.glob("raw/*.jsonl")):
        for record in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            by_kind[record["kind"]].append(record)
    return by_kind


STORED = records(HERE / "study")


@pytest.fixture(scope="module", autouse=True)
def among_the_inputs():
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(HERE / "inputs")
        patch.syspath_prepend(HERE / "inputs")
        trust(["my_features.hedges"])
        yield


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(HERE / "study", tmp_path / "study")


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    study = shutil.copytree(HERE / "study", tmp_path_factory.mktemp("format1") / "study")
    satdyn("analyze", f"study={study}", "report=false")
    return load(study)


def repeat(line, study):
    """Run a line of commands.txt, and return the requests that it sent."""
    command, *keys = line.split()
    with Server(perfect) as server:
        where = [f"study={study}"] if command == "ingest" else served(server, study)
        satdyn(command, *where, "report=false", *keys, "analyze=false")
    return server.requests


def test_the_fixture_holds_every_kind_of_record():
    assert set(STORED) == {"rollout", "plan", "failure", "pin", "labels", "verdict", "reading"}


def test_every_rollout_is_in_the_tables_as_it_was_stored(analysed):
    rows = analysed.rollouts.set_index("rollout_id")
    assert sorted(rows.index) == sorted(record["id"] for record in STORED["rollout"])
    rows = rows.astype(object).where(rows.notna(), None)
    for record in STORED["rollout"]:
        row, watch = rows.loc[record["id"]], record.get("watch") or {}
        for column in ("parent_id", "source_id", "finish_reason", "n_tokens", "seed"):
            assert row[column] == record.get(column)
        assert row["on_flag"] == watch.get("on_flag")
        assert row["flag_chars"] == (watch.get("flag") or {}).get("n_chars")


def test_every_label_and_given_score_is_in_the_tables(analysed):
    expected = {
        ("model:scripted", record["rollout_id"], index): json.loads(reply)["backtrack"]
        for record in STORED["labels"]
        for index, reply in zip(record["indices"], record["replies"], strict=True)
    } | {
        ("given", record["id"], index): score
        for record in STORED["rollout"]
        for index, score in enumerate(record.get("line_scores") or ())
    }
    segments = analysed.segments[analysed.segments["scorer"] != "cues"]
    assert segments.set_index(["scorer", "rollout_id", "index"])["score"].to_dict() == expected


def test_every_verdict_stands(analysed):
    details = analysed.rollouts.set_index("rollout_id")["detail"]
    for record in STORED["verdict"]:
        assert details[record["rollout_id"]] == f"judged_{record['reply'].split()[-1].lower()}"


def test_the_users_tagger_features_and_markers_still_apply(analysed):
    roles = analysed.sentences.groupby("text")["role"].first()
    assert (roles["Check it."], roles["Undo that."]) == ("verification", "backtracking")
    assert not roles.index.str.contains("mull>").any()
    hedges = sum(
        (record.get(field) or "").count("Perhaps")
        for record in STORED["rollout"]
        for field in ("response", "reasoning")
    )
    assert analysed.rollouts["hedges"].sum() == hedges > 0


def test_only_the_unfinished_plan_is_provisional(analysed):
    rollouts = analysed.rollouts
    assert rollouts.loc[rollouts["provisional"], "model"].tolist() == ["flaky"]


@pytest.mark.parametrize("line", FINISHED)
def test_a_repeated_command_asks_for_nothing(line, copy):
    assert repeat(line, copy) == []
    now = records(copy)
    for kind in ("rollout", "labels", "verdict", "pin"):
        assert now[kind] == STORED[kind]


def test_the_unfinished_command_asks_only_for_what_failed(copy):
    assert len(repeat(UNFINISHED, copy)) == 1
    added = [record["id"] for record in records(copy)["rollout"] if record not in STORED["rollout"]]
    assert added == [record["id"] for record in STORED["failure"]]
    assert not graded(copy)["provisional"].any()
