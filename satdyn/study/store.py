"""The append-only store: one JSON Lines file for each writing process, and no locks."""

import json
import os
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter, ValidationError

from satdyn.errors import UserError
from satdyn.files import replacing
from satdyn.study.records import FORMAT, Record, Rollout

# A sync for every record would make a fast server wait for the disk.
_SYNC_SECONDS = 1.0


class Place(NamedTuple):
    """Where a record stands, in bytes."""

    path: Path
    offset: int
    size: int


@dataclass(frozen=True)
class Store:
    """A study's folder. Opening or reading it writes nothing."""

    folder: Path

    def __post_init__(self) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise UserError(f"study={self.folder} is a file. A study is a folder.")
        if not self._header.exists():
            return
        try:
            version = json.loads(self._header.read_bytes())["format"]
            newer = version > FORMAT
        except (ValueError, KeyError, TypeError):
            raise UserError(
                f'{self._header} is damaged. For a study of this release it holds {{"format": '
                f"{FORMAT}}}."
            ) from None
        if newer:
            raise UserError(
                f"{self.folder} has format {version}, which is newer than this satdyn reads "
                f"({FORMAT}). Upgrade satdyn. The study was not touched."
            )

    @property
    def _header(self) -> Path:
        return self.folder / "study.json"

    def files(self) -> list[Path]:
        """Those in subfolders too, where `cp -r` puts another study's."""
        raw = self.folder / "raw"
        return sorted([*raw.glob("[!.]*.jsonl"), *raw.glob("[!.]*/[!.]*.jsonl")])

    def scan(self, damage: list[str], files: Iterable[Path]) -> Iterator[tuple[Record, Place]]:
        """Every whole record, duplicates included. A damaged line is named in `damage`."""
        for path in files:
            with path.open("rb") as file:
                offset = 0
                for number, line in enumerate(file, 1):
                    try:
                        yield _adapter().validate_json(line), Place(path, offset, len(line))
                    except ValidationError:
                        # Without its newline, the line is being written or was torn by a kill.
                        if not line.endswith(b"\n"):
                            break
                        if line.strip():
                            damage.append(f"{path}, line {number}, is damaged and was skipped.")
                    offset += len(line)

    def add(self, records: Iterable[Record]) -> None:
        """Store all of the records or, if anything goes wrong, none."""
        with replacing(self._new_file()) as partial, partial.open("wb") as file:
            file.writelines(map(_line, records))
            file.flush()
            os.fsync(file.fileno())

    @contextmanager
    def writer(self) -> Iterator["Writer"]:
        """Append to a file of this process's own, so that no torn line is ever appended to."""
        path = self._new_file()
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o666)
        try:
            yield Writer(path, descriptor)
            os.fsync(descriptor)
        finally:
            empty = os.fstat(descriptor).st_size == 0
            os.close(descriptor)
            if empty:
                path.unlink()

    def _new_file(self) -> Path:
        (self.folder / "raw").mkdir(parents=True, exist_ok=True)
        if not self._header.exists():
            with replacing(self._header) as partial:
                partial.write_text(json.dumps({"format": FORMAT}) + "\n")
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        return self.folder / "raw" / f"{stamp}-{uuid.uuid4().hex[:12]}.jsonl"


class Writer:
    def __init__(self, path: Path, descriptor: int) -> None:
        self._path = path
        self._descriptor = descriptor
        self._size = 0
        self._synced = 0.0

    def append(self, record: Record) -> None:
        """Unbuffered, so the record survives a kill once this returns."""
        line = _line(record)
        try:
            written = 0
            while written < len(line):
                written += os.write(self._descriptor, line[written:])
            self._size += len(line)
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._descriptor)
                self._synced = time.monotonic()
        except OSError as error:
            with suppress(OSError):
                os.ftruncate(self._descriptor, self._size)
            raise UserError(
                f"Cannot write to {self._path}: {error.strerror}. What was stored is safe. "
                "Make room, and the same command goes on from there."
            ) from None


def read_rollouts(places: Sequence[Place]) -> list[Rollout]:
    """Each file is opened once, since that is slow on a network's disk."""
    found = {}
    for path, wanted in groupby(sorted(places, key=lambda p: str(p.path)), lambda p: p.path):
        with path.open("rb") as file:
            for place in wanted:
                file.seek(place.offset)
                found[place] = Rollout.model_validate_json(file.read(place.size))
    return [found[place] for place in places]


@cache
def _adapter() -> TypeAdapter[Record]:
    return TypeAdapter(Record)


def _line(record: Record) -> bytes:
    return record.model_dump_json().encode() + b"\n"
