import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest

from satdyn.tasks.contract import Outcome
from satdyn.tasks.math.grader import grade_expression, grade_letter, settle_appeal
from satdyn.tasks.math.values import equivalence, symbolic


def grade(gold, response):
    return grade_expression(gold, response, "What is it?", appeals=True)


@pytest.mark.parametrize(
    ("response", "claim"),
    [
        (r"\boxed{5}, no, that is wrong. \boxed{7}", "7"),
        (r"\boxed{\frac{1}{\sqrt{2}}} it is", r"\frac{1}{\sqrt{2}}"),
        (r"\boxed{\left\{ 1 \right.}", r"\{ 1"),
        (r"\fbox{$1{,}000$}", "1000"),
        (r"\boxed{\boxed{\textbf{007}}}", "7"),
        (r"so $\boxed 12$.", "12"),
        (r"\boxed{3}. You asked for \boxed{}.", "3"),
        (r"\boxed{3} Final answer: 4", "4"),
        ("Final answer: 4\nAn earlier answer: 9", "4"),
        ("**Answer:** 42 marbles", "42"),
        ("**Final Answer**:\n\n\\[\n-8\n\\]", "-8"),
        ("The final answer is:\nANSWER: 2.5", "2.5"),
        ("Answer: it comes to $x+1$. Thanks for asking.", "x+1"),
        ("answer: 6 (since 2 * 3)", "6"),
        ("Answer: 4 or 5", "4 or 5"),
        ("Answer: not 5", "not 5"),
        ("Answer: the sum a + b is 31.", "31"),
        ("Answer: he saves $40 a week", "40"),
        ("Answer: `9` (nine)", "9"),
        (r"\boxed{\textbf{(042) }}", "42"),
        (r"\boxed{\Large \color{blue}{\boldsymbol{8}}}", "8"),
        (r"\boxed{\text{Answer: } 6}", "6"),
    ],
)
def test_the_claim(response, claim):
    assert grade(claim, response).claim == claim


@pytest.mark.parametrize(
    ("response", "detail"),
    [
        ("maybe 7 but wait", "no_answer"),
        (r"\boxed{\text{ }}", "no_answer"),
        (r"\boxed{7} or rather \boxed{7", "unclosed_box"),
        (r"\boxed{" + "7" * 5000 + "}", "answer_too_long"),
        (r"\boxed" + "{" * 1_000_000, "unclosed_box"),
        (r"\boxed{" * 150_000, "unclosed_box"),
        (r"\boxed" + " " * 1_000_000, "no_answer"),
        ("answer:" + " *" * 500_000, "no_answer"),
    ],
    ids=lambda value: value[:20],
)
def test_no_readable_answer(response, detail):
    found = grade("7", response)
    assert (found.outcome, found.detail, found.claim) == (Outcome.FORMAT, detail, None)


def test_integers_need_neither_sympy_nor_a_judge(monkeypatch):
    monkeypatch.setattr(equivalence, "compare", None)
    for gold, answer in [("073", "73"), (r"336^\circ", "336"), ("1000", r"1\,000.0"), ("0", "-0")]:
        assert grade(gold, rf"\boxed{{{answer}}}").outcome is Outcome.CORRECT
    wrong = grade("73", r"\boxed{-73}")
    assert (wrong.outcome, wrong.appeal) == (Outcome.WRONG, None)


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        ("0.5", r"\dfrac12"),
        (r"$2\sqrt{3}$", r"\sqrt{12}"),
        ("x^2+2x+1", "(x+1)^2"),
        (r"\{1,2\}", "2, 1"),
        ("5", "x = 5"),
        ("5", r"5 \text{ cm}^2"),
        ("5 cm", "5"),
        (r"25\%", "25"),
        (r"25\%", r"\frac{1}{4}"),
        ("Paris", r"\text{paris}"),
        ("B", r"\textbf{(B)}\ 12"),
        ("E", r"\textbf{(E) }12"),
        ("12", r"\textbf{(B)}\ 12"),
        (r"[2,\infty)", r"x \geq 2"),
        (r"\frac{1}{2^{100}}", r"4^{-50}"),
        ("0", r"\sqrt{8}-2\sqrt{2}"),
        (r"\infty", r"+\infty"),
        ("1/3", "0.3333333"),
        ("2.5e-07", r"2.5 \times 10^{-7}"),
        ("1E+21", "10^{21}"),
        ("2e-1", "-1+2e"),
        (r"\sqrt{12}", "2√3"),
    ],
)
def test_equivalent(gold, answer):
    found = grade(gold, rf"\boxed{{{answer}}}")
    assert (found.outcome, found.appeal) == (Outcome.CORRECT, None)


@pytest.mark.parametrize(
    ("gold", "answer"),
    [
        (r"2\sqrt{3}", "2"),
        ("7", r"5 \text{ or } 7"),
        ("(1,2)", "(2,1)"),
        ("2m", "2"),
        ("5", r"5\text{ million}"),
        (r"5\text{ m}", r"5\text{ cm}"),
        ("0.0000001", "0.0000002"),
        (r"\frac{1}{2^{100}}", r"\frac{1}{2^{99}}"),
        (r"\frac{1}{500!}", r"\frac{1}{499!}"),
        ("B", "b - 1"),
        ("1/3", "0.33"),
        ("listen", "silent"),
    ],
)
def test_not_confirmed(gold, answer):
    found = grade(gold, rf"\boxed{{{answer}}}")
    assert found.outcome is Outcome.WRONG
    assert all(text in found.appeal[0]["content"] for text in ("What is it?", gold, answer))
    assert grade_expression(gold, rf"\boxed{{{answer}}}", None, appeals=False).appeal is None


def test_a_grader_that_fails_is_no_wrong_answer(monkeypatch):
    unparsed = grade("5", r"\boxed{?!?}")
    assert (unparsed.outcome, unparsed.detail) == (Outcome.FORMAT, "grader_cannot_parse")
    with monkeypatch.context() as patch:
        patch.setattr(symbolic, "CPU_SECONDS", 0.3)
        tower = grade("5", r"\boxed{9^{9^{9^9}}}")
    assert (tower.outcome, tower.detail) == (Outcome.FORMAT, "grader_timeout")
    assert tower.appeal is not None
    assert grade("5", r"\boxed{10/2}").outcome is Outcome.CORRECT


def test_threads_get_their_own_replies():
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda n: symbolic.compare("3", f"{n}/4"), range(8, 16)))
    assert found == ["different"] * 4 + ["equal"] + ["different"] * 3


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_worker_compares_on_its_own():
    assert symbolic.compare("2", "6/3") == "equal"
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply(symbolic.compare, ("2", "8/4")) == "equal"
    assert symbolic.compare("2", "9/3") == "different"


@pytest.mark.parametrize(
    ("response", "claim"),
    [
        (r"\boxed{C}", "C"),
        (r"\boxed{\text{(c)}}", "C"),
        (r"\boxed{B) a proton}", "B"),
        ("Answer: **D**.", "D"),
        ("Final answer: option A, because it is lighter", "A"),
        ("Answer: A proton", None),
        (r"\boxed{A \text{ or } C}", None),
        (r"\boxed{(A), (C)}", None),
        (r"\boxed{E}", None),
    ],
)
def test_letters(response, claim):
    outcome = {"C": Outcome.CORRECT, None: Outcome.FORMAT}.get(claim, Outcome.WRONG)
    found = grade_letter("C", response)
    assert (found.claim, found.outcome) == (claim, outcome)


@pytest.mark.parametrize(
    ("reply", "detail"),
    [
        ("Both name one city.\nVerdict: SAME", "judged_same"),
        ("They look the same at first. **Verdict:** different.\r\n", "judged_different"),
        ("SAME", "judged_same"),
        ("Verdict: SAME\nOn reflection, no.\nVerdict: DIFFERENT", "judged_different"),
        ("They are not the same.", "other_words"),
        ("Verdict: not the same", "other_words"),
        ("Verdict: SAME or DIFFERENT", "other_words"),
        ("<think>Verdict: SAME", "other_words"),
        ("", "other_words"),
    ],
)
def test_settling(reply, detail):
    settled = settle_appeal(grade("Mumbai", r"\boxed{Bombay}"), reply)
    assert (settled.detail, settled.claim) == (detail, "Bombay")
    assert (settled.outcome is Outcome.CORRECT) == (detail == "judged_same")
    assert (settled.appeal is None) == detail.startswith("judged")


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [("101_3", "wrong_complete"), ("101_{12}", "wrong_complete"), ("101_{2}", "correct_complete")],
)
def test_a_numeral_in_another_base_is_another_answer(answer, outcome):
    grade = grade_expression("101_2", f"\\boxed{{{answer}}}", None, appeals=False)
    assert grade.outcome == outcome
