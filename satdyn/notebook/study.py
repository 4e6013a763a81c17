"""The commands as methods of a study, with its tables and its text."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, fields
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from satdyn.errors import UserError
from satdyn.study.derived import Derived
from satdyn.study.publishing import current_files
from satdyn.study.store import Store

if TYPE_CHECKING:
    from satdyn.notebook.shown import Shown
    from satdyn.notebook.traces import Traces
    from satdyn.workflows.analyze import Analysis
    from satdyn.workflows.config import StudyConfig

_ROLLOUTS = "tables/rollouts.parquet"


class Study:
    """A study's folder, which need not exist yet. Each method takes its command's keys.

    The tables are those of the last analysis. Where there is none, or a call has added to the study
    without one, reading a table analyses first.
    """

    def __init__(self, folder: str | Path) -> None:
        if folder == "":
            raise UserError("The study's path is empty.")
        self._given = Path(folder).expanduser()
        # Absolute, so that changing the working folder does not start another study.
        self.folder = Store(self._given.absolute()).folder
        self._outdated = False
        self._derived: Derived | None = None
        self._traces: Traces | None = None

    @classmethod
    def analysed(cls, folder: str | Path) -> Self:
        study = cls(folder)
        study._derived = Derived.open(study._path)
        return study

    def __repr__(self) -> str:
        return f"Study({str(self._path)!r})"

    def run(self, **keys: Any) -> Analysis | None:
        """Roll out what the study lacks, then analyse."""
        return self._add("run", self._config("run", keys))

    def ingest(self, input: str | Path | pd.DataFrame, **keys: Any) -> Analysis | None:
        """Add traces that were made elsewhere, from a DataFrame, a file or a folder."""
        if not isinstance(input, pd.DataFrame):
            return self._add("ingest", self._config("ingest", keys | {"input": input}))
        return self._add("ingest", self._config("ingest", keys).model_copy(update={"input": input}))

    def intervene(self, **keys: Any) -> Analysis | None:
        """Rerun the rollouts that a trigger picks, once under each arm."""
        return self._add("intervene", self._config("intervene", keys))

    def branch(self, **keys: Any) -> Analysis | None:
        """Continue stored rollouts from chosen sentences."""
        return self._add("branch", self._config("branch", keys))

    def annotate(self, **keys: Any) -> Analysis | None:
        """Have a model score segments, or judge answers."""
        return self._add("annotate", self._config("annotate", keys))

    def retract(self, **keys: Any) -> Analysis | None:
        """Take `run=` or `model=` out of every result or, with `undo=True`, put it back."""
        return self._add("retract", self._config("retract", keys))

    def analyze(self, **keys: Any) -> Analysis:
        """Rebuild the tables, results and report. With `output=`, only there."""
        return self._analyze(self._config("analyze", keys))

    def export(self, output: str | Path | None = None, **keys: Any) -> Path:
        """Write what a paper needs, and return its folder."""
        config = self._config("export", keys if output is None else keys | {"output": output})
        print(_workflow("export")(config))
        return Path(config.output)

    def status(self) -> pd.DataFrame:
        """A row for each run, and for each job of a sweep that has not started."""
        from satdyn.study.runs.progress import Progress
        from satdyn.workflows.status import runs_of

        rows = runs_of(self._path) if self.folder.exists() else []
        frame = pd.DataFrame(map(asdict, rows), columns=[each.name for each in fields(Progress)])
        return frame.astype({"planned": "Int64", "tokens": "Int64"})

    @property
    def rollouts(self) -> pd.DataFrame:
        return self._current().rollouts

    @property
    def sentences(self) -> pd.DataFrame:
        return self._current().sentences

    @property
    def steps(self) -> pd.DataFrame:
        return self._current().steps

    @property
    def segments(self) -> pd.DataFrame:
        return self._current().segments

    @property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        return self._current().tables

    @property
    def results(self) -> Mapping[str, pd.DataFrame]:
        return self._current().results

    @property
    def traces(self) -> pd.DataFrame:
        """The text of each row of `rollouts`, read from raw/ when it is first asked for."""
        return self._text().table

    def show(self, rollout_id: str) -> Shown:
        """Show a trace with its roles and slips: in colour in a notebook, and else as text."""
        from satdyn.notebook.shown import Shown

        shown = Shown(*self._text().open(rollout_id))
        shown.display()
        return shown

    @property
    def _path(self) -> Path:
        """As it was given while that holds, since messages and the report quote it."""
        return self._given if self._given.absolute() == self.folder else self.folder

    def _config(self, command: str, keys: dict[str, Any]) -> Any:
        # Imported here so that `load` does not wait for Hydra.
        from satdyn.cli.composer import make_config

        if "study" in keys:
            raise UserError("A Study is its own study=. Make another: satdyn.Study(FOLDER).")
        return make_config(command, study=self._path, **keys)

    def _add(self, command: str, config: Any) -> Analysis | None:
        store = Store(self.folder)
        before, analysed = set(store.files()), []

        def analyze(closing: StudyConfig) -> Analysis:
            analysed.append(self._analyze(closing))
            return analysed[0]

        try:
            _workflow(command)(config, analyze=analyze)
        finally:
            # After an error or an interrupt too. Each run writes files of its own.
            if not analysed and set(store.files()) != before:
                self._outdated = True
        return analysed[0] if analysed else None

    def _analyze(self, config: StudyConfig) -> Analysis:
        from satdyn.workflows.analyze import analyze
        from satdyn.workflows.common.studies import print_notices

        is_own = getattr(config, "output", None) is None
        if is_own:
            self._derived = self._traces = None
        analysis = analyze(config)
        self._outdated = self._outdated and not is_own
        print_notices(analysis.notices)
        return analysis

    def _current(self) -> Derived:
        is_new = self._derived is None and _ROLLOUTS not in current_files(self.folder)
        if self._outdated or is_new:
            self.analyze(report=False)
        if self._derived is None:
            self._derived = Derived.open(self._path)
        return self._derived

    def _text(self) -> Traces:
        from satdyn.notebook.traces import Traces

        derived = self._current()
        if self._traces is None:
            # A table of its own, since the user may have changed `rollouts` in place.
            self._traces = Traces(self.folder, derived.tables["rollouts"])
        return self._traces


def _workflow(command: str) -> Any:
    return resolve_name(f"satdyn.workflows.{command}:{command}")
