"""One definition of a loop, for the grader and for a live stream.

A loop is a stretch of text that holds three or more exact copies of one passage, end to end, and
is at least MIN_WORDS words or MIN_CHARS characters long. The numbers of counters ("Step 41",
"42.") are left out first. All other numbers count, and so do strings of four or more bits, so a
truth table is no loop.
"""

from bisect import bisect_left
from functools import cache
from typing import TYPE_CHECKING

from satdyn.hashing import digest

if TYPE_CHECKING:
    import regex

COPIES = 3
MIN_WORDS = 200
# For text with few spaces, or with nothing else.
MIN_CHARS = 2000
# The longest passage whose repeats are looked for, in characters.
MAX_PERIOD = 20_000

# The text is examined at every multiple of this many characters, so pieces make no difference.
_STRIDE = 200
# An earlier copy of this many last characters proposes a period. The shortest loop has them.
_ANCHOR = 256
_PROPOSALS = 4
# A counter is decided by the characters within this distance of its digits.
_CONTEXT = 32
_MASK = "\0"
# Words whose number is a counter wherever it stands, and those that must head what follows.
_COUNTING = "step|substep|attempt|iteration|round|retry|trial"
_HEADING = (
    "try|pass|check|case|option|stage|phase|part|point|item|line|note|thought|idea|approach|"
    "method|solution|example|branch|decision|conflict|paragraph|loop|cycle|test|recheck|"
    "verification|conclusion"
)


@cache
def _counter() -> "regex.Pattern[str]":
    import regex

    # It starts at a digit and looks back, since most text has few digits.
    return regex.compile(
        r"[0-9](?<![0-9x^{=].)(?!(?<=[01])[01]{3,}+\b)(?:"
        rf"(?<=\b(?i:{_COUNTING})[ #*-]{{0,3}}.)[0-9.]{{0,7}}+|"
        rf"(?<=(?:\b(?i:{_HEADING})[ #*]{{1,3}}|(?:\n|[.!?] )[ \t*#(\[-]{{0,8}}).)"
        r"[0-9]{0,5}+(?=[.:)\]][\s*]|\*\*| [-–—] [^\W\d]{2}))"
    )


def loops_fingerprint() -> str:
    """Changes with the definition, so that rollouts stopped under another are kept apart."""
    return digest(COPIES, MIN_WORDS, MIN_CHARS, MAX_PERIOD, _STRIDE, _counter().pattern)


def has_loop(text: str) -> bool:
    stream = LoopStream()
    return stream.feed(text) or stream.close()


class LoopStream:
    """Finds the first loop in a text that comes in pieces, at a bounded cost per character."""

    def __init__(self) -> None:
        # How many characters had been examined when the loop was found.
        self.position: int | None = None
        self._examined = 0
        # Text still to examine, after _CONTEXT characters of what went before it.
        self._waiting = "\n" * _CONTEXT
        # The latest text examined, without its counters.
        self._recent = ""

    def feed(self, text: str) -> bool:
        """Whether a loop has been found by now."""
        if self.position is None:
            self._waiting += text
            ready = len(self._waiting) - 2 * _CONTEXT
            if ready >= _STRIDE:
                self._examine(ready - ready % _STRIDE)
        return self.position is not None

    def close(self) -> bool:
        """Whether the text, now at its end, holds a loop."""
        if self.position is None:
            self._examine(len(self._waiting) - _CONTEXT)
        return self.position is not None

    def _examine(self, n_chars: int) -> None:
        text = _mask_counters(self._waiting)[_CONTEXT : _CONTEXT + n_chars]
        self._waiting = self._waiting[n_chars:]
        for start in range(0, n_chars, _STRIDE):
            block = text[start : start + _STRIDE]
            self._examined += len(block)
            self._recent = self._recent[-COPIES * MAX_PERIOD :] + block.replace(_MASK, "")
            if _ends_in_loop(self._recent):
                self.position = self._examined
                return


def _mask_counters(text: str) -> str:
    """The text at the same length, with a mask over the digits of each counter."""
    return _counter().sub(lambda match: _MASK * len(match[0]), text)


def _ends_in_loop(text: str) -> bool:
    anchor, end = text[-_ANCHOR:], len(text) - 1
    earliest = max(0, len(text) - _ANCHOR - min(MAX_PERIOD, len(text) // COPIES))
    for _ in range(_PROPOSALS):
        start = text.rfind(anchor, earliest, end)
        if start < 0:
            break
        period = len(text) - _ANCHOR - start
        length = _periodic_length(text, period)
        if length >= COPIES * period and (
            length >= MIN_CHARS or len(text[-length:].split()) >= MIN_WORDS
        ):
            return True
        end = start + _ANCHOR - 1
    return False


def _periodic_length(text: str, period: int) -> int:
    """The length of the longest end of the text that repeats with this period."""
    lengths = range(period + 1, min(len(text), max(COPIES * period, MIN_CHARS)) + 1)
    return period + bisect_left(lengths, True, key=lambda n: not text.endswith(text[-n:-period]))
