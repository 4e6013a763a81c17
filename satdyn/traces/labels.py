"""A labeller's reply: the form that it is asked for, and the backtrack score read from it."""

import re
from functools import lru_cache
from typing import Any

from satdyn.traces.thinking import default_markers, split_thinking

MOVES = ("continue", "stall", "backtrack", "exit")

# Flat and in whole numbers, since every token is paid for two million times.
SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        "move": {"type": "string", "enum": list(MOVES)},
        **{move: {"type": "integer", "minimum": 0, "maximum": 100} for move in MOVES},
    },
    "required": ["move", *MOVES],
    "additionalProperties": False,
}

# A number must be followed by something, or it may be the start of one that was cut off.
_CONFIDENCE = re.compile(
    rf"""\b({"|".join(MOVES)})(?:[ _]confidence)?["'*]{{0,3}} ?[:=][\s"'*]{{0,8}}"""
    r"(-?\d{1,9}(?:\.\d{1,20})?)(?=[^\w.]|\.\D)",
    re.IGNORECASE,
)


def conclusion(reply: str) -> str:
    """A reply without its thinking: some models think even when told not to."""
    parts = split_thinking(reply, None, False, default_markers())
    return parts.answer if parts.closed else ""


# Greedy labellers repeat a few thousand replies over millions of segments.
@lru_cache(maxsize=2**14)
def label_score(reply: str) -> float | None:
    """The backtrack confidence, 0 to 100, or None where the reply gives no usable one.

    Engines that cannot enforce the schema wrap it in prose, drop quotes or give probabilities,
    so only the pairs of move and number are read. Where none is over 1 they must add up to
    about 1, as probabilities do, or their scale is unknown.
    """
    confidences: dict[str, float] = {}
    for move, number in _CONFIDENCE.findall(conclusion(reply)):
        if confidences.setdefault(move.lower(), float(number)) != float(number):
            return None
    values = confidences.values()
    if "backtrack" not in confidences or min(values) < 0 or max(values) > 100:
        return None
    score = confidences["backtrack"]
    if max(values) > 1 or score == 0:
        return score
    return round(100 * score, 6) if abs(sum(values) - 1) <= 0.1 and len(values) > 1 else None
