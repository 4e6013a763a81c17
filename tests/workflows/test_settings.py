"""What the owner chose is stored, and no other command or study changes it."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from satdyn import load
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.store import Store
from tests.commands import satdyn, served
from tests.monitor.test_live import reasoner
from tests.server import Server

FIT = ("level=2", "problems=70", "samples=2", "report=false")
FORMAT1 = Path(__file__).parents[1] / "format1"
RULES = FORMAT1 / "inputs" / "rules.yaml"


@pytest.fixture(scope="module")
def server():
    with Server(reasoner) as running:
        yield running


@pytest.fixture(scope="module")
def fitted(server, tmp_path_factory):
    study = tmp_path_factory.mktemp("fitted")
    satdyn("run", *served(server, study), *FIT, "false_alarm=0.3")
    return study


def test_a_monitored_run_keeps_its_detector_and_the_split(server, fitted, tmp_path):
    study = shutil.copytree(fitted, tmp_path / "study")
    detector = study / "detectors" / "sat-scripted-dynamics.json"
    text, before = detector.read_text(), load(study).results["early_warning"]
    monitored = [*served(server, study), *FIT, "problems=4", "seed=1", f"monitor={detector}"]
    satdyn("run", *monitored)
    assert detector.read_text() == text and json.loads(text)["target"] == 0.3
    pd.testing.assert_frame_equal(load(study).results["early_warning"], before)

    output = satdyn("analyze", f"study={study}", "seed=5", "report=false").output
    [refit] = set(detector.parent.glob("*dynamics*")) - {detector}
    assert refit.name in output and json.loads(refit.read_text())["target"] == 0.3
    refitted, asked = refit.read_text(), len(server.requests)
    shutil.rmtree(detector.parent)
    satdyn("analyze", f"study={study}", "report=false")
    assert (detector.read_text(), refit.read_text()) == (text, refitted)
    satdyn("run", *monitored, "analyze=false")
    assert len(server.requests) == asked


def test_a_finished_monitored_run_outlives_its_tagger(server, fitted, tmp_path):
    detector = fitted / "detectors" / "sat-scripted-dynamics.json"
    keys = [*served(server, tmp_path), "level=2", f"monitor={detector}", "analyze=false"]
    satdyn("run", *keys, "problems=2")
    asked = len(server.requests)
    satdyn("run", *keys, "problems=2", f"tagger={RULES}")
    assert "another tagger" in satdyn("run", *keys, "problems=3", ok=False).output
    assert len(server.requests) == asked


def role_of_undo(study):
    satdyn("analyze", f"study={study}", "report=false")
    return load(study).sentences.groupby("text")["role"].first()["Undo that."]


def own_role_of_undo(study):
    """Under the study's stored settings, with no analysis."""
    index = Index.of(Store(study))
    (rollout,) = index.rollouts()
    return Reader(index.parse_settings).open(rollout).roles[0]


@pytest.mark.parametrize("how", ["files", "folder"])
def test_a_merge_leaves_the_tagger_alone(ingest, tmp_path, how):
    theirs = tmp_path / "theirs.yaml"
    theirs.write_text(RULES.read_text().replace("undo", "never"))
    mine = ingest("mine", "m", f"tagger={RULES}")
    other = ingest("other", "n", f"tagger={theirs}")
    assert own_role_of_undo(other) != "backtracking"
    if how == "files":
        shutil.copytree(other / "raw", mine / "raw", dirs_exist_ok=True)
    else:
        shutil.copytree(other, mine / "raw" / "other")
    assert role_of_undo(mine) == "backtracking"
    assert set(load(mine).rollouts["model"]) == {"m", "n"}
    kinds = set(load(mine).results["notices"]["kind"])
    assert "merged_settings" in kinds and "unread_file" not in kinds


def test_a_merge_of_two_format_1_studies_leaves_the_tagger_alone(tmp_path):
    study = tmp_path / "study"
    (study / "raw" / "other").mkdir(parents=True)
    (study / "study.json").write_text('{"format": 1}')
    for file, time in (("mine.jsonl", 1), ("other/theirs.jsonl", 2)):
        record = {"kind": "reading", "time": time, "rules": {"sat": file}}
        (study / "raw" / file).write_text(json.dumps(record) + "\n")
    for _ in ("as format 1", "as format 2"):
        assert Index.of(Store(study)).parse_settings.rules == {"sat": "mine.jsonl"}
        Store(study).raise_format()


def test_a_backup_of_raw_alone_brings_back_its_settings(ingest, tmp_path):
    theirs = tmp_path / "theirs.yaml"
    theirs.write_text(RULES.read_text().replace("undo", "never"))
    study = ingest("study", "m", f"tagger={theirs}")
    shutil.copytree(study / "raw", tmp_path / "restored" / "raw")
    assert role_of_undo(tmp_path / "restored") == own_role_of_undo(study) != "backtracking"


def test_a_mistyped_scorer_is_not_remembered(ingest):
    study = ingest("study")
    ingest("study", "n", "analyze=true", "scorer=typo", ok=False)
    satdyn("analyze", f"study={study}", "scorer=typo", ok=False)
    satdyn("analyze", f"study={study}", "report=false")


def test_a_format_1_study_is_raised_only_by_newer_records(ingest, tmp_path):
    study = tmp_path / "old"
    (study / "raw").mkdir(parents=True)
    (study / "study.json").write_text('{"format": 1}\n')
    for file in (Path(__file__).parents[2] / "outputs" / "example" / "raw").iterdir():
        if b'"format":2' not in file.read_bytes():
            shutil.copy(file, study / "raw")

    def stored():
        return {path: path.read_bytes() for path in [study / "study.json", *study.glob("raw/*")]}

    before = stored()
    satdyn("analyze", f"study={study}", "report=false")
    assert stored() == before
    old_runs = load(study).rollouts.set_index("rollout_id")["run_id"]
    assert old_runs.notna().all() and old_runs.nunique() > 1

    shutil.copytree(ingest("new") / "raw", study / "raw", dirs_exist_ok=True)
    for path in study.glob("raw/*"):
        path.rename(path.with_name(f"copy-{path.name}"))
    satdyn("analyze", f"study={study}", "report=false")
    assert json.loads((study / "study.json").read_text())["format"] == 2
    runs = load(study).rollouts.set_index("rollout_id")["run_id"]
    assert runs[old_runs.index].equals(old_runs) and runs.nunique() == old_runs.nunique() + 1
