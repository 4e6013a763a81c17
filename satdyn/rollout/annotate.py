"""The labeller of The Shape of Overthinking (3.2): a model gives each segment a move."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from satdyn.backends.contract import Request
from satdyn.errors import UserError
from satdyn.hashing import digest, seed_from
from satdyn.rollout.drive import Job, Reply
from satdyn.rollout.label_prompt import LabelPrompts, prompt_hash
from satdyn.rollout.runner import Work
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.records import Labels, Rollout, Setup
from satdyn.tasks.templates import problem_text
from satdyn.traces.labels import SCHEMA, label_score
from satdyn.traces.segments import split_segments

# A kill loses at most this much, and a busy engine still fills each record with many labels.
_FLUSH_SECONDS = 1.0
_FLUSH_LABELS = 256


class Labelling(Work):
    """The segments that one labeller has not yet seen. Only one trace is in memory at a time."""

    noun = "labels"
    # A label takes about 35 tokens, and more where the engine indents its JSON.
    default_max_tokens = 96

    def __init__(
        self, index: Index, rollout_ids: Sequence[str], seed: int, setup: Setup, context_words: int
    ) -> None:
        self._index, self._rollout_ids, self._seed, self._setup = index, rollout_ids, seed, setup
        self._variant = setup.variant() | {"prompt": prompt_hash(), "context_words": context_words}
        self._reader, self._context_words = Reader(index.parse_settings), context_words
        # Replies wait here for a moment, so that many share one record.
        self._buffer: dict[str, Labels] = {}
        self._n_buffered = 0
        self.n_missing = sum(len(missing) for *_, missing in self._unlabelled())

    def announce(self) -> None:
        print(
            f"{self._setup.model.name}: {self.n_missing:,} segments of "
            f"{len(self._rollout_ids):,} rollouts lack a label."
        )

    def jobs(self) -> Iterator[Job]:
        for rollout, texts, header, missing in self._unlabelled():
            # Not the prompt, which would tell the labeller the condition or arm.
            question = problem_text(self._reader.family(rollout.task), rollout.problem)
            prompts = LabelPrompts(question, texts, self._context_words)
            for segment in missing:
                key, messages = f"{rollout.id}-{segment}", prompts.messages(segment)
                seed = seed_from(self._seed, key)
                request = Request(key, messages, self._setup.sampling, seed, schema=SCHEMA)
                yield Job(request, key, partial(self._store, header, segment))

    def flush(self) -> None:
        for key in list(self._buffer):
            self.writer.append(self._buffer[key])
            del self._buffer[key]
        self._n_buffered = 0

    def _store(self, header: dict[str, Any], segment: int, reply: Reply) -> bool:
        key = header["rollout_id"]
        if not self._buffer:
            # After an error, replies that were held back come once the loop has ended.
            with suppress(RuntimeError):
                asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self._flush_on_time)
        if key not in self._buffer:
            self._buffer[key] = Labels(**header, indices=[], replies=[])
        self._buffer[key].indices.append(segment)
        self._buffer[key].replies.append(reply.response)
        self._n_buffered += 1
        if self._n_buffered >= _FLUSH_LABELS:
            self.flush()
        return label_score(reply.response) is not None

    def _flush_on_time(self) -> None:
        # A timer cannot stop the run. The next full buffer meets the same fault, and does.
        with suppress(UserError):
            self.flush()

    def _unlabelled(self) -> Iterator[tuple[Rollout, list[str], dict[str, Any], list[int]]]:
        """Each rollout, its segments, the fields that its labels share, and the segments left."""
        for rollout in map(self._index.rollout, self._rollout_ids):
            texts = split_segments(self._reader.parts(rollout).work).texts
            header = {
                "rollout_id": rollout.id,
                "text_hash": rollout.text_hash(),
                "segments_hash": digest(texts),
                "labeller": self._setup.model.name,
                "variant": self._variant,
            }
            missing = set(range(len(texts)))
            for record in self._index.labels.get(rollout.id, ()):
                if all(getattr(record, name) == value for name, value in header.items()):
                    missing.difference_update(record.indices)
            if missing:
                yield rollout, texts, header, sorted(missing)
