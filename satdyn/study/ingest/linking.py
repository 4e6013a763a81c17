"""Link ingested reruns to their parents and number the samples, with no text in memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from satdyn.errors import UserError
from satdyn.study.ingest.fields import reference
from satdyn.study.records import Rollout, Task
from satdyn.tasks.contract import Problem

# A model, problem_id and condition: the rollouts of one cell are its samples.
Cell = tuple[str, str, str]


class UnknownParent(UserError):
    """Another file of the folder may yet bring the parent."""


@dataclass(slots=True, eq=False)
class Header:
    """A rollout without its text."""

    id: str
    source_id: str | None
    task: Task
    problem: Problem
    model: str
    condition: str
    sample: int | None
    text_hash: str
    has_scores: bool
    # The file and line, for messages.
    where: str = ""
    # The row's parent_id as written, and the rollout that it turns out to mean.
    parent_name: str | None = None
    parent: "Header | None" = None

    @classmethod
    def of(cls, r: Rollout) -> "Header":
        text = r.text_hash(), r.line_scores is not None
        return cls(r.id, r.source_id, r.task, r.problem, r.model, r.condition, r.sample, *text)

    @property
    def cell(self) -> Cell:
        return self.model, self.problem.problem_id, self.condition


class _BySourceId:
    """Rollouts by their rows' own id and model: under their problem_id, and under None."""

    def __init__(self) -> None:
        self._headers: dict[tuple[str | None, str, str | None], list[Header]] = defaultdict(list)

    def add(self, header: Header) -> None:
        if header.source_id is not None:
            for problem_id in (header.problem.problem_id, None):
                self._headers[reference(header.source_id), header.model, problem_id].append(header)

    def named_by(self, child: Header, problem_id: str | None) -> list[Header]:
        return self._headers.get((child.parent_name, child.model, problem_id), [])


class StoredRollouts:
    """The rollouts that the study holds of one task."""

    def __init__(self, same_problem: Callable[[Problem, Problem], bool]) -> None:
        self.by_id: dict[str, Header] = {}
        self._by_source_id = _BySourceId()
        self._samples: dict[Cell, set[int | None]] = defaultdict(set)
        self._same_problem = same_problem

    def add(self, header: Header) -> None:
        self.by_id[header.id] = header
        self._by_source_id.add(header)
        self._samples[header.cell].add(header.sample)

    def differs(self, header: Header) -> bool:
        """Whether a stored rollout has come again with scores, or another answer or level."""
        stored = self.by_id[header.id]
        return (
            (header.has_scores and not stored.has_scores)
            or header.problem.level not in (None, stored.problem.level)
            or not self._same_problem(header.problem, stored.problem)
        )

    def link(self, headers: Sequence[Header]) -> None:
        """Give each new rerun of one file its parent, and its root's task and problem."""
        in_file = _BySourceId()
        for header in headers:
            in_file.add(self.by_id.get(header.id, header))
        for header in headers:
            if header.parent_name is not None and header.id not in self.by_id:
                header.parent = self._parent(header, in_file)
        _inherit_problems(headers)

    def _candidates(self, child: Header, in_file: _BySourceId) -> Iterator[list[Header]]:
        """What a parent_id may mean, nearest first: ids may restart in each problem and file."""
        for problem_id in (child.problem.problem_id, None):
            yield in_file.named_by(child, problem_id)
            yield self._by_source_id.named_by(child, problem_id)
        stored = self.by_id.get(child.parent_name or "")
        if stored and stored.model == child.model:
            yield [stored]

    def _parent(self, child: Header, in_file: _BySourceId) -> Header:
        name, name_exists = child.parent_name, False
        for candidates in self._candidates(child, in_file):
            others = [other for other in candidates if other is not child]
            parents = [o for o in others if self._same_problem(o.problem, child.problem)]
            if len(parents) == 1:
                return parents[0]
            if parents:
                raise UserError(
                    f"{child.where}: parent_id {name} is the id of {len(parents)} rows. Make the "
                    "ids unique, or give the parent's rollout_id."
                )
            name_exists |= bool(others)
        if name_exists:
            raise UserError(f"{child.where}: its parent {name} is on another problem.")
        is_own = name == reference(child.source_id or "")
        fault = "is the row's own id" if is_own else f"is the id of no row of {child.model}"
        raise UnknownParent(
            f"{child.where}: parent_id {name} {fault}. Ingest the parent first or in the same "
            "file, under the same model and task."
        )

    def number_samples(self, new: Sequence[Header]) -> None:
        """Give each rollout without a sample number the lowest that its cell lacks."""
        given = {(header.cell, header.sample) for header in new}
        lowest_free: dict[Cell, int] = defaultdict(int)
        for header in new:
            if header.sample is None:
                cell, sample = header.cell, lowest_free[header.cell]
                while sample in self._samples[cell] or (cell, sample) in given:
                    sample += 1
                header.sample, lowest_free[cell] = sample, sample + 1


def _inherit_problems(headers: Iterable[Header]) -> None:
    """A rerun takes its root's task and problem, since its row may lack the level or group."""
    done: set[Header] = set()
    for header in headers:
        chain: set[Header] = set()
        ancestor = header
        while ancestor.parent and ancestor not in done:
            if ancestor in chain:
                raise UserError(f"{ancestor.where}: parent_id leads back to this very row.")
            chain.add(ancestor)
            ancestor = ancestor.parent
        for rerun in chain:
            rerun.task, rerun.problem = ancestor.task, ancestor.problem
        done |= chain
