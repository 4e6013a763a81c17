"""The output and error files of OpenAI's batch API, which vLLM and other hosts write too."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from satdyn.errors import UserError
from satdyn.study.ingest.fields import logged_sampling, prompt_fields
from satdyn.study.ingest.replies import question_in, replies
from satdyn.tasks.rows import Row, Table, is_table, read_rows

log = logging.getLogger(__name__)

Line = dict[str, Any]


def is_output(line: Mapping[str, Any]) -> bool:
    response = line.get("response")
    if isinstance(response, dict):
        return "custom_id" in line and not response.keys().isdisjoint(("body", "status_code"))
    return "custom_id" in line and not response and isinstance(line.get("error"), dict)


def is_input(line: Mapping[str, Any]) -> bool:
    return "custom_id" in line and isinstance(line.get("body"), dict)


@dataclass
class _Folder:
    """The batch files that lie in one folder."""

    # The lines of each input file, by custom_id.
    inputs: list[dict[str, Line]] = field(default_factory=list)
    # The custom_id of every request that has a line in an output file.
    answered: set[str] = field(default_factory=set)
    # The models that answered.
    models: set[str] = field(default_factory=set)
    # The lines of the files that hold nothing but errors, by custom_id.
    errors: dict[str, Line] = field(default_factory=dict)


class Batches:
    """Reads an output file together with the input and error files beside it."""

    def __init__(self) -> None:
        self._folders: dict[Path, _Folder] = {}
        self._given: list[dict[str, Line]] = []

    def add_input(self, path: Path) -> bool:
        """Take in an input file that lies elsewhere. False if it is no such file."""
        if not self.is_input_file(path):
            return False
        self._given.append(_by_custom_id(path))
        return True

    def is_input_file(self, path: Path) -> bool:
        return is_input(_first_line(path))

    def read(self, table: Table) -> Iterator[Row]:
        folder = self._beside(table) if isinstance(table, Path) else _Folder()
        ids, models = set(), set()
        for _, line in read_rows(table):
            ids.add(str(line["custom_id"]))
            models |= _models(line)
        requests = self._requests(table, ids, folder)
        # A failed request goes under the name that the others were answered with.
        models = models or folder.models
        model = next(iter(models)) if len(models) == 1 else None
        for where, line in read_rows(table):
            yield from _rows(where, line, requests.get(str(line["custom_id"]), {}), model)
        for key, request in requests.items():
            if key not in ids and key not in folder.answered:
                lost = {"custom_id": key, "error": "the batch's output has no line for the request"}
                yield from _rows(f"{table}, {key}", folder.errors.get(key, lost), request, model)

    def _requests(self, table: Table, ids: set[str], folder: _Folder) -> dict[str, Line]:
        """The input file that has all of an output's ids. These may restart in every batch."""
        fitting = [lines for lines in self._given if ids <= lines.keys()] or [
            lines for lines in folder.inputs if ids <= lines.keys()
        ]
        if any(lines != fitting[0] for lines in fitting):
            log.warning(
                "Several input files beside %s have its ids, so none is used for its prompts. "
                "Give each batch a folder of its own.",
                table,
            )
            return {}
        return fitting[0] if fitting else {}

    def _beside(self, path: Path) -> _Folder:
        if path.parent in self._folders:
            return self._folders[path.parent]
        folder = self._folders[path.parent] = _Folder()
        for other in sorted(path.parent.glob("[!.]*.jsonl*")):
            # A damaged output file is named when it is ingested itself.
            with suppress(UserError, KeyError):
                first = _first_line(other) if is_table(other) else {}
                if is_input(first):
                    folder.inputs.append(_by_custom_id(other))
                elif is_output(first):
                    _add_output(folder, other)
        return folder


def _add_output(folder: _Folder, path: Path) -> None:
    ids, errors = set(), {}
    for _, line in read_rows(path):
        ids.add(str(line["custom_id"]))
        folder.models |= _models(line)
        if _error(line):
            errors[str(line["custom_id"])] = line
    if len(errors) == len(ids):
        folder.errors |= errors
    else:
        folder.answered |= ids


def _first_line(path: Path) -> Line:
    return next((row.values for row in read_rows(path, hints=["custom_id"])), {})


def _by_custom_id(path: Path) -> dict[str, Line]:
    return {str(line["custom_id"]): line for _, line in read_rows(path, ["custom_id"])}


def _body(line: Line) -> Line:
    return (line.get("response") or {}).get("body") or {}


def _models(line: Line) -> set[str]:
    return {_body(line)["model"]} if _body(line).get("model") else set()


def _error(line: Line) -> Any:
    status = (line.get("response") or {}).get("status_code") or 200
    cause = line.get("error") or _body(line).get("error")
    return cause or (None if status == 200 and _body(line) else f"no reply, with status {status}")


def _rows(where: str, line: Line, request: Line, model: str | None) -> Iterator[Row]:
    body = request.get("body") or {}
    asked = body.get("messages") or body.get("input") or body.get("prompt")
    if isinstance(asked, str) and "input" in body:
        asked = [{"role": "user", "content": asked}]
    shared = {
        "id": line["custom_id"],
        "doc_id": line["custom_id"],
        "doc": (body.get("metadata") or {}) | (request.get("metadata") or {}) | request | line,
        "question": question_in(asked),
        # Not the token limit, which people often fit to each prompt.
        "logged_sampling": logged_sampling(body) if body else None,
        **prompt_fields(asked),
    }
    found = [{"error": _error(line)}] if _error(line) else replies(_body(line))
    for position, reply in enumerate(found):
        named = {"model": reply.get("model") or model or body.get("model")}
        yield Row(where, shared | reply | named | {"position": (position, len(found))})
