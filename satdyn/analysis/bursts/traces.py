"""The traces of one model under one scorer, as the arrays that every burst analysis reads."""

from collections.abc import Iterator
from functools import cache, cached_property

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis.bursts.retained_accuracy import Questions
from satdyn.analysis.requirements import Requirement
from satdyn.monitor.bursts import DEPTHS
from satdyn.tasks.contract import Outcome
from satdyn.traces.bursts import GAP, THRESHOLDS, Lines, burst_statistics

BINS = 20
# The columns of the rollouts table that `Traces` reads.
COLUMNS = ("rollout_id", "group", "stratum", "problem_id", "outcome", "cut", "n_thinking_words")


class Traces:
    """`rollouts` has one row for each trace of `lines`, in the same order."""

    def __init__(self, rollouts: pd.DataFrame, lines: Lines) -> None:
        self.rollouts = rollouts
        self.lines = lines
        self.words = rollouts["n_thinking_words"].to_numpy(dtype=np.int64)
        self.wrong = (rollouts["outcome"] != Outcome.CORRECT).to_numpy()
        # Means are over questions. Folds and intervals keep the questions of a group together.
        self.group, self.group_names = pd.factorize(rollouts["group"], sort=True)
        self.question = stats.codes(self.group * len(self) + stats.codes(rollouts["problem_id"]))
        self.level = stats.codes(rollouts["stratum"])
        # What `difficulty` reads.
        self.keys = pd.DataFrame(
            {
                "wrong": self.wrong,
                "group": self.group,
                "stratum": self.level,
                "problem_id": self.question,
            }
        )
        self.questions = Questions(self.question, self.wrong)
        self.events = cache(lines.events(THRESHOLDS[0]).events)

    def __len__(self) -> int:
        return len(self.words)

    def complete(self) -> "Traces | None":
        """The traces that ended in an answer that could be graded, if there are any."""
        chosen = self.rollouts["outcome"].isin([Outcome.CORRECT, Outcome.WRONG]).to_numpy()
        if chosen.all():
            return self
        return Traces(self.rollouts[chosen], self.lines.of_traces(chosen)) if chosen.any() else None

    def running(self, depth: int | None) -> np.ndarray:
        """The traces that go on past `depth`; all of them for None, which stands for their end."""
        return self.words > (-1 if depth is None else depth)

    def depths_with(self, needs: Requirement, unit: np.ndarray) -> list[int | None]:
        """Of None and the prefix depths, those at which enough groups or folds are running."""
        running = {depth: self.running(depth) for depth in (None, *DEPTHS)}
        return [depth for depth, rows in running.items() if needs.met(self.wrong[rows], unit[rows])]

    def classes(self) -> Iterator[tuple[str, np.ndarray]]:
        """The name and mask of each class that has a trace."""
        for name, members in (("correct", ~self.wrong), ("wrong", self.wrong)):
            if members.any():
                yield name, members

    def statistics(self, threshold: int, gap: int = GAP) -> dict[str, np.ndarray]:
        """Each trace's burst statistics, and its `rate` of events per 1,000 words."""
        found = burst_statistics(self.events(threshold), gap)
        return found | {"rate": found["n_events"] / np.maximum(self.words, 1) * 1000}

    def binned(self, lines: Lines) -> np.ndarray:
        """Traces × 20: the lines that start in each twentieth of a trace's words."""
        bins = np.minimum(lines.depth * BINS // np.maximum(self.words, 1)[lines.trace], BINS - 1)
        counts = np.bincount(lines.trace * BINS + bins, minlength=len(self) * BINS)
        return counts.reshape(-1, BINS)

    @cached_property
    def scored_per_bin(self) -> np.ndarray:
        """M_b: a segment whose label is missing is not counted."""
        missing = self.lines.where(np.isnan(self.lines.score))
        return self.binned(self.lines) - self.binned(missing)

    def profile(self, threshold: int) -> np.ndarray:
        """p_b = C_b / M_b, the share of a bin's scored segments that are events; 0 with none."""
        return self.binned(self.events(threshold)) / np.maximum(self.scored_per_bin, 1)
