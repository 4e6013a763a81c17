"""Units: taking one off a value, and telling whether two spellings mean the same."""

import re
from fractions import Fraction
from typing import NamedTuple

from satdyn.tasks.math.notation import CHANGES_A_NUMBER, normalise

# By dimension: each unit's size, and its spellings in lower case.
_UNITS = {
    "length": {
        "1e-9": "nm nanometer nanometre",
        "0.001": "mm millimeter millimetre",
        "0.01": "cm centimeter centimetre",
        "1": "m meter metre",
        "1000": "km kilometer kilometre",
        "0.0254": "in inch inches",
        "0.3048": "ft foot feet",
        "0.9144": "yd yard",
        "1609.344": "mi mile",
    },
    "time": {
        "0.001": "ms millisecond",
        "1": "s sec second",
        "60": "min minute",
        "3600": "h hr hour",
        "86400": "day",
        "604800": "wk week",
    },
    "calendar": {"1": "mo month", "12": "yr year"},
    "mass": {
        "0.001": "mg milligram",
        "1": "g gram",
        "1000": "kg kilogram kilo",
        "28.349523125": "oz ounce",
        "453.59237": "lb pound",
    },
    "volume": {
        "0.001": "ml milliliter millilitre",
        "1": "l liter litre",
        "3.785411784": "gal gallon",
    },
    "money": {"0.01": "cent", "1": "dollar usd"},
    "energy": {"1": "j joule", "1000": "kj kilojoule"},
    "force": {"1": "n newton"},
    "power": {"1": "w watt", "1000": "kw kilowatt"},
    "voltage": {"1": "v volt"},
    "frequency": {"1": "hz hertz"},
    "amount": {"1": "mol mole"},
    "angle": {"1": "deg degree"},
    "radians": {"1": "rad radian"},
    "grid": {"1": "unit"},
}
_BY_SPELLING = {
    spelling: (dimension, Fraction(size))
    for dimension, sizes in _UNITS.items()
    for size, spellings in sizes.items()
    for spelling in spellings.split()
}
_SHORT_FORMS = {"mph": "mi/h", "kph": "km/h", "kmph": "km/h", "cc": "cm^3"}
_FACTOR = re.compile(
    r"(?:(?P<before>square|sq|cubic|cu) )?(?P<name>[a-z]+)"
    r"(?: ?\^(?P<power>-?\d)| (?P<after>squared|cubed))?"
)
_POWERS = {"square": 2, "sq": 2, "squared": 2, "cubic": 3, "cu": 3, "cubed": 3}

# A trailing word is a unit if it is set as text, or stands apart from a number.
_TYPESET = re.compile(
    r"(?P<value>.*?(?:[\d})]|\\pi))(?:[ ~]|\\[ ,;!])*+(?P<unit>\\?%|(?:\\(?:text|mathrm|mbox) ?"
    r"\{(?![ie]\})[A-Za-z ./~²³]+(?:\^\d)?\}(?:\^\{?-?\d\}?|[²³])?(?:[ /]|\\[ ,])*+){1,4})"
)
_SPELLED = re.compile(
    r"(?P<value>-?[\d.,/ ]*\d|.*[})π]) (?P<unit>[A-Za-z][A-Za-z /.]*+(?:\^\{?\d\}?|[²³])?)"
)
_ATTACHED = re.compile(r"(?P<value>-?[\d.,]*\d)(?P<unit>(?:[ck]m|kg|ft|min|mph|hr)(?:\^\d|[²³])?)")
_SIGNED = re.compile(r"\\?\$ ?([\d.,]+)|([\d.]+)(?:°|\^\{?\\circ\}?)")


class Unit(NamedTuple):
    # Each dimension with its power.
    dimensions: frozenset[tuple[str, int]]
    size: Fraction


def split_unit(latex: str) -> tuple[str, str]:
    """A value, and its unit or percent sign, which may be empty."""
    found = _TYPESET.fullmatch(latex) or _SPELLED.fullmatch(latex) or _ATTACHED.fullmatch(latex)
    if found is None:
        return latex, ""
    unit = normalise(found["unit"].replace("~", " ").replace("\\,", " ")).lstrip("\\")
    if unit in ("percent", "per cent", "percentage", "pct"):
        return found["value"], "%"
    # Unless it is typeset as text, a lone letter is more often a variable.
    is_variable = found.re is _SPELLED and not re.match("[A-Za-z]{2}|m/|[mgs]$", unit)
    is_factor = found.re is _SPELLED and found["value"][-1] in "})π" and not parse_unit(unit)
    if is_variable or is_factor or (CHANGES_A_NUMBER.search(unit) and not parse_unit(unit)):
        return latex, ""
    return found["value"], unit


def with_sign_named(latex: str, other: str) -> str:
    """$5 as 5 dollars if `other` is in cents, and 5° as 5 degrees if it is in radians."""
    found = _SIGNED.fullmatch(latex)
    if found is None or not re.search(r"\bcents?\b" if found[1] else r"\brad(?:ians?)?\b", other):
        return latex
    return rf"{found[1]} \text{{dollars}}" if found[1] else rf"{found[2]} \text{{degrees}}"


def parse_unit(unit: str) -> Unit | None:
    """None for a word that is no unit of measurement, such as "apples"."""
    text = re.sub(r"[{}]", "", unit.lower()).replace("²", "^2").replace("³", "^3")
    text = " ".join(text.replace(".", " ").split())
    above, *below = re.split(r" ?/ ?| per | an? ", _SHORT_FORMS.get(text, text))
    powers: dict[str, int] = {}
    size = Fraction(1)
    for sign, part in [(1, above), *((-1, each) for each in below)]:
        if _FACTOR.sub("", part).strip() or not part:
            return None
        for factor in _FACTOR.finditer(part):
            name = factor["name"]
            known = _BY_SPELLING.get(name) or _BY_SPELLING.get(name.removesuffix("s"))
            if known is None:
                return None
            word = factor["before"] or factor["after"]
            power = sign * (_POWERS[word] if word else int(factor["power"] or 1))
            powers[known[0]] = powers.get(known[0], 0) + power
            size *= known[1] ** power
    return Unit(frozenset(powers.items()), size)
