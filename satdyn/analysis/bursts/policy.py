"""The prefix policy as it is saved for live use, and what it decided for each trace."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

from satdyn.analysis.bursts.features import Filter
from satdyn.analysis.bursts.holdout import HeldOut, fit_on_all
from satdyn.analysis.bursts.results import Rows
from satdyn.analysis.bursts.retained_accuracy import Questions
from satdyn.analysis.bursts.traces import Traces
from satdyn.monitor.bursts import PREFIX_FEATURES, BurstDetector

DECISIONS = {
    **dict.fromkeys(("rollout_id", "scorer"), "category"),
    "depth": "int32",
    "score": "float64",
    "dropped": "bool",
    "saved_score": "float64",
    "saved_dropped": "bool",
}
_FIGURES = (
    *("n_questions", "n_traces", "n_scored", "accuracy_per_question", "low", "high"),
    *("accuracy_pooled", "accuracy_random", "drop", "words_saved", "auroc", "auroc_within"),
)


def saved(spec: Filter, traces: Traces, evaluated: list[Rows], **origin: Any) -> BurstDetector:
    """Fitted on every question, with the figures of the fits that left each one out."""
    fits, cutoff = fit_on_all(spec, Questions(traces.question, traces.wrong))
    row = next(r for r in evaluated if (r["filter"], r["depth"]) == (spec.name, spec.depth))
    figures = {k: None if np.isnan(row[k]) else np.asarray(row[k]).item() for k in _FIGURES}
    return BurstDetector(
        **origin,
        fitted_groups=traces.group_names.tolist(),
        held_out=figures | {"accuracy_unfiltered": float(evaluated[0]["accuracy_per_question"])},
        depth=row["depth"],
        intercept=float(fits.intercept[0]),
        weights=dict(zip(PREFIX_FEATURES, fits.weights[0].tolist(), strict=True)),
        cutoff=float(expit(cutoff)),
    )


def decisions(spec: Filter, held: HeldOut, detector: BurstDetector, traces: Traces) -> pd.DataFrame:
    """For each trace still running at the depth: the held-out decision and the saved policy's."""
    dropped, score = detector.replay(traces.events(20))
    return pd.DataFrame(
        {
            "rollout_id": traces.rollouts["rollout_id"].array[spec.rows],
            "depth": spec.depth,
            "score": expit(held.score),
            "dropped": held.dropped,
            "saved_score": score[spec.rows],
            "saved_dropped": dropped[spec.rows],
        }
    )
