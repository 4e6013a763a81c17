"""The report's answers, from commands run against a scripted reasoner."""

from pathlib import Path

import pytest

from satdyn.analysis import outcomes
from satdyn.analysis.contract import Options
from satdyn.analysis.policies import branches, monitors
from satdyn.cli.summary import print_summary
from satdyn.report.contract import Analysed
from satdyn.report.sections import branches as of_branches
from satdyn.report.sections import monitors as of_monitors
from satdyn.study.index import Index
from satdyn.study.notices import as_frame
from satdyn.study.parsing import Reader
from satdyn.study.store import Store
from satdyn.study.tables.build import build_tables
from satdyn.workflows.analyze import Analysis, corpora
from tests.continuing import reasoner
from tests.workflows.test_branch import ask

PROBLEMS = ["level=2", "problems=40", "task.labels=[UNSAT]", "analyze=false"]


@pytest.fixture(scope="module", params=[True, False], ids=["planted", "none"])
def case(request, tmp_path_factory):
    study, write = tmp_path_factory.mktemp("study"), reasoner(request.param)
    ask("run", study, *PROBLEMS, "samples=2", write=write)
    live = ["monitor=slips", "on_flag=insert", "insert=[doubt,feedback]"]
    ask("run", study, *PROBLEMS, *live, write=write)
    ask("branch", study, "analyze=false", "parents=30", write=write)
    inserts = ["at=first_slip", "insert=[none,doubt,feedback]", "analyze=false"]
    ask("branch", study, *inserts, write=write)
    index = Index.of(Store(study))
    (corpus,) = corpora(build_tables(index), Reader(index.parse_settings))
    findings = branches.analyse(corpus, Options())
    findings.update(monitors.analyse(corpus, Options()))
    analysed = Analysed(corpus, findings, Options())
    sections = (of_branches.build(analysed), of_monitors.build(analysed))
    page = " ".join(line for each in sections for line in each.headlines)
    return request.param, analysed, page, [line for each in sections for line in each.findings]


def test_where_the_fate_is_decided(case):
    planted, _, page, _ = case
    assert ("wrong traces lose their chance between 25% and 50%" in page) == planted
    assert ("no stretch of a wrong trace is shown to decide" in page) != planted


def test_whether_feedback_beats_a_bare_doubt(case):
    planted, _, page, _ = case
    verdict = "better than" if planted else "not shown to be better than"
    assert f"feedback is {verdict} a bare “check again” in wrong traces: " in page
    assert ("may be a mere push toward UNSAT" in page) == planted


def test_the_findings_are_verdicts_without_intervals(case):
    planted, *_, findings = case
    assert len(findings) == 3 and not any("points" in each for each in findings)
    assert ("is better than no monitor, a bare “check again” and " in findings[2]) == planted


def test_the_terminal_leads_with_feedback_against_doubt(case, capsys):
    study = case[1]
    found = outcomes.analyse(study.corpus, Options()).results | study.findings.results
    results = {name: rows.assign(task="sat", provisional=False) for name, rows in found.items()}
    print_summary(Analysis(Path("study"), results | {"notices": as_frame([])}, None))
    lines = capsys.readouterr().out.splitlines()
    first = lines[lines.index("Branches on sat") + 2]
    assert first.split()[:5] == ["scripted", "UNSAT", "wrong", "feedback", "doubt"]


def test_whether_live_feedback_beats_its_rivals_at_equal_tokens(case):
    planted, study, page, _ = case
    rows = study.results["monitors"].query("insert == 'feedback'").set_index("policy")
    assert rows.index.tolist() == ["monitor", "none", "doubt", "restart"]
    assert (rows.loc[["none", "doubt", "restart"], "equal_gain_low"] > 0).tolist() == [planted] * 3
    assert ("At equal tokens it is better than no monitor" in page) == planted

    live = study.corpus.rollouts.query("origin == 'monitored' and insert == 'feedback'")
    assert live["n_inserts"].tolist() == live["flagged"].astype(int).tolist()
    assert set(live["n_sentences"]) == {8} and rows.loc["monitor", "tokens"] == live.n_tokens.mean()
