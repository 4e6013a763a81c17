"""Count a run's replies and failures: a bar on a terminal, a line now and then in a log."""

import os
import sys
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, repeat
from typing import Self

from satdyn.backends.contract import Backend, Request
from satdyn.errors import UserError
from satdyn.rollout.budget import TokenBudget, cost_of
from satdyn.rollout.drive import Job, Reply

# Once this many replies are in, warn if most of them are unreadable.
_EARLY_REPLIES = 100
_FAILURES_SHOWN = 10
_CAUSES_SHOWN = 5
_TERMINAL_SECONDS = 0.5
# Between a log's lines: short at first, to show that tokens come, and then the last for good.
_LOG_SECONDS = (5, 10, 15, 30)
_BAR = "{l_bar}{bar}| {n:,}/{total:,} [{elapsed}<{remaining}{postfix}]"


class Tally(Iterator[Job]):
    """Hands out jobs while the budget has room, and counts how each one ends."""

    def __init__(
        self, jobs: Iterator[Job], total: int, title: str, budget: TokenBudget, backend: Backend
    ) -> None:
        self._jobs, self._total, self._title, self._budget = jobs, total, title, budget
        self._backend, self._earlier_tokens = backend, backend.tokens_made
        self._stored = self._unreadable = self._failed = 0
        self._causes: Counter[str] = Counter()
        self._terminal = sys.stderr.isatty()
        self._ended = threading.Event()
        # A thread, so that the clock moves while a slow batch finishes nothing.
        self._ticker = threading.Thread(target=self._tick, daemon=True)
        self._start = time.monotonic()

    def __enter__(self) -> Self:
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._ticker.join()
        self._print(self._progress())

    def __next__(self) -> Job:
        # This ends the worker that asked. One that asks later may find room again.
        if not self._budget.reserve():
            raise StopIteration
        if (job := next(self._jobs, None)) is None:
            self._budget.settle(0)
            raise StopIteration

        def done(reply: Reply) -> bool:
            readable = job.done(reply)
            self._budget.settle(cost_of(job.request, reply))
            self._count_reply(readable)
            return readable

        def failed(cause: str) -> None:
            job.failed(cause)
            self._budget.settle(0)
            self._failed += 1
            self._causes[cause] += 1
            if self._failed <= _FAILURES_SHOWN:
                self._print(f"Failed: {job.name}: {cause}")

        def follow(reply: Reply) -> Request | None:
            if (request := job.follow(reply)) is not None:
                self._budget.charge(cost_of(job.request, reply))
            return request

        return job._replace(done=done, failed=failed, follow=follow)

    def conclude(self, noun: str) -> None:
        """Raises unless every request got a reply."""
        if self._unreadable:
            print(f"{self._stored:,} {noun} stored, {self._unreadable:,} of them unreadable.")
        missing = self._total - self._stored
        if not missing:
            return
        lines = [
            f"{missing:,} of {self._total:,} {noun} are still missing, and count in no result. "
            "The same command asks for them again."
        ]
        for cause, count in self._causes.most_common(_CAUSES_SHOWN):
            lines.append(f"  {count:,} failed: {cause}")
        if unsent := missing - self._failed:
            lines.append(f"  {unsent:,} not sent: the run reached backend.max_total_tokens")
        raise UserError("\n".join(lines))

    def _count_reply(self, readable: bool) -> None:
        self._stored += 1
        self._unreadable += not readable
        if self._stored == _EARLY_REPLIES and self._unreadable > self._stored / 2:
            self._print(
                f"{self._unreadable} of the first {self._stored} replies are unreadable. Consider "
                "a larger model, backend=vllm, or a higher sampling.max_tokens."
            )

    def _tick(self) -> None:
        waits = [_TERMINAL_SECONDS] if self._terminal else _LOG_SECONDS
        for wait in chain(waits, repeat(waits[-1])):
            if self._ended.wait(wait):
                return
            if self._terminal:
                self._print(_on_one_row(self._progress()), end="")
            else:
                self._print(self._progress())

    def _progress(self) -> str:
        from tqdm import tqdm

        elapsed = time.monotonic() - self._start
        tokens = self._backend.tokens_made - self._earlier_tokens
        notes = [f"{tokens:,} tokens", f"{tokens / elapsed:,.0f} tokens/s"] if tokens else []
        notes += [f"{self._failed} failed"] if self._failed else []
        ended = self._stored + self._failed
        return tqdm.format_meter(
            ended,
            self._total,
            elapsed,
            prefix=self._title,
            bar_format=_BAR,
            postfix=", ".join(notes),
        )

    def _print(self, line: str, end: str = "\n") -> None:
        print(f"\r{line}\x1b[K" if self._terminal else line, end=end, file=sys.stderr, flush=True)


def _on_one_row(line: str) -> str:
    """A line that wraps cannot be written over. Its start goes, as the figures are at its end."""
    with suppress(OSError):
        if 1 < (width := os.get_terminal_size(sys.stderr.fileno()).columns) <= len(line):
            return line[1 - width :]
    return line
