"""Families whose problems are a list of questions that someone wrote, and may go on editing."""

import logging
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.tasks.contract import Family, Problem, Selection

log = logging.getLogger(__name__)

# The key of `Family.variant` that names a local set.
SET = "questions"


class QuestionFamily(Family):
    """`Problem.data` holds `answer`, `question` if known, and `set` for a local set's name.

    An id names one question whatever the seed, so other text under it is a rewording.
    """

    # A file of questions, or a folder of such files.
    path: Path | None = None

    @abstractmethod
    def _load(self, seed: int) -> Iterable[Problem]: ...

    def wording(self, problem: Problem) -> str:
        """A hash of what is asked that is the same under every seed."""
        return digest(problem.data.get("question"))

    def questions(self, seed: int) -> list[Problem]:
        """All of them, in the order given."""
        problems = list(self._load(seed))
        if not problems:
            raise UserError(f"task.path={self.path} holds no questions.")
        if self.path is None:
            return problems
        asked = sorted((each.problem_id, self.wording(each)) for each in problems)
        return in_set(problems, f"{self.path.expanduser().absolute().stem}-{digest(asked)[:6]}")

    def problems(self, selection: Selection) -> list[Problem]:
        return self.select(self.questions(selection.seed), selection)

    def variant(self, problem: Problem) -> dict[str, Any]:
        return {SET: problem.data["set"]} if "set" in problem.data else {}

    def select(self, problems: list[Problem], selection: Selection) -> list[Problem]:
        by_level = defaultdict(list)
        for problem in problems:
            by_level[problem.level].append(problem)
        for level in selection.levels or ():
            if level not in by_level:
                known = ", ".join(str(key) for key in by_level if key is not None)
                fix = f"Its levels are {known}." if known else "It has no levels: leave level out."
                raise UserError(f"The task {self.name} has no level {level}. {fix}")
        chosen = [by_level[level] for level in dict.fromkeys(selection.levels or by_level)]
        if selection.per_level and min(map(len, chosen)) < selection.per_level:
            log.warning(
                "problems=%d is more than the task %s has; taking all.",
                selection.per_level,
                self.name,
            )
        return [problem for level in chosen for problem in level[: selection.per_level]]


def in_set(problems: Iterable[Problem], name: str) -> list[Problem]:
    return [each.model_copy(update={"data": each.data | {"set": name}}) for each in problems]
