import pytest

from satdyn.analysis import outcomes
from satdyn.analysis.contract import Options
from tests.synthetic import CORRECT, FORMAT, TRUNCATED, WRONG, Plain, from_traces


def analyse(rows, **corpus):
    return outcomes.analyse(from_traces(rows, **corpus), Options())


def test_accuracy_is_over_all_original_rollouts():
    rows = [{"label": "UNSAT", "outcome": o} for o in (CORRECT, WRONG, WRONG, TRUNCATED, FORMAT)]
    rows += [{"label": "UNSAT", "parent_id": "r0000001"}, {"label": "UNSAT", "monitor": "loops"}]
    (row,) = analyse(rows).results["outcomes"].to_dict("records")
    counts = [row[name] for name in ("n", CORRECT, WRONG, TRUNCATED, FORMAT, "wrong_sat", "cut")]
    assert counts == [5, 1, 2, 1, 1, 2, 1]
    assert row["low"] < row["accuracy"] == 0.2 < row["high"]


@pytest.mark.parametrize(
    ("correct", "cut", "regime"),
    [
        (2, 0, "too_hard"),
        (3, 0, "frontier"),
        (9, 0, "frontier"),
        (10, 0, "too_easy"),
        (1, 1, "too_hard"),
        (2, 1, "budget_limited"),
        (5, 4, "frontier"),
        (5, 5, "budget_limited"),
    ],
)
def test_the_regime_follows_accuracy_on_solvable_problems(correct, cut, regime):
    kinds = [CORRECT] * correct + [TRUNCATED] * cut + [WRONG] * (10 - correct - cut)
    rows = [{"outcome": kind} for kind in kinds] + [{"label": "UNSAT", "outcome": WRONG}] * 20
    assert list(analyse(rows).results["frontier"]["regime"]) == [regime]


def test_a_loop_that_ended_by_itself_is_not_the_budgets_fault():
    rows = [{"outcome": TRUNCATED, "cut": False}] * 9 + [{}]
    assert list(analyse(rows).results["frontier"]["regime"]) == ["too_hard"]


def test_without_a_decision_every_problem_counts_and_levels_sort_as_numbers():
    rows = [{"label": None, "stratum": size} for size in ("10 vars", "5 vars")]
    findings = analyse(rows, family=Plain())
    assert list(findings.results["frontier"]["level"]) == ["5 vars", "10 vars"]
    assert len(findings.results["outcomes"]) == 2
    assert not findings.gaps


def test_the_remedy_for_an_ingested_model_is_not_to_run_it():
    rows = [{"label": "UNSAT", "model": model} for model in ("ingested", "run")]
    ingested, run = analyse(rows, setups={"run": {"id": "run"}}).gaps
    assert "satdyn.ingest" in ingested.remedy and "satdyn.run" in run.remedy
