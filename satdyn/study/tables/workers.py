"""A pool of processes that ends with its parent, however that ends."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing import get_context, parent_process
from types import ModuleType
from typing import TypeVar

from satdyn.errors import UserError
from satdyn.tasks.trust import dotted, trust_in_this_process

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_workers(
    work: Callable[[Item], Result], items: Sequence[Item], n_workers: int, trusted: list[str]
) -> Iterator[Result]:
    """`work` on each item, in order. `trusted` holds the import paths that workers may load."""
    # What a script or a notebook defines itself, no other process can import.
    if any(dotted(path).startswith("__main__.") for path in trusted):
        yield from map(work, items)
        return
    # A backend may have left threads behind, which a fork would copy half-way.
    context = get_context("spawn")
    pool = ProcessPoolExecutor(n_workers, context, _start, (gc.get_threshold(), trusted))
    try:
        # The workers inherit the mask, so that Ctrl-C reaches their parent alone.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with _without_main():
                results = pool.map(work, items)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield from results
    except BrokenProcessPool:
        raise UserError(
            f"One of the analysis's {n_workers} workers was killed, as happens when memory runs "
            "out. The study and its last results are unchanged. Analyse it again with more memory, "
            "or on fewer cores: taskset -c 0,1 python -m satdyn.analyze ..."
        ) from None
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _without_main() -> Iterator[None]:
    """A new worker would run the user's script again, and with it all of that script's runs."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _start(gc_threshold: tuple[int, int, int], trusted: list[str]) -> None:
    gc.set_threshold(*gc_threshold)
    trust_in_this_process(trusted)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
