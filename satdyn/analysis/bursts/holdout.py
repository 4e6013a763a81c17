"""Fit a filter without the question that it scores (The Shape of Overthinking, appendix B)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from satdyn import stats
from satdyn.analysis.bursts.features import Filter
from satdyn.analysis.bursts.retained_accuracy import Questions, Sweep
from satdyn.analysis.bursts.traces import Traces
from satdyn.hashing import digest

MOST_LEFT_OUT_SINGLY = 100
N_FOLDS = 20
# Folds are fitted together until they hold this many scores, which keeps the arrays in the cache.
_BATCH = 2**15


class HeldOut(NamedTuple):
    """For each trace in the filter's `rows`, from the fit that left its question out."""

    # With several features, the logit of p(wrong). With one, that feature signed by its slope.
    score: np.ndarray
    # The share of the fit's training traces that score lower, a tie counting half. Logits from
    # different fits do not compare: leaving out a wrong trace lowers the intercept, so pooling
    # them puts the AUROC of noise far below 0.5.
    rank: np.ndarray
    dropped: np.ndarray


def folds_of(traces: Traces, seed: int) -> np.ndarray:
    """Each trace's fold: its group, or past 100 groups one of 20 that a seeded hash deals out."""
    if len(traces.group_names) <= MOST_LEFT_OUT_SINGLY:
        return traces.group
    order = np.argsort([digest(seed, "folds", name) for name in traces.group_names.tolist()])
    return (np.argsort(order) % N_FOLDS)[traces.group]


def hold_out(spec: Filter, questions: Questions, folds: np.ndarray) -> HeldOut:
    fold = folds[spec.rows]
    score, rank, cutoff = np.empty((3, len(fold)))
    for training, scores in _fits(spec, ~questions.correct[spec.rows], fold):
        guarded = np.where(spec.droppable, scores, -np.inf)
        sweep = Sweep(spec.rows, guarded, training)
        for fit, best in enumerate(sweep.best_cutoffs(questions)):
            row, out = fit % len(scores), np.flatnonzero(~training[fit])
            score[out], cutoff[out] = scores[row, out], best
            rank[out] = sweep.ranks(fit, guarded[row, out])
    return HeldOut(score, rank, spec.droppable & (score > cutoff))


def fit_on_all(spec: Filter, questions: Questions) -> tuple[stats.LogisticFits, float]:
    """The one fit, and its cutoff as a logit, that are saved for use on new questions."""
    training = np.ones((1, len(spec.rows)), dtype=bool)
    x = spec.design(training)
    fits = stats.fit_logistic(x, ~questions.correct[spec.rows], training)
    sweep = Sweep(spec.rows, np.where(spec.droppable, fits.logits(x), -np.inf), training)
    return fits, float(sweep.best_cutoffs(questions)[0])


def _fits(
    spec: Filter, wrong: np.ndarray, fold: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of training masks, one for each fold, with the scores that they give every trace."""
    masks = fold != np.unique(fold)[:, None]
    first, *others = spec.features
    if not others and not callable(first):
        signs = _slope_signs(first, wrong, masks)
        for sign in np.unique(signs):
            yield masks[signs == sign], sign * first[None]
        return
    for training in np.array_split(masks, min(len(masks), 1 + masks.size // _BATCH)):
        x = spec.design(training)
        if others:
            yield training, stats.fit_logistic(x, wrong, training).logits(x)
        else:
            yield training, _slope_signs(x[:, 0], wrong, training)[:, None] * x[:, 0]


def _slope_signs(x: np.ndarray, wrong: np.ndarray, training: np.ndarray) -> np.ndarray:
    """With one feature a logistic fit need not be run.

    Ranks and decisions depend only on the order of the scores, and so on the sign of the slope,
    which is that of the difference between the classes' means.
    """
    wrong_mean, correct_mean = (
        np.vecdot(x, members) / members.sum(axis=1)
        for members in (training & wrong, training & ~wrong)
    )
    level = np.abs(wrong_mean - correct_mean) <= 1e-9 * np.abs(wrong_mean)
    return np.where(level, 0, np.sign(wrong_mean - correct_mean))
