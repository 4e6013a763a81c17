"""The learned filters and their features (The Shape of Overthinking, appendices C and E.1)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from satdyn.analysis.bursts.traces import BINS, Traces
from satdyn.monitor.bursts import PREFIX_FEATURES, may_drop, prefix_features

# A value for each trace; or, if it is itself learned, a function from training masks to values.
Feature = np.ndarray | Callable[[np.ndarray], np.ndarray]

PROFILE_THRESHOLDS = (20, 50, 60)
BURST_THRESHOLDS = (20, 40)
_BURST_ONLY = ("s2_20", "rho_40", "m_max_20")
_COMPOSED = {
    "hybrid": ("prob_slope_20", "prob_late_mean_50", "similarity_50", "rate_20", *_BURST_ONLY),
    "burst_only": _BURST_ONLY,
    "rate_only": ("rate_20",),
    "count_only": ("count_20",),
}
_ON_PREFIXES = {"prefix": PREFIX_FEATURES, "prefix_rate_only": ("rate_20",)}
# Profiles that are equal in exact arithmetic should tie, whatever the order of their sums.
_DECIMALS = 12


@dataclass(frozen=True)
class Filter:
    name: str
    # Where a dropped trace stops. None: it is dropped once complete, which saves no words.
    depth: int | None
    # The traces that it is fitted on and scores. The arrays below have a value for each of them.
    rows: np.ndarray
    droppable: np.ndarray
    # Empty for a baseline, which is not fitted.
    features: Sequence[Feature] = ()

    def design(self, training: np.ndarray) -> np.ndarray:
        """Fits × features × traces; with one row only where it is the same for every fit."""
        values = [f(training) if callable(f) else f[None] for f in self.features]
        return np.stack(np.broadcast_arrays(*values), axis=1, dtype=float)


def completed_filters(traces: Traces) -> Iterator[Filter]:
    """The four composed filters, then one for each single signal of the paper's table 11."""
    signals: dict[str, Feature] = {}
    for threshold in PROFILE_THRESHOLDS:
        profile = traces.profile(threshold)
        signals[f"prob_slope_{threshold}"] = slope(profile)
        signals[f"prob_late_mean_{threshold}"] = late_mean(profile)
        signals[f"similarity_{threshold}"] = similarity(profile, traces.wrong, traces.group)
    for threshold in BURST_THRESHOLDS:
        statistics = traces.statistics(threshold)
        signals |= {f"{name}_{threshold}": statistics[name] for name in ("s2", "rho", "m_max")}
    at_20 = traces.statistics(20)
    features = signals | {"rate_20": at_20["rate"], "count_20": at_20["n_events"]}
    rows, everything = np.arange(len(traces)), np.ones(len(traces), dtype=bool)
    for name, used in (_COMPOSED | {signal: (signal,) for signal in signals}).items():
        yield Filter(name, None, rows, everything, [features[feature] for feature in used])


def prefix_filters(traces: Traces, depth: int) -> Iterator[Filter]:
    """The prefix policy and its ablation, on the traces that are still running at `depth`."""
    rows = np.flatnonzero(traces.running(depth))
    features = {k: v[rows] for k, v in prefix_features(traces.events(20), depth).items()}
    for name, used in _ON_PREFIXES.items():
        yield Filter(name, depth, rows, may_drop(features, depth), [features[f] for f in used])


def slope(profile: np.ndarray) -> np.ndarray:
    """The least-squares slope of p_b on the bins' centres, 0.025 to 0.975."""
    centred = (np.arange(BINS) + 0.5) / BINS - 0.5
    return (profile @ centred / (centred @ centred)).round(_DECIMALS)


def late_mean(profile: np.ndarray) -> np.ndarray:
    return profile[:, BINS // 2 :].mean(axis=1).round(_DECIMALS)


def similarity(profile: np.ndarray, wrong: np.ndarray, group: np.ndarray) -> Feature:
    """The cosine of a trace's profile with u = mean wrong profile − mean correct profile.

    u comes from the training questions other than the trace's own, for a training trace too, so
    the fit sees the feature as it will be on new questions. The cosine with a zero vector is 0.
    """
    first_of_group = np.unique(group, return_index=True)[1]
    direction = _unit(profile)
    # By class and group: the sum of the profiles, with their number as a last column.
    sums = np.zeros((2, len(first_of_group), BINS + 1))
    np.add.at(sums, (wrong.astype(int), group), np.c_[profile, np.ones(len(group))])

    def cosines(training: np.ndarray) -> np.ndarray:
        # Class × fit × group × bin: each training group's sums, and then those of all the others.
        used = sums[:, None] * training[:, first_of_group, None]
        others = used.sum(axis=2, keepdims=True) - used
        correct_mean, wrong_mean = others[..., :BINS] / others[..., BINS:]
        u = _unit(wrong_mean - correct_mean).take(group, axis=1)
        return np.einsum("fnb,nb->fn", u, direction).round(_DECIMALS)

    return cosines


def _unit(vectors: np.ndarray) -> np.ndarray:
    length = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.where(length > 10.0**-_DECIMALS, length, np.inf)
