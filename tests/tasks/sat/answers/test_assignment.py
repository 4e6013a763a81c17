import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satdyn.tasks.sat.answers.claim import read_claim
from satdyn.tasks.sat.formula import Formula


def read(answer, n_vars=3):
    clauses = tuple((n, n % n_vars + 1, -((n + 1) % n_vars + 1)) for n in range(1, n_vars + 1))
    return read_claim(Formula(n_vars, clauses), answer).assignment


RIGHT = "x1 = true, x2 = false, x3 = true"
OTHER = "x1 = false, x2 = true, x3 = true"

NOTATIONS = [
    "X1=T X2=F X3=T",
    "x1: 1; x2: 0; x3: 1",
    "x1 := ⊤, x2 := ⊥, x3 := ⊤",
    "x1 -> True, x2 -> False, x3 -> True",
    "x[1] = 1, x[2] = 0, x[3] = 1",
    "x<sub>1</sub> = T<br>x<sub>2</sub> = F<br>x<sub>3</sub> = T",
    "1. **x1** = `true`\n2. **x2** = `false`\n3. **x3** = `true`",
    "-x1 = true\n-x2 = false\n-x3 = true",
    "- x1 - True\n- x2 - False\n- x3 - True",
    "x1 true, x2 false, x3 true",
    "x1 (true), x2 (false), x3 (true)",
    "x1 is true, x2 is false, and x3 must be true",
    "x1 and x3 are both true, while x2 is set to false",
    "Variable 1 is true, variable 2 is false, variable 3 is true",
    "Assign true to x1 and x3, and false to x2",
    "x1 = true, NOT x2 = true, x3 = true",
    "x1 = true (by C1), x2 = false (x2 = true breaks C3), x3 = true (since x1 = true)",
    "- x1 = true, which settles C1\n- x2 = false because of C3\n- x3 = true to satisfy C2",
    "- x1 = true\n- x2 = false (to avoid a conflict in C3)\n- x3 = true",
    "x1 = x3 = 1, x2 = 0",
    "x1 = true, -x2 = true, x3 = true",
    "C2 has NOT x1. Found it! x1 = true, x2 = false, x3 = true",
    r"\textbf{Assignment:} x1, ~x2, x3",
    r"$x_1=1,~x_2=0,~x_3=\text{T}$",
    "$x_1=1,~x_2=0,~x_3=1$",
    "x1 = true = x3, x2 = false",
    "x1,true\nx2,false\nx3,true",
    "All variables true except x2 = false",
    "x1, x2 and x3 are true, false and true respectively",
    "x1, x3 = true; x2 = false",
    "x1, x2, x3 = True, False, True",
    "x1 x2 x3 = 101",
    "(x3, x2, x1) = (1, 0, 1)",
    "(x1, ..., x3) = (T, F, T)",
    "[x1, x2, x3] = [true, false, true]",
    "Assignment: (T, F, T)",
    "x = [1, 0, 1]",
    "Solution: 101",
    "Model: [1, -2, 3]",
    "v 1 -2\nv 3 0",
    "1 -2 3 0",
    "{x1, ¬x2, x3}",
    "Assignment: x1 ~x2 x3",
    "Assignment: x1, -x2, x3",
    "Solution: x1 AND NOT x2 AND x3",
    r"Solution: $x_1 \land \neg x_2 \land x_3$",
    r"$\{x_1, \overline{x_2}, x_3\}$",
    r"$\alpha(x_1) = 1, \alpha(x_2) = 0, \alpha(x_3) = 1$",
    r"\(x_1 \mapsto \top,\; x_2 \mapsto \bot,\quad x_3 \mapsto \top\)",
    r"\begin{aligned} x_1 &= \mathrm{T} \\ x_2 &= \mathrm{F} \\ x_{3} &= \mathrm{T} \end{aligned}",
    r"\begin{array}{c|c|c} x_1 & x_2 & x_3 \\ \hline 1 & 0 & 1 \end{array}",
    r"\boxed{x_1=1,\ x_2=0,\ x_3=1}",
    r"x_1 = \boxed{1}, x_2 = \boxed{0}, x_3 = \boxed{1}",
    "| x1 | x2 | x3 |\n|:-:|:-:|:-:|\n| T | F | T |",
    "| Variable | x1 | x2 | x3 |\n|---|---|---|---|\n| Value | 1 | 0 | 1 |",
    "| | x1 | x2 | x3 |\n|---|---|---|---|\n| Value | 1 | 0 | 1 |",
    "x1  x2  x3\n1   0   1",
    "| x1 | x2 | x3 | all |\n|-|-|-|-|\n| 0 | 0 | 1 | ✗ |\n| 1 | 0 | 1 | ✓ |\n| 1 | 1 | 1 | ✗ |",
    "| Var | Value | Why |\n|-|-|-|\n| x1 | T | C1 |\n| x2 | F | x1 = T, C3 |\n| x3 | T | C2 |",
    "| Variable | Value |\n|-|-|\n| 1 | true |\n| 2 | false |\n| 3 | true |",
    "<table><tr><td>x1</td><td>1</td></tr><tr><td>x2</td><td>0</td></tr>"
    "<tr><td>x3</td><td>1</td></tr></table>",
    '{"1": true, "2": false, "3": true}',
    "{1: True, 2: False, 3: True}",
    '{"assignment": [true, false, true]}',
    '{"assignment": [\n  1,\n  -2,\n  3\n]}',
    '{"true": ["x1", "x3"], "false": ["x2"]}',
    '[{"variable": "x1", "value": true}, {"variable": "x2", "value": false}, '
    '{"variable": "x3", "value": true}]',
    "```python\n{'x1': True, 'x2': False, 'x3': True}\n```",
    "```\nx1 = 1\nx2 = 0\nx3 = 1\n```",
    "True: x1, x3\nFalse: x2",
    "True variables: {x1, x3}; false variables: {x2}",
    "Variables set to true: x1, x3. Variables set to false: x2.",
    "x2 = false, and all other variables are true",
    "All variables are true except x2",
    "Only x1 and x3 are true",
    "x0 = false, x1 = true, x2 = false, x3 = true, x4 = false",
    "x1 = true, x2 = false, x3 = either (say true)",
    "x1 = true, x2 = false. x3 is free, so take x3 = true",
    "x1 = yes, x2 = no, x3 = yes",
    "x1: Yes\nx2: No\nx3: Yes",
    "x1=Y x2=N x3=Y",
    "x1 = ✓, x2 = ✗, x3 = ✓",
    "| x1 | x2 | x3 |\n|-|-|-|\n| Yes | No | Yes |",
    "x1 needs to be true, x2 is not true, x3 is true",
    "x1,1\nx2,0\nx3,1",
    "Values in order: True, False, True",
    "Assignment: 1 → true, 2 → false, 3 → true",
    "(x1, x2, x3) = (1 , 0 , 1)",
    "(x1, x2, x3) = (\n  True,\n  False,\n  True\n)",
    r"\begin{pmatrix} x_1 \\ x_2 \\ x_3 \end{pmatrix} = \begin{pmatrix} 1 \\ 0 \\ 1 \end{pmatrix}",
    "(model (define-fun x1 () Bool true) (define-fun x2 () Bool\n false)\n"
    "  (define-fun x3 () Bool true))",
    "[(1, True), (2, False), (3, True)]",
    '[["x1", true], ["x2", false], ["x3", true]]',
    json.dumps([{"variable": f"x{n}", "value": n != 2} for n in (1, 2, 3)], indent=2),
    json.dumps([{"var": n, "value": n != 2} for n in (1, 2, 3)], separators=(",", ":")),
    "model[1] = True\nmodel[2] = False\nmodel[3] = True",
    "```python\n# a satisfying assignment\nx1 = True\nx2 = False\nx3 = True\n```",
    "<x1>true</x1><x2>false</x2><x3>true</x3>",
]


@pytest.mark.parametrize("layout", ["SAT\n{}", "{}\n\nFinal answer: SAT"])
@pytest.mark.parametrize("values", NOTATIONS)
def test_notations(values, layout):
    assert read(layout.format(values)) == ([1, -2, 3], None)


@pytest.mark.parametrize(
    "answer",
    [
        f"{OTHER}\nThat violates C1.\n{RIGHT}\nSo it is SAT.",
        f"{OTHER}\n{RIGHT}\nSAT",
        f"Attempt 1: {OTHER} ✗\nAttempt 2: {RIGHT} ✓\nSAT",
        f"Final answer: SAT with {RIGHT}. Note that {OTHER} does not work.",
        f"Final answer: SAT with {RIGHT}. Another solution is {OTHER}.",
        f"Final answer: SAT with {RIGHT}. {OTHER} also works.",
        f"SAT\n{RIGHT}\nClause 1 would fail under {OTHER}.",
        f"SAT\n{RIGHT}\n\nHow I got there: I began with {OTHER}, and went on from it.",
        f"SAT\n{RIGHT}\nWith x1 = false we get a conflict.",
        f"SAT\n{RIGHT}\nNumber of conflicts: 2",
        f"SAT\nBranches: 3 (x1, x2, x3)\n{RIGHT}",
        f"The satisfying assignment is {RIGHT}. Earlier I had {OTHER}. It is SAT.",
        f"{RIGHT} works, whereas {OTHER} fails. SAT",
        f"{RIGHT}. No clause fails. ({OTHER} falsifies C1.) SAT",
        f"Final answer: SAT, {OTHER}. Wait, C1 is violated. It should be {RIGHT}.",
        f"Final answer: SAT, {OTHER}. Correction: {RIGHT}.",
        f"SAT\nFirst I tried {OTHER}, which fails. Then {RIGHT}, which is fine.",
        f"{RIGHT}\nC1: (x1 OR x2) = (T, F, F) = true\nC2: x1 OR x2 = true\nFinal answer: SAT",
        f"{RIGHT}\nSo it is SAT, because x1 = true settles two clauses.",
        f"{RIGHT}\nFinal answer: SAT\nClauses 1, 2, 3 all hold.",
        f"{RIGHT}\nFinal answer: SAT\n3\n1",
        f"{RIGHT}\nFinal answer: SAT\nCheck:\n(x1, x2, ¬x3) holds.",
        f"{RIGHT}\nThe clauses give: all true.\nFinal answer: SAT",
        f"{RIGHT}\n| Clause | Value |\n|-|-|\n| 1 | true |\n| 2 | true |\n| 3 | true |\nSAT",
        f"SAT\n{RIGHT}\nResult of C1: x1 ∨ x2 = true",
        f"Assignment: {RIGHT}\n({OTHER} would not do.)\nSAT",
        "Case 1: x1 = true. Then x3 = true, so x2 = false.\nCase 2: x1 = false, a conflict.\nSAT",
        f"## Solution\n{OTHER}\nC1: (F or F) = F\nNext, {RIGHT}, and all is well.\nSAT",
        f"Use {RIGHT} instead of {OTHER}. SAT",
        f"Take {OTHER}. Let me try another one: {RIGHT}. Good. SAT",
        f"{OTHER} fails. I tried {RIGHT} and it is fine. SAT",
        "C1 needs x1 = true or x2 = true. Take x1 = true. Then x3 = true. Hence x2 = false. SAT",
        "C1 forces x1 = true. Then C2 needs x3 = true. So by C3, x2 = false. It is SAT.",
        "Suppose x1 = false: conflict. So x1 = true, giving x3 = true and thus x2 = false. SAT",
        "(x1, x2, x3) = (1, 1, 1) fails, but (1, 0, 1) works. SAT",
        f"Assignment: {OTHER}\nThis is wrong.\n{RIGHT}\n\nFinal answer: SAT",
        f"Consider {OTHER}. Not a solution\n{RIGHT}\n\nFinal answer: SAT",
        "Try\nv -1 2 0\n\nv 1 -2 3 0\nFinal answer: SAT",
        "SAT: x = (1, 0, 1)",
        "It is satisfiable: (T, F, T)",
        f"{RIGHT}\nCheck:\n1: true\n2: true\n3: true\nSAT",
        f"Try {OTHER}. C1 fails. Flip x1 to true. C3 fails. Change x2 from true to false. SAT",
        "Final answer: SAT, x1 = 1, x2 = 1, x3 = 1.\n\nCorrection: x2 should be false.",
        f"Final answer: SAT. {RIGHT}. Flip x2 to true and C3 breaks.",
        f"Final answer: SAT. {RIGHT}. You could also change x1 to false.",
    ],
)
def test_the_offered_assignment_is_found_among_others(answer):
    assert read(answer) == ([1, -2, 3], None)


@pytest.mark.parametrize(
    "rest",
    [
        "x2 = *, x3 = *",
        "x2 = don't care, x3 = 0/1",
        "x2, x3 arbitrary",
        "x2 and x3 can take any value",
        "x2 and x3 are free variables",
        "the values of x2 and x3 do not matter",
        "regardless of x2 and x3",
        "with any values for x2 and x3",
        r"$x_2, x_3 \in \{0, 1\}$",
        "x2 = true or false, x3 = true (or false)",
        "the remaining variables can be anything",
        "Free variables: x2, x3",
        "Don't care: x2, x3",
        "x2 = X, x3 = None",
        "no matter what x2 and x3 are",
        "x2 and x3 can take on any value",
        "x2 and x3 do not affect the result",
    ],
)
def test_free_variables_count_as_given(rest):
    assert read(f"SAT: x1 = true, {rest}") == ([1], None)


def test_ranges():
    assert read("SAT: x1 through x4 are true, x5-x6 = false", 6) == ([1, 2, 3, 4, -5, -6], None)


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ("SAT", "missing"),
        ("SAT. The variables are x1, x2, x3.", "missing"),
        (f"```python\ndef f():\n    {RIGHT}\n```\nSAT", "missing"),
        ("SAT: x1 = true, x2 = false", "incomplete"),
        ("SAT: x1 = true, x2 = false, x30 = true", "incomplete"),
        ("SAT: (x1, x2, x3) = (1, 0)", "missing"),
        ("Try x1 = true, x2 = false. Conflict. Try x3 = true. SAT", "incomplete"),
        ("Attempt 1: x1 = true, x2 = false.\nAttempt 2: x3 = true.\nSAT", "incomplete"),
        (f"{OTHER} fails.\nFinal answer: SAT with x1 = true, x2 = false", "incomplete"),
        (f"{OTHER} fails.\nFinal answer: SAT with x2 = true, x3 = true", "incomplete"),
        ("Try x1 = true, x2 = false.\nFinal answer: SAT with x3 = true", "incomplete"),
        ("SAT. x1 = true or x2 = false or x3 = true", "missing"),
        ("SAT\n| x1 | T | F |\n| x2 | F | T |\n| x3 | T | T |", "incomplete"),
        ("C1 needs x3 = false. In C2 x1 is true, x2 is false, or x3 is true. SAT", "incomplete"),
        (f"If {RIGHT}, then this clause is true. It is SAT.", "missing"),
        ("Each variable can be true or false. It is SAT.", "missing"),
        (f"SAT\n{RIGHT}\nx1 = false", "contradictory"),
        (f"SAT: {RIGHT}, x1 = false", "contradictory"),
        ("SAT\nx1 = true\nx2 = false\nx1 = false\nx3 = true", "contradictory"),
        ("SAT\nv 1 -1 2 3 0", "contradictory"),
        ("SAT. True: x1, x2, x3. False: x2.", "contradictory"),
        ("SAT: (x1, x2, x3) = (1; 0; 1)", "missing"),
        ("SAT: (x1, x2, x3) = (a, b, c)", "missing"),
        ("SAT: x1 = true, x2 = true (no wait, x2 = false), x3 = true", "incomplete"),
        (f"Try {OTHER}. C1 fails. Try x1 = true. Now it is SAT.", "abandoned"),
        (f"Try {OTHER}. C1 fails. Change x1 to true, and flip x2. Now it is SAT.", "abandoned"),
    ],
)
def test_no_assignment_is_guessed(answer, fault):
    assert read(answer).fault == f"assignment_{fault}"


def pairs(values, form, between, words=("false", "true")):
    return between.join(form.format(n, words[value]) for n, value in values.items())


def signed(values, negation):
    return [f"{'' if value else negation}{{}}{n}" for n, value in values.items()]


def sides(values, form, between):
    names = {side: [f"x{n}" for n in values if values[n] == side] for side in (True, False)}
    return "; ".join(form.format(between.join(of), side) for side, of in names.items() if of)


WRITERS = [
    lambda v: pairs(v, "x{} = {}", ", "),
    lambda v: pairs(v, "X{}={}", " ", "FT"),
    lambda v: pairs(v, "x{} is {}", " and "),
    lambda v: "\n" + pairs(v, "- **x{}**: {}", "\n", "01") + "\n",
    lambda v: "$" + pairs(v, r"x_{{{}}} = \text{{{}}}", r",\; ") + "$",
    lambda v: pairs(v, "x{} = {}", "; ").translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")),
    lambda v: "\n| Variable | Value |\n|---|---|\n" + pairs(v, "| x{} | {} |", "\n") + "\n",
    lambda v: f"\n|{pairs(v, ' x{} ', '|')}|\n{'|---' * len(v)}|\n|{pairs(v, ' {1} ', '|')}|\n",
    lambda v: f"({pairs(v, 'x{}', ', ')}) = ({pairs(v, '{1}', ', ', 'FT')})",
    lambda v: json.dumps({f"x{n}": value for n, value in v.items()}, indent=2),
    lambda v: "\nv " + " ".join(literal.format("") for literal in signed(v, "-")) + " 0\n",
    lambda v: "{" + ", ".join(literal.format("x") for literal in signed(v, "¬")) + "}",
    lambda v: sides(v, "{} = {}", " = "),
    lambda v: sides(v, "{1}: {0}", ", "),
]
ATTEMPTS = [
    "Try {}. Clause 2 fails.\n",
    "Suppose {}, which leads to a conflict.\n\n",
    "Candidate assignment: {}\nThat does not work.\n",
    "What about {}? No.\n",
]
ANSWERS = [
    "The satisfying assignment is {}\nFinal answer: SAT\n",
    "Final answer: SAT with {}\n",
    "The formula is satisfiable.\nAssignment: {}\n",
]


@st.composite
def answers(draw):
    n_vars = draw(st.integers(2, 12))

    def written(variables, forms):
        values = {n: draw(st.booleans()) for n in variables}
        return values, draw(st.sampled_from(forms)).format(draw(st.sampled_from(WRITERS))(values))

    def attempts():
        sizes = draw(st.lists(st.integers(2, n_vars), max_size=2))
        return "".join(written(range(1, size + 1), ATTEMPTS)[1] for size in sizes)

    values, answer = written(draw(st.permutations(range(1, n_vars + 1))), ANSWERS)
    return values, attempts() + answer + attempts()


@settings(max_examples=300)
@given(answers())
def test_a_random_assignment_comes_back_from_among_abandoned_attempts(case):
    values, answer = case
    assert read(answer, len(values)) == ([n if values[n] else -n for n in sorted(values)], None)
