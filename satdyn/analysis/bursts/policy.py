"""The prefix policy as it is saved for live use, and what it decided for each trace."""

import numpy as np
import pandas as pd
from scipy.special import expit

from satdyn import stats
from satdyn.analysis.bursts.features import Filter
from satdyn.analysis.bursts.holdout import Decisions, Ranking
from satdyn.analysis.bursts.results import Rows
from satdyn.analysis.bursts.traces import Traces
from satdyn.analysis.contract import Corpus
from satdyn.monitor.bursts import PREFIX_FEATURES, BurstDetector
from satdyn.traces.cues import cues_fingerprint

DECISION_TYPES = {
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


def fit(
    spec: Filter, traces: Traces, rows: list[Rows], corpus: Corpus, model: str
) -> BurstDetector:
    """Fitted on every question, with the held-out figures from `rows` of the result `filters`."""
    training = np.ones((1, len(spec.rows)), dtype=bool)
    x = spec.design(training)
    fits = stats.fit_logistic(x, traces.wrong[spec.rows], training)
    cutoff = Ranking(spec, fits.logits(x)[0], traces.questions).best_cutoff(training[0])
    row = next(r for r in rows if (r["filter"], r["depth"]) == (spec.name, spec.depth))
    figures = {k: None if np.isnan(row[k]) else np.asarray(row[k]).item() for k in _FIGURES}
    return BurstDetector(
        task=corpus.task,
        model=model,
        setup=dict(corpus.setups.get(model, {})),
        tagger=cues_fingerprint(),
        fitted_groups=traces.group_names.tolist(),
        held_out=figures | {"accuracy_unfiltered": float(rows[0]["accuracy_per_question"])},
        depth=row["depth"],
        intercept=float(fits.intercept[0]),
        weights=dict(zip(PREFIX_FEATURES, fits.weights[0].tolist(), strict=True)),
        cutoff=float(expit(cutoff)),
    )


def decisions(held: Decisions, detector: BurstDetector, traces: Traces) -> pd.DataFrame:
    """For each trace still running at the depth: the held-out decision and the saved policy's."""
    spec = held.filter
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
