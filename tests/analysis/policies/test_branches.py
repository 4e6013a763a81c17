import numpy as np
import pytest

from satdyn.analysis.contract import Options
from satdyn.analysis.policies import branches
from satdyn.report.contract import Analysed
from satdyn.report.sections.branches import build
from tests.synthetic import CORRECT, WRONG, Plain, from_traces


def parent(number, label="UNSAT", outcome=WRONG):
    row = {"rollout_id": f"r-{number}", "problem_id": f"p{number}"}
    return row | {"label": label, "outcome": outcome}


def branch(of, at, insert, right, kept=None, **columns):
    claim = "SAT" if right == (of["label"] == "SAT") else "UNSAT"
    row = {key: of[key] for key in ("problem_id", "label")}
    row |= {"origin": "branch", "parent_id": of["rollout_id"], "rerun_model": "m"}
    row |= {"at": at, "branch_at": kept or int(8 * float(at)), "insert": insert}
    return row | {"outcome": CORRECT if right else WRONG, "claim": claim} | columns


def analysed(rows, family=None):
    corpus = from_traces(rows, family)
    return Analysed(corpus, branches.analyse(corpus, Options()), Options())


def test_a_case_worked_by_hand():
    a, b = parent(0), parent(1)
    rows = [
        *(branch(a, "0", "none", right) for right in (1, 1)),
        *(branch(b, "0", "none", right) for right in (1, 0)),
        *(branch(a, "0.125", "none", right) for right in (1, 0)),
        *(branch(b, "0.125", "none", right) for right in (1, 0)),
        *(branch(each, "0.5", "none", 0) for each in (a, b)),
        *(branch(each, "0.5", "doubt", each is b, n_tokens=30.0) for each in (a, b)),
        branch(a, "0.5", "feedback", 1),
        branch(a, "first_slip", "none", 0, kept=3),
    ]
    results = analysed([a, b, *rows]).findings.results
    found = results["branches"][["at", "insert", "n", "accuracy", "n_paired", "gain"]]
    assert found.fillna(9).to_numpy().tolist() == [
        ["0", "none", 4, 0.75, 0, 9],
        ["0.125", "none", 4, 0.5, 2, -0.25],
        ["0.5", "doubt", 2, 0.5, 2, 0.5],
        ["0.5", "feedback", 1, 1, 1, 1],
        ["0.5", "none", 2, 0, 2, -0.5],
        ["first_slip", "none", 1, 0, 1, -0.5],
    ]
    assert results["branches"].loc[2, ["claims_unsat", "tokens"]].tolist() == [0.5, 30]
    assert results["branches"].loc[4, "since_start"] == -0.75
    # Doubt repaired the one parent that has no feedback, which must not count against feedback.
    gains = results["branch_inserts"].set_index(["insert", "versus"])["gain"].to_dict()
    assert gains == {("doubt", "none"): 0.5, ("feedback", "none"): 1, ("feedback", "doubt"): 1}


def test_picking_parents_by_their_outcome_decides_nothing():
    """Problems differ in difficulty, and no sentence matters."""
    n_located = 0
    for seed in range(10):
        rng, rows = np.random.default_rng(seed), []
        for number, chance in enumerate(rng.beta(1, 1, 30)):
            rows.append(of := parent(number, outcome=CORRECT if rng.random() < chance else WRONG))
            rows += [
                branch(of, at, "none", rng.random() < chance) for at in ("0", "0.25", "0.5", "0.75")
            ]
        result = analysed(rows).findings.results["branches"]
        n_located += (result["p_holm"] < 0.05).any()
    assert n_located <= 1


def test_an_insert_that_only_pushes_toward_unsat_is_called_that():
    rows = []
    for number in range(24):
        label = "SAT" if number % 2 else "UNSAT"
        rows.append(of := parent(number, label, CORRECT if label == "SAT" else WRONG))
        rows.append(branch(of, "0.5", "doubt", label == "SAT"))
        rows.append(branch(of, "0.5", "feedback", label == "UNSAT"))
    (headline,) = build(analysed(rows)).headlines
    assert "It is worse than a bare “check again” in right traces" in headline
    assert "at least in part a push toward that answer" in headline


@pytest.mark.parametrize("makers", [("m",), ("other",), ("m", "other")])
def test_a_family_without_labels_and_branches_by_several_models(makers):
    parents = [parent(number, None) for number in range(3)]
    rows = [
        branch(of, at, "none", at == "0", rerun_model=maker)
        for of in parents
        for at in ("0", "0.5")
        for maker in makers
    ]
    found = analysed([*parents, *rows], Plain(name="math"))
    result = found.findings.results["branches"]
    assert result["n"].tolist() == [3, 3] * len(makers) and result["claims_unsat"].isna().all()
    assert "3 problems cannot show where a trace is lost" in build(found).headlines[0]
    assert ("continued by" in build(found).headlines[0]) == (makers != ("m",))
    assert [gap.lacks.split()[-2] for gap in found.findings.gaps] == ["right"]
