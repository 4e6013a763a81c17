"""Slow all requests down together when a host limits their rate."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from satdyn.backends.contract import RequestFailed
from satdyn.errors import UserError

log = logging.getLogger(__name__)

_FIRST_PAUSE_SECONDS = 0.25
_LONGEST_PAUSE_SECONDS = 60.0
# With the default of 6 retries, the pauses come to 11 minutes.
_PAUSES_PER_RETRY = 3


class Throttle:
    """A rate limit pauses every worker and halves the requests in flight. Each reply adds one."""

    def __init__(self, concurrency: int, retries: int) -> None:
        self._most = self._allowed = concurrency
        self._most_pauses = _PAUSES_PER_RETRY * retries
        self._in_flight = self._pauses_in_a_row = 0
        self._paused_at = self._paused_until = 0.0
        self._freed = asyncio.Condition()

    @asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """Holds one attempt. Raises UserError once the host has refused for too long."""
        await self._wait_for_room()
        self._in_flight += 1
        sent_at = time.monotonic()
        try:
            yield
        except RequestFailed as failure:
            if failure.rate_limited:
                self._slow_down(failure, sent_at)
            raise
        else:
            self._pauses_in_a_row = 0
            self._allowed = min(self._allowed + 1, self._most)
        finally:
            self._in_flight -= 1
            async with self._freed:
                self._freed.notify(self._allowed - self._in_flight)

    async def _wait_for_room(self) -> None:
        while True:
            if (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            elif self._in_flight >= self._allowed:
                async with self._freed:
                    await self._freed.wait()
            else:
                return

    def _slow_down(self, failure: RequestFailed, sent_at: float) -> None:
        now = time.monotonic()
        self._paused_until = max(self._paused_until, now + (failure.wait or 0))
        # Requests that were under way together meet the same limit, which counts once.
        if sent_at < self._paused_at:
            return
        if self._pauses_in_a_row >= self._most_pauses:
            raise UserError(
                f"The host still limits the rate after {self._pauses_in_a_row} pauses: {failure}\n"
                "The same command goes on from here, and a higher backend.retries waits longer."
            ) from None
        backoff = min(_FIRST_PAUSE_SECONDS * 2**self._pauses_in_a_row, _LONGEST_PAUSE_SECONDS)
        self._paused_until = max(self._paused_until, now + backoff)
        self._allowed = max(min(self._in_flight, self._allowed) // 2, 1)
        self._pauses_in_a_row += 1
        if not self._paused_at or self._paused_until - now >= 10:
            log.warning(f"The host limits the rate. Pausing for {self._paused_until - now:.1f} s.")
        self._paused_at = now
