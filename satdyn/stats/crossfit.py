"""How well a logistic model on some features tells wrong traces from correct ones."""

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames
from satdyn.hashing import digest

# Each class has this many problems or more, so every fold gets one.
FOLDS = stats.MIN_PROBLEMS
MIN_TOTAL_PROBLEMS = 20
# Each fold is scored by a model of the others, so with no signal the folds' errors come in equal
# pairs, and their mean varies twice as much as it would for one fixed model.
_REFITTING = 2.0


def separation(values: pd.DataFrame, traces: pd.DataFrame, seed: int) -> dict[str, float]:
    """The AUROC, cross-validated by problem, pooled, within a problem and within a level.

    Only traces of one fold are ranked against each other. A fold rich in wrong traces leaves its
    model a training set poor in them, so pooling all folds' scores would fall below 0.5 on noise.
    """
    # Importing scikit-learn takes a second, which a study with too little data need not spend.
    from sklearn.linear_model import LogisticRegression

    x, wrong, fold = values.to_numpy(), traces["wrong"].to_numpy(), folds(traces, seed)
    scores = np.empty(len(x))
    for number in range(FOLDS):
        test = fold == number
        spread = x[~test].std(axis=0)
        scaled = (x - x[~test].mean(axis=0)) / np.where(spread > 1e-9, spread, np.inf)
        model = LogisticRegression(solver="liblinear", random_state=0).fit(
            scaled[~test], wrong[~test]
        )
        # Rounded, so that equal traces tie whichever way the matrix product was summed.
        scores[test] = (scaled[test] @ model.coef_[0]).round(9)
    pooled = stats.auroc(scores, wrong, traces["group"], strata=fold, inflation=_REFITTING)
    within = stats.auroc_within(
        scores, wrong, traces["problem_id"], inflation=_REFITTING, fewest=stats.MIN_PROBLEMS
    )
    figures = pooled.named("auroc") | within.prefixed("auroc_within")
    # Where only the small problems are solved, the pooled figure may be measuring size.
    cell = stats.codes(traces["stratum"]) * FOLDS + fold
    if frames.has_both(frames.mixed(traces, cell)):
        same_level = stats.auroc(scores, wrong, traces["group"], strata=cell, inflation=_REFITTING)
        figures |= same_level.prefixed("auroc_same_level")
    return figures


def folds(traces: pd.DataFrame, seed: int) -> np.ndarray:
    """Each trace's fold. Problems are dealt out in order of how often they are failed.

    Every fold so gets both classes. A seeded hash orders the problems that are failed alike.
    """
    failed = traces.groupby("group")["wrong"].mean()
    order = sorted(failed.items(), key=lambda item: (item[1], digest(seed, "fold", item[0])))
    dealt = {group: place % FOLDS for place, (group, _) in enumerate(order)}
    return traces["group"].map(dealt).to_numpy()
