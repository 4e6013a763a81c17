"""Fit a filter without the question that it scores (The Shape of Overthinking, appendix B)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satdyn import stats
from satdyn.analysis.bursts.features import Filter
from satdyn.analysis.bursts.retained_accuracy import Questions
from satdyn.analysis.bursts.traces import Traces

MAX_LEAVE_ONE_OUT = 100
N_FOLDS = 20
# Folds are fitted together until they hold this many scores, which keeps the arrays in the cache.
_BATCH = 2**15
# Sums of accuracies that differ by less are a tie.
_TIE = 1e-9


class Decisions(NamedTuple):
    """What a filter did with each trace in its `rows`. Higher scores are dropped sooner."""

    filter: Filter
    # With several features, the logit of p(wrong). With one, that feature signed by its slope.
    score: np.ndarray
    # The share of the fit's training traces that score lower, a tie counting half. Logits from
    # different fits do not compare: leaving out a wrong trace lowers the intercept, so pooling
    # them puts the AUROC of noise far below 0.5.
    rank: np.ndarray
    dropped: np.ndarray


class Ranking:
    """A filter's traces from the highest score down. One that may not be dropped scores −∞."""

    def __init__(self, spec: Filter, scores: np.ndarray, questions: Questions) -> None:
        self.scores = np.where(spec.droppable, scores, -np.inf)
        self.order = np.argsort(-self.scores)
        self.falling = self.scores[self.order]
        self.changes = questions.changes(spec.rows[self.order])

    def best_cutoff(self, training: np.ndarray) -> float:
        """The score above which dropping gives the best accuracy on the `training` traces.

        It lies halfway between two training scores. Of equally good cutoffs the highest is taken,
        so ∞ where nothing helps. `training` holds whole questions, so other traces play no part.
        """
        used = np.flatnonzero(training[self.order])
        falling, gains = self.falling[used], self.changes[used].cumsum()
        following = np.append(falling[1:], -np.inf)
        # Traces that tie go together or not at all.
        gains[falling == following] = 0
        best = gains.max()
        last = (gains >= best - _TIE).argmax()
        return (falling[last] + following[last]) / 2 if best > _TIE else np.inf

    def ranks(self, training: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For each of `rows`, the share of the `training` traces that score lower."""
        rising = self.falling[training[self.order]][::-1]
        return stats.count_below(rising, self.scores[rows]) / len(rising)


def folds_of(traces: Traces, seed: int) -> np.ndarray:
    """Each trace's fold: its group, or past 100 groups one of 20 that a seeded hash deals out."""
    if len(traces.group_names) <= MAX_LEAVE_ONE_OUT:
        return traces.group
    return stats.deal_folds(traces.rollouts["group"], N_FOLDS, (seed, "folds"))


def hold_out(spec: Filter, traces: Traces, folds: np.ndarray) -> Decisions:
    """Each trace's score, rank and decision, from the fit that left its fold out."""
    fold = folds[spec.rows]
    score, rank, cutoff = np.empty((3, len(fold)))
    for scores, masks in _fits(spec, traces.wrong[spec.rows], fold != np.unique(fold)[:, None]):
        ranking = Ranking(spec, scores, traces.questions)
        for training in masks:
            out = np.flatnonzero(~training)
            score[out], rank[out] = scores[out], ranking.ranks(training, out)
            cutoff[out] = ranking.best_cutoff(training)
    return Decisions(spec, score, rank, spec.droppable & (score > cutoff))


def _fits(
    spec: Filter, wrong: np.ndarray, masks: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Scores of every trace, each with the training masks whose fits give those scores."""
    first, *others = spec.features
    if not others and not callable(first):
        signs = _slope_signs(first, wrong, masks)
        for sign in np.unique(signs):
            yield sign * first, masks[signs == sign]
        return
    for batch in np.array_split(masks, min(len(masks), 1 + masks.size // _BATCH)):
        x = spec.design(batch)
        if others:
            scores = stats.fit_logistic(x, wrong, batch).logits(x)
        else:
            scores = _slope_signs(x[:, 0], wrong, batch)[:, None] * x[:, 0]
        yield from zip(scores, batch[:, None], strict=True)


def _slope_signs(x: np.ndarray, wrong: np.ndarray, training: np.ndarray) -> np.ndarray:
    """The sign of each fit's slope on one feature: that of mean wrong − mean correct.

    It fixes the order of the scores, on which alone ranks and decisions depend, so no fit is run.
    """
    wrong_mean, correct_mean = (
        np.vecdot(x, members) / members.sum(axis=1)
        for members in (training & wrong, training & ~wrong)
    )
    equal = np.abs(wrong_mean - correct_mean) <= 1e-9 * np.abs(wrong_mean)
    return np.where(equal, 0, np.sign(wrong_mean - correct_mean))
