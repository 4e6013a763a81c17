"""An unchanged study is not analysed again, and any other is."""

import shutil

import pandas as pd
import pytest

from satdyn.report import page
from satdyn.study.cache.stamp import NAME
from satdyn.study.store import Store
from satdyn.workflows import analyze
from tests.commands import satdyn
from tests.study.records import rollout


@pytest.fixture
def analysed(tmp_path, monkeypatch):
    """Runs `analyze` on a study that has been analysed, and says whether it did any work."""
    calls, real = [], analyze._analyse

    def write_report(folder, *_, **options):
        (folder / "figures").mkdir(exist_ok=True)
        (folder / "figures" / "a.png").write_text("figure")
        (folder / "report.html").write_text(repr(options["viewer"]))

    def run(*keys):
        calls.clear()
        run.output = satdyn("analyze", f"study={tmp_path}", *keys).output
        return bool(calls)

    monkeypatch.setattr(analyze, "_analyse", lambda *given: calls.append(1) or real(*given))
    monkeypatch.setattr(page, "write_report", write_report)
    Store(tmp_path).add([rollout("a"), rollout("b", response="Hm.")])
    assert run()
    return run


def test_the_results_are_those_of_the_analysis(analysed, monkeypatch):
    shown = []
    monkeypatch.setattr("satdyn.cli.summary.print_summary", shown.append)
    assert analysed("viewer.traces=1")
    assert not analysed("viewer.traces=1")
    assert not analysed("report=false")
    fresh, kept, _ = shown
    assert (list(kept.results), kept.report) == (list(fresh.results), fresh.report)
    for name, frame in fresh.results.items():
        pd.testing.assert_frame_equal(kept.results[name], frame, check_exact=True)


def test_each_change_is_analysed(analysed, tmp_path, monkeypatch):
    changes = [
        lambda: Store(tmp_path).add([rollout("c")]),
        lambda: (tmp_path / "results" / "outcomes.csv").write_text("task,edited"),
        lambda: (tmp_path / "tables" / "steps.parquet").unlink(),
        lambda: (tmp_path / "report.html").write_text("edited"),
        lambda: shutil.rmtree(tmp_path / "figures"),
        lambda: (tmp_path / NAME).write_bytes((tmp_path / NAME).read_bytes()[:-1]),
        lambda: monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "another user")),
        lambda: monkeypatch.setattr("sys.version", "another Python"),
    ]
    for change in changes:
        assert not analysed()
        change()
        assert analysed()
    assert analysed("false_alarm=0.2")


def test_a_report_that_was_left_out_is_made_later(analysed, tmp_path):
    Store(tmp_path).add([rollout("c")])
    assert analysed("report=false")
    assert analysed()


def length(trace):
    return len(trace.text)


def test_a_study_with_a_users_feature_is_always_analysed(analysed):
    assert analysed(f"features={__name__}.length")
    assert [analysed(), analysed()] == [True, True]
