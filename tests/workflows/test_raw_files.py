"""What cannot be read in raw/ is named, and stops a run from paying again."""

import gzip
import json
import shutil

import pytest

from satdyn import load
from tests.commands import satdyn, served
from tests.folders import stored
from tests.scripted import perfect
from tests.server import Server

KEYS = ("level=1", "problems=4", "analyze=false")


def zipped(path):
    path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    path.unlink()


def recoded(path):
    path.write_text(path.read_text(), encoding="utf-16")


def dangling(path):
    path.unlink()
    path.symlink_to("unmounted")


def newer(path):
    path.write_text(path.read_text().replace('"format":2', '"format":3'))


@pytest.mark.parametrize("spoil", [zipped, recoded, dangling, newer])
def test_an_unread_file_is_named_and_stops_the_run(ingest, tmp_path, spoil):
    study = tmp_path / "study"
    with Server(perfect) as server:
        satdyn("run", *served(server, study), *KEYS)
        path = max(study.glob("raw/*"), key=lambda path: path.stat().st_size)
        ingest("study")
        spoil(path)
        assert path.name in satdyn("run", *served(server, study), *KEYS, ok=False).output
    assert len(server.requests) == 4
    output = satdyn("analyze", f"study={study}", "report=false").output
    assert output.index(path.name) < output.index("Outcomes")
    first = load(study).results["notices"].iloc[0]
    assert first["kind"] == "unread_file" and path.name in first["message"]


def test_records_count_under_any_name_and_at_any_depth(tmp_path):
    study = tmp_path / "study"
    with Server(perfect) as server:
        satdyn("run", *served(server, tmp_path / "first"), *KEYS)
        shutil.copytree(tmp_path / "first", study / "raw" / "old" / "first")
        for path in list(study.rglob("*.jsonl")):
            path.rename(path.with_suffix(".JSONL.bak"))
        (study / "raw" / "README.md").write_text("From the cluster.\n")
        (study / "raw" / "again").symlink_to(".")
        satdyn("run", *served(server, study), *KEYS)
    assert len(server.requests) == 4


@pytest.mark.parametrize("how", ["replaced", "deleted", "cut"])
def test_a_file_that_a_sync_tool_touches_loses_nothing_in_silence(tmp_path, how):
    def meddling(body):
        if len(server.requests) == 3:
            path = max(tmp_path.glob("raw/*"), key=lambda path: path.stat().st_size)
            older = b"".join(path.read_bytes().splitlines(keepends=True)[:3])
            if how != "cut":
                path.unlink()
            if how != "deleted":
                path.write_bytes(older)
        return perfect(body)

    with Server(meddling) as server:
        keys = [*served(server, tmp_path), *KEYS, "backend.concurrency=1"]
        if how == "cut":
            assert "Another program" in satdyn("run", *keys, ok=False).output
        satdyn("run", *keys)
    assert len({record.id for record in stored(tmp_path)}) == 4
    assert how == "cut" or len(server.requests) == 4


def test_a_run_records_its_command_and_its_whole_plan(tmp_path):
    with Server(perfect) as server:
        satdyn("run", *served(server, tmp_path), *KEYS)
        satdyn("run", *served(server, tmp_path), *KEYS, "samples=2", "analyze=true", "report=false")
    lines = [line for path in tmp_path.glob("raw/*") for line in path.read_text().splitlines()]
    records = sorted(map(json.loads, lines), key=lambda record: record["time"])
    runs = {record["id"]: record for record in records if record["kind"] == "run"}
    assert [(run["command"], run["keys"]["samples"]) for run in runs.values()] == [
        ("run", 1),
        ("run", 2),
    ]
    planned = {
        record["run_id"]: len(record["ids"]) for record in records if record["kind"] == "plan"
    }
    assert [planned[key] for key in runs] == [4, 8]
    assert load(tmp_path).rollouts["run_id"].value_counts().to_dict() == dict.fromkeys(runs, 4)
