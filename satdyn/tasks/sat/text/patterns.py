"""Regular expressions that cost nothing until they are used, and the parts that they share."""

import re
from collections.abc import Callable
from typing import Any

# These match the one spelling.
LITERAL = r"¬?x[1-9]\d{0,6}+(?!\d)"
VALUE = r"(?:true|false)\b"
# What stands between a variable and its value in "x1 must also be set to true".
LINK_WORD = (
    r"(?:is|are|was|were|be|being|been|to|as|can|could|may|might|must|should|will|would|"
    r"has|have|had|gets?|takes?|becomes?|needs?|remains?|stays?|equals?|evaluates?|"
    r"set|assigned|forced|chosen|both|all|also|now|then|already|still|indeed|the|value)\b"
)


class Lazy:
    """A pattern that is compiled at first use, since every command imports the family."""

    def __init__(self, source: str) -> None:
        self.source = source

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(re.compile(self.source, re.MULTILINE), name)
        setattr(self, name, method)
        return method


def lead_of(match: re.Match[str]) -> str:
    """The few words before a match. Looking no further keeps reading linear."""
    return match.string[max(0, match.start() - 40) : match.start()]


def last_group(match: re.Match[str]) -> str:
    """For `sub`, which calls a function faster than it fills in a group's number."""
    return match[match.lastindex] if match.lastindex else ""


def negated_group(match: re.Match[str]) -> str:
    return f"¬{last_group(match)}"
