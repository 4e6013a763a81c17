"""Whether the files of the last analysis are just what another would write."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from pydantic_core import from_json, to_json

from satdyn.files import replacing
from satdyn.study.cache.signer import Signer, families_of
from satdyn.study.derived import read_results
from satdyn.study.index import Index
from satdyn.study.publishing import current_files
from satdyn.study.store import Store

NAME = ".cache-analysis"
_MAX_BYTES = 1_000_000


class Stamp:
    """Make it before the index, so that no record is stamped that was not analysed."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder
        self._sizes = _sizes(store.files())
        # Notices and the report name the study in these ways.
        names = str(store.folder), os.path.relpath(store.folder), store.folder.resolve().name
        self._inputs = ascii(names), store.header(), _hashes(store.folder, store.files())

    def results(self, index: Index, report: object) -> dict[str, pd.DataFrame] | None:
        """The last results, if they hold. `report` is its options, or None if none is wanted."""
        path = self._folder / NAME
        with suppress(OSError):
            if path.is_file() and (signer := self._signer(index)):
                with path.open("rb") as file:
                    data = signer.unseal(file.read(_MAX_BYTES))
                if data is not None:
                    names, of_tables, of_report = from_json(data)
                    is_current = of_tables == self._of_tables(signer) and (
                        report is None or of_report == self._of_report(signer, report)
                    )
                    if is_current:
                        return read_results(self._folder, names)
        return None

    def write(self, index: Index, names: Sequence[str], report: object) -> None:
        if self._sizes == _sizes(self._store.files()) and (signer := self._signer(index)):
            of_report = None if report is None else self._of_report(signer, report)
            with suppress(OSError), replacing(self._folder / NAME) as partial:
                partial.write_bytes(
                    signer.seal(to_json([names, self._of_tables(signer), of_report]))
                )

    def _signer(self, index: Index) -> Signer | None:
        """None where a user's own function runs, since that may read anything."""
        paths = [path for each in families_of(index) for path in (*each.analyses, *each.sections)]
        if index.parse_settings.features or not all(path.startswith("satdyn.") for path in paths):
            return None
        signer = Signer.of(index)
        return signer and signer.within(NAME, self._inputs, index.parse_settings.choices())

    def _of_tables(self, signer: Signer) -> str:
        return signer.sign(
            to_json(_hashes(self._folder, current_files(self._folder).values()))
        ).hex()

    def _of_report(self, signer: Signer, options: object) -> str:
        files = [self._folder / "report.html", *sorted(self._folder.glob("figures/*"))]
        return signer.sign(to_json([options, _hashes(self._folder, files)])).hex()


def _sizes(files: Iterable[Path]) -> dict[Path, int]:
    sizes = {}
    for path in files:
        with suppress(OSError):
            sizes[path] = path.stat().st_size
    return sizes


def _hashes(folder: Path, files: Iterable[Path]) -> list[tuple[str, str | None]]:
    return [(ascii(path.relative_to(folder)), _hash(path)) for path in files]


def _hash(path: Path) -> str | None:
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None
