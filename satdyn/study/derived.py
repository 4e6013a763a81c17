"""The files that `analyze` derives: writing them, and `satdyn.load`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from satdyn.errors import UserError
from satdyn.files import replacing
from satdyn.study.store import Store
from satdyn.study.tables.schema import SOLUTION

# A spreadsheet runs a cell that starts like this.
_FORMULA = r"^(?=\s*[=+\-@]|[\t\r])"


def write_table(folder: Path, name: str, frame: pd.DataFrame) -> Path:
    path = folder / "tables" / f"{name}.parquet"
    with replacing(path) as partial:
        frame.to_parquet(partial, index=False)
    return path


def write_result(folder: Path, name: str, frame: pd.DataFrame) -> list[Path]:
    """As CSV for people, and as Parquet for `load`, since CSV forgets that `007` is text."""
    text = frame.select_dtypes(exclude=["number", "bool", "boolean"]).astype("str")
    safe = frame.assign(**{c: text[c].str.replace(_FORMULA, "'", regex=True) for c in text})
    path = folder / "results" / f"{name}.csv"
    with replacing(path) as partial:
        safe.to_csv(partial, index=False)
    return [path, write_table(folder, f"results/{name}", frame)]


class _Folder(Mapping[str, pd.DataFrame]):
    """The Parquet files of a folder by name, each read when it is asked for."""

    def __init__(self, folder: Path) -> None:
        self._paths = {path.stem: path for path in sorted(folder.glob("*.parquet"))}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._paths:
            raise KeyError(f"{name} is not one of {', '.join(self)}")
        return pd.read_parquet(self._paths[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __repr__(self) -> str:
        return f"<DataFrames: {', '.join(self)}>"


@dataclass(frozen=True)
class Derived:
    """A study as of its last analysis."""

    tables: Mapping[str, pd.DataFrame]
    results: Mapping[str, pd.DataFrame]

    @classmethod
    def open(cls, folder: Path) -> "Derived":
        folder = Store(folder.expanduser()).folder
        if not (folder / "tables" / "rollouts.parquet").exists():
            raise UserError(
                f"{folder} has no tables. If it is a study, make them: "
                f"python -m satdyn.analyze study={folder}"
            )
        return cls(_Folder(folder / "tables"), _Folder(folder / "tables" / "results"))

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
    def segments(self) -> pd.DataFrame:
        return self.tables["segments"]
