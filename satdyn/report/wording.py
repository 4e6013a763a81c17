"""Numbers and names as the report writes them. A missing number is a dash, never 0."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
from scipy.special import bdtrc, stdtrit

from satdyn.analysis.frames import natural
from satdyn.stats import ALPHA, MIN_PROBLEMS

# The columns of a value and its 95% interval. One name stands for NAME, NAME_low and NAME_high.
Columns = str | tuple[str, str, str]
ACCURACY = ("accuracy", "low", "high")
DELTA = ("delta", "low", "high")

MISSING = "–"
PROVISIONAL = " (provisional)"
LUCK = " (as many as luck might give)"
_NUMERIC = re.compile(rf"[-−+<≥≤ ]*\d|{MISSING}$|$")
_LENGTHS = {"n_chars": "characters", "n_words": "words", "n_sentences": "sentences"}


def number(value: float | None, digits: int | None = None, *, signed: bool = False) -> str:
    """With `digits` decimals; by default three significant digits, or a whole number."""
    if value is None or pd.isna(value):
        return MISSING
    if digits is None:
        size = abs(value)
        digits = 0 if size == 0 or size >= 100 else min(4, 2 - math.floor(math.log10(size)))
    sign = "+" if signed and round(value, digits) else ""
    return f"{value:{sign}z,.{digits}f}".replace("-", "−")


def share(value: float | None, digits: int = 1) -> str:
    """0.1333 is 13.3%."""
    return MISSING if value is None or pd.isna(value) else f"{number(100 * value, digits)}%"


def points(value: float | None) -> str:
    """A difference of shares in percentage points: 0.731 is +73.1."""
    return MISSING if value is None or pd.isna(value) else number(100 * value, 1, signed=True)


def are_numbers(cells: Iterable[str]) -> bool:
    """Whether each cell of a column opens with a number, or has none."""
    return all(map(_NUMERIC.match, cells))


def interval_columns(columns: Columns) -> tuple[str, str, str]:
    return (columns, f"{columns}_low", f"{columns}_high") if isinstance(columns, str) else columns


def interval(row: Mapping[str, Any], columns: Columns, digits: int | None = 2) -> str:
    """0.71 (0.64 to 0.78)."""
    return _bounded(*(number(row[column], digits) for column in interval_columns(columns)))


def share_interval(row: Mapping[str, Any], columns: Columns) -> str:
    """13.3% (6.9 to 24.2)."""
    value, low, high = (share(row[column]) for column in interval_columns(columns))
    return _bounded(value, low.rstrip("%"), high.rstrip("%"))


def points_interval(row: Mapping[str, Any], columns: Columns) -> str:
    """+73.1 points (61.5 to 84.6)."""
    value, low, high = (points(row[column]) for column in interval_columns(columns))
    text = MISSING if value == MISSING else f"{value} points"
    return _bounded(text, low.lstrip("+"), high.lstrip("+"))


def p_value(p: float | None) -> str:
    """For a table's cell: 0.032, or < 0.001."""
    return "< 0.001" if p is not None and pd.notna(p) and p < 0.001 else number(p, 3)


def p_phrase(p: float | None) -> str:
    """For a sentence: p = 0.032, or p < 0.001."""
    text = p_value(p)
    return f"p {text}" if text.startswith("<") else f"p = {text}"


def stars(p: float | None) -> str:
    """One star below 0.05, two below 0.01 and three below 0.001."""
    return "" if p is None or pd.isna(p) else "*" * sum(p < cut for cut in (ALPHA, 0.01, 0.001))


def count(n: float, noun: str, plural: str | None = None) -> str:
    """1 trace, or 2,570 traces."""
    return f"{number(n, 0)} {noun if n == 1 else plural or noun + 's'}"


def amount(n: float) -> str:
    """A count, which has a decimal only where it is an average."""
    return number(n, 0 if pd.isna(n) or round(n, 1) == round(n) else 1)


def out_of(k: float | None, n: float) -> str:
    """44 of 52."""
    return MISSING if k is None or pd.isna(k) or not n else f"{amount(k)} of {amount(n)}"


def listed(names: Iterable[object], limit: int | None = 4) -> str:
    """a, b and c. Past `limit` names: a, b, c and 5 others."""
    texts = [str(name) for name in names]
    if limit is not None and len(texts) > limit:
        texts = [*texts[: limit - 1], f"{len(texts) - limit + 1} others"]
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def in_order(names: Iterable[object]) -> list[str]:
    """The distinct names, with numbers in them sorted as numbers: 5 vars before 10 vars."""
    return sorted(sorted({str(name) for name in names}), key=natural)


def level(name: str) -> str:
    """3 is level 3. A level that is a size, such as 25 vars, needs no noun."""
    return f"level {name}" if name.isdigit() else name


def words(name: str) -> str:
    """A feature, role or other identifier as a phrase."""
    name = _LENGTHS.get(name, name).removeprefix("fine_")
    if name.startswith("density_"):
        name = f"{name.removeprefix('density_')} density"
    return name.replace("_", " ")


def versus(low: float, high: float, reference: float = 0) -> str:
    """What an interval says of "better than": one that holds `reference` shows neither."""
    if low > reference:
        return "better than"
    return "worse than" if high < reference else "not shown to be better than"


def models_above_zero(gain: pd.Series, low: pd.Series) -> str:
    """For how many models a gain's 95% interval lies above 0, and whether luck would do as well.

    It would not if they pass a binomial test, or if one still clears 0 under Bonferroni's
    correction.
    """
    k, n = int((low > 0).sum()), len(low)
    if not k:
        return "neither model" if n == 2 else f"none of {n} models"
    if k == n:
        return "both models" if n == 2 else f"all {n} models"
    lucky = bdtrc(k - 1, n, ALPHA / 2) >= ALPHA and not (_corrected_low(gain, low) > 0).any()
    return f"{k} of {n} models{LUCK if lucky else ''}"


def _corrected_low(gain: pd.Series, low: pd.Series) -> pd.Series:
    """The lower bounds under Bonferroni's correction over all of these gains.

    They are stretched as for the fewest problems, since a normal's tails would stretch too little.
    """
    tail, df = ALPHA / 2, MIN_PROBLEMS - 1
    return gain - (gain - low) * stdtrit(df, tail / len(low)) / stdtrit(df, tail)


def _bounded(value: str, low: str, high: str) -> str:
    return value if MISSING in (value, low, high) else f"{value} ({low} to {high})"
