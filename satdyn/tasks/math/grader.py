"""Grade a math answer: as text first, symbolically where that won't do, then by a judge."""

import re
from dataclasses import replace

from satdyn.settings import Message
from satdyn.tasks.contract import Grade, Outcome
from satdyn.tasks.math.answers import (
    NoAnswer,
    find_answer,
    is_integer,
    normalise,
    option_letter,
    option_value,
    split_unit,
)
from satdyn.tasks.math.symbolic import compare
from satdyn.traces.labels import conclusion

_SYMBOLIC = {
    "equal": (Outcome.CORRECT, "equivalent"),
    "different": (Outcome.WRONG, "not_equivalent"),
    "unparsed": (Outcome.FORMAT, "grader_cannot_parse"),
    "failed": (Outcome.FORMAT, "grader_failed"),
    "timeout": (Outcome.FORMAT, "grader_timeout"),
}
_WORDS = re.compile(r"[^\W\d_]{4,}(?:[ ,'-]+[^\W\d_]+)*")
# As programs and spreadsheets write numbers. 2e-1 is left to mean Euler's number.
_SCIENTIFIC = re.compile(r"(-?\d+(?:\.\d+)?)(?:E|e(?![-+][1-9]$))([-+]?\d{1,3})", re.ASCII)
_BASE = re.compile(r"-?\d[\dA-F.]*_\{?(\d{1,3})\}?")
_ROOT = re.compile(r"√ ?(\d+(?:\.\d+)?|[a-zπ]|\([^()]*\))")

_APPEAL = """\
Decide whether a student's final answer to a problem means the same as the reference answer. \
Take the reference as right, and do not solve the problem. Notation, order and simplification \
do not matter. An answer that leaves out a case, adds one or only approximates is different.

Problem:
{question}

Reference answer:
{gold}

Student's answer:
{answer}

Give your reason in a sentence or two. Then end with a line that starts with "Verdict:" and has \
one more word, which is either SAME or DIFFERENT."""
_VERDICT = re.compile(
    r"(?:\bverdict[\W_]{1,8}|^[*_ ]{0,4})(same|different)[*_.!\"' \r]*+$",
    re.IGNORECASE | re.MULTILINE,
)


def grade_expression(gold: str, response: str, question: str | None, *, appeals: bool) -> Grade:
    """With `appeals`, an answer that is neither confirmed nor plainly wrong may go to a judge."""
    try:
        answer = find_answer(response)
    except NoAnswer as reason:
        return Grade(Outcome.FORMAT, str(reason))
    grade = Grade(*_compare(gold, answer), normalise(answer))
    if not appeals or grade.outcome is Outcome.CORRECT or grade.detail == "other_integer":
        return grade
    text = _APPEAL.format(question=question or "(not recorded)", gold=gold, answer=answer)
    return replace(grade, appeal=[Message(role="user", content=text)])


def grade_letter(gold: str, response: str) -> Grade:
    try:
        letter = option_letter(find_answer(response), "D")
    except NoAnswer as reason:
        return Grade(Outcome.FORMAT, str(reason))
    if letter is None:
        return Grade(Outcome.FORMAT, "no_letter")
    if letter == gold:
        return Grade(Outcome.CORRECT, "same_letter", letter)
    return Grade(Outcome.WRONG, "other_letter", letter)


def settle_appeal(grade: Grade, reply: str) -> Grade:
    """The judge's last verdict decides. A reply with none leaves the grade and its appeal."""
    verdicts = _VERDICT.findall(conclusion(reply))
    if not verdicts:
        return grade
    if verdicts[-1].lower() == "same":
        return Grade(Outcome.CORRECT, "judged_same", grade.claim)
    return Grade(Outcome.WRONG, "judged_different", grade.claim)


def _compare(gold: str, answer: str) -> tuple[Outcome, str]:
    expected, claim = normalise(gold), normalise(answer)
    # As algebra, two words with the same letters would be one product.
    words = _WORDS.fullmatch(expected) and _WORDS.fullmatch(claim)
    if claim == expected or (words and claim.casefold() == expected.casefold()):
        return Outcome.CORRECT, "same_text"
    if option_letter(answer) == expected.strip("()"):
        return Outcome.CORRECT, "same_letter"
    if (value := option_value(answer)) != answer:
        return _compare(option_value(gold), value)
    if is_integer(claim) and is_integer(expected):
        return Outcome.WRONG, "other_integer"
    if words:
        return Outcome.WRONG, "other_words"
    # math-verify drops a numeral's base.
    if len({int(found[1]) for text in (claim, expected) if (found := _BASE.fullmatch(text))}) > 1:
        return Outcome.WRONG, "other_base"
    (gold, gold_unit), (answer, unit) = split_unit(gold), split_unit(answer)
    if gold_unit and unit and gold_unit.rstrip("s") != unit.rstrip("s"):
        return Outcome.WRONG, "other_unit"
    if normalise(gold) == normalise(answer):
        return Outcome.CORRECT, "equivalent"
    # math-verify's parser fails on a percent sign under the antlr that Hydra needs.
    return _SYMBOLIC[compare(_latex(gold, gold_unit), _latex(answer, unit))]


def _latex(value: str, unit: str) -> str:
    value = normalise(value) if is_integer(normalise(value)) else value
    if scientific := _SCIENTIFIC.fullmatch(value):
        value = f"{scientific[1]}\\times10^{{{int(scientific[2])}}}"
    value = _ROOT.sub(lambda root: f"\\sqrt{{{root[1]}}}", value)
    return f"\\frac{{{value}}}{{100}}" if unit == "%" else value
