"""The interface of a detector, which the live monitor, the replay and the viewer share.

A detector scores a trace unit by unit (sentences or lines) as the text arrives. The trace is
flagged at its first score above the threshold.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.settings import Frozen
from satdyn.tasks.contract import Family, Problem
from satdyn.traces.roles.tagger import Tagger
from satdyn.traces.thinking import Visible

# The score of a detector that only says yes or no. Its flag has no score and no index.
CERTAIN = math.inf


class Context(NamedTuple):
    """What a detector may know of a trace besides its text."""

    family: Family
    tagger: Tagger | None
    problem: Problem
    # A finished trace's level in the tables, and its sentences' roles. A live one has neither.
    stratum: str | None = None
    roles: Sequence[str] = ()


class Unit(NamedTuple):
    """A finished sentence or line, verbatim, and the trace's score after it, if it has one."""

    text: str
    score: float | None


class Stream(ABC):
    """Scores one trace. Its units do not depend on how the text is cut into pieces."""

    threshold: float

    @abstractmethod
    def feed(self, part: Visible) -> list[Unit]: ...

    def close(self) -> list[Unit]:
        """The units that remain when the text has ended."""
        return self.feed(Visible("\n", thinking=True))


class Detector(Frozen):
    @abstractmethod
    def name(self) -> str:
        """Its name in the tables."""

    @abstractmethod
    def key(self) -> str:
        """A hash of all that decides its flags. It enters the ids of monitored rollouts."""

    @abstractmethod
    def start(self, context: Context) -> Stream:
        """A stream for one trace. It raises `mismatch` if it was fitted for another context."""

    def was_fitted_on(self, problem: Problem) -> bool:
        return False

    def scan(self, context: Context, text: str) -> tuple[list[Unit], int | None]:
        """The units of a finished text, and the index of the one that is flagged."""
        stream = self.start(context)
        units = stream.feed(Visible(text, thinking=True)) + stream.close()
        flags = first_flags([unit.score for unit in units], stream.threshold)
        return units, int(flags[0]) if len(flags) else None


class FittedDetector(Detector):
    """A detector that `analyze` fits and saves. Subclasses add `kind` and the fitted values."""

    task: str
    # The model's label in the tables, and the settings behind that label.
    model: str
    setup: dict[str, Any]
    # A hash of the tagger's rules or of the cue patterns.
    tagger: str
    # The problem groups that fitted it or set its threshold.
    fitted_groups: list[str]
    held_out: dict[str, float | int | None]

    def key(self) -> str:
        return digest(self.model_dump(exclude={"held_out", "task", "model"}))

    def was_fitted_on(self, problem: Problem) -> bool:
        return (problem.group or problem.problem_id) in self.fitted_groups


def mismatch(fitted: str, fix: str) -> UserError:
    return UserError(
        f"The detector was fitted {fitted}. {fix}, or fit one for this run by first running it "
        "without monitor=."
    )


def first_flags(
    scores: Sequence[float | None] | np.ndarray, threshold: float, trace: np.ndarray | None = None
) -> np.ndarray:
    """The index of each flagged trace's first score that is strictly above the threshold.

    `trace` says which trace each score belongs to. By default they all belong to one.
    """
    above = np.flatnonzero(np.asarray(scores, dtype=float) > threshold)
    if trace is None:
        return above[:1]
    return above[np.unique(trace[above], return_index=True)[1]]
