"""What a study holds, from one pass over its raw files that keeps no trace in memory."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from satdyn.study.corrections import Histories
from satdyn.study.header import own_settings
from satdyn.study.notices import Notice
from satdyn.study.raw import Place, read_rollouts
from satdyn.study.records import (
    Correction,
    Failure,
    IngestedFile,
    Judgement,
    Labels,
    ParseSettings,
    Pin,
    Plan,
    QuestionList,
    Record,
    Rollout,
    Run,
    UsedDetector,
)
from satdyn.study.store import Store
from satdyn.tasks.contract import Origin, Problem


@dataclass
class Index:
    # The record that counts for each rollout id, in order of id.
    places: dict[str, Place] = field(default_factory=dict)
    # For each rerun, its parent's id and the hash of the text that it was made for.
    parents: dict[str, tuple[str, str | None]] = field(default_factory=dict)
    # The lists hold the earliest record first.
    plans: list[Plan] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)
    ingested: list[IngestedFile] = field(default_factory=list)
    question_lists: list[QuestionList] = field(default_factory=list)
    labels: dict[str, list[Labels]] = field(default_factory=lambda: defaultdict(list))
    judgements: dict[str, list[Judgement]] = field(default_factory=lambda: defaultdict(list))
    # The latest failure of each request that still has no rollout.
    failures: dict[str, Failure] = field(default_factory=dict)
    # The ids of empty rollouts that a later ingest found to be failed requests.
    withdrawn: set[str] = field(default_factory=set)
    # By id. The `run_id` of every record in these lists is set, in format 1 too.
    runs: dict[str, Run] = field(default_factory=dict)
    parse_settings: ParseSettings = field(default_factory=lambda: ParseSettings(time=0))
    # The latest settings that came with another study's raw files.
    other_settings: ParseSettings | None = None
    # The keys of the detectors that watched a stored rollout, and the detectors' files by key.
    monitors: set[str] = field(default_factory=set)
    detectors: dict[str, UsedDetector] = field(default_factory=dict)
    # The name and family of each task that has rollouts.
    families: set[tuple[str, str]] = field(default_factory=set)
    # The files and lines that could not be read.
    damage: list[Notice] = field(default_factory=list)
    # Of the newest record.
    format: int = 1

    def __post_init__(self) -> None:
        self.histories = Histories(self._as_stored)

    @classmethod
    def of(cls, store: Store) -> "Index":
        index = cls()
        earliest: dict[str, tuple[float, Place]] = {}
        revised: dict[str, tuple[float, Place]] = {}
        others, settings = [], []
        for record, place in store.scan(index.damage, store.files()):
            index.format = max(index.format, record.format)
            if place.run_id not in index.runs and (command := _command_of(record)):
                index.runs[place.run_id] = Run(id=place.run_id, time=record.time, command=command)
            if isinstance(record, Rollout) and record.revised:
                found = (record.time, place)
                revised[record.id] = max(found, revised.get(record.id, found))
            elif isinstance(record, Rollout):
                found = (record.time, place)
                earliest[record.id] = min(found, earliest.get(record.id, found))
                index.families.add((record.task.name, record.task.target))
                if record.setup is not None and record.parent_id is None:
                    index.histories.add(record)
                if record.watch is not None:
                    index.monitors.add(record.watch.key)
                if record.parent_id is not None:
                    index.parents[record.id] = (record.parent_id, record.parent_hash)
            elif isinstance(record, ParseSettings):
                settings.append((record, place.path))
            else:
                others.append(record.model_copy(update={"run_id": place.run_id}))
        index.withdrawn = {r.replaces for r in others if isinstance(r, Failure) and r.replaces}
        earliest = {key: found for key, found in earliest.items() if key not in index.withdrawn}
        # A revision that is older than the rollout was made for one that has been retracted.
        index.places = {
            key: max(found, revised.get(key, found))[1]._replace(run_id=found[1].run_id)
            for key, found in sorted(earliest.items())
        }
        for record in sorted(others, key=lambda record: record.time):
            match record:
                case Run():
                    index.runs[record.id] = record
                case Plan():
                    index.plans.append(record)
                case Pin():
                    index.pins.append(record)
                case IngestedFile():
                    index.ingested.append(record)
                case Labels():
                    index.labels[record.rollout_id].append(record)
                case Judgement():
                    index.judgements[record.rollout_id].append(record)
                case Failure() if record.id not in earliest:
                    index.failures[record.id] = record
                case QuestionList():
                    index.question_lists.append(record)
                case Correction():
                    index.histories.add(record)
                case UsedDetector():
                    index.detectors.setdefault(record.key, record)
        if own := own_settings(store.folder, settings):
            index.parse_settings = own[-1]
        times = {record.time for record in own}
        merged = [record for record, _ in settings if record.time not in times]
        index.other_settings = max(merged, key=lambda record: record.time, default=None)
        return index

    @cached_property
    def corrected(self) -> dict[str, Problem | None]:
        """By rollout id: the problem that now grades it, or None if its text is outdated."""
        found = self.histories.changed()
        for key in self.parents if found else ():
            root, seen = key, set()
            while root in self.parents and root not in seen:
                seen.add(root)
                root = self.parents[root][0]
            if root in found and key in self.places:
                found[key] = found[root]
        return found

    def rollout(self, rollout_id: str) -> Rollout:
        return self._as_stored(rollout_id).graded_by(self.corrected.get(rollout_id))

    def _as_stored(self, rollout_id: str) -> Rollout:
        return read_rollouts([self.places[rollout_id]])[0]

    def rollouts(self) -> Iterator[Rollout]:
        return map(self.rollout, self.places)


def _command_of(record: Record) -> str | None:
    """The command that wrote a record, for a run that left no record of itself, as in format 1."""
    match record:
        case Rollout(setup=None):
            return "ingest"
        case Rollout() | Plan():
            return {Origin.RERUN: "intervene", Origin.BRANCH: "branch"}.get(record.origin, "run")
        case Labels() | Judgement():
            return "annotate"
        case Failure():
            return "run"
    return None
