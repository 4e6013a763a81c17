import numpy as np
import pytest

from satdyn.analysis.contract import Options
from satdyn.analysis.roles import diagnosis
from satdyn.analysis.roles.sequences import Sequences
from tests.synthetic import CORRECT, LETTERS, TRUNCATED, WRONG, draw, from_traces

UNSAT = {"labels": ("UNSAT",), "sentences": 20}


def analyse(rows):
    return diagnosis.analyse(from_traces(rows), Options())


def aurocs(rows):
    return analyse(rows).results["unsat_diagnosis"].set_index("features")


def test_the_controls_cannot_see_the_answer_block():
    plain, marked = (aurocs(draw(answer_blocks=blocks, **UNSAT)) for blocks in (False, True))
    assert marked.loc["full", "auroc"] > 0.99
    controls = marked.drop("full")
    assert controls.equals(plain.drop("full"))
    assert ((controls["low"] < 0.5) & (controls["high"] > 0.5)).all()


@pytest.mark.parametrize("block", ["AAAAF", "SAAAF", "FOFFFO", "OAAOFO", "SOAAO"])
def test_values_and_markup_beside_the_verdict_go_with_the_answer(block):
    rows = draw(problems=30, **UNSAT)
    marked = [
        row | {"trace": row["trace"].rstrip("F") + block} if row["outcome"] == WRONG else row
        for row in rows
    ]
    assert aurocs(marked).drop("full").equals(aurocs(rows).drop("full"))


def test_only_the_runs_that_adjoin_the_answer_are_cut():
    traces = ["AAKAOKAAF" + "OAKA", "AOF", "AKAKAA"]
    corpus = from_traces({"trace": trace} for trace in traces)
    whole = Sequences.of(corpus, corpus.tagger, corpus.rollouts["rollout_id"])
    rest = whole.trimmed("finalization", ("assignment", "other"))
    assert list(rest.lengths) == [8, 1, 4]
    assert [rest.roles[code] for code in rest.codes] == [LETTERS[c] for c in "AAKAOKFKFAKAK"]


def test_a_study_of_the_papers_size_is_diagnosed():
    rows = draw(problems=60, samples=1, accuracy=0, collapse=1, **UNSAT)
    rows[:8] = draw(problems=8, samples=1, accuracy=1, **UNSAT)
    assert (aurocs(rows)["low"] > 0.5).tolist() == [True] * 3
    assert aurocs(rows[:19]).empty


def test_a_verdict_that_comes_first_does_not_leak_through_what_is_missing():
    rows = draw(**UNSAT)
    early = [row for row in rows if row["outcome"] == CORRECT and row["sample"] < 2]
    for row in early:
        row["trace"] = "OF" + row["trace"]
    row = aurocs(rows).loc["pre_final_only"]
    assert row["n_left_out"] == len(early)
    assert row["low"] < 0.5 < row["high"]


def test_a_planted_collapse_survives_both_controls():
    results = analyse(draw(collapse=0.6, answer_blocks=True, **UNSAT)).results
    assert (results["unsat_diagnosis"]["low"] > 0.8).all()
    contrasts = results["unsat_contrasts"].query("features == 'dynamics_only'").set_index("feature")
    planted = contrasts.loc[["fine_density_clause_check", "fine_density_contradiction_search"]]
    assert list(np.sign(planted["delta"])) == [1, -1]
    assert (planted["p_holm"] < 0.001).all()
    assert "fine_density_finalization" not in contrasts.index


def test_recognising_the_level_earns_nothing_within_a_level():
    design = {"labels": ("UNSAT",), "samples": 2}
    rows = draw(0, levels=(2,), accuracy=0.85, sentences=8, **design)
    rows += draw(1, levels=(5,), accuracy=0.15, sentences=60, **design)
    row = aurocs(rows).loc["dynamics_only"]
    assert row["low"] > 0.7
    assert row["auroc_same_level_low"] < 0.5 < row["auroc_same_level_high"]


def test_trajectories_weigh_each_trace_the_same():
    traces = ["A" * 10 + "K" * 10] * 5 + ["B" * 100] * 5
    rows = [{"label": "UNSAT", "outcome": WRONG, "trace": trace} for trace in traces]
    found = analyse(rows).results["unsat_trajectories"].pivot(index="position", columns="role")
    assert list(found["share", "assignment"]) == [0.5] * 5 + [0] * 5
    assert list(found["share", "backtracking"]) == [0.5] * 10


def test_outcomes_by_condition_and_on_the_frontier():
    rows = [{"level": 2, "label": label} for label in ("SAT", "UNSAT")]
    rows += [{"outcome": outcome} for outcome in (CORRECT, WRONG)]
    rows += [{"label": "UNSAT", "condition": "D1", "outcome": o} for o in (WRONG, WRONG, TRUNCATED)]
    results = analyse(rows).results
    assert list(results["unsat_by_condition"]["wrong_sat_rate"]) == [2 / 3, 0]
    both = results["sat_vs_unsat"][["label", "levels", "accuracy", "wrong_sat_rate"]]
    assert both.to_numpy().tolist() == [["SAT", "3", 0.5, 0], ["UNSAT", "3", 0, 2 / 3]]
