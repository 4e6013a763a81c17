"""What holds for every analysis of roles, and for its part of the report, on any data."""

import random
from dataclasses import replace

import pytest
from pandas.testing import assert_frame_equal

from satdyn.analysis.contract import Options
from satdyn.report import style
from satdyn.report.contract import Analysed
from satdyn.report.sections import diagnosis, early_warning, pairs
from tests.dynamics import analyse
from tests.synthetic import WRONG, Plain, draw, from_traces

pytestmark = pytest.mark.filterwarnings("error")
SMALL = {"problems": 70, "samples": 3, "sentences": 10}


@pytest.fixture(scope="module")
def rows():
    rows = draw(models=("a", "b"), collapse=0.5, **SMALL)
    for row in rows[::3]:
        if (row["label"], row["outcome"]) == ("SAT", WRONG):
            row["claim"] = "UNSAT"
    return rows


@pytest.fixture(scope="module")
def whole(rows):
    return analyse(from_traces(rows)).findings


def test_numbers_do_not_depend_on_the_order_of_rollouts(rows, whole):
    shuffled = random.Random(0).sample(rows, len(rows))
    renamed = [row | {"rollout_id": f"{place:04}"} for place, row in enumerate(shuffled)]
    again = analyse(from_traces(renamed)).findings
    for name, frame in whole.results.items():
        assert len(frame), name
        assert_frame_equal(frame, again.results[name], atol=1e-9, obj=name)


def test_numbers_do_not_depend_on_other_models_reruns_or_monitored_rollouts(rows, whole):
    own = [row for row in rows if row["model"] == "b"]
    extra = [
        row | {"rollout_id": f"{key}-{row['rollout_id']}", key: "x", "outcome": WRONG}
        for row in own[:50]
        for key in ("parent_id", "monitor")
    ]
    alone = analyse(from_traces(own + extra)).findings
    assert alone.detectors["b", "dynamics"] == whole.detectors["b", "dynamics"]
    for name, frame in whole.results.items():
        if models := [column for column in frame if column.endswith("model")]:
            expected = frame[(frame[models] == "b").all(axis="columns")].reset_index(drop=True)
            assert_frame_equal(expected, alone.results[name], atol=1e-12, obj=name)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows: [], None),
        (lambda rows: rows[:1], "traces on more|finished answers on UNSAT"),
        (lambda rows: [row | {"problem_id": row["label"]} for row in rows], "more"),
        (lambda rows: [row | {"outcome": WRONG} for row in rows], "correct traces"),
        (lambda rows: [row | {"trace": "FKK"} for row in rows], "before the verdict"),
        (lambda rows: [row | {"trace": "", "outcome": "format_failure"} for row in rows], "finish"),
    ],
    ids=["empty", "one rollout", "one problem", "one class", "no reasoning", "no answers"],
)
def test_too_little_data_gives_columns_and_a_cause_but_no_number(change, cause, whole):
    analysed = analyse(from_traces(change(draw(**SMALL))))
    results, gaps = analysed.findings.results, analysed.findings.gaps
    for name, frame in whole.results.items():
        assert list(results[name]) == list(frame)
    assert list(analysed.findings.tables["warnings"]) == list(whole.tables["warnings"])
    for name in ("pairs", "early_warning", "unsat_diagnosis"):
        assert results[name].empty
        if cause:
            (gap,) = (gap for gap in gaps if gap.analysis == name)
            assert any(word in gap.lacks for word in cause.split("|"))
            assert "satdyn.ingest" in gap.remedy
    with style.house_style():
        for section in (pairs, early_warning, diagnosis):
            assert not section.build(analysed).headlines


def test_identical_traces_separate_nothing():
    analysed = analyse(from_traces([row | {"trace": "PAKKBAKF"} for row in draw(**SMALL)]))
    results = analysed.findings.results
    assert list(results["unsat_diagnosis"]["auroc"]) == [0.5] * 3
    assert (results["unsat_contrasts"]["p_holm"] == 1).all()
    assert results["early_warning"].empty
    with style.house_style():
        assert "not shown to differ" in diagnosis.build(analysed).headlines[0]
        assert "No feature differs" in pairs.build(analysed).headlines[0]


def test_a_family_gets_the_analyses_that_it_supports():
    corpus = from_traces([row | {"label": None} for row in draw(**SMALL)], family=Plain())
    analysed = analyse(corpus)
    assert len(analysed.findings.results["pairs"]) and analysed.findings.detectors
    assert "unsat_diagnosis" not in analysed.findings.results
    assert diagnosis.build(analysed) is None
    findings = analyse(replace(corpus, tagger=None)).findings
    assert set(findings.results) == {"outcomes", "frontier"}
    assert pairs.build(Analysed(corpus, findings, Options())) is None
