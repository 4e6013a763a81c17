import pytest

from satdyn.tasks.sat.coverage import clause_coverage
from satdyn.tasks.sat.formula import Formula

CLAUSES = ((1, -2, 3), (1, -2), (-1, 12), (2, 3, 4), (-4,), (-3, -4, 12))


def mentioned(sentence):
    """The clauses, from 1, whose mention counts: each is tried among clauses that never occur."""
    return [
        place + 1
        for place, clause in enumerate(CLAUSES)
        if coverage(sentence, [*[(99,)] * place, clause]) * (place + 1)
        > coverage(sentence, [(99,)] * place) * place + 0.5
    ]


def coverage(sentence, clauses=CLAUSES):
    return clause_coverage(Formula(99, tuple(clauses)), [sentence]) or 0


@pytest.mark.parametrize(
    "sentence",
    [
        "(x1 OR NOT x2 OR x3) holds",
        "x3 or x1 or not x2",
        "(x1 OR (NOT x2) OR x3)",
        "(x1 OR NOT(x2) OR x3)",
        "- ¬x2 ∨ x1 ∨ x3",
        "- x1 ∨ ¬x2 ∨ x3",
        "(x₁∨¬x₂∨x₃)",
        r"\( x_1 \lor \neg x_{2} \lor x_3 \)",
        r"$x_1 \vee \overline{x_2} \vee x_3$",
        r"$x_1 \vee \bar{x}_2 \vee x_3$",
        r"(x_1 \text{ OR } \text{NOT } x_2 \text{ OR } x_3)",
        "`x1 || !x2 || x3`",
        "(X1 | ~X2 | X3)",
        "(x1 v -x2 v x3)",
        "(**x1** ∨ ¬ x2 ∨ x3) 1 of them",
        "x1 ∨ ¬x2 ∨ x3 1 of them",
        "{x1, ¬x2, x3}",
        "[1, -2, 3]",
        "(1 ∨ ¬2 ∨ 3)",
        "clause (3 1 -2)",
        "1 -2 3 0",
    ],
)
def test_a_clause_by_its_literals(sentence):
    assert mentioned(sentence) == [1]


@pytest.mark.parametrize(
    ("sentence", "clauses"),
    [
        ("C2 and c_4 hold", [2, 4]),
        ("Clause #3: fine", [3]),
        ("clause (6)", [6]),
        ("Clauses 1, 2, and 5.", [1, 2, 5]),
        ("clauses 2-4, 6", [2, 3, 4, 6]),
        ("C1–C3", [1, 2, 3]),
        ("clauses 4 through 999999", [4, 5, 6]),
        ("C1, ..., C3", [1, 2, 3]),
        ("Clauses (2), (4) and (5) hold", [2, 4, 5]),
        ("Clauses satisfied by x1: 1, 2", [1, 2]),
        ("the third clause and the 5th clause", [3, 5]),
        ("the first and second clauses", [1, 2]),
        ("C2 - x1 is true", [2]),
        ("Clause 4, 2 literals left", [4]),
        ("C3 1 OR 0", [3]),
        ("(¬x4) is a unit", [5]),
        ("(x1 ∨ ¬x2 ∨ x3) becomes (x1 ∨ ¬x2)", [1, 2]),
        ("All 6 clauses. Clauses: 6. Sec3, C0, C7, C12", []),
        ("(x1 ∨ x2 ∨ x3) and (¬x1 ∨ x1) and ¬x4", []),
        ("(x1 ∨ ¬x2 ∨ false)", []),
        ("(true ∨ x1 ∨ ¬x2)", []),
        ("the variables (x2, x3, x4)", []),
    ],
)
def test_what_counts_as_a_mention(sentence, clauses):
    assert mentioned(sentence) == clauses


def test_a_clause_counts_once():
    assert coverage("C1 is (x1 OR NOT x2 OR x3), and clause 1 holds, as does C2") == 2 / 6


def test_it_is_undefined_without_clauses_or_sentences():
    assert clause_coverage(Formula(1, ()), ["C1"]) is None
    assert clause_coverage(Formula(12, CLAUSES), []) is None


@pytest.mark.parametrize("unit", ["(", "x7 ∨ ", "(7, ", "9", "c", "clauses ", "7 ", "c7-"])
def test_a_huge_line_of_repeats(unit):
    assert coverage(unit * (200_000 // len(unit))) == 0
