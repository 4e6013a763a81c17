"""Grade a finished answer to a SAT problem. Reading it never sees the label."""

from collections.abc import Sequence
from typing import Any

from satdyn.tasks.contract import Grade, Outcome
from satdyn.tasks.sat.answers.claim import read_claim
from satdyn.tasks.sat.formula import SAT, UNSAT, Formula


def failed_clauses(formula: Formula, assignment: Sequence[int]) -> list[int]:
    """The 0-based clauses that none of the assignment's literals satisfies."""
    literals = set(assignment)
    return [at for at, clause in enumerate(formula.clauses) if literals.isdisjoint(clause)]


def grade_answer(
    formula: Formula, label: str, answer: str, require_assignment: bool = True
) -> Grade:
    """`answer` is the text outside the thinking, and `label` is the solver's."""
    claim = read_claim(formula, answer)
    columns: dict[str, Any] = {"assignment": None, "n_failed_clauses": None}
    if claim.fault:
        return Grade(Outcome.FORMAT, claim.fault, columns=columns)
    if claim.assignment is None:
        if label == UNSAT:
            return Grade(Outcome.CORRECT, "right_unsat", UNSAT, columns=columns)
        return Grade(Outcome.WRONG, "wrong_unsat", UNSAT, columns=columns)

    literals, fault = claim.assignment
    if fault:
        columns["assignment"] = literals or None
        holds = False if require_assignment else None
    else:
        n_failed = len(failed_clauses(formula, literals))
        columns = {"assignment": literals, "n_failed_clauses": n_failed}
        holds = n_failed == 0

    if label == UNSAT:
        outcome, detail = Outcome.WRONG, "wrong_sat"
    elif not require_assignment:
        outcome, detail = Outcome.CORRECT, "right_sat"
    elif fault:
        outcome, detail = Outcome.FORMAT, fault
    elif holds:
        outcome, detail = Outcome.CORRECT, "assignment_holds"
    else:
        outcome, detail = Outcome.WRONG, "assignment_fails"
    return Grade(outcome, detail, SAT, holds, columns)
