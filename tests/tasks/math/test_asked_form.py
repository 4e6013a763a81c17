"""A base, a percent sign or an equation is right only where the question allows it."""

import pytest

from satdyn.tasks.contract import Outcome
from satdyn.tasks.math.grader import grade_expression

TO_THREE = "Convert $5_{10}$ to base 3."
TO_TEN = "Convert $110_3$ to base ten."
PERCENT = "A price of 200 rises by 1. By what percent does it rise?"
CHANCE = "20 percent of the cards are red. What is the probability of winning?"
COUNT = "How many apples are left?"
SUM = "Let $x + 2y = 3$. Find $x + y$."
SOLVE = "If $x + y = 1$ and $x^2 = 4$, find $x$."

RIGHT = [
    ("12", "12_3", TO_THREE),
    ("12", r"12_{\text{three}}", "Write five in base three. Use digits."),
    ("101", r"101 \text{ in binary}", "What is 5 in binary?"),
    ("12_3", "12", TO_THREE),
    ("12_3", "12", None),
    ("12_3", r"12_{\text{three}}", None),
    ("12", "12_{10}", TO_TEN),
    ("12", "12_{10}", None),
    ("2a_1", r"a_1 \cdot 2", None),
    ("2A_1", r"A_1 \cdot 2", None),
    ("3", r"\log_{2} 8", None),
    ("0.5", r"0.5\%", PERCENT),
    ("0.5", r"\frac{1}{2}\%", PERCENT),
    (r"0.5\%", "0.5", PERCENT),
    (r"0.5\%", "0.005", CHANCE),
    ("0.5", r"50\%", CHANCE),
    ("0.5", r"p = 50\%", None),
    ("25", r"25\%", None),
    ("25", r"25\%", "What is the interest rate?"),
    ("0", r"0\%", CHANCE),
    ("1", "x+y=1", SUM),
    ("x+y=1", "1", SUM),
    ("113", "m + n = 113", "It is $m/n$ in lowest terms. Find $m+n.$"),
    ("4", "x^{2} = 4", "Given $2x = 4$, what is the value of $x^2$?"),
    (r"\sqrt{R^2 - 2Rr}", r"\sqrt{-2rR + R^2}", None),
    ("1", r"1\%", r"It grows by $x\%$. Find $x$."),
    ("2", r"\frac{a}{b} = 2", "Find $a/b$."),
    ("6", r"a \cdot b = 6", "Compute $ab$."),
    *(
        ("113", "m+n=113", question)
        for question in (None, "Find the sum of $m$ and $n$.", "What is $n+m=$?", "求 $m+n$")
    ),
    (r"\frac12", r"\sin(x)=\frac12", r"Find $\sin x$."),
    ("2x", r"\frac{dy}{dx}=2x", "Find the derivative of $y=x^2$."),
    ("(x-2)(x+2)", "x^2-4=(x-2)(x+2)", "Factor $x^2-4$."),
    ("50", r"50\%", "What is the efficiency of the engine?"),
    (r"\frac14", r"25\%", "What is the chance of a score above the 90th percentile?"),
    ("5", "5_{10}", "What is the decimal value of the binary number 101?"),
    ("15", r"15 \text{ binary strings}", None),
    ("12", r"12 \text{ tenths}", "How many tenths are in 1.2?"),
    ("10", "C_5^2 = 10", None),
    ("12", "12_4", "What is the base-4 form of the base-2 number $110_2$?"),
    ("1/3", r"0.3333333\ldots", None),
    ("2f'(x)", "f'(x) + f'(x)", None),
    ("x+y=1", "y=1-x", None),
    ("(1,2)", "(x, y) = (1, 2)", None),
    *(
        ("5", f"{name} = 5", None)
        for name in (
            *("x", "x_1", "a_{n+1}", r"\theta", "f(3)", "f'(2)", "f^{-1}(2)", "E[X]", "AB", "|AB|"),
            *(r"\overline{AB}", r"\text{total cost}", "[ABC]", "x = 2 + 3", r"\frac{10}{2}"),
        )
    ),
]
NOT_CREDITED = [
    ("12", "12_3", None, "ambiguous_notation"),
    ("12", "12_3", COUNT, "other_base"),
    ("12", "x = 12_{3}", COUNT, "other_base"),
    ("12", r"12 \text{ base three}", COUNT, "other_base"),
    ("12, 7", "7, 12_3", COUNT, "not_equivalent"),
    ("(12, 7)", "(12_3, 7)", COUNT, "other_base"),
    ("13", "12_3 + 1", COUNT, "other_base"),
    ("12", "12_4", TO_THREE, "other_base"),
    ("12", "12_{10}", TO_THREE, "ambiguous_notation"),
    ("12", "12_3", TO_TEN, "ambiguous_notation"),
    ("12_3", "12_{10}", None, "other_base"),
    ("0.5", r"0.5\%", None, "other_unit"),
    ("0.5", "0.5 percent", COUNT, "other_unit"),
    ("0.5", r"0.5\%", CHANCE, "ambiguous_notation"),
    (r"\frac12", r"\frac12\%", None, "other_unit"),
    ("25", r"25\%", COUNT, "other_unit"),
    (r"0.5\%", "0.5", CHANCE, "ambiguous_notation"),
    ("0.5", r"50\%", PERCENT, "ambiguous_notation"),
    ("1", "x+y=1", "Solve for $x$.", "unsolved_equation"),
    ("1", "x+y=1", SOLVE, "unsolved_equation"),
    ("1", "x+y=1", "Find $x$ if $x + y = 1$.", "unsolved_equation"),
    ("1", "x+y=1", "Find $2x + y$.", "unsolved_equation"),
    ("x+y=1", "1", "Find the equation of the line.", "unsolved_equation"),
    ("4", "x^2=4", SOLVE, "unsolved_equation"),
    ("4", "2x=4", SOLVE, "unsolved_equation"),
    ("4", "xy=4", SOLVE, "unsolved_equation"),
    ("4", "|x|=4", SOLVE, "unsolved_equation"),
    ("0", "x^2-1=0", SOLVE, "unsolved_equation"),
    ("1", r"\sin x = 1", SOLVE, "unsolved_equation"),
    ("1, 2", "x+y=1, x-y=2", SOLVE, "unsolved_equation"),
    ("5", r"\text{not } x = 5", SOLVE, "unsolved_equation"),
    ("12", r"12 \text{ (in base three)}", COUNT, "other_base"),
    ("12", "12_b", None, "ambiguous_notation"),
    ("13", r"1 + 2 + \ldots + 10", None, "ambiguous_notation"),
    ("0.3", r"0.3\ldots", None, "ambiguous_notation"),
    ("f(x)", "f'(x)", None, "ambiguous_notation"),
    ("R - r", "r - R", None, "not_equivalent"),
    (r"\frac{R}{r}", r"\frac{r}{R}", None, "not_equivalent"),
    ("A", "A^T", None, "ambiguous_notation"),
    ("5", r"5 \text{ hundredths}", None, "not_equivalent"),
    ("5", r"5 \text{ and above}", None, "not_equivalent"),
    (r"5 \text{ m}", r"5 \text{ ms}", None, "other_unit"),
]


def grade(reference, answer, question):
    return grade_expression(reference, rf"\boxed{{{answer}}}", question, appeals=True)


@pytest.mark.parametrize(("reference", "answer", "question"), RIGHT)
def test_right(reference, answer, question):
    assert grade(reference, answer, question).outcome is Outcome.CORRECT


@pytest.mark.parametrize(("reference", "answer", "question", "detail"), NOT_CREDITED)
def test_not_credited_and_left_to_a_judge(reference, answer, question, detail):
    found = grade(reference, answer, question)
    assert found.detail == detail and found.appeal is not None
