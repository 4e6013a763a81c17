"""Answers to multiple-choice questions."""

import re

from satdyn.tasks.math.notation import normalise

_LEAD = re.compile(
    r"(?:(?:I (?:think|choose|pick|would say)|it is|it's|the|correct|option|choice|answer|letter"
    r"|is)\b:? ?)*+",
    re.IGNORECASE,
)
_LETTER = re.compile(
    r"[(\[]([A-Ja-j])[)\]]|([A-Ja-j])(?:[).:]|$)"
    # "A proton" and "I see" open with a word, and "C + 1" is a formula.
    r"|([A-J])(?=[,;–—]| [-–—(\d\\]| (?:is|the|because|since|as|and|or)\b|(?<![AI]) [^\W\d])"
)
# Typeset apart from what follows, even A is a letter.
_SET_APART = re.compile(
    r"^\$?(?:\\(?:text|math)\w*\{ ?([A-J]) ?\}|\*\*([A-J])\*\*|([A-J]) ?(?=\\text|\\q?quad))"
    r"(?![).:_^]| ?[-+=<>/])"
)
_OPTION = r"(?:(?:maybe|possibly|perhaps|also|option|choice) )*\(?[A-J]"
_SECOND_LETTER = re.compile(
    # At once, as in "B, C", or as an alternative later on. "(B) rings A and C" names one option.
    rf"^[ ,(]*(?:(?:[,/&;]|or\b|and\b) ?)+{_OPTION}(?:[).,]|$| (?:and|or|are)\b)"
    rf"|^ ?\([A-J]\)|(?:,|\bor|\band) ?\(?[A-J]\)|\bor {_OPTION}$"
)
_REJECTED = re.compile(r" is (?:wrong|incorrect|not\b)")
# Contest solutions box an option's letter before its value.
_OPTION_AND_VALUE = re.compile(
    r"(?:\\(?:text|math)(?:bf|rm)? ?\{ ?\([A-E]\) ?\}|\([A-E]\)(?=\\? ))(?:[ ~]|\\[ ,;])*+(?=\S)"
)


def option_letter(answer: str, last: str = "J") -> str | None:
    """The one letter, A to `last`, that an answer names."""
    letter, rest = _first_letter(answer)
    if letter is None or letter > last or _SECOND_LETTER.search(rest) or _REJECTED.match(rest):
        return None
    return letter


def speaks_of_options(answer: str) -> bool:
    """Whether it names one option, several or none of them, and is not a value."""
    return bool(_first_letter(answer)[0] or re.match(r"(?i)none|neither|both", normalise(answer)))


def is_lone_letter(answer: str) -> bool:
    letter, rest = _first_letter(answer)
    return letter is not None and letter <= "E" and not rest and letter in answer


def option_value(answer: str) -> str:
    """What follows the letter in an answer such as "(B) 12"; any other answer as it is."""
    found = _OPTION_AND_VALUE.match(answer)
    return answer[found.end() :] if found else answer


def _first_letter(answer: str) -> tuple[str | None, str]:
    """The letter that an answer opens with, and the text after it."""
    text = normalise(_SET_APART.sub(r"(\1\2\3) ", answer))
    text = " ".join(
        re.sub(r"\\q?quad|~", " ", re.sub("[*\"“”‘’`]|(?<!\\w)'|'(?!\\w)", "", text)).split()
    )
    found = _LETTER.match(text := _LEAD.sub("", text, count=1))
    if found is None:
        return None, text
    return (found[1] or found[2] or found[3]).upper(), text[found.end() :]
