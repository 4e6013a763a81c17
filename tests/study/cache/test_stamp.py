"""An unchanged study is not analysed again, and any other is."""

import pandas as pd
import pytest

from satdyn.report.viewer.options import ViewerOptions
from satdyn.study.cache.stamp import NAME, Stamp
from satdyn.study.index import Index
from satdyn.study.records import ParseSettings
from satdyn.study.store import Store
from satdyn.workflows import analyze
from tests.commands import satdyn, served
from tests.scripted import perfect
from tests.server import Server
from tests.study.cache.test_traces import math_rollout
from tests.study.records import rollout


@pytest.fixture
def stamped(tmp_path):
    """Stamps a study's files as they are, and gives a function that says whether that holds."""
    store = Store(tmp_path)
    store.add([rollout("a")])
    for name in ("report.html", "figures/a.png", "results/a.csv", "tables/a.parquet"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("ours")
    Stamp(store).write(Index.of(store), [], ViewerOptions())
    return lambda report: Stamp(store).results(Index.of(store), report) is not None


CHANGES = {
    "a rollout": lambda study, _: Store(study).add([rollout("b")]),
    "a setting": lambda study, _: Store(study).add([ParseSettings(seed=1)]),
    "a result": lambda study, _: (study / "results/a.csv").write_text("mine"),
    "a table": lambda study, _: (study / "tables/a.parquet").unlink(),
    "the stamp": lambda study, _: (study / NAME).write_bytes((study / NAME).read_bytes()[:-1]),
    "the user": lambda study, patch: patch.setenv("XDG_CONFIG_HOME", str(study / "theirs")),
    "the code": lambda _, patch: patch.setattr("sys.version", "another Python"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_no_change_goes_unseen(stamped, tmp_path, monkeypatch, change):
    assert stamped(None)
    CHANGES[change](tmp_path, monkeypatch)
    assert not stamped(None)


@pytest.mark.parametrize("name", ["report.html", "figures/a.png"])
def test_the_report_counts_only_where_it_is_wanted(stamped, tmp_path, name):
    assert stamped(ViewerOptions())
    assert not stamped(ViewerOptions(traces=1))
    (tmp_path / name).write_text("mine")
    assert not stamped(ViewerOptions())
    assert stamped(None)


def test_what_was_stored_during_an_analysis_is_not_stamped(tmp_path):
    store = Store(tmp_path)
    store.add([rollout("a")])
    stamp = Stamp(store)
    store.add([rollout("b")])
    stamp.write(Index.of(store), [], None)
    assert not (tmp_path / NAME).exists()


def test_a_study_with_a_users_feature_is_not_stamped(tmp_path):
    store = Store(tmp_path)
    store.add([rollout("a"), ParseSettings(features=["mine.length"])])
    Stamp(store).write(Index.of(store), [], None)
    assert not (tmp_path / NAME).exists()


def test_a_run_with_nothing_missing_gives_the_same_results_without_the_work(tmp_path, monkeypatch):
    shown = []
    monkeypatch.setattr("satdyn.cli.summary.print_summary", shown.append)
    # With a second task, some columns of the results hold text and None together.
    Store(tmp_path).add([math_rollout("d")])
    with Server(perfect) as server:
        keys = [*served(server, tmp_path), "problems=2", "report=false"]
        satdyn("run", *keys)
        monkeypatch.delattr(analyze, "build_tables")
        satdyn("run", *keys)
    assert Stamp(Store(tmp_path)).results(Index.of(Store(tmp_path)), ViewerOptions()) is None
    fresh, kept = shown
    assert list(kept.results) == list(fresh.results)
    for name, frame in fresh.results.items():
        pd.testing.assert_frame_equal(kept.results[name], frame, check_exact=True)
