"""The labeller of The Shape of Overthinking (3.2): a model gives each segment a move."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from satdyn.backends.choose import BackendSettings
from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.rollout.asking import Asker, Question
from satdyn.rollout.label_prompt import LabelPrompts, prompt_hash
from satdyn.settings import Model, Sampling
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.records import Labels, Rollout
from satdyn.study.store import Store, Writer
from satdyn.traces.labels import SCHEMA, label_score
from satdyn.traces.segments import split_segments

# A label takes about 35 tokens, and more where the engine indents its JSON.
_MAX_TOKENS = 96
# A kill loses at most this much, and a busy engine still fills each record with many labels.
_FLUSH_SECONDS = 1.0
_FLUSH_LABELS = 256


def annotate(
    store: Store,
    index: Index,
    rollout_ids: Sequence[str],
    *,
    model: Model,
    sampling: Sampling,
    backend: BackendSettings,
    seed: int,
    context_words: int,
    dry_run: bool,
) -> int:
    """Label the segments that this labeller has not yet seen. Returns how many still lack one."""
    asker = Asker(store, index, model, sampling, backend, _MAX_TOKENS)

    def plan() -> _Work:
        variant = asker.variant() | {"prompt": prompt_hash(), "context_words": context_words}
        return _Work(index, rollout_ids, model.name, variant)

    work = plan()
    missing = work.count()
    print(f"{model.name}: {missing:,} segments of {len(rollout_ids):,} rollouts lack a label.")
    if not missing:
        return 0
    buffer = _Buffer()
    if dry_run:
        asker.show(next(work.questions(buffer)))
        return missing
    asker.pin()
    if (pinned := plan()) != work:
        work, missing = pinned, pinned.count()
    with store.writer() as buffer.writer:
        try:
            return missing and asker.ask(work.questions(buffer), missing, seed, SCHEMA)
        finally:
            buffer.flush()


class _Buffer:
    """Gathers replies for a moment, so that many share one record."""

    writer: Writer

    def __init__(self) -> None:
        self._records: dict[str, Labels] = {}
        self._size = 0

    def keep(self, heading: dict[str, Any], segment: int, reply: str) -> bool:
        key = heading["rollout_id"]
        if not self._records:
            asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self._flush_on_time)
        if key not in self._records:
            self._records[key] = Labels(**heading, indices=[], replies=[])
        self._records[key].indices.append(segment)
        self._records[key].replies.append(reply)
        self._size += 1
        if self._size >= _FLUSH_LABELS:
            self.flush()
        return label_score(reply) is not None

    def flush(self) -> None:
        for key in list(self._records):
            self.writer.append(self._records[key])
            del self._records[key]
        self._size = 0

    def _flush_on_time(self) -> None:
        # A timer cannot stop the run. The next full buffer meets the same fault, and does.
        with suppress(UserError):
            self.flush()


@dataclass(frozen=True)
class _Work:
    """What one labeller has left to do. Only one trace is in memory at a time."""

    index: Index
    rollout_ids: Sequence[str]
    labeller: str
    variant: dict[str, Any]

    def count(self) -> int:
        reader = Reader(self.index.reading)
        return sum(len(missing) for *_, missing in self._unlabelled(reader))

    def questions(self, buffer: _Buffer) -> Iterator[Question]:
        reader = Reader(self.index.reading)
        for rollout, texts, heading, missing in self._unlabelled(reader):
            question = _question(reader, rollout)
            prompts = LabelPrompts(question, texts, self.variant["context_words"])
            for segment in missing:
                keep = partial(buffer.keep, heading, segment)
                yield Question(f"{rollout.id}-{segment}", prompts.messages(segment), keep)

    def _unlabelled(
        self, reader: Reader
    ) -> Iterator[tuple[Rollout, list[str], dict[str, Any], list[int]]]:
        """Each rollout, its segments, what its records must say, and the segments not in one."""
        for rollout in map(self.index.rollout, self.rollout_ids):
            texts = split_segments(reader.parts(rollout).work).texts
            heading = {
                "rollout_id": rollout.id,
                "text_hash": rollout.text_hash(),
                "segments_hash": digest(texts),
                "labeller": self.labeller,
                "variant": self.variant,
            }
            missing = set(range(len(texts)))
            for record in self.index.labels.get(rollout.id, ()):
                if all(getattr(record, name) == value for name, value in heading.items()):
                    missing.difference_update(record.indices)
            if missing:
                yield rollout, texts, heading, sorted(missing)


def _question(reader: Reader, rollout: Rollout) -> str | None:
    """The problem alone: the prompt would tell the labeller the condition or arm."""
    family = reader.family(rollout.task)
    # An ingested row may have come without it.
    with suppress(UserError):
        return next(iter(family.fields(rollout.problem, None).values()))
    return None
