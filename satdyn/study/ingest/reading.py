"""One file's rows, checked and made ready to store, with their text on disk."""

import marshal
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Any

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.study.ingest import fields
from satdyn.study.ingest.columns import Columns
from satdyn.study.ingest.failures import Failed
from satdyn.study.ingest.linking import LONG_CHARS, UNNAMED, Header, label
from satdyn.study.ingest.problems import Problems
from satdyn.study.ingest.sources import Kind, Source
from satdyn.study.parsing import Reader
from satdyn.study.records import Rollout
from satdyn.tasks.rows import Row, is_missing
from satdyn.traces.segments import split_segments

# The fields of a Rollout that a Header lacks.
Body = dict[str, Any]


@dataclass
class Rows:
    spool: IO[bytes]
    # In the file's order, each with the place of its body in the spool.
    places: dict[Header, tuple[int, int]] = field(default_factory=dict)
    failed: list[Failed] = field(default_factory=list)
    # The rows with no text, and no sign that the model was even reached.
    blank: list[Header] = field(default_factory=list)
    # Whether those are failed requests.
    blanks_failed: bool = False

    def bodies(self) -> Iterator[tuple[Header, Body]]:
        for header, (start, size) in self.places.items():
            self.spool.seek(start)
            yield header, marshal.loads(self.spool.read(size))


@dataclass(frozen=True)
class RowReader:
    problems: Problems
    columns: Columns
    reader: Reader
    # For the rows that name no model.
    name: str | None

    def read(self, source: Source, spool: IO[bytes]) -> Rows:
        self.problems.begin_file()
        rows = Rows(spool, blanks_failed=source.kind is not Kind.PLAIN)
        for where, values in source.rows:
            row = Row(where, values | {"is_batch": source.kind is Kind.BATCH})
            try:
                try:
                    header, body = self._rollout(row)
                except fields.NoRollout as cause:
                    rows.failed.append(self._failed(row, str(cause)))
                    continue
            except UserError as error:
                raise UserError(f"{where}: {error}") from None
            rows.places[header] = (spool.tell(), spool.write(marshal.dumps(body)))
            if _is_blank(body, source.kind):
                rows.blank.append(header)
            # Where other rows say how they ended, a blank one that does not was never answered.
            rows.blanks_failed |= bool(body["finish_reason"] or body.get("n_tokens"))
        return rows

    def _rollout(self, row: Row) -> tuple[Header, Body]:
        values = row.values
        body = fields.trace(values)
        if "claim" in self.columns.given:
            body["given_claim"] = fields.claim(values.get("claim"))
        body["given_correct"] = fields.grade(values.get("correct"))
        task, problem, gave = self.problems.of(values)
        parent = fields.optional_name("parent_id", values.get("parent_id"))
        text_hash = digest(body["reasoning"], body["response"])
        source_id, sample, condition = _names(values)
        header = Header(
            id="",
            source_id=source_id,
            task=task,
            problem=problem,
            answer_key=self.problems.key(problem),
            name=self._model(values),
            variant=fields.variant(values.get("variant", {})),
            condition=condition,
            sample=sample,
            is_rerun=parent is not None,
            text_hash=text_hash,
            text_key=text_hash,
            is_long=len(body["response"]) + len(body["reasoning"] or "") >= LONG_CHARS,
            is_empty=is_missing(body["response"]) and not body["reasoning"],
            has_prompt=bool(body["prompt"] or body["messages"]),
            details=(body.get("n_tokens"), body.get("given_claim"), body["given_correct"]),
            reply_id=fields.name("reply id", values.get("reply_id")),
            where=row.where,
            gave=gave,
            request=digest(problem.problem_id, source_id, sample, condition),
            parent_name=parent and fields.reference(parent),
        )
        if body["line_scores"] is not None:
            self._check_scores(header, body)
        # Format 1 read a stopped loop as the token limit, and its ids must stay.
        reason = "length" if body["finish_reason"] == "repetition" else body["finish_reason"]
        named = (source_id, sample, header.parent_name, *filter(None, [header.reply_id]))
        header.content = digest(task.name, header.cell, named, text_hash, reason)
        return header, body

    def _failed(self, row: Row, cause: str) -> Failed:
        problem_id = fields.name("problem_id", row.values.get("problem_id"))
        # A failed request needs no problem.
        with suppress(UserError):
            problem_id = self.problems.of(row.values)[1].problem_id
        name, (source_id, sample, condition) = self._model(row.values), _names(row.values)
        model = label(name, fields.variant(row.values.get("variant", {})))
        request = digest(problem_id, source_id, sample, condition)
        return Failed(row.where, cause, model, request, (name, problem_id, source_id, condition))

    def _model(self, values: Mapping[str, Any]) -> str:
        return fields.name("model", values.get("model")) or self.name or UNNAMED

    def _check_scores(self, header: Header, body: Body) -> None:
        n_scores = len(body["line_scores"])
        n_segments = len(split_segments(self.reader.parts(record(header, body)).work).texts)
        if n_scores != n_segments:
            raise UserError(
                f"line_scores has {n_scores} scores for {n_segments} segments: the "
                "non-empty lines of the thinking, or of the response where there is none."
            )


def record(header: Header, body: Body) -> Rollout:
    return Rollout(
        id=header.id,
        source_id=header.source_id,
        task=header.task,
        problem=header.problem,
        model=header.model,
        variant=header.variant,
        condition=header.condition,
        sample=header.sample or 0,
        parent_id=header.parent.id if header.parent else None,
        parent_hash=header.parent.text_hash if header.parent else None,
        made_with={"reply_id": header.reply_id} if header.reply_id else {},
        **body,
    )


def _names(values: Mapping[str, Any]) -> tuple[str | None, int | None, str]:
    """A row's id, sample and condition."""
    return (
        fields.name("id", values.get("id")),
        fields.count("sample", values.get("sample")),
        fields.optional_name("condition", values.get("condition")) or "T0",
    )


def _is_blank(body: Body, kind: Kind) -> bool:
    if body["reasoning"] or body.get("n_tokens") or body.get("given_claim"):
        return False
    if kind is Kind.PLAIN:
        return body["finish_reason"] is None and is_missing(body["response"])
    return body["finish_reason"] in (None, "stop") and not body["response"].strip()
