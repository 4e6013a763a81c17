"""The rollouts, sentences, steps and segments of a study, rebuilt from its raw records."""

import os
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic_core import to_json

from satdyn.errors import UserError
from satdyn.study.cache.signer import Signer, families_of
from satdyn.study.cache.traces import Slot, TraceCache
from satdyn.study.index import Index
from satdyn.study.notices import Notice
from satdyn.study.parsing import Reader
from satdyn.study.raw import read_lines
from satdyn.study.records import Labels, Task
from satdyn.study.tables.cautions import cautions, unfinished
from satdyn.study.tables.measure import Measured, Scores, Stored, measure
from satdyn.study.tables.naming import name_rollouts, setups
from satdyn.study.tables.order import by_id, stretches
from satdyn.study.tables.schema import ROLLOUTS
from satdyn.study.tables.steps import compact
from satdyn.study.tables.variants import name_variants, variant_key
from satdyn.study.tables.workers import in_workers

# Few enough sentences for the caches that a family's grader, tagger and checker share.
_BATCH_BYTES = 1_000_000
# The sentences of this many bytes of records wait in memory to be put in order of id.
_STRETCH_BYTES = 256_000_000
# With less CPU than this to spend, starting a process costs more than it saves.
_SECONDS_PER_WORKER = 5
# Each worker holds its own copy of the libraries.
_MOST_WORKERS = 16

Item = tuple[Stored, Slot]


class StoredTask(NamedTuple):
    task: Task
    # The settings behind each model's display name.
    setups: Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True)
class Tables:
    rollouts: pd.DataFrame
    # Only those with roles, and only their roles. The whole table goes to `on_sentences`.
    sentences: pd.DataFrame
    # With `why` only for slips. The whole table goes to `on_steps`.
    steps: pd.DataFrame
    segments: pd.DataFrame
    # By display name.
    tasks: dict[str, StoredTask]
    # What a reader of the results must be told.
    notices: list[Notice]


def build_tables(
    index: Index,
    on_sentences: Callable[[pa.Table], None] = lambda _: None,
    on_steps: Callable[[pa.Table], None] = lambda _: None,
    read_only: bool = False,
) -> Tables:
    """Needs a study with at least one rollout. The order of storing leaves no mark.

    The study's cache is used and, unless `read_only`, brought up to date.
    """
    orphans = _orphans(index)
    if len(orphans) == len(index.places):
        raise UserError("The study holds only reruns or branches. Copy in their parents' files.")
    left_out = orphans | {key for key, problem in index.corrected.items() if problem is None}
    if len(left_out) == len(index.places):
        raise UserError("Every question has been reworded since it was asked. Repeat the run.")
    rows, layouts, roles, claims, scored = [], [], [], [], []
    ids = [key for key in index.places if key not in left_out]
    for batches in stretches(_measure_all(index, left_out, read_only), ids):
        for batch in batches:
            rows.append(batch.rollouts)
            layouts += batch.layouts
            scored += batch.segments
        for table in by_id([batch.sentences for batch in batches]):
            on_sentences(table)
            roles.append(_roles(table))
        for table in by_id([batch.steps for batch in batches]):
            on_steps(table)
            claims.append(compact(table))
        batches.clear()
    scored.sort(key=attrgetter("rollout_id"))
    columns = list(dict.fromkeys(name for _, names in sorted(layouts) for name in names))
    table = pa.concat_tables(rows, promote_options="permissive")
    rollouts = table.select(columns).sort_by("rollout_id").to_pandas()
    rollouts = name_rollouts(rollouts.assign(provisional=False).astype(ROLLOUTS))
    if rollouts["level"].dropna().str.fullmatch(r"0|[1-9][0-9]{0,8}").all():
        rollouts["level"] = rollouts["level"].astype("Int64")
    rollouts["provisional"], notices = unfinished(rollouts, index)
    notices += index.damage + cautions(rollouts, index, len(orphans))
    tasks = {
        name: StoredTask(
            Task(name=rows["_name"].iloc[0], target=rows["_target"].iloc[0]), setups(rows)
        )
        for name, rows in rollouts.groupby("task")
    }
    public = rollouts[[name for name in rollouts if not name.startswith("_")]]
    sentences, steps = (pa.concat_tables(batches).to_pandas() for batches in (roles, claims))
    return Tables(public, sentences, steps, _segments(scored), tasks, notices)


def _orphans(index: Index) -> set[str]:
    """Reruns whose parent is absent, or whose parent's text is not the one that counts."""
    text_hash = cache(lambda key: index.rollout(key).text_hash())

    def orphaned(key: str) -> bool:
        if key not in index.parents:
            return False
        parent, made_for = index.parents[key]
        return parent not in index.places or text_hash(parent) != made_for or orphaned(parent)

    return set(filter(orphaned, index.parents))


def _measure_all(index: Index, left_out: set[str], read_only: bool) -> Iterator[Measured]:
    stored, settings = list(_stored(index, left_out)), index.parse_settings
    signer = Signer.of(index)
    if signer is None or index.folder is None:
        yield from _in_batches(index, None, [(each, Slot(b"")) for each in stored])
        return
    cache = TraceCache(index.folder, signer.within(settings.rules, settings.markers))
    keys = list(_keys(stored, cache.signer))
    offsets = cache.offsets(set(keys))
    items = [(each, Slot(key, offsets.get(key))) for each, key in zip(stored, keys, strict=True)]
    if read_only:
        yield from _in_batches(index, cache, items)
        return
    # The code may be edited while it runs.
    with cache.rewriting(lambda: Signer.of(index) == signer) as keep:
        for batch in _in_batches(index, cache, items):
            keep(batch.entries)
            yield batch


def _keys(stored: Sequence[Stored], signer: Signer) -> Iterator[bytes]:
    """Of each rollout's record, and all that has been said of it since."""
    keys = {}
    by_place = {each.place: each for each in stored}
    for place, line in read_lines(list(by_place)):
        keys[place] = signer.sign(to_json(by_place[place][1:]) + line)
    return (keys[each.place] for each in stored)


def _in_batches(
    index: Index, cache: TraceCache | None, items: Sequence[Item]
) -> Iterator[Measured]:
    """A batch's cost varies widely with the family and the cache, so the first ones are timed."""
    batches, work = deque(_batches(items)), partial(measure, index.parse_settings, cache)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    seconds, workers = [0.0], 0
    while batches and workers < 2:
        start = time.process_time()
        batch = work(batches.popleft())
        seconds.append(time.process_time() - start)
        yield batch
        # One batch may be slow only because it loaded a library.
        left = min(seconds[-2:]) * len(batches)
        workers = min(cores or 1, _MOST_WORKERS, int(left / _SECONDS_PER_WORKER))
    if not batches:
        return
    # Here, so that no worker starts for a study that names what it may not.
    families_of(index)
    Reader(index.parse_settings).features  # noqa: B018
    trusted = [*index.parse_settings.features, *(target for _, target in index.families)]
    yield from in_workers(work, batches, workers, trusted)


def _batches(items: Sequence[Item]) -> Iterator[list[Item]]:
    """In the order of storing, where a problem's samples lie close: they share many sentences."""
    for stretch in _cut(items, _STRETCH_BYTES):
        stretch.sort(key=lambda item: (str(item[0].place.path), item[0].place.offset))
        yield from _cut(stretch, _BATCH_BYTES)


def _cut(items: Sequence[Item], n_bytes: int) -> list[list[Item]]:
    batches: list[list[Item]] = []
    size = n_bytes
    for stored, slot in items:
        if size >= n_bytes:
            batches.append([])
            size = 0
        batches[-1].append((stored, slot))
        size += stored.place.size
    return batches


def _stored(index: Index, left_out: set[str]) -> Iterator[Stored]:
    def key_of(record: Labels) -> str:
        return variant_key(f"model:{record.labeller}", record.variant)

    scorers = name_variants(map(key_of, chain.from_iterable(index.labels.values())))
    for key, place in index.places.items():
        if key in left_out:
            continue
        labels = defaultdict(list)
        for record in index.labels.get(key, ()):
            labels[scorers[key_of(record)]].append(record)
        judgements = index.judgements.get(key, ())
        yield Stored(place, labels, judgements, index.corrected.get(key))


def _roles(sentences: pa.Table) -> pa.Table:
    tagged = sentences.select(["rollout_id", "index", "role"]).drop_null()
    ids, index, roles = tagged.columns
    columns = [ids.dictionary_encode(), index, roles.dictionary_encode()]
    return pa.table(columns, names=tagged.column_names)


def _segments(scored: Sequence[Scores]) -> pd.DataFrame:
    ids, scorers, depths, scores = zip(*scored, strict=True)
    counts = np.array(list(map(len, depths))) // np.int32().itemsize
    starts = np.cumsum(counts) - counts
    return pd.DataFrame(
        {
            "rollout_id": pd.Categorical(ids).repeat(counts),
            "scorer": pd.Categorical(scorers).repeat(counts),
            "index": (np.arange(counts.sum()) - starts.repeat(counts)).astype(np.int32),
            "depth": np.frombuffer(b"".join(depths), np.int32),
            "score": np.frombuffer(b"".join(scores), float),
        }
    )
