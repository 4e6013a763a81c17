"""The files that `analyze` derives: writing them, and reading them back."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api.types import is_numeric_dtype

from satdyn.errors import UserError
from satdyn.files import replacing
from satdyn.study.publishing import current_files, version
from satdyn.study.store import Store
from satdyn.study.tables.schema import SOLUTION

# A spreadsheet runs a cell that starts like this.
_FORMULA = re.compile(r"^(?=\s*[=+\-@]|[\t\r])")
_SMALL_BYTES = 8_000_000


def write_table(folder: Path, name: str, frame: pd.DataFrame) -> Path:
    path = folder / "tables" / f"{name}.parquet"
    with replacing(path) as partial:
        frame.to_parquet(partial, index=False)
    return path


def write_result(folder: Path, name: str, frame: pd.DataFrame) -> list[Path]:
    """As CSV for people, and as Parquet for `load`, since CSV forgets that `007` is text."""
    texts = [c for c, dtype in frame.dtypes.items() if len(frame) and not is_numeric_dtype(dtype)]
    risky = [c for c in texts if any(map(_FORMULA.match, set(map(str, frame[c].tolist()))))]
    safe = frame.assign(
        **{c: frame[c].astype("str").str.replace(_FORMULA, "'", regex=True) for c in risky}
    )
    path = folder / "results" / f"{name}.csv"
    with replacing(path) as partial:
        safe.to_csv(partial, index=False)
    return [path, write_table(folder, f"results/{name}", frame)]


def read_results(folder: Path, names: Iterable[str]) -> dict[str, pd.DataFrame]:
    return {name: _read(folder / "tables/results" / f"{name}.parquet") for name in names}


def _read(file: Path | pa.Buffer | pa.NativeFile) -> pd.DataFrame:
    """`read_table` takes each file for a data set, which costs more than reading a result."""
    return pq.ParquetFile(file).read().to_pandas()


class _Folder(Mapping[str, pd.DataFrame]):
    """Parquet files by name. They are opened at once, so that a later analysis changes none."""

    def __init__(self, files: Mapping[str, Path], place: str) -> None:
        paths = {Path(name): path for name, path in files.items()}
        self._files = {
            name.stem: _held(path) for name, path in paths.items() if name.parent == Path(place)
        }

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._files:
            raise KeyError(f"{name} is not one of {', '.join(self)}")
        return _read(self._files[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)

    def __repr__(self) -> str:
        return f"<DataFrames: {', '.join(self)}>"


def _held(path: Path) -> pa.Buffer | pa.NativeFile:
    """Small files are read, since a process may hold only so many open."""
    if path.stat().st_size <= _SMALL_BYTES:
        return pa.py_buffer(path.read_bytes())
    return pa.OSFile(str(path))


@dataclass(frozen=True)
class Derived:
    """A study as of its last analysis."""

    tables: Mapping[str, pd.DataFrame]
    results: Mapping[str, pd.DataFrame]

    @classmethod
    def open(cls, folder: Path) -> "Derived":
        folder = Store(folder.expanduser()).folder
        while True:
            before = version(folder)
            files = current_files(folder)
            try:
                study = cls(_Folder(files, "tables"), _Folder(files, "tables/results"))
            except FileNotFoundError:
                if (version(folder), current_files(folder)) == (before, files):
                    raise
                continue
            # Otherwise an analysis ended meanwhile, and some of the files may be its.
            if version(folder) == before:
                break
        if "rollouts" not in list(study.tables):
            raise UserError(
                f"{folder} has no tables. If it is a study, make them: "
                f"python -m satdyn.analyze study={folder}"
            )
        return study

    @cached_property
    def rollouts(self) -> pd.DataFrame:
        rollouts = self.tables["rollouts"]
        # Parquet gives back arrays for what the family stored as lists.
        cells = [c.tolist() if isinstance(c, np.ndarray) else c for c in rollouts[SOLUTION]]
        return rollouts.assign(**{SOLUTION: pd.Series(cells, dtype=object)})

    @cached_property
    def sentences(self) -> pd.DataFrame:
        return self.tables["sentences"]

    @cached_property
    def steps(self) -> pd.DataFrame:
        return self.tables["steps"]

    @cached_property
    def segments(self) -> pd.DataFrame:
        return self.tables["segments"]
