"""A figure in the strictest form that its data allow, and what its interval lets a sentence say."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import pandas as pd

from satdyn.analysis import difficulty
from satdyn.analysis.difficulty import POOLED, SAME_LEVEL, WITHIN
from satdyn.report import wording

NAMES = {WITHIN: "within a problem", SAME_LEVEL: "within a level", POOLED: "over all traces"}
Row: TypeAlias = Mapping[str, Any] | pd.Series


def with_strictest(rows: pd.DataFrame, name: str) -> pd.DataFrame:
    """Adds `form`, and that form's figure as `strict`, `strict_low` and `strict_high`."""
    found = [difficulty.strictest(row, name) for row in rows.to_dict("records")]
    columns = ["form", "strict", "strict_low", "strict_high"]
    return rows.assign(**pd.DataFrame(found, index=rows.index, columns=columns))


def in_form(rows: pd.DataFrame, name: str) -> pd.Series:
    """A column such as `p`, in the `form` that `with_strictest` chose for each row."""
    values = [row[name + row["form"]] for row in rows.to_dict("records")]
    return pd.Series(values, index=rows.index, dtype=float)


def strictest(row: Row, name: str, digits: int | None = 2) -> str:
    """0.55 (0.44 to 0.66) within a level."""
    found = difficulty.strictest(row, name)
    return f"{_interval(found, digits)} {NAMES[found.suffix]}"


def difference(row: Row, digits: int | None = 2) -> str:
    """The sentence that follows two means. Only over all traces is `delta` their difference."""
    found = difficulty.strictest(row, "delta")
    return f"{NAMES[found.suffix].capitalize()}, the difference is {_interval(found, digits)}"


def with_pooled(row: Row, name: str, digits: int | None = 2) -> str:
    """0.55 (0.44 to 0.66) within a level, and 0.76 (0.70 to 0.81) over all traces."""
    text = strictest(row, name, digits)
    if difficulty.strictest(row, name).suffix == POOLED:
        return text
    return f"{text}, and {_interval(difficulty.form(row, name, POOLED), digits)} {NAMES[POOLED]}"


def only_pooled(row: Row, name: str, reference: float = 0) -> str:
    """A warning, where the figure over all traces clears `reference` and the strictest does not."""
    strict, pooled = difficulty.strictest(row, name), difficulty.form(row, name, POOLED)
    above = pooled.low > reference and not strict.low > reference
    below = pooled.high < reference and not strict.high < reference
    return " Difficulty may explain the figure over all traces." if above or below else ""


def _interval(found: difficulty.Form, digits: int | None) -> str:
    return wording.interval(found._asdict(), ("value", "low", "high"), digits)
