"""Reading a study's raw/ folder. What cannot be read is named, never passed over."""

import json
import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from satdyn.hashing import digest
from satdyn.study.notices import Notice
from satdyn.study.records import FORMAT, Record, Rollout, run_id_at

UNREAD_FILE = "unread_file"
DAMAGED_LINE = "damaged_line"
# For a pass over a whole file. The usual buffer holds only a record or two.
BUFFER_BYTES = 1 << 18

# What lies beside the raw/ of a study that was copied in whole.
_NOT_RAW = {"study.json", "report.html", "tables", "results", "detectors", "figures", "logs"}
_CLUTTER = {"thumbs.db", "desktop.ini", "__macosx"}
_FIXES = {
    ".gz": "Unpack it with gunzip",
    ".bz2": "Unpack it with bunzip2",
    ".xz": "Unpack it with unxz",
    ".zst": "Unpack it with unzstd",
}


class Place(NamedTuple):
    """Where a record stands, in bytes, and the run that wrote it."""

    path: Path
    offset: int
    size: int
    run_id: str


def files_in(folder: Path, above: frozenset[str] = frozenset()) -> Iterator[Path]:
    """All that may hold records, under any name and at any depth. `scan` tells which do."""
    real = os.path.realpath(folder)
    if real in above or not os.path.lexists(folder):
        return
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        yield folder
        return
    copied = _NOT_RAW if above and "raw" in names else ()
    for name in names:
        path = folder / name
        if name.startswith(".") or name in copied or name.lower() in _CLUTTER:
            continue
        yield from files_in(path, above | {real}) if os.path.isdir(path) else [path]


def scan(notices: list[Notice], files: Iterable[Path]) -> Iterator[tuple[Record, Place]]:
    """Every whole record, duplicates included. What is left out is named in `notices`."""
    for path in files:
        try:
            cause = yield from _scan_file(path, notices)
        except FileNotFoundError:
            # Otherwise it is the empty file of a writer that has ended since it was listed.
            cause = "it is a link to nothing. Mend it" if path.is_symlink() else None
        except OSError as error:
            cause = f"{error.strerror}. Mend that"
        if cause:
            message = f"{path} was not read: {cause}, or move it out of raw/."
            notices.append(Notice(UNREAD_FILE, None, message))


def _scan_file(
    path: Path, notices: list[Notice]
) -> Generator[tuple[Record, Place], None, str | None]:
    """Returns why the file, or a part of it, cannot be read, and the fix."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        return "it is not a plain file. Replace it"
    offset, file_run, damaged, newer = 0, None, [], False
    with path.open("rb", BUFFER_BYTES) as file:
        for number, line in enumerate(file, 1):
            try:
                record = _adapter().validate_json(line)
            except ValidationError:
                newer = newer or _is_newer(line)
                if line.strip() and not _is_torn(line, after_a_record=file_run is not None):
                    damaged.append(number)
            else:
                # Format 1 names no run, but each of its runs wrote a file of its own.
                file_run = file_run or run_id_at(record.time, digest(record.time))
                yield record, Place(path, offset, len(line), record.run_id or file_run)
            offset += len(line)
    if newer:
        return "it has records of a newer format. Upgrade satdyn"
    if damaged and file_run is None:
        if path.suffix.lower() in (".md", ".txt"):
            return None
        fix = _FIXES.get(path.suffix.lower(), "Restore it as the JSON Lines that satdyn wrote")
        return f"it holds no record that can be read. {fix}"
    for number in damaged:
        message = f"{path}, line {number}, is damaged and was skipped."
        notices.append(Notice(DAMAGED_LINE, None, message))
    return None


def _is_torn(line: bytes, after_a_record: bool) -> bool:
    """A last line that is being written, or that a kill or a power cut left unfinished."""
    return not line.endswith(b"\n") and (after_a_record or line.startswith((b"{", b"\0")))


def _is_newer(line: bytes) -> bool:
    try:
        return bool(json.loads(line)["format"] > FORMAT)
    except (ValueError, KeyError, TypeError, RecursionError):
        return False


def read_rollouts(places: Sequence[Place]) -> list[Rollout]:
    found = {place: Rollout.model_validate_json(line) for place, line in read_lines(places)}
    return [found[place] for place in places]


def read_lines(places: Sequence[Place]) -> Iterator[tuple[Place, bytes]]:
    """File by file, so that each is opened once: that is slow on a network's disk."""
    for path, wanted in groupby(sorted(places, key=lambda p: str(p.path)), lambda p: p.path):
        with path.open("rb") as file:
            for place in wanted:
                file.seek(place.offset)
                yield place, file.read(place.size)


@cache
def _adapter() -> TypeAdapter[Record]:
    return TypeAdapter(Record)
