"""Answers to prompts that ask for other words than SAT and UNSAT, or for the values alone."""

import pytest

from satdyn.tasks.sat.answers.claim import read_claim
from satdyn.tasks.sat.formula import Formula

FORMULA = Formula(4, ((1, 2, 3), (1, -3, 4), (-2, -3, -4), (-1, -2, 4)))
VALUES = [1, -2, 3, -4]
RIGHT = "x1 = true, x2 = false, x3 = true, x4 = false"
OTHER = "x1 = false, x2 = true, x3 = true, x4 = true"
VECTOR = '{"solution": [true, false, true, false]}'


@pytest.mark.parametrize(
    "answer",
    [
        RIGHT,
        "x1=True, x2=False, x3=True, x4=False.",
        "p1 = T\np2 = F\np3 = T\np4 = F",
        "y_1=1; y_2=0; y_3=1; y_4=0",
        "a1: true, a2: false, a3: true, a4: false",
        "A = True, B = False, C = True, D = False",
        '{"A": true, "B": false, "C": true, "D": false}',
        "A is true, B is false, C is true and D is false.",
        "A and C are true; B and D are false.",
        "(A, B, C, D) = (1, 0, 1, 0)",
        "| A | B | C | D |\n|---|---|---|---|\n| 1 | 0 | 1 | 0 |",
        "Solution: A ∧ ¬B ∧ C ∧ ¬D",
        "1=T 2=F 3=T 4=F",
        "1: true\n2: false\n3: true\n4: false",
        "Final assignment:\n- 1: True\n- 2: False\n- 3: True\n- 4: False",
        "- Variable 1: true\n- Variable 2: false\n- Variable 3: true\n- Variable 4: false",
        "Variables 1 and 3 are true, and variables 2 and 4 are false.",
        "Solution:\nTrue: 1, 3\nFalse: 2, 4",
        "output: {1: True, 2: False, 3: True, 4: False}",
        "```python\noutput = {1: True, 2: False, 3: True, 4: False}\n```",
        "```python\nsolution = [True, False, True, False]\n```",
        "1 -2 3 -4",
        "1 -2 3 -4 0",
        "v 1 -2 3 -4 0",
        "[1, -2, 3, -4]",
        "+1 -2 +3 -4",
        "1\n-2\n3\n-4",
        "1 -2\n3 -4 0",
        "1 -1 1 -1",
        "T; F; T; F",
        "yes,no,yes,no",
        "A, ¬B, C, ¬D",
        "x1, x2', x3, x4'",
        "x1 = True (1), x2 = False (0), x3 = True (1), x4 = False (0)",
        "True variables: 1, 3\nFalse variables: 2, 4",
        "Answer: 1,-2,3,-4",
        "1010",
        "1 0 1 0",
        "TFTF",
        "True, False, True, False",
        "True\nFalse\nTrue\nFalse",
        "<answer>True,False,True,False</answer>",
        "<answer>\n1 -2 3 -4\n</answer>",
        "<solution>x1 ¬x2 x3 ¬x4</solution>",
        "<|begin_of_box|>1010<|end_of_box|>",
        r"The answer is $\boxed{1010}$.",
        r"\boxed{[1, 0, 1, 0]}",
        "\\[\n\\boxed{\n\\begin{aligned}\nx_1 &= 1 \\\\\nx_2 &= 0 \\\\\nx_3 &= 1 \\\\\nx_4 &= 0\n"
        "\\end{aligned}\n}\n\\]",
        "#### 1 0 1 0",
        "```1010```",
        f"```json\n{VECTOR}\n```",
        '{\n  "solution": [\n    true,\n    false,\n    true,\n    false\n  ]\n}',
        '{"solution": [true, false, true, false, true]}',
        '{"solution": "1010"}',
        '{"solution": ["True", "False", "True", "False"]}',
        '{"answer": {"x_1": 1, "x_2": 0, "x_3": 1, "x_4": 0}}',
        '{"reasoning": "Try x1 = false. C1 fails.", "assignment": [1, -2, 3, -4]}',
        '{"variables": ["x1", "x2", "x3", "x4"], "values": [true, false, true, false]}',
        "solution:\n  x1: true\n  x2: false\n  x3: true\n  x4: false",
        "x0 = true, x1 = false, x2 = true, x3 = false",
        f"Try {OTHER}. C3 fails.\nSo the solution is {RIGHT}.",
        f"Take {RIGHT}.\nC1 holds by x1, and so does the rest. All clauses are satisfied.",
        f"Let us try {RIGHT}. This works.",
        "C1 needs x1 = 1. Then x3 = 1. So x2 = 0. Last, x4 = 0.\nAll clauses are satisfied.",
        f"Here is an assignment: {RIGHT}. I hope that this helps!",
        f"{VECTOR}\n\nExplanation of the solution:\n- x2 = true settles C1.\n- x4 = false",
        f"{VECTOR}\nNote: this is a guess, and may not satisfy every clause.",
        f"{VECTOR}\nThat is, variables 1 and 2 are true and 3 and 4 false. So it is satisfiable.",
        f"Solution: {OTHER}\nWait, C3 fails. Solution: {RIGHT}",
        "Answer: x1 = 1, x2 = 1, x3 = 1, x4 = 0\nCorrection: x2 should be false.",
        f"It seems that there is no solution.\nHere is one all the same.\n{VECTOR}",
        f"The formula is unsatisfiable. Wait, I misread C2.\nFinal answer: {RIGHT}",
        f"The formula is satisfiable if we find values.\n\n**Final Answer**\n`{RIGHT}`",
        f"x2 = true leads to a contradiction.\n\n{RIGHT}",
        f"Yes.\n{RIGHT}",
        f"SATISFIABLE: {RIGHT}\nContradictions met: none",
    ],
)
def test_an_assignment_offered_as_the_solution_claims_sat(answer):
    assert read_claim(FORMULA, answer) == ("SAT", (VALUES, None), None)


@pytest.mark.parametrize(
    "answer",
    [
        "contradiction",
        "**Contradiction**.",
        "Contradiction\n\nC1 and C2 clash on x1.",
        "So the clauses are satisfiable.\n\ncontradiction",
        r"The final answer is $\boxed{contradiction}$",
        "Answer: contradiction (C1 against C2)",
        "**Final answer:**\n\nCONTRADICTION",
        "<answer>contradiction</answer>",
        '{"answer": "contradiction"}',
        "The answer is a contradiction.",
        "Therefore, the set of clauses is a contradiction.",
        "The statements are contradictory.",
        "The clause set is inconsistent.",
        "x1 must be both true and false. This is a contradiction",
        "Conclusion: contradiction",
        "These exclude each other, so the set cannot be satisfied.",
        "With p1 = T failing and p1 = F failing too, this set is unsatisfiable.",
        "Every possible assignment leads to a conflict.",
        "Every branch ends in a contradiction.",
        "Inconsistent",
        "UNSOLVABLE",
        "Answer: impossible",
        "The problem is unsolvable.",
        "No solution",
        "NO_SOLUTION",
        "None",
        r"\boxed{\text{No solution}}",
        "Final answer: none",
        '{"solution": null}',
        '{"solution": "No solution exists"}',
        '{"solution": "UNSAT"}',
        '{"satisfiable": false, "solution": [false, false, false, false]}',
        '{"contradiction": true}',
        '{"status": "unsat", "model": null}',
        "Is the set a contradiction? Yes.",
        "No satisfying assignment.",
        "No, the formula is not satisfiable.",
        "UNSAT\nAssignment: x1 = false, x2 = false, x3 = false, x4 = false",
        f"There is no solution. The closest solution is {OTHER}.",
        f"Solution: {OTHER}\nC3 fails, and nothing else is left.\ncontradiction",
        "Satisfiable or contradiction? Contradiction.",
        "Verdict: NOT_SATISFIABLE",
        "Final answer: [UNSAT]",
    ],
)
def test_other_words_for_unsat(answer):
    assert read_claim(FORMULA, answer).verdict == "UNSAT"


@pytest.mark.parametrize(
    "answer",
    [
        "x1 = false gives a contradiction.\nsatisfiable",
        "satisfiable\n\nWith x1 = false:\n- Contradiction",
        "satisfiable\n\nWith x1 = false, C1 is a contradiction.",
        "The formula is satisfiable, not a contradiction.",
        "The set of clauses is not a contradiction.",
        "Answer: no contradiction",
        "consistent",
        "The problem is solvable.",
        "The formula is satisfiable. Conflicts: none",
        "The formula is satisfiable.\nContradictions:\nNone",
        "Final answer: SAT\nThe branch x1 = false is inconsistent.",
        '{"solution": null, "satisfiable": true}',
        '{"satisfiable": true, "solution": null}',
        '{"satisfiable": "yes"}',
        "Satisfiable: 1",
    ],
)
def test_other_words_for_sat(answer):
    assert read_claim(FORMULA, answer).verdict == "SAT"


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ("Is the set a contradiction?", "no_verdict"),
        ("I must answer satisfiable or contradiction.", "no_verdict"),
        ("Answer: contradiction or satisfiable", "no_verdict"),
        ("Try x1 = true.\nContradiction!\nNow x1 = false.", "no_verdict"),
        ("If x1 = true, this is a contradiction", "no_verdict"),
        ("Solving it by hand is infeasible.", "no_verdict"),
        ("That does not lead to a contradiction.", "no_verdict"),
        ("So x2 = true leads to a contradiction.", "no_verdict"),
        ("Let us look for a contradiction.", "no_verdict"),
        ("This is consistent.", "no_verdict"),
        (f"Let us try {OTHER}.", "no_verdict"),
        (f"What about {OTHER}?", "no_verdict"),
        (f"{OTHER} fails C3.", "no_verdict"),
        (f"The solution is {OTHER}. Wait, that is wrong.", "no_verdict"),
        (f"The answer must be in a format such as {VECTOR}. Let me think.", "no_verdict"),
        (f"One solution may be {OTHER}, but I am not sure.", "no_verdict"),
        ("The clauses are (1, 2, 3) and (1, -3, 4)", "no_verdict"),
        ("The variables are [1, 2, 3, 4]", "no_verdict"),
        ("So far x1 = true, x2 = false", "no_verdict"),
        ('{"solution": []}', "no_verdict"),
        ("Yes", "only_yes_or_no"),
        ("p0 cannot be derived.\n\n**no**", "only_yes_or_no"),
        (r"\boxed{\text{False}}", "only_yes_or_no"),
        ("Run this:\n```python\nimport pycosat\nprint(pycosat.solve(cnf))\n```", "only_code"),
    ],
)
def test_why_there_is_no_verdict(answer, fault):
    assert read_claim(FORMULA, answer) == (None, None, fault)


@pytest.mark.parametrize("answer", ['{"solution": [true, false]}', "Answer: x1 = 1, x2 = 0"])
def test_a_short_solution_is_an_incomplete_one(answer):
    assert read_claim(FORMULA, answer) == ("SAT", ([1, -2], "assignment_incomplete"), None)


FIVE = Formula(5, ((1, 2, 3), (1, -3, 4), (-2, -3, -4), (-1, -2, 5), (2, 4), (3, 5)))
SEARCH = "Try the first way. Clause 3 fails.\n\nAfter checking, I have what I need.\n\n"


@pytest.mark.parametrize(
    "ending",
    [
        "1,True\n2,False\n3,True\n4,True\n5,False",
        "1,True 2,False 3,True 4,True 5,False",
        "1 1\n2 0\n3 1\n4 1\n5 0",
        "1. True\n2. False\n3. True\n4. True\n5. False",
        "1T 2F 3T 4T 5F",
        "| # | Value |\n|---|---|\n| 1 | T |\n| 2 | F |\n| 3 | T |\n| 4 | T |\n| 5 | F |",
        "s1 = 1, s2 = 0, s3 = 1, s4 = 1, s5 = 0",
        "**10110**",
        "Answer: 1011 0",
        'So the string is "10110".',
        "One model is {x1, x3, x4} (all other variables false).",
        "```python\nsatisfying_assignment = [True, False, True, True, False]\n```",
        "```python\nsolution = [True, False, True, True, False]\nprint(solution)\n```",
    ],
)
@pytest.mark.parametrize("before", ["", SEARCH])
def test_the_formats_of_other_benchmarks(before, ending):
    assert read_claim(FIVE, before + ending) == ("SAT", ([1, -2, 3, 4, -5], None), None)


@pytest.mark.parametrize(
    "ending",
    ["output: {1: False, 2: True, 3: True, 4: True}", "1,False\n2,True\n3,True\n4,True", "0111"],
)
def test_the_closing_values_count_and_not_those_of_the_working(ending):
    claim = read_claim(FORMULA, f"{RIGHT} satisfies all clauses.\n\n{ending}")
    assert claim.assignment == ([-1, 2, 3, 4], None)


def test_a_numbered_check_of_the_clauses_gives_no_values():
    check = "\n".join(f"{number}. True" for number in range(1, 5))
    assert read_claim(FORMULA, f"SAT\n{RIGHT}\nAll hold.\n\n{check}").assignment == (VALUES, None)


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        (f"I tried {OTHER}, but C3 fails.\n```python\noutput: {{}}\n```", "UNSAT"),
        ("I cannot determine it.\n{}", None),
        ("The formula has no models.", "UNSAT"),
        ("There is no way to make every clause true.", "UNSAT"),
        ("There is an assignment that makes the formula true.", "SAT"),
    ],
)
def test_verdicts_without_the_word(answer, verdict):
    assert read_claim(FORMULA, answer).verdict == verdict


@pytest.mark.parametrize("line", ["- {}: {}", "{} = {}"])
def test_the_ninth_letter_is_a_variable_on_a_line_of_its_own(line):
    formula = Formula(10, tuple((variable,) for variable in range(1, 11)))
    answer = "\n".join(line.format(letter, letter != "I") for letter in "ABCDEFGHIJ")
    assert read_claim(formula, answer).assignment == ([*range(1, 9), -9, 10], None)
