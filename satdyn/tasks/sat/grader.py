"""Grade a finished answer to a SAT problem. Reading it never sees the label."""

from collections.abc import Sequence

from satdyn.tasks.contract import Grade, Outcome
from satdyn.tasks.sat.assignment import read_assignment
from satdyn.tasks.sat.formula import SAT, UNSAT, Formula
from satdyn.tasks.sat.plain import plain
from satdyn.tasks.sat.verdict import read_verdict


def failed_clauses(formula: Formula, assignment: Sequence[int]) -> list[int]:
    """The 0-based clauses that none of the assignment's literals satisfies."""
    literals = set(assignment)
    return [at for at, clause in enumerate(formula.clauses) if literals.isdisjoint(clause)]


def grade_answer(formula: Formula, label: str, answer: str) -> Grade:
    """`answer` is the text outside the thinking, and `label` is the solver's."""
    text = plain(answer)
    verdict = read_verdict(text)
    if verdict is None:
        return Grade(Outcome.FORMAT, "no_verdict", columns={"assignment": None})
    if verdict.claim == UNSAT:
        right = label == UNSAT
        outcome, detail = (
            (Outcome.CORRECT, "right_unsat") if right else (Outcome.WRONG, "wrong_unsat")
        )
        return Grade(outcome, detail, UNSAT, columns={"assignment": None})

    literals, fault = read_assignment(text, verdict, formula.variables, formula.n_vars)
    holds = fault is None and not failed_clauses(formula, literals)
    if label == UNSAT:
        outcome, detail = Outcome.WRONG, "wrong_sat"
    elif fault:
        outcome, detail = Outcome.FORMAT, fault
    elif holds:
        outcome, detail = Outcome.CORRECT, "assignment_holds"
    else:
        outcome, detail = Outcome.WRONG, "assignment_fails"
    assignment = literals if literals or not fault else None
    return Grade(outcome, detail, SAT, holds, {"assignment": assignment})
