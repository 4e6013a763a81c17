"""Symbolic comparison by math-verify, in a child process that is bounded in time and memory.

math-verify's own timeouts need the main thread and cannot interrupt one huge multiplication.
Here the kernel ends the child. It counts CPU time, so a busy machine changes no grade.
"""

import atexit
import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import Any, Literal

from satdyn.errors import UserError

Comparison = Literal["equal", "different", "unparsed", "failed", "timeout"]

CPU_SECONDS = 5.0
_SPARE_BYTES = 512 * 2**20


@lru_cache(maxsize=4096)
def compare(gold: str, answer: str) -> Comparison:
    """Compare two LaTeX expressions. Safe in any thread and after a fork."""
    return _workers.setdefault(os.getpid(), _Worker()).ask(gold, answer)


class _Worker:
    """Starts a child at the first question, and another after one that ended it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._child: subprocess.Popen[bytes] | None = None

    def ask(self, gold: str, answer: str) -> Comparison:
        with self._lock:
            try:
                if self._child is None:
                    self._start()
                if reply := self._exchange([gold, answer, CPU_SECONDS]):
                    return json.loads(reply)
            except BaseException:
                # After an interrupt, the reply on its way would answer the next question.
                self.stop()
                raise
            return "timeout" if self.stop() == -signal.SIGPROF else "failed"

    def stop(self) -> int | None:
        child, self._child = self._child, None
        if child is None:
            return None
        child.kill()
        child.communicate()
        return child.returncode

    def _start(self) -> None:
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONHASHSEED": "0"},
            bufsize=0,
        )
        if self._exchange(["1/2", "0.5", 60]) != b'"equal"\n':
            raise UserError(
                "math-verify does not work here, so symbolic answers cannot be graded. "
                'python -c "import math_verify" shows why; pip install -U math-verify may mend it.'
            )

    def _exchange(self, question: list[object]) -> bytes:
        """The child's reply, or nothing if it died."""
        assert self._child and self._child.stdin and self._child.stdout
        with suppress(BrokenPipeError):
            self._child.stdin.write(json.dumps(question).encode() + b"\n")
        return self._child.stdout.readline()


# By process id, since a forked worker must not share its parent's pipes.
_workers: dict[int, _Worker] = {}
atexit.register(lambda: _workers.get(os.getpid(), _Worker()).stop())


def _numbers_in(parsed: Any) -> list[Any]:
    """The value of each side, item or entry, with every variable set to an arbitrary number."""
    import sympy

    if isinstance(parsed, sympy.MatrixBase):
        return [number for entry in parsed for number in _numbers_in(entry)]
    if not isinstance(parsed, sympy.Expr):
        return [number for part in getattr(parsed, "args", ()) for number in _numbers_in(part)]
    values = {name: 1 + ord(str(name)[0].lower()) / 997 for name in parsed.free_symbols}
    # An exact zero may evaluate to rounding noise, which strict evaluation refuses.
    with suppress(TypeError, ArithmeticError):
        number = parsed.doit().evalf(strict=True, subs=values or None)
        if number.is_number and number.is_finite:
            return [number]
    return []


def _small_numbers_differ(one: Any, other: Any) -> bool:
    """math-verify's tolerance is absolute, which makes all small numbers alike."""
    ours, theirs = _numbers_in(one), _numbers_in(other)
    return any(
        0 < abs(a) < 0.01 and not any(abs(a - b) <= 1e-4 * abs(a) for b in others)
        for numbers, others in ((ours, theirs), (theirs, ours))
        for a in numbers
        if others
    )


def _serve() -> None:
    import resource

    import psutil
    from math_verify import LatexExtractionConfig, parse, verify

    # Its removal of units would also take the m from 2m.
    config = LatexExtractionConfig(boxed_match_priority=0)
    config = replace(config, normalization_config=replace(config.normalization_config, units=False))

    def read(latex: str) -> list[Any]:
        return parse(
            f"\\boxed{{{latex}}}",
            [config],
            fallback_mode="no_fallback",
            extraction_mode="first_match",
            parsing_timeout=None,
            raise_on_error=True,
        )

    def answer(gold: str, claim: str) -> Comparison:
        try:
            expected, found = read(gold), read(claim)
            if not expected or not found:
                return "unparsed"
            equal = verify(
                expected,
                found,
                allow_set_relation_comp=True,
                timeout_seconds=None,
                raise_on_error=True,
            )
            equal = equal and not _small_numbers_differ(expected[0], found[0])
        except Exception:
            return "failed"
        return "equal" if equal else "different"

    # Some systems refuse the limit. The timer still bounds what can be allocated there.
    with suppress(ValueError, OSError):
        limit = psutil.Process().memory_info().vms + _SPARE_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        gold, claim, seconds = json.loads(line)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        print(json.dumps(answer(gold, claim)), file=replies, flush=True)


if __name__ == "__main__":
    _serve()
