"""How well a logistic model tells two classes apart, on groups that it was not fitted on."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from satdyn.hashing import digest
from satdyn.stats.clusters import MIN_PROBLEMS, codes, fewest_groups, in_mixed_strata
from satdyn.stats.intervals import Estimate
from satdyn.stats.logistic import fit_logistic
from satdyn.stats.roc import auroc, auroc_within

MIN_CROSSFIT_PROBLEMS = 20
# Each class has this many problems or more, so every fold gets one.
FOLDS = MIN_PROBLEMS
# Each fold is scored by a model of the others, so with no signal the folds' errors come in equal
# pairs, and their mean varies twice as much as it would for one fixed model.
_INFLATION = 2.0


def crossfit_aurocs(
    x: np.ndarray,
    positive: ArrayLike,
    groups: ArrayLike,
    *,
    problems: ArrayLike,
    strata: ArrayLike,
    seed: int,
) -> tuple[Estimate, Estimate, Estimate]:
    """The held-out AUROC of x (rows × features): pooled, within a problem, and within a stratum.

    Only rows of one fold are ranked against each other. A fold rich in positives leaves its model
    a training set poor in them, so pooling all folds' scores would fall below 0.5 on noise.
    """
    y, group = np.asarray(positive, dtype=bool), np.asarray(groups)
    fold, design = deal_folds(group, FOLDS, (seed, "fold"), balance=y), x.T[None].astype(float)
    logits = fit_logistic(design, y, fold != np.arange(FOLDS)[:, None]).logits(design)
    # Rounded, so that rows which are equal but for rounding error tie.
    scores = logits[fold, np.arange(len(y))].round(9)
    pooled = auroc(scores, y, group, strata=fold, inflation=_INFLATION)
    within = auroc_within(scores, y, problems, inflation=_INFLATION, fewest=MIN_PROBLEMS)
    cell = codes(strata) * FOLDS + fold
    mixed = in_mixed_strata(cell, y)
    if fewest_groups(group[mixed], y[mixed]) < MIN_PROBLEMS:
        return pooled, within, Estimate()
    return pooled, within, auroc(scores, y, group, strata=cell, inflation=_INFLATION)


def deal_folds(groups: ArrayLike, n_folds: int, seed: tuple, balance: ArrayLike = 0) -> np.ndarray:
    """Each row's fold. Whole groups are dealt out like cards, in the order of a seeded hash.

    With a class to `balance` they go first by their share of it, so every fold gets both classes.
    """
    shares = pd.DataFrame({"group": groups, "share": balance}).groupby("group")["share"].mean()
    keys = [(share, digest(*seed, name)) for name, share in shares.items()]
    order = sorted(range(len(keys)), key=keys.__getitem__)
    return (np.argsort(order) % n_folds)[codes(groups)]
