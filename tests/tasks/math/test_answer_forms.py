"""Answers as models write them. Each case is (reference, response), under its right outcome."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satdyn.tasks.contract import Outcome
from satdyn.tasks.math.family import MathFamily
from satdyn.tasks.math.grader import grade_letter
from satdyn.tasks.math.values import equivalence


def grade(reference, response, question="What is it?"):
    family = MathFamily()
    return family.grade(family.read_problem({"answer": reference, "question": question}), response)


def boxed(*cases):
    return [(reference, rf"\boxed{{{answer}}}") for reference, answer in cases]


RIGHT = [
    # Several boxes
    ("2, 5", r"So $t=\boxed{5}$ or $t=\boxed{2}$."),
    ("2, 5, 6", "They are:\n- $\\boxed{6}$\n- $\\boxed{2}$\n- $\\boxed{5}$"),
    ("2, 5, 6", r"They are \(\boxed{6}\), \(\boxed{2}\), and \(\boxed{5}\)."),
    ("2, 5", "\\[\\boxed{2}\\]\nand\n\\[\\boxed{5}\\]"),
    ("2, 5", r"\[ \boxed{x=2} \quad\text{or}\quad \boxed{x=5} \]"),
    ("2, 5", r"One root is \boxed{2} and the other is \boxed{5}."),
    ("2, 5", r"The first root is \boxed{2}. The second root is \boxed{5}."),
    (r"\pm 4", r"\boxed{4} and \boxed{-4}"),
    ("(4, 1)", r"$x = \boxed{4}$, $y = \boxed{1}$"),
    ("(1,2), (3,4)", r"\boxed{(3,4)} and \boxed{(1,2)}"),
    ("100, 200", r"\boxed{200}, \boxed{100}"),
    ("9", r"The side is \boxed{3}, so the area is \boxed{9}."),
    ("9", r"\boxed{9}, and again \boxed{9}"),
    ("9", r"It is \boxed{9}, not \boxed{3}."),
    ("0.25", r"\boxed{\frac14} or \boxed{0.25}"),
    ("2/3", r"\boxed{\frac23} \approx \boxed{0.67}"),
    (r"We find \boxed{4} and \boxed{-1}.", r"\boxed{-1, 4}"),
    (r"We find $x=\boxed{4}$ or $x=\boxed{-1}$.", r"\boxed{x = -1 \text{ or } x = 4}"),
    (r"Each is \boxed{4}. Thus the total is \boxed{8}.", r"\boxed{8}"),
    # A box, and then words
    ("20", "A row has \\boxed{5}, and there are four.\n**Answer:** 20"),
    ("20", r"I got \boxed{5}, which is wrong. The correct answer is 20."),
    ("5", "\\boxed{5}\nFinal answer: as shown above"),
    ("5", "\\boxed{5}\nFinal answer: 5 of the 12 tiles"),
    ("5", r"\boxed{5}. If order mattered, the answer is 120."),
    ("5", r"\boxed{5}. A common wrong answer is 6."),
    ("5", r"\boxed{5}. The answer is unique."),
    ("5", "\\boxed{5}\nAnswer: there are 5 ways\n5"),
    ("5", "The answer is 5, but I am not sure."),
    ("5", "\\boxed{5}\nCheck:\n25"),
    ("5", "\\boxed{5}\n\nQuestion: And twice that?\nAnswer: 10"),
    ("2/3", "\\boxed{2/3}\nFinal answer: about 0.67"),
    ("12", "\\boxed{12}\nAnswer: (D)"),
    ("D", "\\boxed{12}\nAnswer: (D)"),
    # No box
    ("31", "Hence the answer is 31"),
    ("1250", "The answer is\u00a01\u202f250."),
    ("31", "The answer is therefore $31$, as 30 + 1 shows."),
    ("31", "The answer to the question is 31 coins."),
    ("31", "The final answer is $31$. I hope it is correct."),
    ("31", "The answer is 31, not 13."),
    ("31", "The answer is\n\n31"),
    ("-1/2", r"Thus the answer is \(-\frac{1}{2}\)."),
    ("1250", "The answer is $1,250."),
    ("x+1", "The answer is x + 1."),
    ("2, 3", "The answers are 3 and 2."),
    ("7", "The answer is seven."),
    ("Yes", "So the answer is yes."),
    ("Lisbon", "The answer is Lisbon."),
    ("31", "### Final Answer\r\nThere are **31** coins."),
    ("31", "### ✅ Answer\n$$\n31\n$$"),
    ("31", "**Final Answer**\nThe total is:\n\\[\n31\n\\]"),
    ("31", "Final answer = 31"),
    ("31", '{"answer": 31}'),
    ("31", '{"work": "30 + 1", "answer": "31"}'),
    ("31", "所以答案是 31。"),
    ("2, 3", "Final answer:\n- x = 2\n- x = 3"),
    ("31", "It is <|begin_of_box|>$31$<|end_of_box|> in all."),
    ("31", r"<|begin_of_box|>\boxed{31}<|end_of_box|>"),
    ("x<3", "Adding 2 gives <answer>x < 3</answer>"),
    ("31", "Add 1 to 30. <answer> There are 31 coins. </answer>"),
    ("31", "<answer>\nAdd 1 to 30.\nThe answer is 31.\n</answer>"),
    ("31", "Add 1 to 30. <answer>31"),
    ("31", "#### 1. Setup\nAdd 1 to 30. #### 31"),
    ("31", "Add.\n####31"),
    ("31", "Add.\n#### $31"),
    ("31", "31"),
    ("31", "031."),
    ("31", "x = 31"),
    ("31", "31 coins"),
    ("31", "Add 1 to 30.\n\n**31**"),
    (r"2\sqrt{2}", r"\sqrt{8}"),
    ("heptagon", "Heptagon"),
    ("8", "Answer: 2**3"),
    ("4:30 PM", "Answer: 4:30 p.m."),
    *boxed(
        # Mixed numbers and plain text
        ("-7/2", "-3 1/2"),
        ("3.5", r"3\frac{1}{2}"),
        (r"3\frac{1}{2}", "3 1/2"),
        ("3.5", "3½"),
        ("3.5", r"3\ 1/2 \text{ cups}"),
        ("3.5", "3 1/2 hours"),
        (r"\frac{\sqrt{3}}{2}", "sqrt(3)/2"),
        (r"\sqrt{x+1}", "sqrt(x + 1)"),
        (r"\sqrt{12}", "2*sqrt(3)"),
        (r"\sqrt{10}", "√10"),
        (r"\frac{3\pi}{4}", "3pi/4"),
        (r"\frac{3\pi}{4}", "3*pi/4"),
        (r"4\pi", "4π"),
        (r"\ln 4", "2 ln(2)"),
        ("0.001", "10⁻³"),
        ("0.001", "10^-3"),
        ("3000", "3 x 10^3"),
        ("2^{n+1}", "2^(n+1)"),
        (r"x \le 3", "x <= 3"),
        (r"(0,\infty)", "(0, inf)"),
        ("1/6", r"0.1\overline{6}"),
        # Exponents
        ("0.07", "7e-2"),
        ("1200", "1.2E3"),
        ("0.0004", "k = 4e-4"),
        (r"6\times10^{23}", "6e23"),
        ("0.002", r"2e-3 \text{ m}"),
        # Units
        (r"6 \text{ hours}", r"6\text{ hrs}"),
        (r"6 \text{ cm}", "6 centimetres"),
        ("6 meters", "6 m"),
        (r"6 \text{ cm}^3", r"6 \text{ cubic centimeters}"),
        (r"6\text{ sq. ft.}", r"6\,\mathrm{ft}^{2}"),
        (r"6 \text{ mph}", r"6 \text{ miles per hour}"),
        (r"6 \text{ m/s}", r"6\ \text{m}/\text{s}"),
        (r"6 \text{ square units}", r"6 \text{ units}^2"),
        (r"1.5 \text{ hours}", r"90 \text{ minutes}"),
        (r"\$6", r"6 \text{ dollars}"),
        (r"6\%", r"6 \text{ percent}"),
        (r"2\sqrt{3} \text{ inches}", r"\sqrt{12}\text{ in}"),
        ("1,500 feet", r"1500 \text{ ft}"),
        # Times and ratios
        ("7:05", "07:05"),
        (r"7:15 \text{ p.m.}", "19:15"),
        (r"7:15 \text{ PM}", "7:15"),
        (r"7\!:\!00 \text{ AM}", r"7 \text{ am}"),
        ("2:3", "10:15"),
        ("5:12", r"\frac{5}{12}"),
        ("2/3", "4 : 6"),
        ("1:3:4", "0.5 : 1.5 : 2"),
        ("2:3:4", "10:15:20"),
        ("10:15:20", "2:3:4"),
        (r"1:\sqrt{3}:2", r"2:2\sqrt{3}:4"),
        # Small numbers
        ("0.0000005", r"p = 5\times10^{-7}"),
        ("(0.000001, 2)", "(10^{-6}, 2)"),
        ("x/2000", "0.0005x"),
        # Conditions
        ("g(t)=3t", r"g(t)=3t \text{ for all real } t"),
        ("g(t)=3t", r"g(t) = 3t \quad (t \in \mathbb{R})"),
        ("g(n)=n+1", r"g(n)=1+n \text{ for all positive integers } n"),
        ("g(x)=x+c", r"g(x)=x+c, \text{ where } c \text{ is a constant}"),
        ("g(x,y)=xy", r"g(x,y)=xy\ \forall x, y \in \mathbb{R}^{+}"),
        (r"g(x)=1 \text{ for all } x", "g(x)=1"),
        ("b_n=n^2", r"b_n=n^2,\quad n \geq 0"),
        ("g(x)=x, g(x)=-x", r"g(x)=-x \text{ or } g(x)=x \text{ for all } x"),
        ("g(x)=x, g(x)=0", r"g(x)=0 \ \forall x \text{ or } g(x)=x \ \forall x"),
        # Words in the box
        ("8", r"\text{The least value is } 8"),
        ("8", r"\text{There are 8 ways.}"),
        ("8", r"\text{Area} = 8 \text{ cm}^2"),
        ("8", r"8 \quad \text{(the maximum)}"),
        ("8", r"n = 8 \text{ only}"),
        ("8", r"8 \text{ is the largest}"),
        ("1/2", r"\text{Probability: } \frac{1}{2}"),
        ("2, 3", r"\text{The roots are } 3 \text{ and } 2"),
        # Commas
        ("101, 202", "202,101"),
        ("101,202", "202, 101"),
        (r"\{101, 202\}", "101,202"),
        ("5, 100", "5,100"),
        ("101202", "101,202"),
        ("1234.5", "1,234.5"),
        ("1200, 3400", r"1,200 \text{ and } 3,400"),
    ),
]
WRONG = [
    ("5", r"Either \boxed{2} or \boxed{5}."),
    ("5", r"The roots are $x=\boxed{-5}$, $x=\boxed{5}$."),
    ("2, 5, 6", r"\boxed{2} and \boxed{5}"),
    ("(4, 1)", r"$x = \boxed{1}$, $y = \boxed{4}$"),
    (r"We find \boxed{4} or \boxed{-1}.", r"\boxed{-1}"),
    ("5", r"\boxed{5}. Wait, I forgot one. The answer is 6."),
    ("yes", "\\boxed{\\text{yes}}\nOn reflection it fails.\nFinal answer: no"),
    ("5", r"\boxed{5} <answer>6</answer>"),
    ("2", "Final answer:\n- x = 2\n- x = 3"),
    ("4", "The answer is 4 or 5."),
    ("2", "Final answer:\nx = 2\nx = 3"),
    (r"5 \text{ cm}", "Answer: 5 meters"),
    (r"5 \text{ cm}", "Answer: $5$ km"),
    ("31", "Add.\n#### 13"),
    ("31", "13"),
    *boxed(
        ("3/2", "3 1/2"),
        ("8", r"\text{There are at least } 8"),
        ("8", r"\text{The least value is } 9"),
        ("x=1, y=2", "2, 1"),
        (r"6 \text{ min}", r"6 \text{ miles}"),
        (r"6 \text{ ft}^2", r"6 \text{ feet}"),
        (r"6 \text{ hours}", r"6 \text{ min}"),
        (r"6 \text{ hours}", r"7 \text{ hr}"),
        ("8:20", "4:10"),
        ("1:15", "2:30"),
        ("8:20", "0.4"),
        ("5:00", "3:00"),
        (r"7:15 \text{ PM}", r"7:15 \text{ AM}"),
        (r"7:15 \text{ AM}", "19:15"),
        ("8:20, 9:30", "4:10, 3:10"),
        ("2:3:6", "2:6:3"),
        ("6:3:2", "1"),
        ("2:3:6", "2:3"),
        ("3e-9", "r = 4e-9"),
        ("r = 0.00000003", "r = 0.00000004"),
        ("0", "r = 0.00000004"),
        ("(0.0000001, 2)", "(0.0000003, 2)"),
        ("0.0000001, 2", "0.0000003, 2"),
        ("x < 0.0000001", "x < 0.0000003"),
        ("0.0000001x", "0.0000003x"),
        ("0.07", "7e-3"),
        (r"\$5", r"5 \text{ cents}"),
        (r"30^\circ", r"30 \text{ radians}"),
        ("g(t)=3t", r"g(t)=2t \text{ for all } t"),
        ("g(x)=x", r"g(x)=x \ \forall x \text{ or } g(x)=0 \ \forall x"),
        ("101, 202", "101202"),
        ("101202", "101, 202"),
        ("101, 202, 303", "101,202"),
    ),
]
UNSURE = [
    ("5", r"\boxed{5}. Wait, that is wrong.", "answer_withdrawn"),
    ("5", r"At first I had $\boxed{5}$, but one pair repeats.", "answer_withdrawn"),
    ("5", "The answer is 5. Actually, I made a mistake.", "answer_withdrawn"),
    ("5", "\\boxed{5}\nFinal answer: 6 of the 12 tiles", "conflicting_answers"),
    ("5", r"The answer is not $\boxed{5}$.", "answer_withdrawn"),
    ("5", r"For even n we would get \boxed{5}, but n is odd.", "answer_withdrawn"),
    ("5", r"A common mistake is to answer \boxed{5}.", "answer_withdrawn"),
    ("5", r"\boxed{5}. Hm, I misread the question. It should be 6.", "answer_withdrawn"),
    ("5", "\\boxed{5}\n\n**Correction:** the total is **6**.", "answer_withdrawn"),
    ("5", "Final answer: 5 (or possibly 6)", "answer_in_prose"),
    ("5", "Answer: 5 of the 12 tiles", "answer_in_prose"),
    ("5", "The answer is not 5.", "no_answer"),
    ("5", "The answer is a multiple of 5.", "no_answer"),
    ("5", "The answer is 5 more than that.", "no_answer"),
    ("5", "Maybe the answer is 5.", "no_answer"),
    ("5", "I wonder whether the answer is 5.", "no_answer"),
    ("2", "#### 2 cases\nBoth are hard.", "no_answer"),
    ("5", "Try the next one.\nn = 5", "no_answer"),
    ("5", "Work it out.\n10.1/2 ≈ 5", "no_answer"),
    ("5", "The answer is 5. Count again.\nAnswer: there are 6 ways", "conflicting_answers"),
    ("5", "\\boxed{5}\nCount again.\n**6**", "conflicting_answers"),
    ("5", "Answer: 5, but maybe 6", "answer_in_prose"),
    ("5", "ERR", "no_answer"),
    ("3", r"\boxed{1 2}", "ambiguous_notation"),
    ("101,202", r"\boxed{202,101}", "ambiguous_notation"),
    ("1:10:15", r"\boxed{2:20:30}", "ambiguous_notation"),
    (r"6 \text{ crates}", r"\boxed{6 \text{ boxes}}", "unknown_unit"),
    ("g(n)=n", r"\boxed{g(n)=n \text{ for odd } n}", "other_condition"),
    ("g(x)=x", r"\boxed{g(x)=x \text{ if } x<0}", "other_condition"),
    (r"2k, k\in\mathbb{Z}", r"\boxed{2k, k\in\mathbb{N}}", "other_condition"),
]


@pytest.mark.parametrize(("reference", "response"), RIGHT)
def test_right(reference, response):
    assert grade(reference, response).outcome is Outcome.CORRECT


@pytest.mark.parametrize(("reference", "response"), WRONG)
def test_wrong(reference, response):
    assert grade(reference, response).outcome is Outcome.WRONG


@pytest.mark.parametrize(("reference", "response", "detail"), UNSURE)
def test_where_it_is_unsure_the_grader_says_so(reference, response, detail):
    found = grade(reference, response)
    assert (found.outcome, found.detail) == (Outcome.FORMAT, detail)


def test_the_question_can_show_that_a_time_is_a_ratio():
    assert grade("1:12", r"\boxed{2:24}", "Find the ratio.").outcome is Outcome.CORRECT
    assert grade("1:12", r"\boxed{2:24}", "When do they meet?").detail == "other_time"


@pytest.mark.parametrize(
    ("response", "letter"),
    [
        ("\\boxed{E = h\\nu}\nSo the answer is (B).", "B"),
        ("\\boxed{C = 4\\ \\text{pF}}\nAnswer: B", "B"),
        ("Answer: B\nThe gap is \\boxed{2.1\\ \\text{eV}}.", "B"),
        (r"\boxed{A}. No, the sign flips, so the correct option is D.", "D"),
        ("The answer is **C**, since A and B break parity.", "C"),
        ("The best answer is option (d).", "D"),
        ("So option B is correct.", "B"),
        ("I would choose C.", "C"),
        ("Answer: B\nOption A is wrong, and a tempting answer is C.", "B"),
        ("## Final Answer\n**D. the singlet**", "D"),
        ("Answer – A", "A"),
        ("Answer: A 0.5 mol", "A"),
        ("Answer: **A** benzene", "A"),
        ("Answer: D benzene", "D"),
        ("Answer: B, not C", "B"),
        ("Answer: C) both A and B", "C"),
        ("Answer: 'B'", "B"),
        ("Answer: [B]", "B"),
        ("Answer: $B$ (the ketone)", "B"),
        (r"\boxed{\textbf{D}: 7\ \text{nm}}", "D"),
        ("<answer>C</answer>", "C"),
        ("It is <|begin_of_box|>C<|end_of_box|>.", "C"),
        ("Only one fits.\n#### C", "C"),
        ("C", "C"),
        ("**B.** the lighter isotope", "B"),
        ("Only one fits.\n\n(A)", "A"),
        ("The answer is a ketone.", None),
        ("A ketone forms.", None),
        ("Answer: D-glucose", None),
        ("Answer: B and C", None),
        ("Answer: B, or maybe C", None),
        ("Answer: (A) or (D)", None),
        ("Answer: B/C", None),
        (r"\boxed{B} or \boxed{C}", None),
        ("\\boxed{B}\nFinal answer: none of these", None),
        (r"\boxed{B}. Hmm, that is incorrect.", None),
        ("The options are:\nA) one\nB) two", None),
        ("If the answer is B, spin is lost.", None),
    ],
)
def test_letters(response, letter):
    assert grade_letter("B", response).claim == letter


PIECES = [
    *(r"\boxed{", "}", "{", "Answer:", "the answer is ", "#### ", "<answer>", "</answer>", "\n"),
    *("1", "20", "300", ":", ",", " ", "/", "$", "**", "(", ")", "B", "x", "=", "e-", " or ", "²"),
    *(r"\text{", "cm", " pm", " for all ", "- ", ".", "%", "\\", "sqrt"),
]
TEXT = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=300)
@given(TEXT, TEXT, st.booleans())
def test_any_text_gets_a_grade(reference, response, in_a_box):
    response = rf"\boxed{{{response}}}" if in_a_box else response
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(equivalence, "compare", lambda *_: "different")
        assert grade(f"7{reference}7", response).outcome is not Outcome.TRUNCATED
    assert grade_letter("B", response).claim in (None, *"ABCD")


@pytest.mark.parametrize(
    "response",
    [
        '{"reasoning": "3 * 4", "final_answer": "12"}',
        "<solution>12</solution>",
        "[ANSWER]12[/ANSWER]",
        r"\boxed{12}. I misread one line at first, but the count is still 12.",
    ],
)
def test_other_wrappers_and_a_correction_that_changes_nothing(response):
    assert grade("12", response).outcome is Outcome.CORRECT
