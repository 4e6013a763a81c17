import random

import pytest

from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.text.pieces import Kind, piece_of
from satdyn.tasks.sat.text.reader import Reader

FORMULA = Formula(12, ((1, -2, 3), (1, -2), (-1, 12), (2, 3, 4), (-4,), (-3, -4, 12)))
# Earlier sentences, which show how the trace writes its variables.
NAMED, BARE = "Set x1 = true.", "Clause 1: (1, -2, 3)"


def read(*sentences, formula=FORMULA):
    reader = Reader(formula)
    return [reader.read(sentence) for sentence in sentences][-1]


def shape(found):
    return found.template.marked(lambda text: piece_of(text).kind)


@pytest.mark.parametrize(
    "sentence",
    [
        "(x1 OR NOT x2 OR x3)",
        "(x1 OR (NOT x2) OR x3)",
        "(p1 or not(p2) or p3)",
        "(x₁∨¬x₂∨x₃)",
        r"\( (x_1 \lor \neg x_{2} \lor x_3) \)",
        r"$(x_1 \vee \overline{x_2} \vee x_3)$",
        r"$(x_1 \vee \bar{x}_2 \vee x_3)$",
        r"(x_1 \text{ OR } \text{NOT } x_2 \text{ OR } x_3)",
        "`(x[1] || !x[2] || x[3])`",
        "(X1 | ~X2 | X3)",
        "(v1 v -v2 v v3)",
        "(x1 + ~x2 + x3)",
        "( **x1** ∨ ¬ x2 ∨ x3 )",
        "(x<sub>1</sub> ∨ ¬x<sub>2</sub> ∨ x<sub>3</sub>)",
        "(x1 + x2' + x3)",
        "'(x1 or not x2 or x3)'",
        "(y1 ∨ ¬y2 ∨ y_3)",
        "(A ∨ ¬B ∨ C)",
        "{x1, ¬x2, x3}",
        "[1,-2,3]",
        "(1, −2, 3)",
        "(1 ∨ ¬2 ∨ 3)",
        "(1 or not 2 or 3)",
        "(1 -2 3)",
        "(1 OR (NOT 2) OR 3)",
        "(A or not B or C)",
        "1 -2 3 0",
        "(p1 is true or p2 is false or p3 is true)",
        "(`x1`, `NOT x2`, or `x3`)",
    ],
)
def test_a_clause_in_any_notation(sentence):
    found = read(sentence)
    assert found.text == "(x1 ∨ ¬x2 ∨ x3)"
    assert [(piece.kind, piece.literals) for piece in found.pieces] == [(Kind.CLAUSE, (1, -2, 3))]


@pytest.mark.parametrize(
    "sentence",
    [
        "x3=F",
        "**p3** = `False`",
        r"$x_{3} = \text{false}$",
        r"x_3 \gets \bot",
        "x₃ := 0",
        "X3: no",
        '"x3": false',
        '"3": false',
        "x[3] -> F",
        "x3 is not true",
        "NOT x3 is true",
        "-3 = true",
        "3 = 0",
        "3 must be set to `false`",
        "variable 3 is false",
        "C = F",
        "| x3 | 0 |",
        "v -3 0",
    ],
)
def test_a_value_in_any_notation(sentence):
    assert [(piece.kind, piece.literals) for piece in read(sentence).pieces] == [
        (Kind.ASSIGNMENT, (-3,))
    ]


@pytest.mark.parametrize(
    ("before", "sentence", "text"),
    [
        (BARE, "Since `4` is true, -4 is false.", "since x4 is true, ¬x4 is false."),
        (BARE, "- `1`: `true`", "- x1: true"),
        (BARE, "2. One of 3 or 4 must be true", "2. one of x3 ∨ x4 must be true"),
        (BARE, "So (false, 3, -4).", "so (false ∨ x3 ∨ ¬x4)."),
        (BARE, "Step 3: 4 clauses have 3 literals", "step 3: 4 clauses have 3 literals"),
        (BARE, "Solution: [1, -2, 3]", "solution: (x1, ¬x2, x3)"),
        (BARE, "[1, -2, 3, 4]", "(x1, ¬x2, x3, x4)"),
        (BARE, "in clauses (2, 4, 5)", "in clauses (2, 4, 5)"),
        (BARE, "(0 ∨ 1 ∨ 0) = 1", "(false ∨ true ∨ false) = true"),
        (BARE, "40 is true", "40 is true"),
        (NAMED, "So 5 is true, and 3: false", "so 5 is true, and 3: false"),
        (NAMED, "Set 5 to true", "set x5 to true"),
        (NAMED, "Case A1: B is true", "case a1: b is true"),
        (NAMED, "From (3), with ~2 left", "from c3, with ~2 left"),
        (NAMED, "F: x3 ∨ x2 = T ∨ F = T", "f: x3 ∨ x2 = true ∨ false = true"),
        (NAMED, "¬p1 (from 4, 18), from 1 to 5", "¬x1 (from c4, c18), from 1 to 5"),
        (NAMED, "p4 | True => True", "x4 ∨ true → true"),
        (
            BARE,
            "A 5-variable 3-SAT case: list[3] is true",
            "a 5-variable 3-sat case: list(3) is true",
        ),
        (
            NAMED,
            "15. p1 | p2 | p3 -> F | T | F -> T",
            "15. x1 ∨ x2 ∨ x3 → false ∨ true ∨ false → true",
        ),
        (NAMED, "C2 → F or T, satisfied", "c2 → false ∨ true, satisfied"),
        (NAMED, "false or p9 is false or false", "false ∨ ¬x9 ∨ false"),
        (NAMED, "p9 is true or false", "x9 is true or false"),
        (BARE, "with 5 now false", "with x5 now false"),
        ("", "(A | !B | C) & (B | D)", "(x1 ∨ ¬x2 ∨ x3) ∧ (x2 ∨ x4)"),
        ("", "| F | T |", "| x6 | true |"),
        ("", "| F | F | T |", "| f | f | t |"),
        ("", "(E ∨ F) and (A | F | C)", "(x5 ∨ x6) and (x1 ∨ x6 ∨ x3)"),
        ("", "(A ∨ B) = (T ∨ F)", "(x1 ∨ x2) = (true ∨ false)"),
        (BARE, "Give True to variable 8 to satisfy it", "give true to variable x8 to satisfy it"),
        (NAMED, "Branches: 3 (x2, x3, x4) by x10's sign", "branches: 3 (x2, x3, x4) by x10's sign"),
        (NAMED, "F is unsatisfiable", "f is unsatisfiable"),
        (NAMED, "x2 = true or false", "x2 = true or false"),
        (NAMED, "x2 = true or x2 = false", "x2 = true or x2 = false"),
        (NAMED, "(not(T) or F) = F", "(¬true ∨ false) = false"),
        (NAMED, "As x1 is false, x2 or x3", "as x1 is false, x2 ∨ x3"),
        (NAMED, "x1 | x2 | x3", "x1 | x2 | x3"),
        (NAMED, "## **Clauses 2-4, 6** and C_1", "# c2-c4, c6 and c1"),
        (NAMED, "* The twenty-first clause, statement #3", "- c21, c3"),
    ],
)
def test_the_one_spelling(before, sentence, text):
    assert read(before, sentence).text == text


def test_pieces_and_the_words_between():
    found = read("7. Clause 2 is (x1 ∨ F), so x1 and ¬x2 must be T ✅")
    assert shape(found) == "I N is C, so A V"
    assert found.template.words == ("", " ", " is ", ", so ", " ", "")
    item, number, clause, assignment, mark = found.pieces
    assert (list(item.numbers), list(number.numbers), mark.values) == ([7], [2], (True,))
    assert (clause.literals, clause.values, clause.terms) == ((1,), (False,), ("x1", "false"))
    assert (assignment.literals, assignment.link) == ((1, -2), "must be")


@pytest.mark.parametrize(
    ("other", "is_shared"),
    [
        ("C12: (¬x4 ∨ x3) holds, as x3 = F", True),
        ("C2: (x1 ∨ ¬x2 ∨ x3) holds, as x1 = T", False),
        ("C2: (x1 ∨ ¬x2) holds, as ¬x1 = T", False),
        ("C2-C3: (x1 ∨ ¬x2) holds, as x1 = T", False),
        ("C2: (x1 ∨ ¬x2) fails, as x1 = T", False),
    ],
)
def test_a_template_hides_only_variables_values_and_clause_numbers(other, is_shared):
    first = read("C2: (x1 ∨ ¬x2) holds, as x1 = T")
    assert (read(other).template is first.template) == is_shared


@pytest.mark.parametrize(
    ("sentence", "made_true"),
    [
        ("(x1, x2) = (T, F)", [(1, -2)]),
        ("x1 = x3 = 0", [(-1, -3)]),
        ("It follows from x1, x2 is true", [(2,)]),
        ("x1 and x2 cannot both be true", []),
        ("x1 can be true or false", []),
        ("x1 ∨ x2 = true", []),
        ("Any clause containing p4 becomes true", []),
    ],
)
def test_what_is_an_assignment(sentence, made_true):
    pieces = read(sentence).pieces
    assert [piece.literals for piece in pieces if piece.kind is Kind.ASSIGNMENT] == made_true


def test_the_caches_keep_problems_and_traces_apart():
    assert shape(read("[2, 3, 4]")) == "C"
    assert shape(read("[2, 3, 4]", formula=Formula(12, ((1, 2, 3),)))) == "(2, 3, 4)"
    assert [shape(read(before, "5 is true")) for before in (BARE, NAMED)] == ["A", "5 is V"]


def test_any_jumble_is_cut_into_parts_that_add_up():
    words = "x1 p2 ¬ not ( ) [ ] 3 -2 0 1 T F true or ∨ = , . : clause C4 - | is a \\ { } ~ v ٣ ²"
    rng = random.Random(0)
    for _ in range(3000):
        parts = rng.choices(words.split(), k=rng.randint(0, 12))
        found = read("".join(part + rng.choice(["", " "]) for part in parts))
        texts = [piece.text for piece in found.pieces] + [""]
        assert "".join(map("".join, zip(found.template.words, texts, strict=True))) == found.text


@pytest.mark.parametrize(
    "unit",
    [
        "(",
        "x7 ∨ ",
        "(7, ",
        "9",
        "clauses ",
        "7 ",
        "c7-",
        "x1, ",
        "x1 is true or ",
        "x1 = ",
        "~~",
        "¬",
    ],
)
def test_a_huge_sentence_of_repeats(unit):
    assert read(unit * (50_000 // len(unit)) + "; p3 = F").pieces[-1].literals == (-3,)
