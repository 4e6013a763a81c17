"""Equations that give a value, as x = 1 does, and those that only end in one: x + y = 1."""

import re

from satdyn.tasks.math.notation import CHANGES_A_NUMBER, normalise, split_items, split_sides
from satdyn.tasks.math.values.question import Question

_GREEK = (
    r"\\(?:alpha|beta|[gG]amma|[dD]elta|(?:var)?(?:epsilon|theta|phi)|zeta|eta|Theta|kappa"
    r"|[lL]ambda|mu|nu|xi|rho|[sS]igma|tau|Phi|chi|[pP]si|[oO]mega|ell)"
)
_ADORNMENT = re.compile(
    r"\\(?:over(?:line|rightarrow)|(?:wide)?hat|bar|vec|tilde|mathbb|mathcal|operatorname"
    r"|(?:measured|tri)?angle|Delta(?= ?\w))|\bm(?= ?(?:\\angle|∠))|[∠△']|\^\{?\*\}?"
)
# Combinations and permutations, as in C_5^2.
_COUNT = re.compile(r"[CAP]_\{?\d+\}?\^\{?\d+\}?")
_LETTER = rf"(?:[^\W\d_]|{_GREEK})"
_SUBSCRIPT = r"(?:_(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\?\w+)|[₀-₉]+)?"
# A letter, a figure's corners or a word, with any subscript, inverse and arguments.
_NAME = re.compile(
    rf"\{{? ?(?:{_LETTER}|(?:[A-Z](?:_\d)?){{2,}}|[A-Z][a-z]{{2,}}[a-z ]*|\\Pr)\}}?{_SUBSCRIPT}"
    r"(?:\^\{-1\})? ?(?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])?"
)
# These bind their variables, so what they stand before has one value.
_OPERATOR = re.compile(r"\\?(?:lim|sum|prod|i?int|max|min|sup|inf|det|gcd|lcm|deg|dim)")
_TYPESET_WORDS = re.compile(r"\\(?:text\w*|mbox) ?\{[^{}]*[A-Za-z]{2}")
_VARIABLE = re.compile(rf"{_GREEK}|(?<![A-Za-z\\])(?![ei]\b)[A-Za-z]")


def is_unsolved(latex: str, question: Question, *, if_unclear: bool) -> bool:
    """Whether it holds an equation whose left side is no name, no constant, and not asked for.

    `if_unclear` decides where the question asks in words, or was not recorded.
    """

    def is_wanted(side: str) -> bool:
        if _is_name(side) or not _VARIABLE.search(_COUNT.sub("", side)):
            return True
        asked = question.asks_for(side)
        return not if_unclear if asked is None else asked

    equations = (split_sides(item)[:-1] for item in split_items(latex))
    return any(sides and not any(map(is_wanted, sides)) for sides in equations)


def _is_name(side: str) -> bool:
    text = _ADORNMENT.sub("", normalise(side)).strip()
    # A tuple, a ratio, or a figure's length or area.
    inner = re.fullmatch(r"(?:[(\[]|\\\{)(.+?)(?:[)\]]|\\\})|\|([^a-z]+|[^|]*\{.*)\|", text)
    parts = split_items(inner[1] or inner[2]) if inner else text.split(":")
    if _TYPESET_WORDS.match(side):
        return not CHANGES_A_NUMBER.search(text)
    return bool(_OPERATOR.match(text)) or all(_NAME.fullmatch(part.strip()) for part in parts)
