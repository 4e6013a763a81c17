"""What a study holds, from one pass over its raw files that keeps no trace in memory."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from satdyn.study.records import Failure, Judgement, Labels, ParseSettings, Pin, Plan, Rollout
from satdyn.study.store import Place, Store, read_rollouts


@dataclass
class Index:
    # The record that counts for each rollout id, in order of id.
    places: dict[str, Place] = field(default_factory=dict)
    # For each rerun, its parent's id and the hash of the text that it was made for.
    parents: dict[str, tuple[str, str | None]] = field(default_factory=dict)
    # The lists hold the earliest record first.
    plans: list[Plan] = field(default_factory=list)
    pins: list[Pin] = field(default_factory=list)
    labels: dict[str, list[Labels]] = field(default_factory=lambda: defaultdict(list))
    judgements: dict[str, list[Judgement]] = field(default_factory=lambda: defaultdict(list))
    # The latest failure of each request that still has no rollout.
    failures: dict[str, Failure] = field(default_factory=dict)
    parse_settings: ParseSettings = field(default_factory=lambda: ParseSettings(time=0))
    damage: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, store: Store) -> "Index":
        index = cls()
        earliest: dict[str, tuple[float, Place]] = {}
        others = []
        for record, place in store.scan(index.damage, store.files()):
            if isinstance(record, Rollout):
                found = (record.time, place)
                earliest[record.id] = min(found, earliest.get(record.id, found))
                if record.parent_id is not None:
                    index.parents[record.id] = (record.parent_id, record.parent_hash)
            else:
                others.append(record)
        index.places = {key: earliest[key][1] for key in sorted(earliest)}
        for record in sorted(others, key=lambda record: record.time):
            match record:
                case Plan():
                    index.plans.append(record)
                case Pin():
                    index.pins.append(record)
                case Labels():
                    index.labels[record.rollout_id].append(record)
                case Judgement():
                    index.judgements[record.rollout_id].append(record)
                case Failure() if record.id not in earliest:
                    index.failures[record.id] = record
                case ParseSettings():
                    index.parse_settings = record
        return index

    def rollout(self, rollout_id: str) -> Rollout:
        return read_rollouts([self.places[rollout_id]])[0]

    def rollouts(self) -> Iterator[Rollout]:
        return map(self.rollout, self.places)
