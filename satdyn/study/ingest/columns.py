"""Which of a file's columns holds each field: the keys `columns.*`."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from satdyn.errors import UserError
from satdyn.study.ingest.fields import absent
from satdyn.study.ingest.replies import unpacked
from satdyn.tasks.rows import column_key

FIELDS = (
    *("response", "reasoning", "id", "problem_id", "group", "level", "model", "condition"),
    *("sample", "finish_reason", "parent_id", "line_scores", "prompt", "messages"),
    *("n_tokens", "n_prompt_tokens", "n_reasoning_tokens"),
)
# Read only from a column that the user names.
OPTIONAL = ("claim", "correct", "variant")
NOT_FOUND = object()

Given = Mapping[str, str | Sequence[str] | None]


class Columns:
    def __init__(self, given: Given, row_fields: Sequence[str]) -> None:
        known = (*row_fields, *FIELDS, *OPTIONAL)
        self.given: dict[str, str] = {}
        self.variant: list[str] = []
        for field, column in given.items():
            if field not in known:
                raise UserError(f"columns.{field} is no field. The fields: {', '.join(known)}.")
            names = [column or ""] if isinstance(column, str | None) else column
            if field == "variant":
                self.variant = sorted({column_key(name) for name in names if name})
            elif len(names) != 1:
                raise UserError(f"columns.{field} takes one column. Only variant takes a list.")
            elif names[0]:
                self.given[field] = column_key(names[0])
        # The fields that were switched off with null.
        self.off = {field for field, column in given.items() if not column}
        self.of_problem = ("problem_id", "group", "level", *row_fields)
        defaults = {field: field for field in (*row_fields, *FIELDS) if field not in self.off}
        self._column_of = defaults | self.given
        self.response = self._column_of.pop("response", "")

    def named(self, *, optional: bool = False) -> set[str]:
        """The columns that the user named, or with `optional` those for the `OPTIONAL` fields."""
        fields = (field for field in self.given if not optional or field in OPTIONAL)
        return {*self.variant, *(self.given[field] for field in fields)}

    def fields(self, values: Mapping[str, Any], *, only_given: bool = False) -> dict[str, Any]:
        """The fields that a row has a cell for, but for the response."""
        cells = {
            field: find(values, column)
            for field, column in self._column_of.items()
            if field in self.given or not only_given
        }
        if self.variant:
            cells["variant"] = _found({column: find(values, column) for column in self.variant})
        return _found(cells)

    def allowed(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """Those that have a value and are not switched off."""
        return {k: v for k, v in fields.items() if k not in self.off and not absent(v)}


@lru_cache(maxsize=256)
def steps(column: str) -> list[str]:
    """The parts of `choices.0.text` or `choices[0].text`."""
    return re.findall(r"[^.\[\]]+", column)


def find(values: Mapping[str, Any], column: str) -> Any:
    """The cell of that very name, else what its dotted path leads to, else NOT_FOUND."""
    if column in values or len(steps(column)) < 2:
        return values.get(column, NOT_FOUND)
    value: Any = values
    for step in steps(column):
        value = unpacked(value)
        if isinstance(value, dict):
            inside = (item for key, item in value.items() if column_key(str(key)) == step)
            value = value[step] if step in value else next(inside, NOT_FOUND)
        elif isinstance(value, list) and re.fullmatch(r"-?[0-9]{1,9}", step):
            value = value[int(step)] if -len(value) <= int(step) < len(value) else NOT_FOUND
        elif isinstance(value, list):
            # `outputs.text` is the text of each.
            items = [find(item, step) if isinstance(item, dict) else None for item in value]
            found = any(item is not NOT_FOUND and item is not None for item in items)
            value = [None if item is NOT_FOUND else item for item in items] if found else NOT_FOUND
        else:
            return NOT_FOUND
    return value


def _found(cells: Mapping[str, Any]) -> dict[str, Any]:
    return {name: cell for name, cell in cells.items() if cell is not NOT_FOUND}
