"""What ingest must know of rollouts to number them and link them, without their text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from satdyn.errors import UserError
from satdyn.study.ingest.fields import reference
from satdyn.study.records import Rollout, Task
from satdyn.tasks.contract import Problem


class UnknownParent(UserError):
    """Another file of the folder may yet bring it."""


@dataclass(slots=True, eq=False)
class Entry:
    id: str
    source_id: str | None
    task: Task
    problem: Problem
    model: str
    condition: str
    sample: int | None
    text_hash: str
    scored: bool
    where: str = ""
    # What the row calls its parent, and the entry that this turns out to be.
    parent_name: str | None = None
    parent: "Entry | None" = None

    @classmethod
    def of(cls, r: Rollout) -> "Entry":
        text = r.text_hash(), r.line_scores is not None
        return cls(r.id, r.source_id, r.task, r.problem, r.model, r.condition, r.sample, *text)

    @property
    def unit(self) -> tuple[str, str, str]:
        return self.model, self.problem.problem_id, self.condition


class _Names:
    """Entries by the id that their rows gave them."""

    def __init__(self) -> None:
        # Keyed by id and model, with the problem_id and with None in its place.
        self._entries: dict[tuple[str | None, str, str | None], list[Entry]] = defaultdict(list)

    def add(self, entry: Entry) -> None:
        if entry.source_id is not None:
            for problem_id in (entry.problem.problem_id, None):
                self._entries[reference(entry.source_id), entry.model, problem_id].append(entry)

    def parents(self, row: Entry, *, anywhere: bool) -> list[Entry]:
        """Those that `row` may mean: under its own problem_id, or under any."""
        problem_id = None if anywhere else row.problem.problem_id
        return self._entries.get((row.parent_name, row.model, problem_id), [])


class Ledger:
    """The rollouts that the study holds of one task."""

    def __init__(self, same_problem: Callable[[Problem, Problem], bool]) -> None:
        self._same_problem = same_problem
        self.entries: dict[str, Entry] = {}
        self._names = _Names()
        self._samples: dict[tuple[str, str, str], set[int | None]] = defaultdict(set)

    def add(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            self.entries[entry.id] = entry
            self._samples[entry.unit].add(entry.sample)
            self._names.add(entry)

    def adds_to(self, row: Entry) -> bool:
        """Whether a row that the study holds now has scores, or another answer or level."""
        stored = self.entries[row.id]
        return (
            row.scored > stored.scored
            or row.problem.level not in (None, stored.problem.level)
            or not self._same_problem(row.problem, stored.problem)
        )

    def link(self, rows: Sequence[Entry]) -> None:
        """Find the parent of each new row: among these rows first, then in the study."""
        local = _Names()
        for row in rows:
            local.add(self.entries.get(row.id, row))
        for row in rows:
            if row.parent_name is not None and row.id not in self.entries:
                row.parent = self._parent(row, local)
        rooted: set[Entry] = set()
        for row in rows:
            line: dict[Entry, None] = {}
            while row.parent and row not in rooted:
                if row in line:
                    raise UserError(f"{row.where}: parent_id leads back to this very row.")
                line[row] = None
                row = row.parent
            for child in reversed(line):
                # A rerun need not repeat its parent's level or group.
                child.task, child.problem = row.task, row.problem
            rooted.update(line)

    def _parent(self, row: Entry, local: _Names) -> Entry:
        name = row.parent_name or ""
        stored = self.entries.get(name)
        # Ids may start again for each problem and in each file, so the nearest row counts.
        places = (
            local.parents(row, anywhere=False),
            self._names.parents(row, anywhere=False),
            local.parents(row, anywhere=True),
            self._names.parents(row, anywhere=True),
            [stored] if stored and stored.model == row.model else [],
        )
        named = False
        for place in places:
            found = [other for other in place if other is not row]
            named = named or bool(found)
            if fitting := [o for o in found if self._same_problem(o.problem, row.problem)]:
                break
        if not named:
            own = name == reference(row.source_id or "")
            fault = "is the row's own id" if own else f"is the id of no row of {row.model}"
            raise UnknownParent(
                f"{row.where}: parent_id {name} {fault}. Ingest the parent first or in the same "
                "file, under the same model and task."
            )
        if not fitting:
            raise UserError(f"{row.where}: its parent {name} is on another problem.")
        if len(fitting) > 1:
            raise UserError(
                f"{row.where}: parent_id {name} is the id of {len(fitting)} rows. Make the ids "
                "unique, or give the parent's rollout_id."
            )
        return fitting[0]

    def number(self, new: Sequence[Entry]) -> None:
        """Give each row without a sample the lowest that its model, problem and condition lack."""
        given = {(row.unit, row.sample) for row in new if row.sample is not None}
        following: dict[tuple[str, str, str], int] = {}
        for row in new:
            if row.sample is None:
                unit = row.unit
                sample = following.get(unit, 0)
                while sample in self._samples[unit] or (unit, sample) in given:
                    sample += 1
                row.sample, following[unit] = sample, sample + 1


class Runs:
    """Counts equal rows across the files of one folder.

    Two runs may well give the same short answer, and both count. But a file whose rows are all
    in another one is a copy, an export or a checkpoint of that run, and adds nothing to it.
    """

    def __init__(self) -> None:
        self._runs: list[Counter[str]] = []
        self._total: Counter[str] = Counter()

    def before(self, contents: Counter[str]) -> dict[str, int]:
        """How often each content occurs in the runs other than this file's."""
        counts = {content: self._total[content] for content in contents if content in self._total}
        if counts and any(_within(contents, run) for run in self._runs):
            return {}
        for run in self._runs if counts else ():
            if _within(run, contents):
                counts |= {content: counts[content] - run[content] for content in run}
        return counts

    def add(self, contents: Counter[str]) -> None:
        if not self._total.keys().isdisjoint(contents):
            if any(_within(contents, run) for run in self._runs):
                return
            for run in [run for run in self._runs if _within(run, contents)]:
                self._runs.remove(run)
                self._total.subtract(run)
        self._runs.append(contents)
        self._total.update(contents)


def _within(part: Counter[str], whole: Counter[str]) -> bool:
    return all(whole[content] >= count for content, count in part.items())
