"""Which stored rollouts a later form of their problem regrades, and which it leaves out.

With the same id and text, the latest answer grades. Where a question's text has changed, the
rollouts of the earlier text are outdated. Ingested rows have a rule of their own.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import orjson

from satdyn.study.records import Correction, Rollout, Task, task_of
from satdyn.tasks.contract import Family, Problem
from satdyn.tasks.questions import QuestionFamily
from satdyn.tasks.registry import stored_family


class Form(NamedTuple):
    """A problem as it stood at some time."""

    time: float
    seed: int | None
    problem: Problem


class Asking(NamedTuple):
    """The form in which a rollout was asked its problem."""

    task: Task
    problem_id: str
    seed: int | None
    problem_hash: int


@dataclass(slots=True)
class _Asked:
    """The rollouts of one form of a problem."""

    time: float
    ids: list[str]


@dataclass
class History:
    """The forms in which a study has met one problem."""

    task: Task
    # By seed and a hash of the problem, so that no problem is held in memory.
    asked: dict[tuple[int | None, int], _Asked] = field(default_factory=dict)
    corrections: list[Form] = field(default_factory=list)

    def hashes(self) -> set[int]:
        stored = {problem for _, problem in self.asked}
        return stored | {_hash(form.problem) for form in self.corrections}


class Histories:
    """Of every problem that a run has asked. `read` gives a rollout as it is stored."""

    def __init__(self, read: Callable[[str], Rollout]) -> None:
        self._read = read
        self._by_task: dict[bytes, dict[str, History]] = defaultdict(dict)
        self._tasks: dict[bytes, Task] = {}

    def asking(self, record: Rollout) -> Asking:
        task = self._tasks.setdefault(_key(record.task), record.task)
        return Asking(task, record.problem.problem_id, record.seed, _hash(record.problem))

    def add_rollout(self, rollout_id: str, time: float, asking: Asking) -> None:
        history = self._history(asking.task, asking.problem_id)
        asked = history.asked.setdefault((asking.seed, asking.problem_hash), _Asked(time, []))
        asked.time = min(asked.time, time)
        asked.ids.append(rollout_id)

    def add_correction(self, record: Correction) -> None:
        self._history(record.task, record.problem.problem_id).corrections.append(_form(record))

    def _history(self, task: Task, problem_id: str) -> History:
        histories = self._by_task[_key(task)]
        if problem_id not in histories:
            histories[problem_id] = History(task)
        return histories[problem_id]

    def tasks(self) -> list[Task]:
        return [next(iter(each.values())).task for each in self._by_task.values() if each]

    def problems(self, task: Task) -> Iterator[Problem]:
        """Each form of each of the task's problems that has rollouts."""
        for history in self._by_task[_key(task)].values():
            yield from (form.problem for form, _ in self._asked(history))

    def changed(self) -> dict[str, Problem | None]:
        """By rollout id: the problem that now grades it, or None if it is outdated."""
        found: dict[str, Problem | None] = {}
        for histories in self._by_task.values():
            for history in histories.values():
                if len(history.hashes()) > 1:
                    family = stored_family(history.task.name, history.task.target)
                    found |= _changed(family, self._asked(history), history.corrections)
        return found

    def corrections(
        self, family: Family, problems: Iterable[Problem], seed: int
    ) -> list[Correction]:
        """What must be stored for these to be the forms that count."""
        needed = []
        for problem in problems:
            task = task_of(family, problem)
            history = self._by_task[_key(task)].get(problem.problem_id)
            if history is None or history.hashes() == {_hash(problem)}:
                continue
            # Through JSON, as the stored ones have been.
            problem = Problem.model_validate_json(problem.model_dump_json())
            asked, known = self._asked(history), history.corrections
            # Clocks differ between machines, and this one must count as the latest.
            latest = max(form.time for form in [*known, *(form for form, _ in asked)])
            record = Correction(task=task, seed=seed, problem=problem)
            record = record.model_copy(update={"time": max(record.time, latest + 0.001)})
            if _changed(family, asked, known) != _changed(family, asked, [*known, _form(record)]):
                needed.append(record)
        return needed

    def _asked(self, history: History) -> list[tuple[Form, list[str]]]:
        return [
            (Form(asked.time, seed, self._read(asked.ids[0]).problem), asked.ids)
            for (seed, _), asked in history.asked.items()
        ]


def _changed(
    family: Family, asked: list[tuple[Form, list[str]]], corrections: list[Form]
) -> dict[str, Problem | None]:
    forms = sorted([*(form for form, _ in asked), *corrections], key=lambda form: form.time)
    questions = family if isinstance(family, QuestionFamily) else None

    def text(form: Form) -> tuple[object, ...]:
        # A generated problem's id may mean another problem under another seed.
        return dict(family.fields(form.problem, None)), None if questions else form.seed

    texts = list(map(text, forms))
    found: dict[str, Problem | None] = {}
    for form, ids in asked:
        own = text(form)
        latest = [each for each, theirs in zip(forms, texts, strict=True) if theirs == own][
            -1
        ].problem
        if questions and questions.wording(latest) != questions.wording(forms[-1].problem):
            found |= dict.fromkeys(ids)
        elif latest != form.problem:
            found |= dict.fromkeys(ids, latest)
    return found


def _form(record: Correction) -> Form:
    return Form(record.time, record.seed, record.problem)


def _key(task: Task) -> bytes:
    return orjson.dumps([task.name, task.variant], option=orjson.OPT_SORT_KEYS)


def _hash(problem: Problem) -> int:
    return hash(problem.model_dump_json())
