"""The checker on whole traces: narrated searches, and real ones with model-made labels."""

import json
from random import Random

import pytest

from satdyn.tasks.contract import Outcome, Problem
from satdyn.tasks.sat.dimacs import read_formula
from satdyn.tasks.sat.family import Sat
from satdyn.tasks.sat.grader import grade_answer
from satdyn.tasks.sat.solver import solve
from satdyn.tasks.steps import Answer
from tests.narrator import KINDS, STYLES, narrate, reasoner
from tests.scripted import brute_force
from tests.tasks.sat.steps.checked import check, slips_of


def draw(seed):
    random = Random(seed)
    n_vars = random.randint(5, 9)
    scopes = (random.sample(range(1, n_vars + 1), 2 + (i % 5 > 0)) for i in range(4 * n_vars - 4))
    return [[variable * random.choice((1, -1)) for variable in scope] for scope in scopes]


@pytest.mark.parametrize("style", STYLES)
def test_a_sound_search_has_no_slip(style):
    n_claims = 0
    for seed in range(40):
        told = narrate(clauses := draw(seed), style, seed=seed)
        assert (told.assignment is None) == (brute_force(clauses) is None)
        claims = [c for _, step in check("\n".join(told.lines), clauses)[1] for c in step.claims]
        assert all(claim.holds for claim in claims)
        n_claims += len(claims)
    assert n_claims > 400


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("style", STYLES)
def test_a_planted_slip_is_the_first_one_found(style, kind):
    n_planted = 0
    for seed in range(20):
        told = narrate(clauses := draw(seed), style, kind, seed)
        found = [(line, slip.kind) for line, slip in slips_of("\n".join(told.lines), clauses)]
        assert found[:1] == ([] if told.slip is None else [(told.slip, kind)])
        n_planted += told.slip is not None
    assert n_planted >= 5


@pytest.mark.parametrize("kind", ["unforced", "false_conflict", "miseval"])
def test_a_planted_slip_is_the_cause_of_a_wrong_answer(kind):
    n_wrong = 0
    for seed in range(300):
        told = narrate(clauses := draw(seed), "log", kind, seed)
        checker, steps = check("\n".join(told.lines), clauses)
        answer = Answer("UNSAT") if told.assignment is None else Answer("SAT", told.assignment)
        if checker.failures(answer).n_failed if told.assignment else brute_force(clauses):
            cause = checker.cause(answer)
            assert (cause.name, steps[cause.decisive][0]) == (kind, told.slip)
            n_wrong += 1
        if n_wrong == 5:
            return
    pytest.fail("too few wrong answers")


def test_the_narrator_answers_our_prompts_as_a_scripted_model():
    formula = read_formula(draw(1))
    problem = Problem(problem_id="p", data=formula.to_data(), label=solve(formula))
    prompt = Sat().fields(problem, None)["formula"]
    response = reasoner(slip_rate=0, think=True)({"messages": [{"content": prompt}], "seed": 1})
    assert Sat().grade(problem, response.partition("</think>")[2]).outcome == Outcome.CORRECT


def test_slips_and_causes_agree_with_labelled_traces(data):
    """By line, a neighbour counting. Lines labelled unsure count neither way."""
    reported, labelled, causes = [], [], []
    with (data / "sat" / "steps.jsonl").open(encoding="utf-8") as file:
        rows = list(map(json.loads, file))
    for row in rows:
        formula = read_formula(row["formula"])
        checker, steps = check(row["response"], formula.clauses)
        ours = {line for line, step in steps if not all(claim.holds for claim in step.claims)}
        theirs = {slip["line"] for slip in row["slips"]}
        labelled += [bool(ours & {line - 1, line, line + 1}) for line in theirs]
        for line in ours:
            is_hit = bool(theirs & {line - 1, line, line + 1})
            if not (row.get("more") and line > max(theirs)) and (
                is_hit or line not in row["unsure"]
            ):
                reported.append(is_hit)
        if row["cause"]:
            grade = grade_answer(formula, solve(formula), row["response"])
            answer = Answer(
                grade.claim, *map(grade.columns.get, ["assignment", "n_failed_clauses"])
            )
            causes.append(checker.cause(answer).name == row["cause"])
    for name, hits, least in [
        ("precision", reported, 0.9),
        ("recall", labelled, 0.6),
        ("cause", causes, 0.7),
    ]:
        print(f"{name}: {sum(hits)} of {len(hits)}")
        assert sum(hits) >= least * len(hits) > 0
