"""Fit an early-warning score and its threshold, and score many traces at once.

`traces` has a row for each of one model's traces, numbered from 0, with its `stratum` and its
`group` as an integer.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.monitor.contract import first_flags
from satdyn.monitor.dynamics import Reference, Score

# The correct traces that a mean and a spread are taken from, where a model has as many.
MIN_REFERENCE = 10
# Keeps a saved detector small, and rounds the noise in a constant feature's spread to 0.
_DECIMALS = 6


@dataclass(frozen=True)
class Checks:
    """The moments at which a detector looks at traces, in order within each trace."""

    trace: np.ndarray
    # The 0-based sentence after which it looks.
    sentence: np.ndarray
    # The row of the reference that it compares with.
    position: np.ndarray
    features: dict[str, np.ndarray]

    def of(self, chosen: np.ndarray) -> "Checks":
        """Those of the chosen traces."""
        kept = np.flatnonzero(chosen[self.trace])
        features = {name: values[kept] for name, values in self.features.items()}
        return Checks(self.trace[kept], self.sentence[kept], self.position[kept], features)


@dataclass(frozen=True)
class Scored:
    score: Score
    checks: Checks
    # One for each check, NaN where no feature could be used.
    scores: np.ndarray
    # One for each trace, NaN where it has no score.
    highest: np.ndarray

    def first_above(self, threshold: float) -> np.ndarray:
        """The sentence at which each trace is flagged, or NaN."""
        flags = first_flags(self.scores, threshold, self.checks.trace)
        first = np.full(len(self.highest), np.nan)
        first[self.checks.trace[flags]] = self.checks.sentence[flags]
        return first


def fit(
    checks: Checks,
    traces: pd.DataFrame,
    *,
    reference: np.ndarray,
    wrong: np.ndarray,
    correct: np.ndarray,
    keep_flat: bool = False,
) -> Score | None:
    """Standardise on the `reference` traces, and sign each feature by `wrong` against `correct`.

    A sign is that of the difference in mean z, every trace weighing the same. With `keep_flat`, a
    feature with no spread gets a spread of 1 instead of being left out. None: too few references.
    """
    checks = checks.of(reference | wrong | correct)
    groups, strata = traces["group"].to_numpy(), traces["stratum"].to_numpy()
    reference = reference & (np.bincount(checks.trace, minlength=len(traces)) > 0)
    if len(np.unique(groups[reference])) < stats.MIN_PROBLEMS:
        return None
    pooled = _reference(checks.of(reference), groups, keep_flat)
    levels = {}
    for stratum in sorted(set(strata[reference])):
        own = reference & (strata == stratum)
        if is_enough(groups[own]):
            levels[stratum] = _reference(checks.of(own), groups, keep_flat)
    names = list(checks.features)
    unsigned = Score(features=names, signs=[1] * len(names), levels=levels, pooled=pooled)
    signs = []
    for z in _standardised(unsigned, checks, traces):
        by_trace, n = _means(z, checks.trace, len(traces))
        # Class 0 is correct and 1 is wrong.
        scored = (wrong | correct) & (n > 0)
        by_class, n = _means(by_trace[scored], wrong[scored].astype(int), 2)
        difference = round(by_class[1] - by_class[0], _DECIMALS) if n.all() else 0
        signs.append(int(np.sign(difference)) or int(keep_flat))
    return unsigned.model_copy(update={"signs": signs})


def apply(score: Score, checks: Checks, traces: pd.DataFrame) -> Scored:
    """`Score.at` for every check."""
    total, used = np.zeros(len(checks.trace)), np.zeros(len(checks.trace))
    for sign, z in zip(score.signs, _standardised(score, checks, traces), strict=True):
        if sign:
            known = ~np.isnan(z)
            total += np.where(known, sign * z, 0.0)
            used += known
    scores = total / np.where(used > 0, used, np.nan)
    highest = np.full(len(traces), np.nan)
    np.fmax.at(highest, checks.trace, scores)
    return Scored(score, checks, scores, highest)


def conformal_thresholds(
    highest: np.ndarray, groups: np.ndarray, targets: Sequence[float]
) -> dict[float, float | None]:
    """For each target, a score that on average at most that share of new correct traces exceed.

    Of n independent traces it is the ⌈(n + 1)(1 - target)⌉-th lowest. Traces of one problem
    agree, so a new problem can bring several alarms at once: the 1 becomes the design effect b of
    the scores' ranks, and at most target × (n + b) - b traces may lie above. Ties only lower the
    rate, since a flag needs a strictly higher score. A trace with no score ranks lowest, and the
    threshold is never below the lowest real score.

    It is the highest score where even that may be exceeded too often: see `least_target`. None
    where there are fewer than 1 / target traces, or none has a score.
    """
    thresholds: dict[float, float | None] = dict.fromkeys(targets)
    real, n = np.sort(highest[~np.isnan(highest)]), len(highest)
    if not len(real):
        return thresholds
    least = least_target(highest, groups)
    for target in targets:
        # Rounded, since 0.1 × 30 - 1 must count as 2.
        if round(n * target, 9) >= 1:
            above = max(0, math.floor(round(n * (target - least) / (1 - least), 9)))
            thresholds[target] = float(real[max(0, len(real) - 1 - above)])
    return thresholds


def least_target(highest: np.ndarray, groups: np.ndarray) -> float:
    """The lowest rate of false alarms that a threshold from these traces assures: b / (n + b)."""
    return 1 / (1 + stats.effective_size(pd.Series(highest).rank(na_option="top"), groups))


def is_enough(groups: np.ndarray) -> bool:
    """Whether traces of these problems, one for each entry, deserve a reference of their own."""
    return len(groups) >= MIN_REFERENCE and len(np.unique(groups)) >= stats.MIN_PROBLEMS


def _reference(checks: Checks, groups: np.ndarray, keep_flat: bool) -> Reference:
    """The positions that enough traces of enough problems reach."""
    reached = np.bincount(checks.trace, minlength=len(groups))
    fewest = min(MIN_REFERENCE, int(np.count_nonzero(reached)))
    by_problem = np.zeros(groups.max() + 1, dtype=int)
    np.maximum.at(by_problem, groups, reached)
    depth = min(np.sort(reached)[-fewest], np.sort(by_problem)[-stats.MIN_PROBLEMS])
    kept = checks.position < depth
    position, means, spreads = checks.position[kept], [], []
    for values in checks.features.values():
        mean, n = _means(values[kept], position, depth)
        variance = _means(np.square(values[kept] - mean[position]), position, depth)[0]
        spread = np.sqrt(variance * n / np.maximum(n - 1, 1)).round(_DECIMALS)
        means.append(mean.round(_DECIMALS))
        spreads.append(np.where((n >= fewest) & (spread > 0), spread, float(keep_flat)))
    return Reference(mean=np.transpose(means).tolist(), spread=np.transpose(spreads).tolist())


def _means(values: np.ndarray, keys: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """For each key below `size`, the mean of its known values (0 if none), and their number."""
    known = ~np.isnan(values)
    n = np.bincount(keys[known], minlength=size)
    return np.bincount(keys[known], values[known], size) / np.maximum(n, 1), n


def _standardised(score: Score, checks: Checks, traces: pd.DataFrame) -> Iterator[np.ndarray]:
    """Each feature's z at every check; NaN where it is missing or has no spread."""
    # A level without a reference has the code -1, which picks the pooled one.
    references = [*score.levels.values(), score.pooled]
    level = pd.Index(list(score.levels), dtype="str").get_indexer(traces["stratum"])[checks.trace]
    depths = np.array([len(reference.mean) for reference in references])
    row = (depths.cumsum() - depths)[level] + np.minimum(checks.position, depths[level] - 1)
    means = np.concatenate([reference.mean for reference in references])
    spreads = np.concatenate([reference.spread for reference in references])
    spreads[spreads == 0] = np.nan
    for column, name in enumerate(score.features):
        yield (checks.features[name] - means[row, column]) / spreads[row, column]
