"""Continuous batching for any transformers model: rows leave as they end, and waiting ones join."""

import inspect
import logging
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import torch

from satdyn.backends.contract import RequestFailed
from satdyn.backends.local.transformers import kv_cache
from satdyn.backends.local.transformers.sampler import Sampler, sample
from satdyn.errors import UserError

log = logging.getLogger(__name__)

# Rows join only below this share of the memory, so that one set aside does not come straight back.
_JOIN_BELOW = 0.75

Event = int | Literal["stop", "length"] | Exception


@dataclass(slots=True, eq=False)
class Row:
    # The prompt, then the output so far.
    tokens: list[int]
    max_length: int
    sampler: Sampler
    # Gets each token, then the finish reason or an error. Called on the decoder's thread.
    send: Callable[[Event], object]
    ended: bool = False

    def end(self, event: Event) -> None:
        self.ended = True
        self.send(event)


class Decoder:
    """Decodes on a thread of its own. The cache holds all of a running row but its last token."""

    def __init__(self, model: Any, stops: set[int], max_rows: int, max_bytes: float) -> None:
        self._model = model
        self._stops = stops
        self._max_bytes = max_bytes
        self._accepted = set(inspect.signature(model.forward).parameters)
        self._waiting: deque[Row] = deque()
        self._running: list[Row] = []
        self._cache: Any = None
        self._wake = threading.Event()
        self._closed = False
        self._error: Exception | None = None
        # The argument was renamed during transformers 5.
        self._cache_name = "cache" if "cache" in self._accepted else "past_key_values"
        if self._cache_name not in self._accepted:
            raise UserError(f"backend=transformers cannot run a {type(model).__name__}. Try vLLM.")
        with torch.inference_mode():
            _, probe = self._forward([[0]])
        self._batched = "position_ids" in self._accepted and kv_cache.can_regroup(probe)
        # With no padding transformers drops the mask, and takes a path that is slow on a CPU.
        self._padding = int(self._batched and model.device.type == "cpu")
        self.max_rows = max_rows if self._batched else 1
        self._row_bytes, self._position_bytes = kv_cache.sizes(probe) if self._batched else (0, 0)
        self._thread = threading.Thread(target=self._run, name="decoder", daemon=True)
        self._thread.start()

    def add(self, row: Row) -> None:
        self._waiting.append(row)
        self._wake.set()
        if self._error:
            row.end(self._error)

    def close(self) -> None:
        """Returns after the current step."""
        self._closed = True
        self._wake.set()
        self._thread.join()
        self._model = self._cache = None

    @torch.inference_mode()
    def _run(self) -> None:
        try:
            while not self._closed:
                self._wake.clear()
                if self._running or self._waiting:
                    self._step_or_shrink()
                else:
                    self._wake.wait()
        except Exception as error:
            self._error = error
            for row in [*self._running, *self._waiting.copy()]:
                row.end(error)

    def _step_or_shrink(self) -> None:
        try:
            self._regroup()
            if any(not row.ended for row in self._running) and not self._closed:
                self._decode()
            return
        except (RuntimeError, MemoryError) as error:
            if not _is_out_of_memory(error):
                raise
        # The cache is half written. Rows keep their tokens and random state, and are read again.
        rows = [row for row in self._running if not row.ended]
        self._running, self._cache = [], None
        torch.cuda.empty_cache()
        if len(rows) == 1:
            rows[0].end(RequestFailed(f"out of memory at {len(rows[0].tokens):,} tokens"))
        elif rows:
            log.warning(f"Out of memory with {len(rows)} rollouts at once. Going on with fewer.")
            self._max_bytes = _JOIN_BELOW * self._bytes(rows)
            self._waiting.extendleft(reversed(rows))

    def _regroup(self) -> None:
        """Drop the rows that have ended, and take in as many waiting ones as fit."""
        places = {row: (self._cache, place) for place, row in enumerate(self._running)}
        rows = [row for row in self._running if not row.ended]
        while len(rows) > 1 and self._bytes(rows) > self._max_bytes:
            shortest = min(rows, key=lambda row: len(row.tokens))
            rows.remove(shortest)
            self._waiting.appendleft(shortest)
            del places[shortest]
        changed = rows != self._running
        self._running = rows
        # Samples of one problem share their prompt, which is read once.
        read: dict[tuple[int, ...], tuple[torch.Tensor, Any]] = {}
        while self._waiting and self._has_room_for(self._waiting[0]) and not self._closed:
            row = self._waiting.popleft()
            if row.ended:
                continue
            rows.append(row)
            prompt = tuple(row.tokens)
            if prompt not in read:
                read[prompt] = self._forward([row.tokens])
            logits, cache = read[prompt]
            self._extend([row], logits)
            places[row] = (cache, 0)
        if not rows:
            self._cache = None
        elif read and not self._batched:
            self._cache = places[rows[0]][0]
        elif read or changed:
            width = max(len(row.tokens) for row in rows) - 1 + self._padding
            self._cache = kv_cache.regroup([places[row] for row in rows], width)

    def _has_room_for(self, row: Row) -> bool:
        rows = [*self._running, row]
        fits = len(rows) <= self.max_rows and self._bytes(rows) <= _JOIN_BELOW * self._max_bytes
        return fits or len(rows) == 1

    def _bytes(self, rows: list[Row]) -> int:
        width = max(len(row.tokens) for row in rows) + kv_cache.SPARE
        return len(rows) * (self._row_bytes + width * self._position_bytes)

    def _decode(self) -> None:
        rows, device = self._running, self._model.device
        lengths = [len(row.tokens) for row in rows]
        positions = torch.tensor(lengths, device=device)[:, None] - 1
        mask = torch.arange(max(lengths) + self._padding, device=device).flip(0) <= positions
        logits, self._cache = self._forward(
            [row.tokens[-1:] for row in rows],
            self._cache,
            attention_mask=mask.long(),
            position_ids=positions,
        )
        self._extend(rows, logits)

    def _forward(
        self, tokens: list[list[int]], cache: Any = None, **inputs: Any
    ) -> tuple[torch.Tensor, Any]:
        inputs |= {self._cache_name: cache, "logits_to_keep": 1}
        output = self._model(
            input_ids=torch.tensor(tokens, device=self._model.device),
            use_cache=True,
            **{name: value for name, value in inputs.items() if name in self._accepted},
        )
        return output.logits[:, -1].clone(), output[self._cache_name]

    def _extend(self, rows: list[Row], logits: torch.Tensor) -> None:
        for row, token in zip(rows, sample(logits, [row.sampler for row in rows]), strict=True):
            row.tokens.append(token)
            if row.ended:
                continue
            if token in self._stops:
                row.end("stop")
                continue
            row.send(token)
            if len(row.tokens) == row.max_length:
                row.end("length")


def _is_out_of_memory(error: Exception) -> bool:
    # Only CUDA has a type for it.
    wordings = ("out of memory", "can't allocate memory", "ALLOC_FAILED", "Invalid buffer size")
    return isinstance(error, MemoryError) or any(words in str(error) for words in wordings)
