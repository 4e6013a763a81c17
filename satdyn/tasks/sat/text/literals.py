"""Spell a negation as `¬x3`, and a variable's value as `true` or `false`."""

import re

from satdyn.tasks.sat.text.patterns import LINK_WORD, VALUE, Lazy, last_group, negated_group

_NEGATED = Lazy(
    # "Not true" is prose, and "not(true)" or "¬ true" is a formula.
    rf"(?:\bnot ?|[¬~] ?)(?:\((¬?x\d++|{VALUE}|[tf01])\)|(¬?x\d++))|¬ "
)
# model(x3) = true
_LOOKED_UP = Lazy(r"\b[^\W\d]{1,12}+\((x\d++)\)(?= =)")
_SPACED_NAME = Lazy(r"x(?<!\wx) (?=\d)")

_SHORT = {
    **dict.fromkeys(["t", "1", "yes", "y", "on", "✓"], "true"),
    **dict.fromkeys(["f", "0", "-1", "no", "n", "off", "✗"], "false"),
}
_SHORT_VALUE = Lazy(
    rf"(x\d++(?: [=→|]|:|(?: {LINK_WORD}){{1,6}}+)? )([tf01]|(?<== )-1)"
    # Not the first of several values, nor a number that goes on or counts something.
    r"(?![\w'/%-]|\.\d| (?:[tf01]\b|or [tf01]\b|time|clause|of\b))"
)
# In a list such as "x1, x2 = 1, 0" the values are left for whoever reads it whole.
_ANOTHER_VALUE = Lazy(r"(?:,| \|) [tf01]\b(?! [=∨])")
# Words that are values only where nothing else of the sentence follows.
_WORD_VALUE = Lazy(
    r"(x\d++(?: = (?=[yno✓✗])|(?::| →| is| \|) (?=yes|no)))(yes|no|y|n|on|off|✓|✗)"
    r"(?= ?(?:[,.;|)]|and x|x\d|satisf|works|$))"
)
_SOLVER_LINE = Lazy(r"\Av:?((?:,? [+-]?\d{1,7}+)++)\Z")


def spell_literals(text: str) -> str:
    if "x " in text:
        text = _SPACED_NAME.sub("x", text)
    if "not" in text or "¬ " in text or "¬(" in text or "~" in text:
        text = _NEGATED.sub(negated_group, text)
    if "¬¬" in text:
        text = text.replace("¬¬", "")
    if ") =" in text:
        text = _LOOKED_UP.sub(last_group, text)
    if text[:1] == "v" and (line := _SOLVER_LINE.match(text)):
        numbers = map(int, line[1].replace(",", " ").split())
        text = ", ".join(f"x{abs(n)} = {'true' if n > 0 else 'false'}" for n in numbers if n)
    return text


def spell_values(text: str) -> str:
    return _WORD_VALUE.sub(_in_full, _SHORT_VALUE.sub(_in_full, text)) if "x" in text else text


def _in_full(found: re.Match[str]) -> str:
    if _ANOTHER_VALUE.match(found.string, found.end()):
        return found[0]
    return found[1] + _SHORT[found[2]]
