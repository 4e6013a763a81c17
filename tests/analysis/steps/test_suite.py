from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import satdyn as library
from satdyn.analysis.contract import Options
from satdyn.analysis.early_warning import suite as early_warning
from satdyn.analysis.steps import suite
from satdyn.report.contract import Analysed
from satdyn.report.sections import early_warning as section
from satdyn.tasks.contract import Selection
from tests.commands import satdyn
from tests.narrator import narrate
from tests.slipping import with_claims
from tests.study.records import SAT, index_of, rollout
from tests.synthetic import CORRECT, TRUNCATED, WRONG, draw


def results(rows):
    return suite.analyse(with_claims(rows), Options()).results


def test_a_case_worked_by_hand():
    found = results(
        [
            {"outcome": WRONG, "claims": "+--+", "cause": "miseval", "level": 1},
            {"outcome": WRONG, "claims": "....", "level": 1},
            {"outcome": WRONG, "claims": "+-", "level": 2},
            {"claims": "+++-", "label": "UNSAT", "n_not_followed": 6},
            {"claims": "-+++"},
            {"claims": "++"},
            {"outcome": TRUNCATED, "claims": "-"},
            {"outcome": WRONG, "claims": "---", "monitor": "slips"},
        ]
    )
    assert found["causes"][["level", "cause", "n", "n_no_claim", "share"]].to_numpy().tolist() == [
        ["1", "miseval", 1, 0, 0.5],
        ["1", "unchecked", 1, 1, 0.5],
        ["2", "unchecked", 1, 0, 1.0],
    ]
    rates = found["slips"].set_index("outcome")["rate"].to_dict()
    assert rates == {CORRECT: 2 / 10, WRONG: 3 / 6, TRUNCATED: 1.0}
    expected = {"followed": 20 / 26, "with_claim": 5 / 6, "wrong_rate": 0.5, "correct_rate": 0.2}
    expected |= {"flagged": 2 / 3, "false_alarm": 2 / 3, "n_unwitnessed_with_slip": 1}
    assert found["slips_by_model"].iloc[0][list(expected)].to_dict() == pytest.approx(expected)


def test_more_samples_that_agree_do_not_narrow_an_interval():
    def width(samples):
        rows = [
            {"problem_id": f"p{n}", "outcome": WRONG, "claims": "+-" if n % 2 else "++"}
            | {"cause": "miseval" if n % 2 else "stale"}
            for n in range(20)
        ]
        found = results(rows * samples)
        return [(found[name]["high"] - found[name]["low"])[0] for name in ("causes", "slips")]

    assert width(10) == pytest.approx(width(1), rel=0.1)


def test_a_guesser_has_the_ratio_1_even_where_most_guesses_hold():
    failed = np.random.default_rng(0).binomial(4, 1 / 8, 400)
    rows = [
        {"outcome": WRONG if n else CORRECT, "n_failed_clauses": n, "n_failed_at_random": 0.5}
        for n in failed
    ]
    row = results(rows)["guessing"].iloc[0]
    assert row["ratio"] == pytest.approx(failed.mean() / 0.5) and row["low"] < 1 < row["high"] < 1.3


@pytest.mark.parametrize(("slip_at", "auroc"), [(2, 1.0), (None, 0.5)])
def test_the_running_count_warns_only_of_slips_before_the_answer(slip_at, auroc):
    rows = draw(problems=120, samples=2, sentences=12, collapse=0.5)
    for row in rows:
        claims = ["+"] * len(row["trace"])
        if row["outcome"] == WRONG:
            claims[slip_at or row["trace"].index("F")] = "-"
        row["claims"] = "".join(claims)
    corpus = with_claims(rows)
    findings = early_warning.analyse(corpus, Options())
    found = findings.results
    row = found["early_warning"].query("detector == 'slips' and target == 0.1").iloc[0]
    assert (row["auroc"], row["threshold"], row["false_alarm"]) == (auroc, 0, 0)
    assert row["flagged"] == (slip_at is not None)
    assert "slips" in set(found["early_warning_baselines"]["detector"])
    if slip_at:
        parts = corpus.rollouts["group"].map(lambda group: early_warning.part_of(group, 0))
        wrong = corpus.rollouts[(parts == "held_out") & (corpus.rollouts["outcome"] == WRONG)]
        assert row["median_lead"] == (wrong["n_sentences"] - 2 - slip_at).median()
        text = section.build(Analysed(corpus, findings, Options())).blocks[0]
        assert "It is better than chance for m, with AUROC 1.00" in text


def test_planted_slips_reach_the_results(tmp_path):
    rng, records, planted = np.random.default_rng(0), [], 0
    for n in range(16):
        clauses = [(rng.permutation(5)[:3] + 1) * rng.choice((1, -1), 3) for _ in range(30)]
        clauses = np.array(clauses).tolist()
        told = narrate(clauses, "log", "false_solution" if n % 2 else None, n)
        planted += told.slip is not None
        problem = SAT.read_problem({"formula": clauses, "level": 1})
        records.append(rollout(f"r{n}", problem=problem, response="\n".join(told.lines)))
    index_of(tmp_path, *records)
    satdyn("analyze", f"study={tmp_path}", "report=false")
    study = library.load(tmp_path)
    slips = study.results["slips"].query("n_slips > 0")
    assert slips[["outcome", "kind", "n_slips"]].to_numpy().tolist() == [
        [WRONG, "false_solution", planted]
    ]
    causes = study.results["causes"]
    assert causes["n"].sum() == planted >= 4
    assert causes["level"].dtype == study.rollouts["level"].dtype
    assert slips["n_claims"].dtype == study.rollouts["n_claims"].dtype


def test_another_family_has_its_own_kinds_causes_and_constraints(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[3] / "examples" / "colouring")
    family, records = import_module("satdyn_colouring").Colouring(name="colouring"), []
    for n, problem in enumerate(family.problems(Selection(per_level=10))):
        a, b = problem.data["edges"][0]
        check = f"Edge {a}-{b} {'is fine' if n < 7 else 'clashes'}."
        answer = "Final answer: COLOURABLE " + ", ".join(f"{node}=red" for node in range(1, 8))
        text = f"Node {a} is red. Node {b} is red. {check}\n{answer}"
        records.append(rollout(f"r{n}", family, problem=problem, response=text))
    index_of(tmp_path, *records)
    satdyn("analyze", f"study={tmp_path}", "report=false")
    study = library.load(tmp_path)
    causes = study.results["causes"].set_index("cause")["n"].to_dict()
    assert causes == {"miseval": 7, "unchecked": 3}
    assert set(study.rollouts["n_failed_edges"]) == {13}
    assert study.results["guessing"]["ratio"].tolist() == pytest.approx([3])
