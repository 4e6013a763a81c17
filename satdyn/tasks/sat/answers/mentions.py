"""A place where an answer gives variables values, and the words that its notations share."""

from collections.abc import Sequence
from typing import NamedTuple

from satdyn.tasks.sat.text.patterns import Lazy

# In a mention's values these stand for "the other variables" and "all variables".
REST, ALL = -1, -2

BIT = r"(?:true|false|[tf01])(?![\w']|\.\d)"
# The ways to say that a variable's value does not matter.
FREE = "(?:{})".format(
    "|".join(
        [
            # true/false; true (or false); true | false
            rf"{BIT} ?(?:/|\(?or|\|(?= \w+(?:[,;)]|$))) ?{BIT}(?! (?:or|∨))",
            r"either\b|any(?:thing)?\b|free(?:ly)?\b|arbitrar\w+|whatever|irrelevant|immaterial",
            r"un(?:constrained|assigned|determined|restricted|specified|set|used)",
            r"not (?:assigned|needed|constrained|relevant)",
            r"(?:don't|do not|dont)[ -]care|(?:does|do)(?:n't| not) (?:matter|affect)",
            r"null\b|n/a\b|dc\b",
            r"(?<=[=:|] )(?:\?|(?:x|none)(?= ?(?:[,.;|)]|$)))",
        ]
    )
)
_ONE_BIT = Lazy(r"true|false|yes|no|-1|[tf01]")


class Mention(NamedTuple):
    start: int
    end: int
    # Variables and their values. None declares one free.
    values: Sequence[tuple[int, bool | None]]
    # True for a notation that a clause or a list of names can share: (x1, ¬x2) or (t, f).
    ambiguous: bool = False


def value_of(word: str) -> bool | None:
    """None for any word but a truth value."""
    return word[0] in "t1y" if _ONE_BIT.fullmatch(word) else None


def bits_of(listed: str) -> list[bool]:
    """The truth values of "t, f and t" or "101"."""
    return [bit[0] in "t1y" for bit in _ONE_BIT.findall(listed)]
