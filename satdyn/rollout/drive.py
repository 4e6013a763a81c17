"""Keep a backend busy with requests, and retry those that fail."""

import asyncio
import random
from collections.abc import Callable, Coroutine, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from satdyn.backends.contract import Backend, Finish, Piece, Request, RequestFailed
from satdyn.errors import UserError
from satdyn.rollout.throttle import Throttle

_FIRST_WAIT_SECONDS = 0.25
_LONGEST_WAIT_SECONDS = 30.0
# With this many failures in a row beyond those in flight together, the rest would fail too.
_MAX_FAILURES_IN_A_ROW = 20


@dataclass(frozen=True, slots=True)
class Reply:
    response: str
    reasoning: str | None
    finish: Finish


class Job(NamedTuple):
    """One request, and what to do when it ends."""

    request: Request
    # How a message about its failure names it.
    name: str
    # Stores the reply, and returns whether it could be read.
    done: Callable[[Reply], bool]
    failed: Callable[[str], None] = lambda cause: None
    # Makes a new watcher for each attempt, which sees each piece and returns True to stop.
    watcher: Callable[[], Callable[[Piece], bool] | None] = lambda: None
    # Gives the request that goes on from a reply, or None where that reply is the one for `done`.
    follow: Callable[[Reply], Request | None] = lambda reply: None


def drive(
    backend: Backend,
    rounds: Iterable[Iterable[Job]],
    *,
    continues: bool = False,
    charge: Callable[[int], None] = lambda tokens: None,
) -> None:
    """Start the backend, run each round of jobs to its end, and close it.

    Rounds and jobs are drawn lazily, once the model has loaded. With `continues`, a backend that
    cannot take a prefix is refused first. `charge` gets the tokens of each attempt that failed.
    """

    async def main() -> None:
        try:
            await backend.connect()
            print(backend.describe(), flush=True)
            if continues:
                await backend.check_continuation()
            await backend.start()
            for jobs in rounds:
                await _Pool(backend, iter(jobs), charge).run()
        finally:
            await backend.close()

    _run(main())


def probe(server: Backend) -> None:
    """Let a server's backend learn what it can without generating."""

    async def main() -> None:
        try:
            await server.connect()
        finally:
            await server.close()

    _run(main())


def _run(work: Coroutine[None, None, None]) -> None:
    run = _run_in_thread if _loop_is_running() else asyncio.run
    run(work)


def _loop_is_running() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


def _run_in_thread(work: Coroutine[None, None, None]) -> None:
    """`asyncio.run` for a thread that already runs a loop, as a notebook's does."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(asyncio.wait([task]))

    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(run).result()
        finally:
            # After Ctrl-C this stops the work. Otherwise the loop has closed already.
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(task.cancel)
    task.result()


class _Pool:
    def __init__(
        self, backend: Backend, jobs: Iterator[Job], charge: Callable[[int], None]
    ) -> None:
        self._backend = backend
        self._jobs = jobs
        self._charge = charge
        self._throttle = Throttle(backend.concurrency, backend.retries)
        self._failures_in_a_row = 0

    async def run(self) -> None:
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(self._backend.concurrency):
                    group.create_task(self._work())
        except ExceptionGroup as errors:
            # A fault that ends the run hits every worker alike, so one message tells it all.
            raise errors.exceptions[0] from None

    async def _work(self) -> None:
        for job in self._jobs:
            try:
                reply = await self._retrying(job, job.request)
                while (request := job.follow(reply)) is not None:
                    reply = await self._retrying(job, request)
            except RequestFailed as failure:
                job.failed(str(failure))
                # A prompt that is too long costs nothing, and says nothing of the next.
                self._failures_in_a_row += failure.retry or failure.cost > 0
                if self._failures_in_a_row >= _MAX_FAILURES_IN_A_ROW + self._backend.concurrency:
                    raise UserError(
                        f"Stopped after {self._failures_in_a_row} requests in a row failed, the "
                        f"last with: {failure}"
                    ) from None
            else:
                self._failures_in_a_row = 0
                job.done(reply)

    async def _retrying(self, job: Job, request: Request) -> Reply:
        n_retries = 0
        while True:
            try:
                async with self._throttle.slot():
                    return await self._attempt(job, request)
            except RequestFailed as failure:
                self._charge(failure.cost)
                if failure.rate_limited:
                    continue
                if not failure.retry or n_retries == self._backend.retries:
                    raise
                backoff = min(_FIRST_WAIT_SECONDS * 2**n_retries, _LONGEST_WAIT_SECONDS)
                wait = backoff * random.uniform(0.5, 1) if failure.wait is None else failure.wait
                n_retries += 1
                await asyncio.sleep(wait)

    async def _attempt(self, job: Job, request: Request) -> Reply:
        watcher = job.watcher()
        response: list[str] = []
        reasoning: list[str] = []

        def receive(piece: Piece) -> bool:
            (reasoning if piece.reasoning else response).append(piece.text)
            return watcher is not None and watcher(piece)

        finish = await self._backend.generate(request, receive)
        return Reply("".join(response), "".join(reasoning) or None, finish)
