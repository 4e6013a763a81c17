"""Spell each reference to a clause by its number as `c3`, and a range as `c3-c5`."""

import re

from satdyn.tasks.sat.text.patterns import Lazy

_NOUN = r"(?:clause|statement|constraint)"
# A number that is followed by what it counts, or by its value, is no clause's.
_NUMBER = r"(?:c?\d{1,6}+(?![\w%]|\.\d)|\(c?\d{1,6}\))"
_TO = r"(?: ?(?:[-—]|to|through|thru) ?|,? ?\.\.\.?,? ?)"
_AND = r"(?:, (?:and )?| and | ?[&/] ?)"
_MORE = rf"(?:(?:{_TO}|{_AND})(?:{_NOUN} )?{_NUMBER}(?! (?:clau|lit|var|in c|= |is true|is false)))"
_NAMED = Lazy(rf"{_NOUN}s? ?(?:no\. |number )?({_NUMBER}{_MORE}*+)")
_ABBREVIATED = Lazy(rf"c(?<!\wc)(\d{{1,6}}+{_MORE}++)")
# "Clauses satisfied by x1: 1, 2" and "clauses (2, 4, 5)".
_LISTED = Lazy(rf"(clauses[^:(]{{0,40}}: )({_NUMBER}{_MORE}++)(?!,? -\d)")
_ONE = Lazy(rf"({_TO})?(?:{_NOUN} )?(?:\(c?(\d+)\)|c?(\d+))")
_ANY_ABBREVIATED = Lazy(rf"c\d++(?:{_TO}|{_AND}\(?\d)")

_ORDINALS = (  # noqa: SIM905
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
).split()
_TENS = ["twent", "thirt", "fort", "fift", "sixt", "sevent", "eight", "ninet"]
_ORDINAL = (
    rf"\b(?:(\d{{1,6}})(?:st|nd|rd|th)|({'|'.join(_TENS)})ieth|"
    rf"(?:({'|'.join(_TENS)})y[- ])?({'|'.join(_ORDINALS)}))\b"
)
_ONE_ORDINAL = Lazy(_ORDINAL)
_BY_ORDINAL = Lazy(rf"(?:\bthe )?(?P<list>{_ORDINAL}(?:{_AND}{_ORDINAL}){{0,9}}) clauses?\b")
_ANY_ORDINAL = Lazy(r" clause(?<=(?:st|nd|rd|th) clause)")


def spell_clause_numbers(text: str) -> str:
    if "clause" in text or "statement" in text or "constraint" in text:
        text = _NAMED.sub(lambda named: _numbers(named[1]), text)
        if "clauses" in text:
            text = _LISTED.sub(lambda listed: listed[1] + _numbers(listed[2]), text)
        if _ANY_ORDINAL.search(text):
            text = _BY_ORDINAL.sub(lambda found: _ONE_ORDINAL.sub(_ordinal, found["list"]), text)
    elif _ANY_ABBREVIATED.search(text):
        text = _ABBREVIATED.sub(lambda found: _numbers(found[1]), text)
    return text


def _numbers(listed: str) -> str:
    if listed.isdigit():
        return f"c{listed}"
    return _ONE.sub(lambda one: f"{'-' if one[1] else ''}c{one[2] or one[3]}", listed)


def _ordinal(found: re.Match[str]) -> str:
    digits, round_tens, tens, units = found.groups()
    number = int(digits or 0) + (_ORDINALS.index(units) + 1 if units else 0)
    if round_tens or tens:
        number += 10 * (_TENS.index(round_tens or tens) + 2)
    return f"c{number}"
