"""The file of each trace's measurements. It is written anew each time, so it holds no stale one.

It is a row of entries: a key, a length, and that many bytes of signed and compressed JSON.
"""

import os
import struct
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import zstandard
from pydantic_core import from_json, to_json

from satdyn.study.cache.signer import SIZE, Signer

NAME = ".cache-traces"
_HEAD = struct.Struct(f"<{SIZE}sI")


class Slot(NamedTuple):
    # A signature of all that decides the measurements.
    key: bytes
    # Of its entry, if the file has one.
    offset: int | None = None


@dataclass(frozen=True)
class TraceCache:
    """Workers read it while their parent writes the next."""

    study: Path
    signer: Signer

    @property
    def _path(self) -> Path:
        return self.study / NAME

    def offsets(self, keys: Collection[bytes]) -> dict[bytes, int]:
        found = {}
        with suppress(OSError, struct.error):
            if self._path.is_file():
                with self._path.open("rb") as file:
                    while head := file.read(_HEAD.size):
                        key, length = _HEAD.unpack(head)
                        if length < SIZE:
                            break
                        if key in keys:
                            found[key] = file.tell() - _HEAD.size
                        file.seek(length, os.SEEK_CUR)
        return found

    def read(self, slots: Sequence[Slot]) -> dict[bytes, tuple[bytes, Any]]:
        """By key, each entry whose signature holds, and its value."""
        found: dict[bytes, tuple[bytes, Any]] = {}
        wanted = [(key, offset) for key, offset in slots if offset is not None]
        if not wanted:
            return found
        unpack = zstandard.ZstdDecompressor().decompress
        with suppress(OSError, struct.error), self._path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            for key, offset in wanted:
                file.seek(offset)
                _, length = _HEAD.unpack(file.read(_HEAD.size))
                sealed = file.read(min(length, size))
                if (data := Signer(self.signer.sign(key)).unseal(sealed)) is not None:
                    found[key] = _HEAD.pack(key, len(sealed)) + sealed, from_json(unpack(data))
        return found

    def entries(self, values: Iterable[tuple[bytes, object]]) -> Iterator[bytes]:
        pack = zstandard.ZstdCompressor(level=-1).compress
        for key, value in values:
            sealed = Signer(self.signer.sign(key)).seal(pack(to_json(value)))
            yield _HEAD.pack(key, len(sealed)) + sealed

    @contextmanager
    def rewriting(self, is_valid: Callable[[], bool]) -> Iterator[Callable[[bytes], None]]:
        """Takes entries, which replace the file if the block succeeds and they are still valid."""
        partial = self.study / f".{uuid.uuid4().hex}.partial"

        def add(entries: bytes) -> None:
            # What a full disk cuts short fails its signature.
            with suppress(OSError), partial.open("ab") as file:
                file.write(entries)

        try:
            yield add
            if is_valid():
                with suppress(OSError):
                    partial.replace(self._path)
        finally:
            with suppress(OSError):
                partial.unlink()
