"""The one reader of users' tables: JSON Lines, JSON, CSV, TSV and Parquet. Nothing is retyped."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from satdyn.errors import UserError

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")

# Turning these Parquet fields into Python numbers would cost far more than all the text does.
_TOKEN_FIELDS = ("cont_tokens", "input_tokens", "output_tokens", "logits", "logprobs")
_DELIMITERS = ",;\t|"
# How far down a CSV file's header may stand, below titles and notes.
_HEADER_LINES = 20
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)


class Row(NamedTuple):
    # The file and line, for messages.
    where: str
    # By `column_key`. A CSV cell is always text.
    values: dict[str, Any]


class MissingColumn(UserError):
    def __init__(self, where: str, name: str, found: Iterable[str]) -> None:
        self.found = list(found)
        shown = ", ".join(column[:30] for column in self.found[:20])
        super().__init__(f"{where}: no column {name!r} (found: {shown or 'none'}).")


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """A column's name in lower case, without stray spaces."""
    return " ".join(name.lower().split())


def read_rows(path: Path, required: Sequence[str] = ()) -> Iterator[Row]:
    """The rows of a file, streamed where its format allows. Each has the `required` columns."""
    wanted = [column_key(name) for name in required]
    for row in _rows(path, wanted):
        for name in wanted:
            if name not in row.values:
                raise MissingColumn(row.where, name, row.values)
        yield row


def parse_json(text: str) -> Any:
    """Like `json.loads`, but half a surrogate pair, which UTF-8 cannot hold, becomes U+FFFD."""
    return _valid_unicode(_DECODER.decode(text), text)


def _valid_unicode(value: Any, source: str) -> Any:
    if not _SURROGATE_ESCAPE.search(source):
        return value
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))


def _rows(path: Path, wanted: list[str]) -> Iterator[Row]:
    try:
        with path.open("rb") as binary:
            head = binary.read(4096)
        if head.startswith(b"PAR1") or path.suffix.lower() == ".parquet":
            yield from _parquet(path)
            return
        with path.open(encoding="utf-8-sig", newline="") as file:
            braced = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"["))
            suffix = path.suffix.lower()
            is_json = "json" in suffix or (braced and suffix not in (".csv", ".tsv"))
            yield from (_json if is_json else _csv)(path, file, wanted)
    except UnicodeDecodeError:
        raise UserError(
            f"{path} is not UTF-8 text. Save it as JSON Lines, JSON or CSV in UTF-8, or as Parquet."
        ) from None
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror or error}.") from None


def _row(where: str, value: Any) -> Row:
    if not isinstance(value, dict):
        raise UserError(f'{where}: a row must be an object, as in {{"column": "value"}}.')
    values = {column_key(name): cell for name, cell in value.items()}
    if len(values) < len(value):
        # Of names that differ only in case, the one already in lower case counts.
        values |= {name: value[name] for name in values if name in value}
    return Row(where, values)


def _parquet(path: Path) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(path) as file:
            batches = file.iter_batches(64, use_threads=False)
            rows = chain.from_iterable(_cells(batch.to_struct_array()) for batch in batches)
            for number, value in enumerate(rows, 1):
                yield _row(f"{path}, row {number}", value)
    except pa.ArrowException as error:
        raise UserError(f"{path} is not a whole Parquet file: {error}") from None


def _cells(array: Any, name: str = "") -> list[Any]:
    """An Arrow array as Python values, with a `range` of its length for a list of tokens."""
    import pyarrow as pa

    def sized(cell: Any) -> Any:
        if not cell.is_valid or not hasattr(cell.type, "value_field"):
            return cell.as_py()
        nested = pa.types.is_nested(cell.type.value_type)
        return [sized(item) for item in cell] if nested else range(len(cell))

    if name in _TOKEN_FIELDS:
        return [sized(cell) for cell in array]
    if not pa.types.is_struct(array.type) or array.null_count:
        return list(array.to_pylist())
    names = [field.name for field in array.type]
    columns = map(_cells, array.flatten(), names)
    return [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]


def _json(path: Path, file: TextIO, wanted: list[str]) -> Iterator[Row]:
    values = _json_values(path, file)
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0][1], dict):
        first = [(first[0][0], _unwrapped(first[0][1], wanted))]
    for line, value in chain(first, values):
        if isinstance(value, list):
            for number, item in enumerate(value, 1):
                yield _row(f"{path}, row {number}", item)
        else:
            yield _row(f"{path}, line {line}", value)


def _json_values(path: Path, file: TextIO) -> Iterator[tuple[int, Any]]:
    """Each top-level value and its line: a line at a time, until one spans several."""
    for number, line in enumerate(file, 1):
        if line.isspace():
            continue
        try:
            value = parse_json(line)
        except (ValueError, RecursionError):
            yield from _json_document(path, line + file.read(), number)
            return
        yield number, value


def _json_document(path: Path, text: str, line: int) -> Iterator[tuple[int, Any]]:
    start = 0
    while start < len(text):
        try:
            value, end = _DECODER.raw_decode(text, _skip_space(text, start))
        except json.JSONDecodeError as error:
            # A row that was cut short fails only on the next line, so name where it began too.
            stop = line + text.count("\n", start, error.pos)
            later = f" on line {stop}" if stop > line else ""
            raise UserError(
                f"{path}, line {line}: not valid JSON ({error.msg.removesuffix(' at')}{later}, "
                f"column {error.colno}). Mend or remove it."
            ) from None
        except (ValueError, RecursionError):
            raise UserError(f"{path}, line {line}: JSON too deep, or a number too long.") from None
        yield line, _valid_unicode(value, text[start:end])
        end = _skip_space(text, end)
        line += text.count("\n", start, end)
        start = end


def _skip_space(text: str, start: int) -> int:
    match = _SPACE.match(text, start)
    return match.end() if match else start


def _unwrapped(document: Mapping[str, Any], wanted: list[str]) -> Any:
    """The rows of a file that is one object: a table by columns, a wrapped list, or one row."""
    cells = list(document.values())
    if not wanted or set(wanted) & set(map(column_key, document)):
        # {"column": {"0": value}}, as pandas writes a table.
        if cells and all(isinstance(cell, dict) for cell in cells):
            keys = dict.fromkeys(chain.from_iterable(cells))
            return [{name: cell.get(key) for name, cell in document.items()} for key in keys]
        # {"column": [value]}
        if len(cells) > 1 and all(type(c) is list and len(c) == len(cells[0]) for c in cells):
            return [dict(zip(document, row, strict=True)) for row in zip(*cells, strict=True)]
        if wanted:
            return document
    lists = [cell for cell in cells if isinstance(cell, list) and cell and type(cell[0]) is dict]
    return lists[0] if len(lists) == 1 else document


def _csv(path: Path, file: TextIO, wanted: list[str]) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    top = list(islice(file, _HEADER_LINES))
    if not any(map(str.strip, top)):
        return
    skipped, delimiter, header = _header(top, wanted)
    named = [name for name in header if name]
    for name in wanted:
        if name not in named:
            raise MissingColumn(f"{path}, line {skipped + 1}", name, named)
    if len(set(named)) < len(named):
        twice = max(named, key=named.count)
        raise UserError(f"{path}, line {skipped + 1}: two columns are named {twice!r}. Rename one.")
    reader = csv.reader(chain(top[skipped + 1 :], file), delimiter=delimiter, strict=True)
    while True:
        where = f"{path}, line {skipped + 2 + reader.line_num}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise UserError(f"{where}: broken quoting ({error}). Mend the quotes.") from None
        if cells is None:
            return
        if any(map(str.strip, cells[len(header) :])):
            raise UserError(
                f"{where}: {len(cells)} cells under a header of {len(header)}. "
                f"Put quotes around cells that hold {delimiter!r}."
            )
        pairs = list(zip(header, cells, strict=False))
        # Files that were joined end to end repeat their header.
        is_header = all(cell.strip().lower() == name for name, cell in pairs)
        if any(map(str.strip, cells)) and not is_header:
            yield Row(where, {name: cell.replace("\r\n", "\n") for name, cell in pairs if name})


def _header(top: list[str], wanted: list[str]) -> tuple[int, str, list[str]]:
    """The index, delimiter and names of the header: the first line with most wanted columns."""
    candidates = [
        (index, delimiter, [column_key(cell) for cell in cells])
        for index, line in enumerate(top)
        for delimiter in _DELIMITERS
        for cells in csv.reader([line[:65536]], delimiter=delimiter, skipinitialspace=True)
    ]

    def rank(candidate: tuple[int, str, list[str]]) -> tuple[int, int, int, int]:
        index, _, names = candidate
        width = sum(map(bool, names))
        return len(set(wanted) & set(names)), min(width, 2), -index, width

    return max(candidates, key=rank)
