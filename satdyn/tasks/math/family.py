"""Questions with one final answer: the user's own, and the base of the published sets."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from functools import cache
from typing import Any, ClassVar

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.tasks.contract import RIGHT_ANSWER, Control, Grade, Problem
from satdyn.tasks.math.boxes import LONGEST_ANSWER, reference_items
from satdyn.tasks.math.grader import grade_expression, settle_appeal
from satdyn.tasks.math.sources import rows_at
from satdyn.tasks.math.values.keys import vote_key
from satdyn.tasks.questions import QuestionFamily
from satdyn.tasks.rows import CommaNumber, MissingColumn, Row, is_missing

log = logging.getLogger(__name__)


class MathFamily(QuestionFamily):
    name: str = "math"

    prompts: ClassVar[Mapping[str, str]] = {
        "T0": "{question}\n\n{closing}",
        "generic_retry": (
            "An earlier attempt at this problem may have gone wrong. Solve it afresh, and check "
            "each step as you go.\n\n{question}\n\n{closing}"
        ),
        "_closing": "Work it out step by step, and end with your final answer inside \\boxed{}.",
    }
    arms = ("generic_retry",)
    controls: ClassVar = {"generic_retry": Control("a plain retry", weak=True)}
    row_fields = ("answer", "question")
    format_failures: ClassVar = {
        "no_answer": "They hold no box, and no sentence that states the answer.",
        "no_letter": "They name no one option.",
        "unclosed_box": "Their box is never closed.",
        "answer_too_long": "Their answer is too long to compare.",
        "answer_withdrawn": "They call their answer wrong, and give no other.",
        "conflicting_answers": "They seem to give two different answers.",
        "answer_in_prose": "Their answer is a sentence with no one value in it.",
        "ambiguous_notation": "Their answer can be read in two ways.",
        "unknown_unit": "Their answer has another unit than the reference.",
        "unsolved_equation": "The value ends an equation whose left side was not asked for.",
        "other_condition": "Their answer holds under other conditions than the reference.",
        "grader_cannot_parse": "The grader cannot read their answer as mathematics.",
        "grader_failed": "The grader failed while it compared their answer.",
        "grader_timeout": "Their answer takes too long to compare.",
    }
    details: ClassVar = {
        "same_text": "It is the right answer, but for typesetting.",
        "same_letter": "It names the right option.",
        "equivalent": "It equals the right answer, in another form.",
        "other_integer": "It is a whole number, and not the right one.",
        "other_letter": "It names another option than the right one.",
        "other_words": "It is in words, and they are not the right answer's.",
        "other_unit": "With its unit, it is another quantity than the right answer.",
        "other_base": "It differs from the right answer in its digits or its base.",
        "other_time": "It is another time of day than the right answer.",
        "not_equivalent": "It does not equal the right answer, in form or in value.",
        "judged_same": "The grader could not confirm it. A judge model found it right.",
        "judged_different": "The grader could not confirm it. A judge model found it wrong.",
    }
    # Whether an answer that cannot be confirmed may go to a judge model.
    appeals: ClassVar[bool] = True

    def fields(self, problem: Problem, earlier_claim: str | None) -> Mapping[str, str]:
        if "question" not in problem.data:
            raise UserError(
                f"The problem {problem.problem_id} was ingested without its question, so it cannot "
                "be asked again. Ingest rows that have a question column."
            )
        return {"question": problem.data["question"]}

    def grade(self, problem: Problem, answer: str) -> Grade:
        gold, question = problem.data["answer"], problem.data.get("question")
        return grade_expression(gold, answer, question, appeals=self.appeals)

    def vote_key(self, claim: str) -> str:
        return vote_key(claim)

    def settle(self, grade: Grade, reply: str) -> Grade:
        return settle_appeal(grade, reply)

    def read_problem(self, row: Mapping[str, Any]) -> Problem:
        answer, last_item = reference_items(cell(row, "answer") or "")
        question = cell(row, "question")
        if not answer:
            raise UserError("the answer is empty. Every question needs its right answer.")
        if len(answer) > LONGEST_ANSWER:
            raise UserError(
                f"the answer has over {LONGEST_ANSWER} characters. Give the final answer alone."
            )
        problem_id = cell(row, "problem_id") or (question and digest(question))
        if not problem_id:
            # Merging two questions only widens intervals. Splitting one would leak it across folds.
            # Stored rows are named by the last box alone, so that names them still.
            problem_id = f"answer-{digest(last_item)}"
            _warn_of_nameless_questions()
        # A table with one blank level writes the others as 1.0.
        level = re.sub(r"^(\d+)\.0+$", r"\1", _optional(row, "level") or "") or None
        return Problem(
            problem_id=problem_id,
            data={"answer": answer} | ({"question": question} if question else {}),
            level=int(level) if level and level.isdecimal() else level,
            group=_optional(row, "group"),
        )

    def export(self, problem: Problem) -> dict[str, Any]:
        return {key: problem.data[key] for key in ("question", "answer") if key in problem.data}

    def describe(self, settings: Mapping[str, Any]) -> str:
        return "A response's final answer is correct if it is equivalent to the reference answer."

    def explain(self, problem: Problem, grade: Grade) -> Mapping[str, Sequence[str]]:
        return {RIGHT_ANSWER: [problem.data["answer"]]}

    def _load(self, seed: int) -> Iterator[Problem]:
        if self.path is None:
            raise UserError(
                f"task={self.name} takes your own questions: add task.path=FILE, with the columns "
                "question and answer. The published sets are aime, aime24, aime25, gpqa, omnimath."
            )
        seen: dict[str, Problem] = {}
        for row in rows_at(self.path.expanduser()):
            question, answer = column(row, "question", "problem"), column(row, "answer")
            if question is None:
                raise UserError(f"{row.where}: the question is empty.")
            with _name_row_in_errors(row):
                ids = (cell(row.values, name) for name in ("problem_id", "id", "problem id"))
                known_as = next(filter(None, ids), None)
                given = {"question": question, "answer": answer, "problem_id": known_as}
                problem = self.read_problem(row.values | given)
            if seen.setdefault(problem.problem_id, problem) != problem:
                raise UserError(
                    f"{row.where} has the id or question of an earlier row, but differs from it. "
                    "Remove one, or give each its own problem_id."
                )
        yield from seen.values()


@cache
def _warn_of_nameless_questions() -> None:
    log.warning(
        "Rows with neither a question nor a problem_id count as one question where their answers "
        "are equal. To tell them apart, ingest them again with columns.question=NAME or "
        "columns.problem_id=NAME."
    )


@contextmanager
def _name_row_in_errors(row: Row) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{row.where}: {error}") from None


def column(row: Row, *names: str) -> str | None:
    """The cell under the first of `names` that the row has. It must have one."""
    for name in names:
        if name in row.values:
            with _name_row_in_errors(row):
                return cell(row.values, name)
    raise MissingColumn(row.where, names[0], row.values)


def _optional(values: Mapping[str, Any], name: str) -> str | None:
    return None if is_missing(values.get(name)) else cell(values, name)


def cell(values: Mapping[str, Any], name: str) -> str | None:
    """A value as trimmed text, or None where it is absent or blank."""
    value = values.get(name)
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    if isinstance(value, list | dict | bytes):
        raise UserError(f"the {name} must be text or a number, not a {type(value).__name__}.")
    if isinstance(value, CommaNumber) and name == "answer":
        raise value.refusal(name)
    if isinstance(value, float):
        # Python writes 1e-07, where LaTeX reads Euler's number.
        value = None if value != value else f"{Decimal(repr(value)).normalize():f}"
    return None if value is None else str(value).replace("\r\n", "\n").strip() or None
