"""The prefix policy (The Shape of Overthinking, algorithm 1 and appendix C.4).

The analysis and the live monitor both get their features from `prefix_features`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field, FiniteFloat, field_validator

from satdyn.analysis.contract import Detector
from satdyn.traces.bursts import Lines, burst_statistics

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


class BurstDetector(Detector):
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
