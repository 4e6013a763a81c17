"""Pick rows of a result, and show them as a table."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from satdyn.report import wording
from satdyn.report.contract import Block, Table

# Writes one cell from its row of the result.
Cell = Callable[[Mapping[str, Any]], str]
# By heading: a column to show as it is, a cell to write, or None to leave the heading out.
Headings = Mapping[str, str | Cell | None]


def where(rows: pd.DataFrame, **values: Any) -> pd.DataFrame:
    """The rows with these values. None picks those in which the column is missing."""
    for column, value in values.items():
        same = rows[column].isna() if value is None else rows[column] == value
        rows = rows[same.fillna(False)]
    return rows


def fullest(rows: pd.DataFrame, column: str, most: int) -> list[str]:
    """The values of a column that have the greatest `n`, in natural order."""
    return wording.in_order(rows.groupby(column)["n"].sum().nlargest(most).index)


def by_label(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each label, under the title "LABEL problems". Those with none get no title."""
    labels = rows["label"].astype("str").fillna("")
    return {name and f"{name} problems": rows[labels == name] for name in wording.in_order(labels)}


def table(rows: pd.DataFrame, headings: Headings, caption: str, *, folded: bool = False) -> Table:
    """A column that is shown as it is, such as `label`, is left out where it has no values."""
    records, cells = rows.to_dict("records"), {}
    for heading, source in headings.items():
        if callable(source):
            cells[heading] = list(map(source, records))
        elif source and rows[source].notna().any():
            cells[heading] = rows[source]
    return Table(pd.DataFrame(cells), caption, folded)


def cell(write: Callable[..., str], *columns: str, **options: Any) -> Cell:
    """The cell that `write` makes of these columns' values."""
    return lambda row: write(*(row[column] for column in columns), **options)


def _of_row(write: Callable[..., str], columns: wording.Columns, **options: Any) -> Cell:
    return lambda row: write(row, columns, **options)


number = partial(cell, wording.number)
amount = partial(cell, wording.amount)
share = partial(cell, wording.share)
out_of = partial(cell, wording.out_of)
p_value = partial(cell, wording.p_value)
starred_p = partial(cell, lambda p: f"{wording.p_value(p)} {wording.stars(p)}".strip())
interval = partial(_of_row, wording.interval)
share_interval = partial(_of_row, wording.share_interval)
points_interval = partial(_of_row, wording.points_interval)


def slashed(*cells: Cell) -> Cell:
    """Several figures in one cell: 1.10 / 2.80."""
    return lambda row: " / ".join(write(row) for write in cells)


def contrast(wrong: str) -> Headings:
    """A feature's mean in wrong and in correct traces. `wrong` is the heading of the first."""
    return {
        wrong: number("wrong_mean"),
        "Correct": number("correct_mean"),
        "Difference": interval(wording.DELTA, digits=None),
        "Corrected p": starred_p("p_holm"),
    }


def controlled(name: str, digits: int | None = 2) -> Headings:
    """The forms of `auroc` or `delta` that difficulty cannot explain."""
    return {
        "Within a level": interval(f"{name}_same_level", digits=digits),
        "Within a problem": interval(f"{name}_within", digits=digits),
    }


def traces_used(used: pd.DataFrame, about: str) -> Iterator[Block]:
    """How many rollouts an analysis of roles used and left out, in all and by model."""
    n_left_out, n_used = used["n_left_out"].sum(), (used["n_wrong"] + used["n_correct"]).sum()
    if not n_left_out + n_used:
        return
    if n_left_out:
        how_many = wording.count(n_left_out, "is", "are") if n_used else "all are"
        yield (
            f"Of {wording.count(n_used + n_left_out, 'rollout')} {about}, {how_many} left out for "
            "showing fewer than five sentences of reasoning, or for hiding it."
        )
    headings = {
        "Model": "model",
        "Wrong traces": "n_wrong",
        "Correct traces": "n_correct",
        "Problems": "n_problems",
        "Left out": "n_left_out",
    }
    yield table(used, headings, "The traces that each model has for this question.", folded=True)
