"""Fit an early-warning score and its threshold, and score many traces at once.

`traces` has a row for each of one model's traces, numbered from 0, with its `stratum` and `group`.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from satdyn.analysis import stats
from satdyn.analysis.detector import Reference, Score

# The correct traces that a mean and a spread are taken from.
MIN_REFERENCE = 10
# Keeps a saved detector small, and rounds the noise in a constant feature's spread to 0.
_DECIMALS = 6


@dataclass(frozen=True)
class Checks:
    """The moments at which a detector looks at traces."""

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
    checks: Checks
    # One for each check, NaN where no feature could be used.
    scores: np.ndarray
    # One for each trace, NaN where it has no score.
    highest: np.ndarray

    def first_above(self, threshold: float) -> np.ndarray:
        """The sentence at which each trace is flagged, or NaN."""
        above = self.scores > threshold
        first = np.full(len(self.highest), np.nan)
        np.fmin.at(first, self.checks.trace[above], self.checks.sentence[above].astype(float))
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
    pooled = _reference(checks.of(reference), traces, keep_flat)
    if pooled is None:
        return None
    levels = {}
    for stratum in sorted(traces.loc[reference, "stratum"].unique()):
        here = reference & (traces["stratum"] == stratum).to_numpy()
        if (own := _reference(checks.of(here), traces, keep_flat)) is not None:
            levels[stratum] = own
    names = list(checks.features)
    unsigned = Score(features=names, signs=[1] * len(names), levels=levels, pooled=pooled)
    by_trace = pd.DataFrame(dict(_standardised(unsigned, checks, traces))).groupby(checks.trace)
    means = by_trace.mean().reindex(traces.index)
    difference = (means[wrong].mean() - means[correct].mean()).fillna(0).round(_DECIMALS)
    signs = [int(np.sign(value)) or int(keep_flat) for value in difference]
    return unsigned.model_copy(update={"signs": signs})


def apply(score: Score, checks: Checks, traces: pd.DataFrame) -> Scored:
    """`Score.at` for every check."""
    total, used = np.zeros(len(checks.trace)), np.zeros(len(checks.trace))
    for sign, (_, z) in zip(score.signs, _standardised(score, checks, traces), strict=True):
        if sign:
            known = ~np.isnan(z)
            total += np.where(known, sign * z, 0.0)
            used += known
    scores = total / np.where(used > 0, used, np.nan)
    highest = np.full(len(traces), np.nan)
    np.fmax.at(highest, checks.trace, scores)
    return Scored(checks, scores, highest)


def conformal_threshold(highest: np.ndarray, groups: np.ndarray, target: float) -> float | None:
    """A score that on average at most `target` of new correct traces exceed.

    Of n independent traces it is the ⌈(n + 1)(1 - target)⌉-th lowest. Traces of one problem
    agree, so a new problem can bring several alarms at once: the 1 becomes the design effect b of
    the scores' ranks, and at most target × (n + b) - b traces may lie above. Ties only lower the
    rate, since a flag needs a strictly higher score. A trace with no score ranks lowest, and the
    threshold is never below the lowest real score.

    None where the traces are worth fewer than 1 / target independent ones, or none has a score.
    """
    real = np.sort(highest[~np.isnan(highest)])
    if not len(real):
        return None
    n = len(highest)
    worth = stats.effective_size(pd.Series(highest).rank(na_option="top"), groups)
    # Rounded, since 0.1 × 30 - 1 must count as 2.
    if round(worth * target, 9) < 1:
        return None
    effect = n / worth
    above = math.floor(round(target * (n + effect) - effect, 9))
    return float(real[max(0, len(real) - 1 - above)])


def _reference(checks: Checks, traces: pd.DataFrame, keep_flat: bool) -> Reference | None:
    """The positions that enough traces of enough problems reach. None if there are none."""
    reached = pd.Series(checks.position + 1).groupby(checks.trace).max()
    by_problem = reached.groupby(traces["group"].to_numpy()[reached.index]).max()
    if len(reached) < MIN_REFERENCE or len(by_problem) < stats.MIN_PROBLEMS:
        return None
    depth = min(
        reached.nlargest(MIN_REFERENCE).iloc[-1], by_problem.nlargest(stats.MIN_PROBLEMS).iloc[-1]
    )
    kept = checks.position < depth
    by_position = pd.DataFrame(checks.features)[kept].groupby(checks.position[kept])
    mean = by_position.mean().fillna(0).round(_DECIMALS)
    spread = by_position.std().where(by_position.count() >= MIN_REFERENCE, 0).round(_DECIMALS)
    if keep_flat:
        spread = spread.where(spread > 0, 1)
    return Reference(mean=mean.to_numpy().tolist(), spread=spread.to_numpy().tolist())


def _standardised(
    score: Score, checks: Checks, traces: pd.DataFrame
) -> Iterator[tuple[str, np.ndarray]]:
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
        yield name, (checks.features[name] - means[row, column]) / spreads[row, column]
