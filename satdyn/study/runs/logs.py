"""What each run stored, from one pass over the raw files that keeps no trace in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from sys import intern
from typing import NamedTuple, TypeVar

from satdyn.study.corrections import Asking, Histories
from satdyn.study.raw import Place
from satdyn.study.records import (
    Failure,
    Judgement,
    Labels,
    ParseSettings,
    Pin,
    Plan,
    QuestionList,
    Record,
    Retraction,
    Rollout,
    Run,
    Undo,
    UsedDetector,
)
from satdyn.tasks.contract import Origin

# Later runs rely on these without storing them again, so no retraction takes them.
LASTING = (Pin, QuestionList, UsedDetector, Retraction, Undo)

Kind = TypeVar("Kind")
# A parent's id, and the hash of its text.
Parent = tuple[str, str | None]


class Copy(NamedTuple):
    """One record of a rollout, without its text. Of the copies with one id, the least counts."""

    time: float
    place: Place
    id: str
    task: str
    target: str
    model: str
    n_tokens: int | None
    revised: bool
    parent: Parent | None
    # None for an ingested rollout, and for one with a parent.
    asking: Asking | None


@dataclass
class RunLog:
    # None for a run of format 1 that stored only a pin or settings.
    run: Run | None = None
    rollouts: list[Copy] = field(default_factory=list)
    # Each with its file. No retraction takes them.
    settings: list[tuple[ParseSettings, Path]] = field(default_factory=list)
    # All the others, each with its `run_id`.
    records: list[Record] = field(default_factory=list)
    # The keys of the detectors that watched its rollouts.
    monitors: set[str] = field(default_factory=set)
    format: int = 1

    def of_kind(self, kind: type[Kind]) -> list[Kind]:
        return [record for record in self.records if isinstance(record, kind)]

    def has_work(self) -> bool:
        """Whether it holds anything that a retraction could take."""
        return bool(self.rollouts) or not all(isinstance(r, LASTING) for r in self.records)


Logs = dict[str, RunLog]


def read_logs(scanned: Iterable[tuple[Record, Place]], histories: Histories) -> Logs:
    """By run id."""
    logs: Logs = defaultdict(RunLog)
    for record, place in scanned:
        log = logs[place.run_id]
        log.format = max(log.format, record.format)
        if isinstance(record, Run):
            log.run = record
            continue
        if log.run is None and (command := _command_of(record)):
            log.run = Run(id=place.run_id, time=record.time, command=command)
        if isinstance(record, Rollout):
            log.rollouts.append(_copy(record, place, histories))
            if record.watch is not None:
                log.monitors.add(record.watch.key)
        elif isinstance(record, ParseSettings):
            log.settings.append((record, place.path))
        else:
            log.records.append(record.model_copy(update={"run_id": place.run_id}))
    return dict(logs)


def copies_in(logs: Logs) -> Iterator[Copy]:
    return (copy for log in logs.values() for copy in log.rollouts)


def _copy(record: Rollout, place: Place, histories: Histories) -> Copy:
    parent = None if record.parent_id is None else (record.parent_id, record.parent_hash)
    asking = histories.asking(record) if record.setup is not None and parent is None else None
    task, target, model = map(intern, (record.task.name, record.task.target, record.model))
    fields = record.n_tokens, record.revised, parent, asking
    return Copy(record.time, place, record.id, task, target, model, *fields)


def _command_of(record: Record) -> str | None:
    """The command that wrote a record, for a run that left no record of itself, as in format 1."""
    match record:
        case Rollout(setup=None) | Failure(task=str()):
            return "ingest"
        case Rollout() | Plan():
            return {Origin.RERUN: "intervene", Origin.BRANCH: "branch"}.get(record.origin, "run")
        case Labels() | Judgement():
            return "annotate"
        case Failure():
            return "run"
    return None
