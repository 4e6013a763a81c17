"""The stored text behind the rows of a rollouts table."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from satdyn.errors import UserError
from satdyn.study.index import Index
from satdyn.study.parsing import OpenTrace, Reader
from satdyn.study.records import Rollout
from satdyn.study.store import Store
from satdyn.tasks.templates import problem_text
from satdyn.traces.roles.tagger import Tagger

_COLUMNS = ["rollout_id", "prompt", "thinking", "answer", "problem"]


class Traces:
    def __init__(self, study: Path, rollouts: pd.DataFrame) -> None:
        self._study, self._rows = study, rollouts.set_index("rollout_id")
        self._index = Index.of(Store(study))
        self._reader = Reader(self._index.parse_settings)
        if not self._index.logs:
            raise UserError(f"{study} has tables but no raw/. The text is in the study itself.")
        if "run_id" not in rollouts:
            raise UserError(f"An older satdyn made the tables of {study}. Call .analyze() first.")

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = []
        for key, run in self._rows["run_id"].items():
            rollout = self._rollout(key, run)
            parts, family = self._reader.parts(rollout), self._reader.family(rollout.task)
            problem = problem_text(family, rollout.problem)
            rows.append((key, prompt_of(rollout), parts.thinking, parts.answer, problem))
        return pd.DataFrame(rows, columns=_COLUMNS, dtype="str")

    def open(self, rollout_id: str) -> tuple[pd.Series, OpenTrace, Tagger | None]:
        if not isinstance(rollout_id, str) or rollout_id not in self._rows.index:
            raise UserError(
                f"{rollout_id!r:.80} is no rollout_id of this study. Give one cell of that column, "
                f"such as {self._rows.index[0]!r}."
            )
        row = self._rows.loc[rollout_id]
        rollout = self._rollout(rollout_id, row["run_id"])
        trace = self._reader.open(rollout, self._index.judgements.get(rollout_id, ()))
        return row, trace, self._reader.tagger(rollout.task)

    def _rollout(self, key: str, run: str) -> Rollout:
        """Never another run's text for a row, as after a retraction from the terminal."""
        place = self._index.places.get(key)
        if place is None or place.run_id != run:
            raise UserError(f"{self._study} has changed since these tables. Call .analyze() first.")
        return self._index.rollout(key)


def prompt_of(rollout: Rollout) -> str | None:
    """What the model was asked or, where only that is known, the rendered prompt."""
    asked = [message["content"] for message in rollout.messages if message["role"] == "user"]
    return asked[-1] if asked else rollout.prompt
