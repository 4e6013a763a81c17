import json
import random

import pytest

from satdyn.study.parsing import Reader
from satdyn.study.records import ParseSettings, Rollout, task_of
from satdyn.tasks.contract import Outcome, Problem, Selection
from satdyn.tasks.sat.family import Sat
from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.grader import failed_clauses, grade_answer

# x4 is declared and does not occur.
FORMULA = Formula(4, ((1, 2), (1, -3), (-2, -3)))


@pytest.mark.parametrize(
    ("label", "answer", "outcome", "detail", "witness_ok", "assignment"),
    [
        ("SAT", "I am lost.", Outcome.FORMAT, "no_verdict", None, None),
        ("UNSAT", "UNSAT", Outcome.CORRECT, "right_unsat", None, None),
        ("SAT", "x1=1 x2=0 x3=1, so UNSAT", Outcome.WRONG, "wrong_unsat", None, None),
        ("UNSAT", "SAT", Outcome.WRONG, "wrong_sat", False, None),
        ("SAT", "SAT", Outcome.FORMAT, "assignment_missing", False, None),
        ("SAT", "SAT x1=1 x3=0", Outcome.FORMAT, "assignment_incomplete", False, [1, -3]),
        ("SAT", "SAT x3=1 x2=0 x1=1", Outcome.CORRECT, "assignment_holds", True, [1, -2, 3]),
        ("SAT", "SAT x1=1 x2=1 x3=1", Outcome.WRONG, "assignment_fails", False, [1, 2, 3]),
        ("SAT", "SAT x1=1 x2=0 x3=any", Outcome.CORRECT, "assignment_holds", True, [1, -2]),
        ("SAT", "SAT x1=1 x2=1 x3=any", Outcome.WRONG, "assignment_fails", False, [1, 2]),
    ],
)
def test_outcomes(label, answer, outcome, detail, witness_ok, assignment):
    grade = grade_answer(FORMULA, label, answer)
    assert (grade.outcome, grade.detail, grade.witness_ok) == (outcome, detail, witness_ok)
    assert grade.columns["assignment"] == assignment


@pytest.mark.parametrize(
    ("answer", "n_failed"),
    [
        ("SAT x1=1 x2=0 x3=1", 0),
        ("SAT x1=0 x2=1 x3=1", 2),
        ("SAT x1=1 x2=1 x3=any", 1),
        ("SAT x1=0 x2=0", None),
        ("UNSAT", None),
    ],
)
def test_failed_clauses_are_counted_for_a_complete_assignment(answer, n_failed):
    assert grade_answer(FORMULA, "SAT", answer).columns["n_failed_clauses"] == n_failed


@pytest.mark.parametrize(
    ("formula", "answer", "detail", "witness_ok"),
    [
        ([[1, 2]], "satisfiable", "right_sat", None),
        ([[1, 2]], "p1 = F, p2 = F\nsatisfiable", "right_sat", False),
        ([[1, 2]], "contradiction", "wrong_unsat", None),
        ([[1], [-1]], "satisfiable", "wrong_sat", None),
        ([[1], [-1]], "Hard to say.", "no_verdict", None),
    ],
)
def test_a_verdict_alone_is_graded_by_the_stored_problem(formula, answer, detail, witness_ok):
    problem = Sat(require_assignment=False).read_problem({"formula": formula})
    grade = Sat().grade(Problem.model_validate_json(problem.model_dump_json()), answer)
    assert (grade.detail, grade.witness_ok) == (detail, witness_ok)
    assert (grade.outcome == Outcome.CORRECT) == (detail == "right_sat")


def test_require_assignment_enters_an_identity_only_when_it_is_set():
    levels = {1: {"variables": 3, "binary": 4, "ternary": 1}}
    usual, lenient = Sat(levels=levels), Sat(levels=levels, require_assignment=False)
    (one,), (other,) = (family.problems(Selection((1,), 1)) for family in (usual, lenient))
    assert one.problem_id == other.problem_id
    assert list(one.data) == ["n_vars", "clauses"]
    assert list(usual.variant(one)) == ["generator", "level1"]
    assert lenient.variant(other) == usual.variant(one) | {"require_assignment": False}


def test_a_formula_without_clauses_needs_no_values():
    assert grade_answer(Formula(0, ()), "SAT", "SAT").outcome == Outcome.CORRECT


def test_failed_clauses():
    assert failed_clauses(FORMULA, [-1, 2, 3]) == [1, 2]


@pytest.mark.parametrize("unit", ["(", "{\\text{", "x1, ", "true ", "sat ", "x1 = 1 (", "9"])
def test_hostile_text_leaves_the_answer_readable(unit):
    answer = f"{unit * 3000}\n\nFinal answer: SAT with x1 = true, x2 = false, x3 = true"
    assert grade_answer(FORMULA, "SAT", answer).outcome == Outcome.CORRECT


def test_any_jumble_is_graded_alike_with_either_line_ending():
    words = (
        "SAT UNSAT contradiction solution: answer is x0 x1 p2 x3 A b ¬ not or ( ) [ ] { } | "
        "3 -2 0 1 T true false any all = , . ? wait fails ``` \\\\ \\boxed <br> v ٣ ² " + "9" * 5000
    ).split() + ["\n"] * 5
    rng = random.Random(0)
    for _ in range(1500):
        answer = "".join(w + rng.choice(["", " ", " "]) for w in rng.choices(words, k=14))
        formula = rng.choice([FORMULA, FORMULA, Formula(0, ()), Formula(1, ((),))])
        grades = [grade_answer(formula, "SAT", answer.replace("\n", end)) for end in ("\n", "\r\n")]
        assert grades[0] == grades[1], answer


def graded(path, **settings):
    """Each row with its grade as a study gives it, the rules for unfinished text included."""
    family, reader = Sat(name="sat", **settings), Reader(ParseSettings())
    for row in map(json.loads, path.read_bytes().splitlines()):
        rollout = Rollout(
            id=row["id"],
            task=task_of(family),
            problem=family.read_problem(row),
            **{key: row.get(key) for key in ("model", "reasoning", "response", "finish_reason")},
        )
        yield row, reader.grade(rollout, reader.parts(rollout))


def test_edge_cases(data):
    for row, grade in graded(data / "sat/edge-cases.jsonl"):
        assert grade.outcome == row["expected_outcome"], row


def test_agreement_with_model_labelled_answers(data):
    agrees = [
        (grade.claim, grade.columns.get("assignment") or [])
        == (row["claim"], row["assignment"] or [])
        for row, grade in graded(data / "sat/answers.jsonl")
    ]
    print(f"{sum(agrees)} of {len(agrees)} answers are read as labelled")
    assert sum(agrees) >= 0.98 * len(agrees)


@pytest.mark.parametrize(("source", "required"), [("deepseek-v3", True), ("p-notation", False)])
def test_agreement_with_grades_made_by_code(data, source, required):
    agrees = [
        grade.outcome == (Outcome.CORRECT if row["correct"] else Outcome.WRONG)
        for row, grade in graded(data / f"sat/{source}.jsonl", require_assignment=required)
        if "correct" in row
    ]
    print(f"{source}: {sum(agrees)} of {len(agrees)} are graded alike")
    assert sum(agrees) >= 0.98 * len(agrees)


def test_bare_assignments_after_thinking(data):
    assert {grade.detail for _, grade in graded(data / "sat/thinking.jsonl")} == {
        "assignment_holds"
    }
