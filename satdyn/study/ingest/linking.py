"""Link ingested reruns to their parents and number the samples, with no text in memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.study.ingest.fields import no_text, reference
from satdyn.study.records import Rollout, Task
from satdyn.tasks.contract import Problem
from satdyn.tasks.rows import is_missing

UNNAMED = "unnamed"
# A text of this many characters is a trace, which two samples hardly share, and no bare answer.
LONG_CHARS = 500

# A model, problem_id and condition: the rollouts of one cell are its samples.
Cell = tuple[str, str, str]
# A model's name, problem_id, the row's id and condition.
Slot = tuple[str, str | None, str | None, str]


class UnknownParent(UserError):
    """Another file of the folder may yet bring the parent."""


@dataclass(slots=True, eq=False)
class Header:
    """A rollout without its text."""

    id: str
    source_id: str | None
    task: Task
    problem: Problem
    answer_key: str
    # The model's name, and the cells that follow it in its label.
    name: str
    variant: dict[str, str]
    condition: str
    sample: int | None
    is_rerun: bool
    text_hash: str
    # The hash that the text's row has today. Format 1 stored R's NA as reasoning.
    text_key: str
    is_long: bool
    is_empty: bool
    has_prompt: bool
    # Its n_tokens, given claim and given grade.
    details: tuple[int | None, str | None, bool | None]
    # What an API called its reply.
    reply_id: str | None
    # A hash of all in its row that is part of the identity. Empty where that is not known.
    content: str = ""
    # The rest is known only of the rows that are being read. The file and line, for messages:
    where: str = ""
    # The fields of the problem that the row gave.
    gave: frozenset[str] = frozenset()
    # A hash of what was asked, which a failed request has too.
    request: str = ""
    # The row's parent_id as written, and the rollout that it turns out to mean.
    parent_name: str | None = None
    parent: "Header | None" = None

    @classmethod
    def of(cls, rollout: Rollout, answer_key: str) -> "Header":
        text_hash, reasoning = rollout.text_hash(), rollout.reasoning
        return cls(
            id=rollout.id,
            source_id=rollout.source_id,
            task=rollout.task,
            problem=rollout.problem,
            answer_key=answer_key,
            name=rollout.model.removesuffix(label("", rollout.variant)),
            variant=rollout.variant,
            condition="T0" if is_missing(rollout.condition) else rollout.condition,
            sample=rollout.sample,
            is_rerun=rollout.parent_id is not None,
            text_hash=text_hash,
            text_key=digest(None, rollout.response)
            if reasoning and no_text(reasoning)
            else text_hash,
            is_long=len(rollout.response) + len(reasoning or "") >= LONG_CHARS,
            is_empty=is_missing(rollout.response) and no_text(reasoning),
            has_prompt=bool(rollout.prompt or rollout.messages),
            details=(rollout.n_tokens, rollout.given_claim, rollout.given_correct),
            reply_id=rollout.made_with.get("reply_id"),
        )

    @property
    def model(self) -> str:
        return label(self.name, self.variant)

    @property
    def slot(self) -> Slot:
        return self.name, self.problem.problem_id, self.source_id, self.condition

    @property
    def cell(self) -> Cell:
        return self.model, self.problem.problem_id, self.condition


def label(name: str, variant: Mapping[str, str]) -> str:
    if not variant:
        return name
    return f"{name} ({', '.join(f'{column}={value}' for column, value in variant.items())})"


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
        self._of_any_model: dict[str, list[Header]] = defaultdict(list)
        self._samples: dict[Cell, set[int | None]] = defaultdict(set)
        self._same_problem = same_problem

    def add(self, header: Header) -> None:
        self.by_id[header.id] = header
        self._by_source_id.add(header)
        self._samples[header.cell].add(header.sample)
        if header.source_id is not None:
            self._of_any_model[header.source_id].append(header)

    def rename(self, stored: Header, row: Header) -> None:
        """Give a stored rollout the names that its row has now."""
        renamed = (stored.model, stored.source_id) != (row.model, row.source_id)
        stored.name, stored.variant, stored.source_id = row.name, row.variant, row.source_id
        stored.answer_key = stored.answer_key if stored.is_rerun or not row.gave else row.answer_key
        if renamed:
            self.add(stored)

    def with_source_id(self, source_id: str) -> list[Header]:
        return self._of_any_model.get(source_id, [])

    def link(self, headers: Sequence[Header]) -> None:
        """Give each new rerun of one file its parent, and its root's task and problem."""
        in_file = _BySourceId()
        for header in headers:
            in_file.add(header)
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
