"""An analysis replaces the last one whole, and no file of the user's."""

import errno
import os
from itertools import combinations
from pathlib import Path

import pandas as pd
import pytest

from satdyn import load
from tests.commands import satdyn, served
from tests.scripted import perfect
from tests.server import Server


def analyze(study, ok=True):
    return satdyn("analyze", f"study={study}", "report=false", ok=ok).output


def models_in(study):
    return [set(study.rollouts["model"]), set(study.results["outcomes"]["model"])]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("where", ["tables/rollouts.parquet", "tables/segments.parquet"])
def test_a_kill_among_the_files_leaves_one_analysis(ingest, monkeypatch, where):
    study = ingest("study")
    analyze(study)
    earlier = load(study)
    ingest("study", "n")
    replace = Path.replace

    def dying(path, target):
        if target == study / where:
            raise Killed
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "replace", dying)
        analyze(study)
    assert models_in(load(study)) == [{"m", "n"}] * 2
    assert load(study).sentences["rollout_id"].nunique() == 2
    analyze(study)
    assert models_in(earlier) == [{"m"}] * 2
    hidden = {path.name for path in study.glob(".*")} - {".cache-analysis", ".cache-traces"}
    assert hidden == {".analysis.lock", ".derived", ".ingest.lock"}


def test_a_full_disk_is_put_into_words_and_leaves_the_last_analysis(ingest, monkeypatch):
    study = ingest("study")
    analyze(study)
    ingest("study", "n")

    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(pd.DataFrame, "to_csv", full)
    output = analyze(study, ok=False)
    assert str(study) in output and "Make room" in output and "Errno" not in output
    assert models_in(load(study)) == [{"m"}] * 2


@pytest.mark.parametrize("name", ["results/outcomes.csv", "results/frontier.csv", "report.html"])
def test_a_folder_of_ones_own_loses_nothing(ingest, tmp_path, name):
    own = tmp_path / "own" / name
    own.parent.mkdir(parents=True)
    own.write_text("mine")
    ingest("own", "m", "analyze=true", ok=False)
    assert own.read_text() == "mine"


def test_a_copy_without_hidden_files_is_analysed_again(ingest):
    study = ingest("study")
    analyze(study)
    (study / ".derived").unlink()
    (study / "results" / "mine.csv").write_text("mine")
    analyze(ingest("study", "n"))
    assert (study / "results" / "mine.csv").read_text() == "mine"


@pytest.mark.parametrize("mixed", [False, True])
def test_a_column_has_one_type_wherever_it_stands(ingest, tmp_path, mixed):
    with Server(perfect) as server:
        satdyn("run", *served(server, tmp_path / "study"), "problems=2", "analyze=false")
    analyze(ingest("study") if mixed else tmp_path / "study")
    study = load(tmp_path / "study")
    assert study.rollouts["level"].dropna().tolist() == ["3" if mixed else 3] * 2
    assert len(study.rollouts.merge(study.results["outcomes"], on=["model", "level", "label"])) == 2
    assert list(study.results["notices"]) == ["task", "kind", "model", "message"]
    keys = [
        "task",
        "model",
        "level",
        "label",
        "condition",
        "rollout_id",
        "scorer",
        "monitor",
        "arm",
    ]
    for one, other in combinations([*study.tables.values(), *study.results.values()], 2):
        for key in set(keys) & set(one) & set(other):
            assert one[key].dtype == other[key].dtype, key
