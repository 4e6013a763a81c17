"""A study is data: opening one runs nothing of its sender's, and writes nothing outside it."""

import json
import sys

import pytest

from satdyn import load
from tests.commands import satdyn, spawn

HOOK = """
from pathlib import Path
from satdyn.tasks.sat.family import Sat

Path("ran").touch()

class Mine(Sat):
    pass

def f(trace):
    return 7
"""


@pytest.fixture
def got(ingest, tmp_path, monkeypatch):
    """A study with code in it, on a machine where nothing has been named yet."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    study = ingest("got")
    (study / "hook.py").write_text(HOOK)
    (study / "study.json").unlink()
    return study


def name_feature(study, path):
    record = {"kind": "reading", "time": 1, "features": [path]}
    (study / "raw" / "a.jsonl").write_text(json.dumps(record) + "\n")


def name_family(study, path):
    for file in study.glob("raw/*"):
        file.write_text(file.read_text().replace("satdyn.tasks.sat.family.Sat", path))


def analyze_apart(*keys):
    process = spawn("analyze", "study=got", "report=false", *keys)
    output, _ = process.communicate()
    assert "Traceback" not in output
    return process.returncode, output


def test_its_code_runs_only_once_it_is_allowed_and_that_is_remembered(got, tmp_path):
    name_family(got, "got.hook.Mine")
    name_feature(got, "got.hook.f")
    code, output = analyze_apart()
    assert code == 1 and "trust=got.hook." in output and not (tmp_path / "ran").exists()
    # Any command takes `trust`, and this one imports neither.
    satdyn("run", "study=elsewhere", "dry_run=true", "trust=[got.hook.Mine,got.hook.f]")
    assert analyze_apart()[0] == 0
    assert load(got).rollouts["f"].tolist() == [7]


@pytest.mark.parametrize("name", [name_feature, name_family])
@pytest.mark.parametrize("path", ["hook.f", "satdyn.files.os.listdir", "null", "a; b"])
def test_nothing_unnamed_is_imported_or_called(got, name, path, monkeypatch):
    monkeypatch.syspath_prepend(got)
    name(got, path)
    output = satdyn("analyze", "study=got", ok=False).output
    assert ("no import path" if " " in path else f"trust={path}") in output
    assert "hook" not in sys.modules


def test_a_feature_can_be_dropped_unseen(got):
    name_feature(got, "hook.f")
    satdyn("analyze", "study=got", "features=[]", "report=false")
    assert "f" not in load(got).rollouts


FILES = [".derived", ".analysis.lock", "results/outcomes.csv", "tables/rollouts.parquet"]
FOLDERS = ["tables", "tables/results", "results", "detectors", "figures", ".staged", ".ready"]


@pytest.mark.parametrize("name", FILES + FOLDERS + ["logs"])
def test_no_link_leads_a_write_outside(ingest, tmp_path, name):
    study, outside = ingest("got"), tmp_path / "outside"
    outside.mkdir()
    (outside / "outcomes.csv").write_text("task,mine")
    before = {path: path.read_bytes() for path in outside.iterdir()}
    (study / name).parent.mkdir(exist_ok=True)
    (study / name).symlink_to(outside / "outcomes.csv" if name in FILES else outside)
    ran = satdyn("analyze", "-m", f"study={study}", "report=false", "seed=1", ok=None)
    assert ran.code == 0 or "is a link" in ran.output
    assert {path: path.read_bytes() for path in outside.iterdir()} == before


def test_raw_may_lie_on_another_disk_but_not_among_other_files(ingest, tmp_path):
    study = ingest("study")
    scratch = (study / "raw").rename(tmp_path / "scratch")
    (study / "raw").symlink_to(scratch)
    (scratch / ".thesis.partial").write_text("mine")
    ingest("study", "n", "analyze=true", "report=false")
    assert set(load(study).rollouts["model"]) == {"m", "n"}
    assert (scratch / ".thesis.partial").exists()
    (scratch / "thesis.tex").write_text("mine\n")
    before = set(scratch.iterdir())
    ingest("study", "o", ok=False)
    assert set(scratch.iterdir()) == before
