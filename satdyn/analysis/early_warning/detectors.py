"""The early-warning detectors and the four cheap baselines, fitted for one model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from satdyn.analysis import frames
from satdyn.analysis.early_warning import scoring
from satdyn.analysis.early_warning.scoring import Checks, Scored
from satdyn.analysis.roles.sequences import Sequences
from satdyn.analysis.steps.slips import running_count
from satdyn.monitor.dynamics import Reference, Score

# The last is only for a family that checks its steps.
DETECTORS = ("causal", "hindsight", "slips")
BASELINES = ("length", "timing", "densities", "level")
# The prefixes that The Tell-Tale Trace scores.
FRACTIONS = (0.25, 0.5, 0.75, 1.0)


def reference_traces(traces: pd.DataFrame, work: Sequences) -> tuple[str, np.ndarray]:
    """What the scores are standardised on, and its name: correct baseline traces if enough."""
    correct = (traces["correct"] & (traces["part"] == "fit")).to_numpy()
    baseline = correct & (traces["base_condition"] == frames.BASELINE).to_numpy()
    if scoring.is_enough(traces["group"].to_numpy()[baseline & (work.lengths > 0)]):
        return frames.BASELINE, baseline
    return "all conditions", correct


def fit_all(traces: pd.DataFrame, work: Sequences, reference: np.ndarray) -> dict[str, Scored]:
    """Every detector and baseline by name; none if there are too few reference traces.

    `work` has each trace's coarse roles before its first finalization sentence.
    """
    fitting = (traces["part"] == "fit").to_numpy()
    wrong, correct = (fitting & traces[name].to_numpy() for name in ("wrong", "correct"))
    every = Checks(work.trace, work.index, work.index, work.prefix_features())
    densities = {name: x for name, x in every.features.items() if name.startswith("density_")}
    plans = {
        "causal": every,
        "hindsight": _quarters(work, every),
        "length": _at_the_answer(work, n_sentences=work.lengths),
        "timing": _at_the_answer(work, finalization_timing=traces["finalization_timing"]),
        "densities": replace(every, features=densities),
    }
    fits = {}
    for name, checks in plans.items():
        score = scoring.fit(
            checks,
            traces,
            reference=reference,
            wrong=wrong,
            correct=correct,
            # A baseline has one feature, and must not lose for want of a spread.
            keep_flat=len(checks.features) == 1,
        )
        if score is None:
            return {}
        if name == "length" and score.signs == [1]:
            checks = _growing(work, checks)
        fits[name] = scoring.apply(score, checks, traces)
    return fits | {"level": _level(traces, wrong, correct)}


def _level(traces: pd.DataFrame, wrong: np.ndarray, correct: np.ndarray) -> Scored:
    """Each level's error rate among the fitting traces, known before a word is written.

    A level with no such trace gets the rate over all levels.
    """
    answered = wrong | correct
    errors = pd.Series(wrong[answered], index=traces["stratum"][answered], dtype=float)
    rates = traces["stratum"].map(errors.groupby(level=0).mean()).fillna(errors.mean())
    trace = np.arange(len(traces))
    start = np.zeros_like(trace)
    checks = Checks(trace, start, start, {"error_rate": rates.to_numpy(dtype=float)})
    return _unscaled(checks, traces)


def slips(traces: pd.DataFrame, work: Sequences, steps: pd.DataFrame) -> Scored:
    """The running count of slips. Nothing is fitted, so its threshold is a number of slips."""
    count = running_count(steps, traces["rollout_id"], work)
    return _unscaled(Checks(work.trace, work.index, work.index, {"n_slips": count}), traces)


def _unscaled(checks: Checks, traces: pd.DataFrame) -> Scored:
    """The score is the one feature as it is."""
    as_it_is = Reference(mean=[[0.0]], spread=[[1.0]])
    score = Score(features=list(checks.features), signs=[1], levels={}, pooled=as_it_is)
    return scoring.apply(score, checks, traces)


def _quarters(work: Sequences, every: Checks) -> Checks:
    """Fractions of the work alone: a fraction of the whole trace would measure its answer too."""
    written = np.flatnonzero(work.lengths)
    trace = np.repeat(written, len(FRACTIONS))
    sentence = np.ceil(np.outer(work.lengths[written], FRACTIONS)).astype(int).ravel() - 1
    ends = work.starts[trace] + sentence
    features = {name: values[ends] for name, values in every.features.items()}
    return Checks(trace, sentence, np.tile(np.arange(len(FRACTIONS)), len(written)), features)


def _at_the_answer(work: Sequences, **features: np.ndarray | pd.Series) -> Checks:
    """One look at each trace once its answer has begun, which leaves no lead."""
    trace = np.arange(len(work.lengths))
    values = {name: np.asarray(feature, dtype=float) for name, feature in features.items()}
    return Checks(trace, work.lengths, np.zeros_like(trace), values)


def _growing(work: Sequences, ends: Checks) -> Checks:
    """Where long traces are the suspect ones, length can be checked after every sentence."""
    trace = np.concatenate([work.trace, ends.trace])
    sentence = np.concatenate([work.index, ends.sentence])
    so_far = np.concatenate([work.index + 1.0, work.lengths])
    return Checks(trace, sentence, np.zeros_like(trace), {"n_sentences": so_far})
