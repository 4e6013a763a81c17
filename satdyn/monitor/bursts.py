"""The prefix policy (The Shape of Overthinking, algorithm 1 and appendix C.4).

The analysis and the live monitor both get their features from `prefix_features`.
"""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field, FiniteFloat, field_validator

from satdyn.monitor.contract import Context, FittedDetector, Stream, Unit, mismatch
from satdyn.traces.bursts import Lines, burst_statistics
from satdyn.traces.cues import cue_score, cues_fingerprint
from satdyn.traces.thinking import Visible

DEPTHS = (2000, 5000, 8000, 12000)
PREFIX_FEATURES = ("rate_20", "s2_20", "rho_40", "m_max_20", "h_50", "b_40")


def prefix_features(lines: Lines, depth: int) -> dict[str, np.ndarray]:
    """`PREFIX_FEATURES` and `count_20` of each trace, from the segments that start before `depth`.

    The suffix is the threshold. `rate` is events per 1,000 words, `h` the depth of the first
    event and `b` that of the first multi-burst; a missing `h` or `b` is `depth`.
    """
    mild = lines.before(depth).events(20)
    moderate = mild.events(40)
    statistics = burst_statistics(mild)
    return {
        "count_20": statistics["n_events"],
        "rate_20": statistics["n_events"] / depth * 1000,
        "s2_20": statistics["s2"],
        "rho_40": burst_statistics(moderate)["rho"],
        "m_max_20": statistics["m_max"],
        "h_50": moderate.events(50).first_depth(depth),
        "b_40": moderate.multi_burst_starts().first_depth(depth),
    }


def may_drop(features: dict[str, np.ndarray], depth: int) -> np.ndarray:
    """The guard: at 2,000 words, one early correction is no ground for dropping a trace."""
    return features["count_20"] >= (2 if depth == 2000 else 0)


class BurstDetector(FittedDetector):
    """p(wrong) = σ(intercept + Σ weight · feature), for a trace with more than `depth` words."""

    kind: Literal["bursts"] = "bursts"
    depth: int = Field(gt=0)
    intercept: FiniteFloat
    # In the features' own units: the standardisation is folded in.
    weights: dict[str, FiniteFloat]
    # A trace is dropped where p(wrong) is above this, so 1 drops nothing.
    cutoff: float = Field(ge=0, le=1)

    @field_validator("weights")
    @classmethod
    def _one_for_each_feature(cls, weights: dict[str, float]) -> dict[str, float]:
        if set(weights) != set(PREFIX_FEATURES):
            raise ValueError(f"needs exactly the keys {', '.join(PREFIX_FEATURES)}")
        return weights

    def name(self) -> str:
        return f"{self.kind}-{self.depth}"

    def start(self, context: Context) -> Stream:
        if self.tagger != cues_fingerprint():
            raise mismatch("on other cues than these", "Use the satdyn that wrote it")
        return _Stream(self)

    def replay(self, lines: Lines) -> tuple[np.ndarray, np.ndarray]:
        """Whether to drop each trace, and its p(wrong)."""
        features = prefix_features(lines, self.depth)
        logit = self.intercept + sum(self.weights[f] * features[f] for f in PREFIX_FEATURES)
        p_wrong = np.exp(-np.logaddexp(0, -logit))
        return (p_wrong > self.cutoff) & may_drop(features, self.depth), p_wrong

    def judge(self, depths: Sequence[int], scores: Sequence[float | None]) -> tuple[bool, float]:
        """The same for one trace. Segments that start at `depth` or later change nothing."""
        drop, p_wrong = self.replay(Lines.of_trace(depths, scores))
        return bool(drop[0]), float(p_wrong[0])


class _Stream(Stream):
    """Judges once, at the end of the first line that takes the thinking past the depth."""

    def __init__(self, detector: BurstDetector) -> None:
        self.threshold = detector.cutoff
        self._detector = detector
        self._open_line: list[str] = []
        self._depths: list[int] = []
        self._scores: list[int] = []
        self._n_words = 0
        self._has_thinking = False

    def feed(self, part: Visible) -> list[Unit]:
        if part.thinking:
            self._has_thinking = self._has_thinking or not part.text.isspace()
        elif self._has_thinking:
            return []
        units = []
        *ends, rest = part.text.split("\n")
        for end in ends:
            line = "".join([*self._open_line, end]).strip()
            self._open_line.clear()
            if line and self._n_words <= self._detector.depth:
                units.append(Unit(line, self._score_after(line)))
        self._open_line.append(rest)
        return units

    def _score_after(self, line: str) -> float | None:
        self._depths.append(self._n_words)
        self._scores.append(cue_score(line))
        self._n_words += len(line.split())
        if self._n_words <= self._detector.depth:
            return None
        drop, p_wrong = self._detector.judge(self._depths, self._scores)
        return p_wrong if drop else None
