"""Values written with colons: ratios, and times of day, which math-verify takes for ratios."""

import re
from math import gcd
from typing import NamedTuple

_TIME = re.compile(
    r"(?P<hour>\d{1,2})(?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d))?)?"
    r" ?(?:(?P<half>[ap])\.? ?m\.?|(?P<words>o'?clock|noon|in the (?:morning|afternoon|evening))"
    r")?",
    re.IGNORECASE,
)


class Time(NamedTuple):
    hour: int
    minute: int
    second: int
    # Whether it says which half of the day it means, as 4:30 pm and 16:30 do.
    has_half: bool
    # False where it may as well be a ratio in lowest terms, such as 5:12.
    certain: bool

    def same_as(self, other: "Time") -> bool:
        """As with a unit, one side may leave out a.m. or p.m."""
        hours = 24 if self.has_half == other.has_half else 12
        return (self.hour - other.hour) % hours == 0 and self[1:3] == other[1:3]


def read_time(normalised: str) -> Time | None:
    found = _TIME.fullmatch(_tidy(normalised))
    if found is None or int(found["hour"]) > 24:
        return None
    words = (found["words"] or "").lower()
    if not (found["minute"] or found["half"] or words):
        return None
    half = (found["half"] or "").lower() or {"morning": "a", "afternoon": "p", "evening": "p"}.get(
        words.removeprefix("in the ")
    )
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    padded = any((found[part] or "").startswith("0") for part in ("hour", "minute", "second"))
    certain = bool(half or words or padded) or gcd(hour, minute, second) > 1
    if half:
        hour = hour % 12 + (12 if half == "p" else 0)
    return Time(hour, minute, second, bool(half) or hour > 12, certain)


def ratio_terms(normalised: str) -> list[str]:
    """The terms of 3:4:5 or "3 to 4". Any other value is one term."""
    text = _tidy(normalised)
    # A colon in brackets is that of a set or a map.
    return [text] if re.search(r"\\\{|\\to|=", text) else re.split(r":| to ", text)


def _tidy(text: str) -> str:
    return re.sub(r" ?(?:\{:\}|\\colon|:) ?", ":", text).replace("~", " ")
