"""A task's levels from the easiest up, and the problems of each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from satdyn.errors import UserError
from satdyn.study.index import Index
from satdyn.study.records import Record
from satdyn.tasks.contract import Family, Problem, Selection
from satdyn.tasks.questions import QuestionFamily
from satdyn.workflows.common.problems import choose_problems

Level = int | str


class Levels:
    """`keep` gets what the study must store before the problems are asked."""

    def __init__(
        self, family: Family, seed: int, index: Index, keep: Callable[[list[Record]], None]
    ) -> None:
        self._family, self._seed, self._index, self._keep = family, seed, index, keep
        self.problems = cache(self._problems)
        # A list of questions is read once. Other problems are drawn only when their turn comes.
        self._questions: dict[Level, list[Problem]] = defaultdict(list)
        records: list[Record] = []
        if isinstance(family, QuestionFamily):
            questions, records = choose_problems(family, Selection(seed=seed), index)
            for question in questions:
                if question.level is not None:
                    self._questions[question.level].append(question)
        if next(iter(self), None) is None:
            raise UserError(
                f"level=frontier needs levels, and these problems of the task {family.name} have "
                "none. Leave level out."
            )
        keep(records)

    def __iter__(self) -> Iterator[Level]:
        if isinstance(self._family, QuestionFamily):
            return iter(_by_number(self._questions))
        return self._family.ordered_levels(self._seed)

    def _problems(self, level: Level, count: int | None) -> list[Problem]:
        if self._questions:
            return self._questions[level][:count]
        selection = Selection((int(level),), count, self._seed)
        problems, records = choose_problems(self._family, selection, self._index)
        self._keep(records)
        return problems


def _by_number(levels: Iterable[Level]) -> list[Level]:
    """3, 4.5 and "Level 5" have an order. "easy" and "algebra 1" beside "geometry 1" have none."""
    split = {level: re.split(r"([0-9]+(?:\.[0-9]+)?)", str(level)) for level in levels}
    forms = {tuple(parts[::2]) for parts in split.values()}
    if len(forms) > 1 or any(len(form) != 2 for form in forms):
        named = ", ".join(map(str, list(split)[:8]))
        raise UserError(
            f"level=frontier cannot tell which of the levels {named} is the easiest. "
            "Number them in the column level, with 1 for the easiest."
        )
    return sorted(split, key=lambda level: float(split[level][1]))
