from itertools import product

import pytest

from satdyn.tasks.steps import Answer
from tests.tasks.sat.steps.checked import FORMULA, check

# It fails C2 alone.
WRONG = Answer("SAT", [1, -2, -3, -4, -5], 1)
LISTED = "x1 = true, x2 = false, x3 = false, x4 = false, x5 = false"


@pytest.mark.parametrize(
    ("trace", "cause", "decisive"),
    [
        (f"{LISTED.replace('x2 = false', 'x2 = true')}\nThat will do.\n{LISTED}", "miscopied", 2),
        (f"{LISTED}\nC2 is violated.\nGood enough.", "ignored", 1),
        (f"C2: (¬x1 ∨ ¬x2)\n{LISTED}\nC2 is satisfied.", "misread", 2),
        (f"{LISTED}\nC1 is satisfied.\nC2 is satisfied.", "miseval", 2),
        (f"Set x1 = false.\nC2 is satisfied.\nNow set x1 = true.\n{LISTED}", "stale", 2),
        (f"Set x1 = true.\nC2 becomes (x2).\n{LISTED}\nAll clauses hold.", "unchecked", None),
        ("", "unchecked", None),
        ("The second of them, C2, goes through much as x1 would suggest.", "unknown", None),
    ],
)
def test_the_cause_of_a_failing_assignment(trace, cause, decisive):
    found = check(trace)[0].cause(WRONG)
    assert found[:2] == (cause, decisive)
    assert found.why == "C2 is (¬x1 ∨ x2), and x1 is true and x2 is false in the answer"


def test_a_gap_in_the_assignment_is_no_witness_unless_the_grader_found_it_free():
    checker, _ = check("Set x1 = true.")
    assert checker.cause(Answer("SAT")).name == "no_witness"
    assert checker.cause(Answer("SAT", [1, -2])).name == "no_witness"
    assert checker.failures(Answer("SAT", [1, -2])) is None
    assert checker.cause(Answer("SAT", [1, -2, -3, -4], 1)).name == "unchecked"


# Its only solution has x1, x2 and x3 true.
ONE_SOLUTION = [[1, 2], [1, -2], [-1, 2], [-2, 3]]


@pytest.mark.parametrize(
    ("trace", "cause", "decisive"),
    [
        ("C3: (¬x1 ∨ ¬x2)\nSo nothing works.", "misread", 0),
        ("Try x1 = true.\nC1 is violated.", "miseval", 1),
        ("Try x1 = true.\nFrom C1, x2 must be false.", "unforced", 1),
        ("Try x1 = true.\nC1 gives a conflict.", "false_conflict", 1),
        ("Try x1 = true.\nIn the end this leads to a conflict.", "false_conflict", 1),
        ("x1 = true, x2 = true, x3 = true.\nAll clauses hold.\nUNSAT", "false_conflict", 2),
        ("Try x1 = false.\nC1 forces x2 = true.\nC2 gives a conflict.", "unexplored", None),
        # A slip on a branch without a solution loses none.
        ("Try x1 = false.\nFrom C3, x2 must be true.", "unexplored", None),
    ],
)
def test_the_cause_of_a_wrong_unsat(trace, cause, decisive):
    assert check(trace, ONE_SOLUTION)[0].cause(Answer("UNSAT"))[:2] == (cause, decisive)


def test_failures_at_random_are_the_mean_over_all_assignments():
    clauses = [*FORMULA, [1, -1, 2], [3, 3], [4]]
    checker, _ = check("", clauses)
    assignments = product(*[(variable, -variable) for variable in range(1, 6)])
    failures = [checker.failures(Answer("SAT", values)) for values in assignments]
    assert {one[1:] for one in failures} == {(sum(one.n_failed for one in failures) / 32, 11)}
    assert checker.failures(WRONG).n_failed == 3
