"""The bases of numerals, which math-verify drops: 12_3, (12)_{three}, 12 in base 3."""

import re

from satdyn.tasks.math.notation import NUMBER_WORDS

_BY_NAME = {word: base for base, word in enumerate(NUMBER_WORDS)}
_SYSTEMS = {"binary": 2, "ternary": 3, "octal": 8, "hexadecimal": 16, "hex": 16, "decimal": 10}
_SYSTEM = "|".join(_SYSTEMS)
_BASE = rf"\d{{1,3}}(?!\d)|(?:{'|'.join(_BY_NAME)})\b"
_SUBSCRIPTED = re.compile(rf"(?<![\w^])(?<![\^_]\{{)(\d[\dA-F.]*)[)}}]? ?_ ?[{{( ]*({_BASE})")
# Not "a base 5 cm long", nor "the base-2 number 101", which is given.
_NAMED = re.compile(
    rf"\bbase[- $]*({_BASE})(?! ?[a-z]?m\b|\$? (?:number|numeral|integer) \$?\d)"
    rf"|(?:\b(?:in|to|into) |\()({_SYSTEM})\b"
    rf"|\b({_SYSTEM}) (?:form|representation|notation|expansion|equivalent|value)\b",
    re.IGNORECASE,
)
_SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def bases_in(normalised: str) -> set[int]:
    text = re.sub("[₀-₉]+", lambda low: f"_{low[0].translate(_SUBSCRIPTS)}", normalised)
    found = ((digits, _value(base)) for digits, base in _SUBSCRIPTED.findall(text))
    # 2A_1 is a product.
    written = {base for digits, base in found if base > 10 or not re.search("[A-F]", digits)}
    return written | set(named_bases(text))


def named_bases(text: str) -> list[int]:
    return [_value("".join(groups).lower()) for groups in _NAMED.findall(text)]


def _value(name: str) -> int:
    return int(name) if name.isdecimal() else (_BY_NAME | _SYSTEMS)[name]
