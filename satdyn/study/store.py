"""The append-only store: one JSON Lines file for each writer, so that none waits for another."""

import fcntl
import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from stat import S_ISREG

from satdyn.errors import UserError
from satdyn.files import replacing, writing_to
from satdyn.study import raw
from satdyn.study.header import Header, own_settings, read_header, write_header
from satdyn.study.notices import Notice
from satdyn.study.records import FORMAT, ParseSettings, Record, Run, new_run_id

# A sync for every record would make a fast server wait for the disk.
_SYNC_SECONDS = 1.0


class Store:
    """A study's folder. Opening or reading it writes nothing.

    All that one Store writes belongs to one run. With `run`, each of its files starts with that.
    """

    def __init__(self, folder: Path, run: Run | None = None) -> None:
        if folder.exists() and not folder.is_dir():
            raise UserError(f"study={folder} is a file. A study is a folder.")
        self.folder = folder
        self.header()
        self.run_id = new_run_id() if run is None else run.id
        self._first_line = b"" if run is None else _line(run, self.run_id)

    def header(self) -> Header | None:
        return read_header(self.folder)

    def files(self) -> list[Path]:
        return list(raw.files_in(self.folder / "raw"))

    def scan(
        self, notices: list[Notice], files: Iterable[Path]
    ) -> Iterator[tuple[Record, raw.Place]]:
        return raw.scan(notices, files)

    def add(self, records: Iterable[Record]) -> None:
        """Store all of the records or, if anything goes wrong, none. Settings become its own."""
        # The file closes last, so that its lock lasts until it has its name.
        with writing_to(self.folder), ExitStack() as stack, replacing(self._new_file()) as partial:
            file = stack.enter_context(partial.open("wb", raw.BUFFER_BYTES))
            # The lock ends with this process, and so tells `remove_leftovers` whether it lives.
            with suppress(OSError):
                fcntl.flock(file, fcntl.LOCK_EX)
            file.write(self._first_line)
            file.flush()
            for record in records:
                if isinstance(record, ParseSettings):
                    self.raise_format(record)
                file.write(_line(record, self.run_id))
            file.flush()
            os.fsync(file.fileno())

    @contextmanager
    def writer(self) -> Iterator["Writer"]:
        """Append to a file of this process's own, so that no torn line is ever appended to."""
        with writing_to(self.folder):
            writer = Writer(self)
        try:
            yield writer
        finally:
            writer.close()

    def raise_format(self, *chosen: ParseSettings) -> None:
        """From now on older releases refuse the study, and its header lists its own settings."""
        header = self.header()
        if header is not None and header.settings is not None and not chosen:
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with _in_turn(self.folder):
            header = self.header()
            times = header.settings if header else None
            if times is None:
                records = self.scan([], self.files())
                found = [(r, place.path) for r, place in records if isinstance(r, ParseSettings)]
                times = [record.time for record in own_settings(self.folder, found)]
            write_header(self.folder, times + [record.time for record in chosen])

    def remove_leftovers(self) -> None:
        """Delete the partial files of writers that were killed."""
        for path in self.folder.glob(f"raw/.{'[0-9a-f]' * 32}.partial"):
            # A writer takes its lock before it writes, so a new, empty file may not have it yet.
            with suppress(OSError):
                status = path.lstat()
                if S_ISREG(status.st_mode) and (
                    status.st_size or time.time() - status.st_mtime > 60
                ):
                    with path.open("r+b") as file:
                        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                        path.unlink()

    def _new_file(self) -> Path:
        # raw/ may be a link to scratch space, since a file with a new name overwrites nothing.
        self.raise_format()
        (self.folder / "raw").mkdir(exist_ok=True)
        stamp = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
        return self.folder / "raw" / f"{stamp}-{uuid.uuid4().hex[:12]}.jsonl"


class Writer:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._size = 0
        self._synced = 0.0
        self._open()

    def append(self, record: Record) -> None:
        """Unbuffered, so the record survives a kill once this returns."""
        line = _line(record, self._store.run_id)
        with self._errors():
            self._keep_in_study()
            self._write(line if self._size else self._store._first_line + line)
            if time.monotonic() - self._synced > _SYNC_SECONDS:
                os.fsync(self._file.fileno())
                self._synced = time.monotonic()

    def close(self) -> None:
        try:
            if self._size:
                with self._errors():
                    self._keep_in_study()
                    os.fsync(self._file.fileno())
            else:
                self._path.unlink(missing_ok=True)
        finally:
            self._file.close()

    def _open(self) -> None:
        self._path = self._store._new_file()
        self._file = self._path.open("a+b", buffering=0)

    def _write(self, data: bytes) -> None:
        written = 0
        try:
            while written < len(data):
                written += self._file.write(data[written:])
        except OSError:
            with suppress(OSError):
                self._file.truncate(self._size)
            raise
        self._size += len(data)

    def _keep_in_study(self) -> None:
        """A sync tool may replace or delete the file. We still hold it, and go on in a copy."""
        held = os.fstat(self._file.fileno())
        if held.st_size != self._size:
            raise UserError(
                f"Another program changed {self._path} while it was being written. Keep sync "
                "tools from writing to raw/ during a run. The same command asks for what was lost."
            )
        with suppress(FileNotFoundError):
            if os.path.samestat(held, self._path.stat()):
                return
        with self._file as lost:
            self._open()
            self._size = 0
            lost.seek(0)
            while chunk := lost.read(1 << 20):
                self._write(chunk)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UserError(
                f"Cannot write to {self._path}: {error.strerror}. What was stored is safe. "
                "Make room, and the same command goes on from there."
            ) from None


@contextmanager
def _in_turn(folder: Path) -> Iterator[None]:
    """Where the disk has locks, jobs that start together do not undo each other's header."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _line(record: Record, run_id: str) -> bytes:
    stamped = record.model_copy(update={"format": FORMAT, "run_id": run_id})
    return stamped.model_dump_json().encode() + b"\n"
