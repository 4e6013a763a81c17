"""Recognise a file by its content, and read its traces as rows under our own field names."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from satdyn.errors import UserError
from satdyn.study.ingest import inspect_ai, lighteval, lm_eval
from satdyn.study.ingest.fields import absent, blocks
from satdyn.tasks.rows import MissingColumn, Row, column_key, read_rows

FIELDS = (
    *("response", "reasoning", "id", "problem_id", "group", "level", "model", "condition"),
    *("sample", "finish_reason", "parent_id", "line_scores", "prompt", "messages"),
    *("n_tokens", "n_prompt_tokens", "n_reasoning_tokens"),
)
_HARNESSES = {"lighteval": lighteval, "lm-eval": lm_eval, "Inspect": inspect_ai}


class NoTraces(UserError):
    """A file that holds something else."""


@dataclass(frozen=True)
class Source:
    rows: Iterator[Row]
    # In a harness's log, an id names the problem and recurs in every run.
    is_log: bool


class Columns:
    """Which of a file's columns holds each field."""

    def __init__(self, given: Mapping[str, str | None], row_fields: Sequence[str]) -> None:
        known = (*row_fields, *FIELDS)
        for field in given:
            if field not in known:
                raise UserError(f"columns.{field} is no field. The fields: {', '.join(known)}.")
        # An empty name switches a field off.
        self._given = {field: column_key(column or "") for field, column in given.items()}
        self._column_of = {field: field for field in known} | self._given
        self._of_problem = ("problem_id", "group", "level", *row_fields)

    def open(self, path: Path) -> Source:
        if inspect_ai.is_archive(path):
            return Source(self._log_rows(path, "Inspect", inspect_ai.read(path)), is_log=True)
        response = self._column_of["response"]
        rows = read_rows(path, [response])
        try:
            first = list(islice(rows, 1))
        except MissingColumn as missing:
            for name, harness in _HARNESSES.items():
                if harness.recognises(missing.found):
                    return Source(self._log_rows(path, name, harness.read(path)), is_log=True)
            if any(response in row.values for row in read_rows(path)):
                raise
            raise NoTraces(f"{missing} Name yours with columns.response=NAME.") from None
        if not first:
            raise NoTraces(f"{path} holds no rows.")
        return Source(self._plain_rows(path, chain(first, rows)), is_log=False)

    def _to_fields(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The fields that have a value, and the response whatever it is."""
        found = {
            field: values[column]
            for field, column in self._column_of.items()
            if column in values and not absent(values[column])
        }
        found["response"] = values.get(self._column_of["response"])
        return found

    def _plain_rows(self, path: Path, rows: Iterator[Row]) -> Iterator[Row]:
        seen: set[str] = set()
        # "Problem ID" is problem_id too.
        spaced: dict[str, str] = {}
        for where, values in rows:
            if not seen.issuperset(values):
                seen.update(values)
                spaced = {key: key.replace(" ", "_") for key in seen if " " in key}
            renamed = {spaced[key]: values[key] for key in spaced if key in values}
            yield Row(where, self._to_fields(renamed | values))
        for column in self._given.values():
            if column and column not in seen:
                raise MissingColumn(str(path), column, sorted(seen))

    def _log_rows(self, path: Path, harness: str, rows: Iterator[Row]) -> Iterator[Row]:
        try:
            for where, values in rows:
                yield Row(where, values if "error" in values else self._with_document(values))
        except (AttributeError, LookupError, TypeError, ValueError, SyntaxError) as error:
            raise UserError(
                f"{path} is damaged, or not laid out as the logs of {harness} that we know "
                f"({type(error).__name__}: {str(error)[:80]}). Export its traces as plain rows."
            ) from None

    def _with_document(self, values: dict[str, Any]) -> dict[str, Any]:
        """A log's fields, and from the data set's own row what describes the problem."""
        doc = {column_key(key): value for key, value in values["doc"].items()}
        asked = doc.get("question") or doc.get("problem") or values.get("question")
        if not asked:
            asked = values.get("prompt") or blocks(values["messages"][-1]["content"], "text")
        merged = {field: doc.get(field) for field in (*self._of_problem, "condition")}
        merged |= {key: value for key, value in values.items() if not absent(value)}
        merged |= {"question": asked, "doc_id": values.get("doc_id", doc.get("id"))}
        for field, column in self._given.items():
            if not column or column in doc:
                merged[field] = doc.get(column)
        found = {field: value for field, value in merged.items() if not absent(value)}
        return found | {"response": values["response"]}
