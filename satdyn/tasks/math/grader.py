"""Grade a math or multiple-choice answer, and put what cannot be confirmed to a judge."""

import re
from dataclasses import replace

from satdyn.settings import Message
from satdyn.tasks.contract import Grade, Outcome
from satdyn.tasks.math.answers import find_answer
from satdyn.tasks.math.boxes import LONGEST_ANSWER, NoAnswer
from satdyn.tasks.math.choices import option_letter
from satdyn.tasks.math.notation import normalise
from satdyn.tasks.math.values.equivalence import match
from satdyn.tasks.math.values.question import Question
from satdyn.traces.labels import conclusion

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
        # A bare word may be a remark or an answer. One that is the reference is an answer.
        if len(response) > LONGEST_ANSWER or normalise(response).lower() != normalise(gold).lower():
            return Grade(Outcome.FORMAT, str(reason))
        answer = response
    asked = Question(question, context=response[-LONGEST_ANSWER:])
    grade = Grade(*match(gold, answer, asked), normalise(answer))
    if not appeals or grade.outcome is Outcome.CORRECT or grade.detail == "other_integer":
        return grade
    text = _APPEAL.format(question=question or "(not recorded)", gold=gold, answer=answer)
    return replace(grade, appeal=[Message(role="user", content=text)])


def grade_letter(gold: str, response: str) -> Grade:
    try:
        letter = option_letter(find_answer(response, choice=True), "D")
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
