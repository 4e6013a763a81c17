"""Progress with rate and time left: a bar on a terminal, a line now and then in a log."""

import sys
import threading
import time
from typing import Self


class Progress:
    def __init__(self, total: int, noun: str) -> None:
        from tqdm import tqdm

        self._format = tqdm.format_meter
        self._total, self._noun = total, noun
        self._done = self._tokens = self._failed = 0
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
        self._show("\n")

    def begin(self) -> None:
        """Restart the clock, so that loading the model does not count against the rate."""
        self._start = time.monotonic()

    def advance(self, tokens: int = 0, failed: bool = False) -> None:
        self._done += 1
        self._tokens += tokens
        self._failed += failed

    def say(self, message: str) -> None:
        print(f"\r{message}\x1b[K" if self._terminal else message, file=sys.stderr, flush=True)

    def _tick(self) -> None:
        while not self._ended.wait(0.5 if self._terminal else 30):
            self._show("" if self._terminal else "\n")

    def _show(self, end: str) -> None:
        elapsed = time.monotonic() - self._start
        notes = [f"{self._tokens / elapsed:,.0f} tokens/s"] if self._tokens else []
        notes += [f"{self._failed} failed"] if self._failed else []
        line = self._format(
            self._done,
            self._total,
            elapsed,
            prefix=self._noun,
            unit="",
            postfix=", ".join(notes),
        )
        print(f"\r{line}\x1b[K" if self._terminal else line, end=end, file=sys.stderr, flush=True)
