"""Sentences against a small formula. The last line of a case is the one that is judged."""

from itertools import chain

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satdyn.tasks.sat.steps.checker import SatChecker
from satdyn.tasks.steps import Answer
from tests.tasks.sat.steps.checked import FORMULA, check, slips_of

SLIPS = {
    "misread": [
        "C1: (x1 OR x2 OR x3)",
        "1. (x1 ∨ ¬x2 ∨ x3)\n2. (x1 ∨ x2)",
        "Look at the clause (x3 ∨ x4 ∨ x5).",
        "Variable x5 appears in clauses 6 and 2.",
    ],
    "miseval": [
        "Set x1 = true to satisfy C2.",
        "Let x3 = true. This satisfies C1 and C7.",
        "Assigning false to x2 satisfies C1, C3 and C4.",
        "x1 = true, x2 = false.\nC2: (NOT x1 OR x2) → true",
        "x1 = true, x2 = false.\nC2: F ∨ T",
        "x2 = true, x1 = true.\nC2 is satisfied by x1 = true.",
        "Set x1 = false.\nC2 is violated.",
        "Set x1 = true, x2 = false.\nSecond clause: x2 is true, so that's okay.",
        "Set x1 = true, x2 = false.\nC2: ¬x1 true, fine.",
        "Set x1 = true, x2 = false.\nC2 ok.",
        "Set x1 = false.\nC2 simplifies to (x2).",
        "Set x1 = false.\nC1 becomes (x2 ∨ ¬x3).",
        "Set x1 = false.\nC6 is (x1 ∨ x4 ∨ x5). Since x1 is true, it is satisfied.",
        "Since x3 is true, ¬x3 is true.",
        "Set x1 = true.\nNo unit clauses.",
        "(true, true, false, false, false)\nC6: x4 is true, so it holds, and C6 is satisfied.",
        "x1 = true, x2 = false.\n| C2 | ¬x1 ∨ x2 | F ∨ F | True |",
    ],
    "unforced": [
        "Assume x1 is true.\nC2 is (¬x1 ∨ x2). So x2 must be false.",
        "Assume x1 is false.\nFrom C2, x2 must be true.",
        "Assume x1 is false.\nx4 must be true (from C6).",
        "From (x1 ∨ ¬x2 ∨ x3), if x2 is false, then x3 must be true.",
        "Resolving (¬x1 ∨ x2) with (¬x1 ∨ ¬x4) gives (x2 ∨ ¬x4).",
    ],
    "false_conflict": [
        "Try x1 = false.\nC2 gives a conflict.",
        "Try x5 = false.\nThat's a contradiction.",
        "x1 = true, x2 = true, x3 = false, x4 = false, x5 = false.\nSo the formula is UNSAT.",
    ],
    "false_solution": [
        "x1 = true, x2 = false.\nAll clauses are satisfied.",
        "[true, true, true, true, true]\nThis assignment satisfies the formula.",
        "x3 = true and x5 = true.\nChecking all clauses: they are all satisfied.",
    ],
}

SOUND = [
    # Questions, plans, suppositions and needs.
    "Set x1 = true and x2 = false.\nIs C2 satisfied?",
    "Set x1 = true and x2 = false.\nWe need to check that all clauses are satisfied.",
    "Set x1 = true and x2 = false.\nC2 must be satisfied.",
    "Set x1 = true and x2 = false.\nC2 is satisfied only if x2 is true.",
    "Set x1 = true and x2 = false.\nNo assignment like this satisfies all clauses.",
    "Is there a clause like (x3 ∨ x4 ∨ x5)?",
    "Set x2 = true.\nC1 says that if x1 is false and x3 is false, x2 must be false.",
    "For C7 to be false, x3 and x5 would both have to be true.",
    "C3 needs one of these:\n- x2 is false\n- x3 is false\n- x4 is true\nC2 is not satisfied.",
    "Assume x5 is false.\nThen set x3 = true.\nThis assignment satisfies C7.",
    # Denials.
    "Set x3 = false.\nNeither C3 nor C7 is violated. C7 is not violated. There is no conflict.",
    "Set x2 = true.\nC2 is not satisfied by x1, but x2 is true, so it is satisfied.",
    "x1 = true, x2 = true, x3 = false, x4 = false, x5 = false.\nIt does not lead to a conflict.",
    "x1 = true, x2 = false.\nHence the impossibility of simultaneously satisfying all clauses.",
    # The trace's own numbers, names and clauses.
    "C4: (¬x1 ∨ x2)",
    "1. (¬x1 ∨ x2)\n2. (x1 ∨ x4 ∨ x5)\nSet x4 = true to satisfy clause 2.",
    "x2 = true.\na: (¬x1 ∨ x2) holds.\nBut d is false, so it is not satisfied.",
    "Set x1 = false.\nC1: (¬x2 ∨ x3)",
    "Resolving C2 (¬x1 ∨ x2) and C3 (¬x2 ∨ ¬x3 ∨ x4) gives (¬x1 ∨ ¬x3 ∨ x4).\n(¬x1 ∨ ¬x3 ∨ x4)",
    "x1 = true, x2 = true, x3 = false.\nC1: x1 = true or x2 = true or x3 = false → true",
    "x1 = false, x2 = false.\nC2: (F ∨ F) → satisfied",
    # Values that are taken back.
    "Try x1 = true.\nSo x2 = true.\nBacktrack: x1 = false.\nC4 is not yet satisfied.",
    "Case 1: x3 = true.\nCase 2: x5 = true.\nAll clauses are satisfied.",
    "x1 = true, x2 = false.\nFlip x2.\nC2 is satisfied.",
    "x1 = true, x2 = false.\nSet all variables to true.\nC2 is satisfied.",
    "x1 = true, x2 = false.\nSet all variables except x3 and x4 to true.\nC2 is satisfied.",
    "x3 = false.\nThe value (derived from x1 = true and C7) leads to false ∨ false.",
    # A conflict that is one, or may lie further down.
    "x2 = false, x1 = true.\nC2 forces x2 to be true. But x2 is false. Conflict.",
    "Try x3 = true.\nFurther down, this leads to a contradiction.",
    "x1 = true.\nC2 gives x2 = true.\nWe derived that x2 is false (from C1) and x2 must be true.",
    "x3 = false satisfies C3 and C7, and C1 and C4 are left.",
    "x1 = true, x2 = true, x3 = false, x4 = false, x5 = false.\nI thought it was UNSAT.",
]


@pytest.mark.parametrize(("kind", "trace"), [(k, t) for k in SLIPS for t in SLIPS[k]])
def test_a_slip_is_found_in_its_line(kind, trace):
    assert {(line, slip.kind) for line, slip in slips_of(trace)} == {(trace.count("\n"), kind)}


@pytest.mark.parametrize("trace", SOUND)
def test_what_can_be_read_as_true_is_no_slip(trace):
    assert slips_of(trace) == []


@pytest.mark.parametrize(
    "trace",
    [
        "C2: (x1 ∨ x2)\nSet x1 = true, x2 = false.\nC2 is satisfied.\nAll clauses are satisfied.",
        "Set x1 = true, x2 = false.\nC2: T ∨ F → true.\nAll clauses are satisfied.",
        "Set x1 = true.\nC2: ¬x1 ∨ x2. Since x1 is true, ¬x1 is true. So it is satisfied.",
    ],
)
def test_what_follows_from_a_slip_is_no_new_slip(trace):
    assert len(slips_of(trace)) == 1


def test_claims_give_their_reasons_and_say_what_was_followed():
    trace = (
        "Let me think.\nSet x1 = true.\nC2 forces x2 = true.\nx1 = true satisfies C5.\nC7 holds."
    )
    steps = [step for _, step in check(trace)[1]]
    assert [step.followed for step in steps] == [None, True, True, True, False]
    assert [claim for step in steps for claim in step.claims] == [
        ("unforced", True, "C2 is (¬x1 ∨ x2), and x1 is true here"),
        ("miseval", False, "C5 is (¬x1 ∨ ¬x4), and x1 is true here"),
    ]


@pytest.mark.parametrize(
    ("trace", "feedback"),
    [
        ("Set x1 = true.", None),
        ("Set x1 = true and x4 = true.\nBacktrack.", None),
        (
            "Set x1 = true and x4 = true.",
            "Wait, C5 is (¬x1 ∨ ¬x4), and x1 is true and x4 is true here, so that clause fails.",
        ),
        (
            "Set x1 = true to satisfy C5.",
            "Wait, I made a mistake when I called C5 satisfied by x1: C5 is (¬x1 ∨ ¬x4), and x1 "
            "is true here.",
        ),
        (
            "C7: (x3 ∨ ¬x5)\nSet x3 = false.",
            "Wait, I made a mistake when I used the clause (x3 ∨ ¬x5): C7 is (¬x3 ∨ ¬x5), not "
            "(x3 ∨ ¬x5).",
        ),
    ],
)
def test_feedback_names_the_slip_or_the_failed_clause(trace, feedback):
    assert check(trace)[0].feedback() == feedback


FRAGMENTS = sorted({part for trace in chain(SOUND, *SLIPS.values()) for part in trace.split()})


@given(
    st.sampled_from([FORMULA, [], [[]], [[1], [-1]], [[1, -1], [2, 2]]]),
    st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map(" ".join), max_size=12),
)
def test_any_text_gets_claims_of_known_kinds_and_a_cause(clauses, lines):
    checker, steps = check("\n".join(lines), clauses)
    assert all(c.kind in SatChecker.kinds and c.why for _, step in steps for c in step.claims)
    assert (checker.feedback() or "Wait").startswith("Wait")
    for answer in (Answer("UNSAT"), Answer("SAT", [1, 2, 3, 4, 5])):
        assert checker.cause(answer).name in {*SatChecker.causes, "unknown"}


def test_a_value_that_was_cited_wrongly_convicts_no_later_claim():
    trace = "Set x5 = false.\nC6: x5 is true, fine.\nC7: ¬x5 is true, good."
    assert [line for line, _ in slips_of(trace)] == [1]


def test_an_alternative_in_brackets_is_not_the_reason():
    assert slips_of("Set x1 = true, x2 = true.\nC2 is satisfied by x2 (or ¬x1 is false).") == []


@pytest.mark.parametrize(
    ("false", "true"),
    [
        ("Set x1 = true to satisfy C2.", "Set x2 = true to satisfy C2."),
        ("C1: (x1 ∨ x2 ∨ x3)", "C1: (x1 ∨ ¬x2 ∨ x3)"),
        ("x1 is true, so ¬x1 is true.", "x1 is true, so ¬x2 is true."),
        # Opposite values in one sentence are only supposed.
        (
            "x1 = true and x2 = false and x3 = true.\nC2 is satisfied.",
            "x1 = true and x2 = true and x2 = false.\nC2 is satisfied.",
        ),
    ],
)
def test_sentences_of_one_template_are_each_judged_by_their_own_pieces(false, true):
    assert [bool(slips_of(trace)) for trace in (false, true, false)] == [True, False, True]
