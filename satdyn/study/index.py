"""What a study holds, from one pass over its raw files that keeps no trace in memory."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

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
    Rollout,
    Run,
    UsedDetector,
)
from satdyn.study.runs.logs import Copy, Logs, copies_in, read_logs
from satdyn.study.runs.retractions import without_retracted
from satdyn.study.store import Store
from satdyn.tasks.contract import Problem


@dataclass
class Index:
    # By run id: all that is stored, and what the retractions leave. The rest holds only the latter.
    logs: Logs = field(default_factory=dict, compare=False)
    live: Logs = field(default_factory=dict, compare=False)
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
    # The keys of the detectors that watched a rollout, retracted too, and their files by key.
    monitors: set[str] = field(default_factory=set)
    detectors: dict[str, UsedDetector] = field(default_factory=dict)
    # The name and family of each task that has rollouts.
    families: set[tuple[str, str]] = field(default_factory=set)
    # The files and lines that could not be read.
    damage: list[Notice] = field(default_factory=list)
    # Of the newest record.
    format: int = 1
    # Of the study, where its cache lies.
    folder: Path | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        self.histories = Histories(self._as_stored)

    @classmethod
    def of(cls, store: Store) -> "Index":
        index = cls(folder=store.folder)
        index.logs = read_logs(store.scan(index.damage, store.files()), index.histories)
        index.live = without_retracted(index.logs)
        for run, log in index.live.items():
            index.format = max(index.format, log.format)
            index.monitors |= log.monitors
            if log.run is not None and (log.has_work() or not index.logs[run].has_work()):
                index.runs[run] = log.run
        others = [record for log in index.live.values() for record in log.records]
        index.withdrawn = {r.replaces for r in others if isinstance(r, Failure) and r.replaces}
        index._add_rollouts(copies_in(index.live))
        for record in sorted(others, key=lambda record: record.time):
            match record:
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
                case Failure() if record.id not in index.places:
                    index.failures[record.id] = record
                case QuestionList():
                    index.question_lists.append(record)
                case Correction():
                    index.histories.add_correction(record)
                case UsedDetector():
                    index.detectors.setdefault(record.key, record)
        settings = [each for log in index.live.values() for each in log.settings]
        if own := own_settings(store.folder, settings):
            index.parse_settings = own[-1]
        times = {record.time for record in own}
        merged = [record for record, _ in settings if record.time not in times]
        index.other_settings = max(merged, key=lambda record: record.time, default=None)
        return index

    def _add_rollouts(self, copies: Iterable[Copy]) -> None:
        earliest: dict[str, Copy] = {}
        revised: dict[str, Copy] = {}
        for copy in copies:
            if copy.revised:
                revised[copy.id] = max(copy, revised.get(copy.id, copy))
                continue
            earliest[copy.id] = min(copy, earliest.get(copy.id, copy))
            self.families.add((copy.task, copy.target))
            if copy.asking is not None:
                self.histories.add_rollout(copy.id, copy.time, copy.asking)
        for key, copy in sorted(earliest.items()):
            if copy.parent is not None:
                self.parents[key] = copy.parent
            if key not in self.withdrawn:
                # A revision that is older than the rollout was made for one that is retracted.
                latest = max(copy, revised.get(key, copy))
                self.places[key] = latest.place._replace(run_id=copy.place.run_id)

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
