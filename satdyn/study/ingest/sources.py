"""Recognise a file by its content, and read its traces as rows under our own field names."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from itertools import chain, islice
from pathlib import Path
from typing import Any

from satdyn.errors import UserError
from satdyn.study.ingest.columns import NOT_FOUND, Columns, find, steps
from satdyn.study.ingest.fields import absent, blocks, no_text
from satdyn.study.ingest.logs import batch, inspect_ai, lighteval, lm_eval
from satdyn.study.ingest.replies import (
    PER_RESPONSE,
    is_chat,
    question_in,
    replies,
    unpacked,
    value_for,
)
from satdyn.tasks.rows import MissingColumn, Row, Table, column_key, read_rows

_HARNESSES = {"lighteval": lighteval, "lm-eval": lm_eval, "Inspect": inspect_ai}
# Where a file has no column `response`, and none is named.
_CHATS = ("messages", "conversations", "conversation")
_LISTS = ("responses",)
_LAYOUT_ERRORS = (AttributeError, LookupError, TypeError, ValueError, SyntaxError)


class NoTraces(UserError):
    """A file that holds something else."""


class Kind(Enum):
    PLAIN = "plain rows"
    LOG = "a harness's log"
    BATCH = "a batch's output"


@dataclass(frozen=True)
class Source:
    kind: Kind
    # One for each response or failed request.
    rows: Iterator[Row]


class Sources:
    def __init__(self, columns: Columns) -> None:
        self.batches = batch.Batches()
        self._columns = columns

    def open(self, table: Table) -> Source:
        if isinstance(table, Path) and inspect_ai.is_archive(table):
            return Source(Kind.LOG, self._log_rows(table, "Inspect", inspect_ai.read(table)))
        response = self._columns.response
        try:
            return self._open_rows(table, response)
        except MissingColumn as error:
            missing = error
        for name, harness in _HARNESSES.items():
            if harness.recognises(missing.found):
                return Source(Kind.LOG, self._log_rows(table, name, harness.read(table)))
        if "response" in self._columns.given:
            others = steps(response)[:1] if len(steps(response)) > 1 else []
        else:
            others = [*_LISTS, *(column for column in _CHATS if _has_replies(table, column))]
        for column in others:
            with suppress(MissingColumn):
                return self._open_rows(table, column)
        if any(response in row.values for row in read_rows(table)):
            raise missing
        raise NoTraces(f"{missing} Name yours with columns.response=NAME.")

    def _open_rows(self, table: Table, column: str) -> Source:
        rows = read_rows(table, hints=[column])
        first = list(islice(rows, 1))
        if not first:
            raise NoTraces(f"{table} holds no rows.")
        where, values = first[0]
        if batch.is_output(values):
            rows = self._log_rows(table, "a batch API", self.batches.read(table))
            return Source(Kind.BATCH, rows)
        # The row of a failed request may have no response at all.
        rest = read_rows(table, hints=[column]) if "error" in values else ()
        if column not in values and not any(column in row.values for row in rest):
            raise MissingColumn(where, column, values)
        response = self._columns.given.get("response") or column
        return Source(Kind.PLAIN, self._plain_rows(table, response, chain(first, rows)))

    def _plain_rows(self, table: Table, response: str, rows: Iterator[Row]) -> Iterator[Row]:
        seen: set[str] = set()
        unseen = self._columns.named() - {response}
        # "Problem ID" is problem_id too.
        spaced: dict[str, str] = {}
        for where, values in rows:
            if not seen.issuperset(values):
                seen.update(values)
                spaced = {key: key.replace(" ", "_") for key in seen if " " in key}
            values = {spaced[key]: values[key] for key in spaced if key in values} | values
            unseen = {column for column in unseen if find(values, column) is NOT_FOUND}
            cell = find(values, response)
            if cell is NOT_FOUND and absent(values.get("error")):
                raise MissingColumn(where, response, values)
            try:
                found = self._responses(values, response, None if cell is NOT_FOUND else cell)
            except UserError as error:
                raise UserError(f"{where}: {error}") from None
            except _LAYOUT_ERRORS:
                raise UserError(
                    f"{where}: {response} is neither text, a chat nor a list of responses. Name "
                    "the text with a dotted path, as in columns.response=output.0.text."
                ) from None
            yield from (Row(where, fields) for fields in found)
        if unseen:
            raise MissingColumn(str(table), min(unseen), sorted(seen))

    def _responses(self, values: Mapping[str, Any], column: str, cell: Any) -> list[dict[str, Any]]:
        row = self._columns.fields(values) | {"error": values.get("error")}
        # Under any other name, text that looks like a list may be the model's own.
        if column.endswith("s") or column in _CHATS:
            cell = unpacked(cell)
        found, is_list = replies(cell), isinstance(cell, list) and not is_chat(cell)
        responses = []
        for position, reply in enumerate(found):
            own = row
            if is_list or len(found) > 1:
                lists = (field for field in PER_RESPONSE if field in row)
                own = row | {f: value_for(f, row[f], position, len(found)) for f in lists}
            fields = self._columns.allowed(reply) | _present(own)
            # Beside a response, a column `error` may well hold a note on the model's mistake.
            if not absent(reply.get("response")) or _no_error(fields.get("error")):
                fields.pop("error", None)
            if "messages" in reply:
                fields["asked"] = question_in(reply["messages"])
            responses.append(fields | {"response": reply.get("response")})
        return responses

    def _log_rows(self, table: Table, harness: str, rows: Iterator[Row]) -> Iterator[Row]:
        unseen, cells = self._columns.named(optional=True), {}
        try:
            for where, values in rows:
                doc = {column_key(key): value for key, value in values["doc"].items()}
                cells = values.pop("line", {}) | doc
                unseen = {column for column in unseen if find(cells, column) is NOT_FOUND}
                try:
                    yield Row(where, self._with_document(values, doc, cells))
                except UserError as error:
                    raise UserError(f"{where}: {error}") from None
        except _LAYOUT_ERRORS as error:
            raise UserError(
                f"{table} is damaged, or not laid out as the logs of {harness} that we know "
                f"({type(error).__name__}: {str(error)[:80]}). Export its traces as plain rows."
            ) from None
        if unseen and cells:
            raise MissingColumn(str(table), min(unseen), cells)

    def _with_document(
        self, values: dict[str, Any], doc: dict[str, Any], cells: dict[str, Any]
    ) -> dict[str, Any]:
        """A log's fields, and from the data set's own row what describes the problem.

        `columns.*` may name any of `cells`: a key of that row, or of the log's line.
        """
        asked = doc.get("question") or doc.get("problem") or values.get("question")
        if not asked:
            last = (values.get("messages") or [{}])[-1]
            asked = values.get("prompt") or blocks(last.get("content"), "text")
        merged = {field: doc.get(field) for field in (*self._columns.of_problem, "condition")}
        merged |= _present(values) | {"question": asked}
        merged["doc_id"] = values.get("doc_id", doc.get("id"))
        for field, value in self._columns.fields(cells, only_given=True).items():
            is_own = field in PER_RESPONSE and "error" not in values
            merged[field] = value_for(field, value, *values["position"]) if is_own else value
        return self._columns.allowed(merged) | {"response": values.get("response")}


def _present(values: Mapping[str, Any]) -> dict[str, Any]:
    return {field: value for field, value in values.items() if not absent(value)}


def _no_error(cell: Any) -> bool:
    return no_text(cell) or str(cell).lower() in ("false", "0")


def _has_replies(table: Table, column: str) -> bool:
    """A file of prompts has chats too, but none that ends in a reply."""
    for _, values in read_rows(table, hints=[column]):
        chat = unpacked(values.get(column))
        if not is_chat(chat):
            return False
        if "error" not in replies(chat)[0]:
            return True
    return False
