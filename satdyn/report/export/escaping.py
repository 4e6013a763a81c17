"""Any text as ASCII that LaTeX prints as it stands, with no package and under any engine."""

import re
import unicodedata
from functools import cache

_COMMANDS = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # The text fonts have no straight quote, and babel gives it other meanings.
    '"': r"\texttt{\char34}",
    # After a line's end these two would be read as its options. The others make ligatures.
    **{char: f"{{{char}}}" for char in "[*`"},
    "–": "--{}",
    "—": "---{}",
    "‘": "{`}",
    "’": "'{}",
    "“": "{``}",
    "”": "''{}",
    "…": r"\dots{}",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
    "ı": r"\i{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "œ": r"\oe{}",
    "Œ": r"\OE{}",
}
_SYMBOLS = {
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "±": r"\pm",
    "≤": r"\leq",
    "≥": r"\geq",
    "≈": r"\approx",
    "≠": r"\neq",
    "→": r"\rightarrow",
    "←": r"\leftarrow",
    "∞": r"\infty",
    "¬": r"\neg",
    "∨": r"\vee",
    "∧": r"\wedge",
    "◆": r"\diamond",
    "²": "^2",
    "³": "^3",
    "λ": r"\lambda",
    "Λ": r"\Lambda",
    "ο": "o",
    **{
        letter: "\\" + unicodedata.name(letter).split()[-1].lower()
        for letter in "αβγδεζηθικμνξπρστυφχψω"
    },
    **{letter: "\\" + unicodedata.name(letter).split()[-1].title() for letter in "ΓΔΘΞΠΣΦΨΩ"},
}
# By combining character.
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
# A longer word may break after each few letters, or a long name would run off the page.
LONG_WORD, _PIECE = 40, 8
# TeX cannot read a line of any length.
_WORDS_A_LINE = 16


def escape(text: str) -> str:
    """A character that LaTeX's own fonts lack shows as its code point, such as [U+6A21]."""
    words = [_word(word) for word in unicodedata.normalize("NFC", text).split()]
    lines = (words[at : at + _WORDS_A_LINE] for at in range(0, len(words), _WORDS_A_LINE))
    return "\n".join(map(" ".join, lines))


def width(text: str) -> int:
    """About how many letters wide it is printed."""
    return len(text) if text.isascii() else sum(8 if "U+" in _character(c) else 1 for c in text)


def _word(word: str) -> str:
    # Two hyphens or apostrophes in a row would become one other mark.
    doubled = {match.start() for match in re.finditer(r"([-',])(?=\1)|[-'](?=[–—’”])", word)}
    written = [_character(char) + "{}" * (at in doubled) for at, char in enumerate(word)]
    if width(word) <= LONG_WORD:
        return "".join(written)
    step = _PIECE if word.isascii() else 1
    # The command's name swallows the line break after it.
    return "\\allowbreak\n".join(
        "".join(written[at : at + step]) for at in range(0, len(word), step)
    )


@cache
def _character(char: str) -> str:
    if char in _COMMANDS:
        return _COMMANDS[char]
    if char in _SYMBOLS:
        return f"${_SYMBOLS[char]}$"
    if char.isascii() and char.isprintable():
        return char
    letter, *marks = list(unicodedata.normalize("NFD", char))
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        base = "\\i" if letter == "i" else letter
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    return f"{{[}}U+{ord(char):04X}]"
