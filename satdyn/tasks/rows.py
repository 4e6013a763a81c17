"""The one reader of users' tables: JSON Lines, JSON, CSV and TSV, plain or in gzip; Parquet; and
DataFrames. Nothing is retyped."""

import csv
import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from satdyn.errors import UserError

SUFFIXES = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".parquet")

# Turning these Parquet fields into Python numbers would cost far more than all the text does.
_TOKEN_FIELDS = ("cont_tokens", "input_tokens", "output_tokens", "logits", "logprobs")
# What R, Excel, pandas and SQL write for a missing value.
_MISSING = {"", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan", "NULL", "\\N"}
_DELIMITERS = ",;\t|"
# How far down a CSV file's header may stand, below titles and notes.
_HEADER_LINES = 20
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_COMMA_NUMBER = re.compile(r"\s*-?[0-9]+,[0-9]+\s*")
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True, eq=False)
class Frame:
    """A pandas DataFrame in place of a file."""

    frame: Any

    def __str__(self) -> str:
        return "the DataFrame"


Table = Path | Frame


class Row(NamedTuple):
    # The file and line, for messages.
    where: str
    # By `column_key`. A CSV cell is always text.
    values: dict[str, Any]


class CommaNumber(str):
    """A cell such as 0,5 between semicolons, which spreadsheets with a decimal comma write."""

    def refusal(self, field: str) -> UserError:
        return UserError(
            f"the {field} {self} may be a number with a decimal comma, or a list. Write "
            f"{self.replace(',', '.')} or {self.replace(',', ', ')}."
        )


class MissingColumn(UserError):
    def __init__(self, where: str, name: str, found: Iterable[str]) -> None:
        self.found = list(found)
        shown = ", ".join(column[:30] for column in self.found[:20])
        super().__init__(f"{where}: no column {name!r} (found: {shown or 'none'}).")


@lru_cache(maxsize=1024)
def column_key(name: str) -> str:
    """A column's name in lower case, without stray spaces."""
    return " ".join(name.lower().split())


def is_table(path: Path) -> bool:
    """By its name."""
    return _suffix(path) in SUFFIXES


def is_missing(cell: Any) -> bool:
    """For a column that may be left blank. In one that may not, NA is text like any other."""
    if isinstance(cell, str):
        return cell.strip() in _MISSING
    return cell is None or (isinstance(cell, float) and cell != cell)


def read_rows(
    table: Table, required: Sequence[str] = (), hints: Sequence[str] = ()
) -> Iterator[Row]:
    """The rows of a table, streamed where its format allows. Each has the `required` columns.

    The columns `hints` only help to find the header, or the rows inside a JSON object.
    """
    wanted = [column_key(name) for name in required]
    expected = [*wanted, *map(column_key, hints)]
    for row in _frame(table) if isinstance(table, Frame) else _rows(table, wanted, expected):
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
    return json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _rows(path: Path, wanted: list[str], expected: list[str]) -> Iterator[Row]:
    suffix = _suffix(path)
    if _starts_with(path, b"PAR1") or suffix == ".parquet":
        yield from _parquet(path)
        return
    with open_text(path) as file:
        braced = file.read(4096).lstrip().startswith(("{", "["))
        file.seek(0)
        if "json" in suffix or (braced and suffix not in (".csv", ".tsv")):
            yield from _json(path, file, expected)
        else:
            yield from _csv(path, file, wanted, expected)


def _starts_with(path: Path, magic: bytes) -> bool:
    with _read_errors(path), path.open("rb") as file:
        return file.read(len(magic)) == magic


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    opener = gzip.open if _starts_with(path, b"\x1f\x8b") else open
    with _read_errors(path), opener(path, "rt", encoding="utf-8-sig", newline="") as file:
        yield file


@contextmanager
def _read_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UserError(f"{path} is not a whole gzip file ({error}). Copy it again.") from None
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


def _frame(table: Frame) -> Iterator[Row]:
    import numpy as np
    import pandas as pd

    def plain(cell: Any) -> Any:
        if isinstance(cell, np.ndarray | np.generic):
            cell = cell.tolist()
        if isinstance(cell, str):
            return _SURROGATE.sub("\ufffd", cell)
        if isinstance(cell, list | tuple):
            return [plain(item) for item in cell]
        if isinstance(cell, dict):
            return {str(key): plain(item) for key, item in cell.items()}
        return None if pd.isna(cell) is True else cell

    frame = table.frame
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    names = [str(name) for name in frame.columns]
    if len(set(names)) < len(names):
        raise UserError(f"{table} has two columns named {max(names, key=names.count)!r}.")
    for number, cells in enumerate(frame.itertuples(index=False, name=None)):
        yield _row(f"{table}, row {number}", dict(zip(names, map(plain, cells), strict=True)))


def _parquet(path: Path) -> Iterator[Row]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with _read_errors(path), pq.ParquetFile(path) as file:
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
        if cells and all(isinstance(cell, dict) for cell in cells) and _same_keys(cells):
            keys = dict.fromkeys(chain.from_iterable(cells))
            return [{name: cell.get(key) for name, cell in document.items()} for key in keys]
        # {"column": [value]}
        if len(cells) > 1 and all(type(c) is list and len(c) == len(cells[0]) for c in cells):
            return [dict(zip(document, row, strict=True)) for row in zip(*cells, strict=True)]
        if wanted:
            return document
    lists = [cell for cell in cells if isinstance(cell, list) and cell and type(cell[0]) is dict]
    return lists[0] if len(lists) == 1 else document


def _same_keys(cells: Sequence[Mapping[str, Any]]) -> bool:
    """Columns share their rows' keys, where the objects inside one row need not."""
    return all(not cell.keys().isdisjoint(cells[0]) for cell in cells)


def _csv(path: Path, file: TextIO, wanted: list[str], expected: list[str]) -> Iterator[Row]:
    csv.field_size_limit(2**31 - 1)
    top = list(islice(file, _HEADER_LINES))
    if not any(map(str.strip, top)):
        return
    skipped, delimiter, header = _header(top, expected)
    named = [name for name in header if name]
    for name in wanted:
        if name not in named:
            raise MissingColumn(f"{path}, line {skipped + 1}", name, named)
    if len(set(named)) < len(named):
        twice = max(named, key=named.count)
        raise UserError(f"{path}, line {skipped + 1}: two columns are named {twice!r}. Rename one.")
    last_line = ""
    lines = (last_line := line for line in chain(top[skipped + 1 :], file))
    reader = csv.reader(lines, delimiter=delimiter, strict=True)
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
        # Rows that people type may leave their last cells out, but they end in a line break.
        cut = any(header[len(cells) :]) and not last_line.endswith(("\n", "\r"))
        if cut and any(map(str.strip, cells)):
            raise UserError(
                f"{where}: the file ends in mid-row, after {len(cells)} of {len(header)} cells. "
                "Copy it again, or mend or remove that row."
            )
        pairs = list(zip(header, cells, strict=False))
        # Files that were joined end to end repeat their header.
        is_header = all(cell.strip().lower() == name for name, cell in pairs)
        if any(map(str.strip, cells)) and not is_header:
            yield Row(where, {name: _cell(cell, delimiter) for name, cell in pairs if name})


def _cell(text: str, delimiter: str) -> str:
    if delimiter == ";" and _COMMA_NUMBER.fullmatch(text):
        return CommaNumber(text)
    return text.replace("\r\n", "\n")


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
