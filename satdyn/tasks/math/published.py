"""The question sets of The Shape of Overthinking: AIME 2024 and 2025, GPQA Diamond, Omni-MATH."""

import logging
import re
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.tasks.contract import Grade, Problem
from satdyn.tasks.math.choices import option_letter
from satdyn.tasks.math.family import MathFamily, cell, column
from satdyn.tasks.math.grader import grade_letter
from satdyn.tasks.math.sources import HubSet, rows_at
from satdyn.tasks.questions import SET
from satdyn.tasks.rows import Row

log = logging.getLogger(__name__)

_AIME24 = HubSet("HuggingFaceH4/aime_2024", 30)
_AIME25 = HubSet("opencompass/AIME2025", 30)
_GPQA_OPTIONS = ("correct answer", "incorrect answer 1", "incorrect answer 2", "incorrect answer 3")
_LISTED = re.compile(r"(.*)\n\nA\) (.*?)\nB\) (.*?)\nC\) (.*?)\nD\) (.*)", re.DOTALL)


class Published(MathFamily):
    """A set on the hub. `path` is a local copy to use instead."""

    sets: ClassVar[tuple[HubSet, ...]]

    def describe(self, settings: Mapping[str, Any]) -> str:
        names = " and ".join(each.repository for each in self.sets)
        copy = ", read from a local copy" if SET in settings else ""
        source = f"The task's questions are published as {names} on the Hugging Face Hub{copy}."
        return f"{source} {super().describe(settings)}"

    def _load(self, seed: int) -> Iterator[Problem]:
        paths = [self.path.expanduser()] if self.path else [each.download() for each in self.sets]
        rows = [row for path in paths for row in rows_at(path, self.sets[0].part)]
        # Users cannot mend a published set, so a blank or repeated row is left out, not refused.
        problems: dict[str, Problem] = {}
        for row in rows:
            if problem := self._problem(row, seed):
                problems.setdefault(problem.problem_id, problem)
        published = sum(each.n_rows for each in self.sets)
        if problems and len(problems) != published:
            log.warning(
                "%s: %d distinct questions with an answer in %d rows; the published set has %d.",
                *(self.name, len(problems), len(rows), published),
            )
        yield from problems.values()

    def _problem(self, row: Row, seed: int) -> Problem | None:
        question, answer = column(row, "question", "problem"), column(row, "answer")
        if question is None or answer is None:
            return None
        return Problem(problem_id=digest(question), data={"answer": answer, "question": question})


class Aime(Published):
    """Both years as one corpus. Answers are integers, so there is nothing for a judge to do."""

    name: str = "aime"
    sets: ClassVar[tuple[HubSet, ...]] = (_AIME24, _AIME25)
    appeals = False


class Aime24(Aime):
    name: str = "aime24"
    sets = (_AIME24,)


class Aime25(Aime):
    name: str = "aime25"
    sets = (_AIME25,)


class OmniMath(Published):
    name: str = "omnimath"
    sets = (HubSet("KbsdJames/Omni-MATH", 4428),)


class Gpqa(Published):
    """Multiple choice. The stored question lists the options, and the answer is a letter."""

    name: str = "gpqa"
    sets = (HubSet("Idavidrein/gpqa", 198, part="diamond"),)
    confidential = True
    prompts: ClassVar[Mapping[str, str]] = {
        **MathFamily.prompts,
        "_closing": (
            "Work it out step by step, and end with the letter of the right option, and nothing "
            "else, inside \\boxed{}."
        ),
    }

    def grade(self, problem: Problem, answer: str) -> Grade:
        return grade_letter(problem.data["answer"], answer)

    def wording(self, problem: Problem) -> str:
        """A seed shuffles the options, so their order is no part of it. The right one is."""
        parts = _LISTED.fullmatch(problem.data.get("question", ""))
        if parts is None:
            return super().wording(problem)
        question, *options = parts.groups()
        return digest(question, sorted(options), options["ABCD".index(problem.data["answer"])])

    def read_problem(self, row: Mapping[str, Any]) -> Problem:
        letter = option_letter(super().read_problem(row).data["answer"], "D")
        if letter is None:
            raise UserError(
                f"with task={self.name} the answer is the letter of the right option, A to D. "
                "For answers that are written out, use task=math."
            )
        return super().read_problem({**row, "answer": letter})

    def _problem(self, row: Row, seed: int) -> Problem | None:
        question = column(row, "question")
        options = [column(row, name) for name in _GPQA_OPTIONS]
        if question is None or None in options:
            return None
        order = sorted(range(len(options)), key=lambda option: digest(seed, question, option))
        listed = "\n".join(f"{a}) {options[i]}" for a, i in zip("ABCD", order, strict=True))
        return Problem(
            problem_id=cell(row.values, "record id") or digest(question),
            data={"answer": "ABCD"[order.index(0)], "question": f"{question}\n\n{listed}"},
        )
