"""Backtrack events and their bursts (The Shape of Overthinking, section 4.1).

An event is a segment whose score is at least a threshold. Successive events at most `gap` words
apart form a burst. With n events in J bursts of sizes m₁…m_J:

    k2 = #{m ≥ 2}    k3 = #{m ≥ 3}    s2 = Σ m·[m ≥ 2] / n    rho = n / J    m_max = max m

and all are 0 where n = 0. A missing score (NaN) is no event.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

THRESHOLDS = (10, 20, 30, 40, 50, 60, 70)
GAP = 500
GAPS = (250, GAP, 1000)
STATISTICS = ("n_events", "k2", "k3", "s2", "rho", "m_max")


@dataclass(frozen=True)
class Lines:
    """Scored segments of many traces, as flat arrays in order of trace and then depth."""

    n_traces: int
    trace: np.ndarray
    # The number of words before the segment.
    depth: np.ndarray
    score: np.ndarray

    @classmethod
    def of_trace(cls, depths: Sequence[int], scores: Sequence[float | None]) -> Lines:
        depth = np.asarray(depths, dtype=np.int64)
        return cls(1, np.zeros_like(depth), depth, np.asarray(scores, dtype=float))

    def where(self, mask: np.ndarray) -> Lines:
        rows = np.flatnonzero(mask)
        return Lines(self.n_traces, self.trace[rows], self.depth[rows], self.score[rows])

    def events(self, threshold: float) -> Lines:
        return self.where(self.score >= threshold)

    def before(self, depth: int) -> Lines:
        return self.where(self.depth < depth)

    def of_traces(self, chosen: np.ndarray) -> Lines:
        """The lines of the traces in a mask, which are numbered afresh."""
        if chosen.all():
            return self
        count = self.count()
        kept, n = np.repeat(chosen, count), int(chosen.sum())
        return Lines(n, np.repeat(np.arange(n), count[chosen]), self.depth[kept], self.score[kept])

    def count(self) -> np.ndarray:
        """The number of lines in each trace."""
        return np.diff(np.searchsorted(self.trace, np.arange(self.n_traces + 1)))

    def first_depth(self, default: float) -> np.ndarray:
        """The depth of each trace's first line."""
        count = self.count()
        first = np.full(self.n_traces, default, dtype=float)
        first[count > 0] = self.depth[(np.cumsum(count) - count)[count > 0]]
        return first

    def bursts(self, gap: int) -> tuple[np.ndarray, np.ndarray]:
        """Taking these lines as events: the row that opens each burst, and its size."""
        opens = np.ones(len(self.trace), dtype=bool)
        opens[1:] = (self.trace[1:] != self.trace[:-1]) | (np.diff(self.depth) > gap)
        starts = np.flatnonzero(opens)
        return starts, np.diff(starts, append=len(opens))

    def multi_burst_starts(self, gap: int = GAP) -> Lines:
        """The events that open a burst of two or more."""
        starts, sizes = self.bursts(gap)
        opens = np.zeros(len(self.trace), dtype=bool)
        opens[starts[sizes >= 2]] = True
        return self.where(opens)


def burst_statistics(events: Lines, gap: int = GAP) -> dict[str, np.ndarray]:
    """Each of `STATISTICS`, for each trace."""
    starts, sizes = events.bursts(gap)
    owner = events.trace[starts]

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(owner, values, events.n_traces).astype(np.int32)

    n_events = total(sizes)
    m_max = np.zeros(events.n_traces, dtype=sizes.dtype)
    np.maximum.at(m_max, owner, sizes)
    return {
        "n_events": n_events,
        "k2": total(sizes >= 2),
        "k3": total(sizes >= 3),
        "s2": total(sizes * (sizes >= 2)) / np.maximum(n_events, 1),
        "rho": n_events / np.maximum(total(np.ones_like(sizes)), 1),
        "m_max": m_max.astype(np.int32),
    }


def find_bursts(
    depths: Sequence[int], scores: Sequence[float | None], threshold: float, gap: int
) -> list[list[int]]:
    """The segment indices in each burst of one trace, bursts of one event included."""
    lines = Lines.of_trace(depths, scores)
    indices = np.flatnonzero(lines.score >= threshold)
    starts, sizes = lines.events(threshold).bursts(gap)
    return [indices[at : at + size].tolist() for at, size in zip(starts, sizes, strict=True)]
