"""What an analysis is given and what it returns: `analyse(corpus, options) -> Findings`."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import Field

from satdyn.settings import Frozen
from satdyn.tasks.contract import Family, Origin

if TYPE_CHECKING:
    import pandas as pd

    from satdyn.monitor.contract import FittedDetector
    from satdyn.study.notices import Notice
    from satdyn.traces.roles.tagger import Tagger

# The columns in which a result's row can name a model.
MODEL_COLUMNS = ("model", "wrong_model", "correct_model", "first", "second", "within")


class Options(Frozen):
    seed: int = 0
    false_alarm: float = Field(default=0.1, gt=0, lt=1)
    # None: every scorer that covers the whole corpus.
    scorer: str | None = None


@dataclass(frozen=True)
class Corpus:
    """One task's rows of the tables, each sorted by `rollout_id` and then position."""

    task: str
    family: Family
    # None for a family without roles.
    tagger: Tagger | None
    # Reruns and monitored rollouts too.
    rollouts: pd.DataFrame
    # `rollout_id`, `index` and `role`, without the text.
    sentences: pd.DataFrame
    segments: pd.DataFrame
    # The columns made by the user's own feature functions.
    user_features: tuple[str, ...] = ()
    # The settings behind each model label; empty for an ingested model.
    setups: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # The steps table, with `why` only for slips. None for a family without a checker.
    steps: pd.DataFrame | None = None

    @cached_property
    def originals(self) -> pd.DataFrame:
        """The benchmark itself: no rerun, and nothing that ran under a monitor."""
        return self.of_origin(Origin.ORIGINAL)

    def of_origin(self, origin: Origin) -> pd.DataFrame:
        return self.rollouts[self.rollouts["origin"] == origin.value]


@dataclass(frozen=True)
class Gap:
    """A number that the data cannot give."""

    # The result that lacks it.
    analysis: str
    # None: for every model.
    model: str | None
    lacks: str
    # The command, or the keys to add to one, that would supply it.
    remedy: str


@dataclass
class Findings:
    """The caller adds the `task` column to every frame."""

    # Saved as results/NAME.csv.
    results: dict[str, pd.DataFrame] = field(default_factory=dict)
    # Rows for each rollout, saved as tables/NAME.parquet.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    gaps: list[Gap] = field(default_factory=list)
    # Saved as detectors/TASK-MODEL-NAME.json, by (model, NAME).
    detectors: dict[tuple[str, str], FittedDetector] = field(default_factory=dict)
    # Rows of the result `notices`.
    notices: list[Notice] = field(default_factory=list)
    # Not saved: what later analyses need of the burst analysis, by (model, scorer).
    filtered: dict[tuple[str, str], Any] = field(default_factory=dict)

    def update(self, other: Findings) -> None:
        self.results |= other.results
        self.tables |= other.tables
        self.gaps += other.gaps
        self.notices += other.notices
        self.detectors |= other.detectors
        self.filtered |= other.filtered
