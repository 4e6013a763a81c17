"""Generated corpora of scored segments, with a known truth. No model made these traces."""

import numpy as np
import pandas as pd

from satdyn.analysis.bursts.features import completed_filters, prefix_filters
from satdyn.analysis.bursts.scorers import scorings
from satdyn.analysis.bursts.traces import Traces
from satdyn.analysis.contract import Corpus
from tests.synthetic import CORRECT, WRONG, Plain

_DEFAULTS = {
    "model": "m",
    "stratum": "all",
    "outcome": CORRECT,
    "origin": "original",
    "parent_id": None,
    "monitor": None,
    "cut": False,
    "hidden_reasoning": False,
    "provisional": False,
}


def corpus_of(traces, task="math"):
    """From dicts with `question`, `words`, `depths`, and `scores`: a list, or lists by scorer."""
    rows, pieces = [], []
    for number, trace in enumerate(traces):
        row = _DEFAULTS | {"rollout_id": f"r{number:06}", "group": trace["question"]} | trace
        depths, scores = row.pop("depths"), row.pop("scores")
        rows.append(row | {"problem_id": trace["question"], "n_thinking_words": trace["words"]})
        for scorer, values in (scores if isinstance(scores, dict) else {"cues": scores}).items():
            pieces.append((row["rollout_id"], scorer, depths, values))
    text = ("rollout_id", "model", "outcome", "parent_id", "monitor", "group", "problem_id")
    rollouts = pd.DataFrame(rows).astype(dict.fromkeys(text, "str"))
    ids, scorers, depths, scores = zip(*pieces, strict=True)
    lengths = [len(each) for each in depths]
    segments = pd.DataFrame(
        {
            "rollout_id": pd.Categorical(ids).repeat(lengths),
            "scorer": pd.Categorical(scorers).repeat(lengths),
            "index": np.concatenate([np.arange(n) for n in lengths]),
            "depth": np.concatenate(depths).astype(int),
            "score": np.concatenate(scores).astype(float),
        }
    )
    return Corpus(task, Plain(name=task), None, rollouts, pd.DataFrame(), segments)


def draw(seed=0, *, questions=30, samples=8, words=6000, line=100, clustering=0.0, model="m"):
    """Traces for `corpus_of`. By default there is no signal, only noise clustered by question.

    Each question has a difficulty, a typical length and a rate of events, all independent.
    line: the words in a segment.
    clustering: the chance that a wrong trace has its events in a row. Their number is the same.
    """
    rng = np.random.default_rng(seed)
    traces = []
    for question in range(questions):
        accuracy, rate = rng.beta(1.2, 0.8), rng.beta(3, 17)
        typical = words * rng.lognormal(0, 0.4)
        for _ in range(samples):
            n = 1 + int(typical * rng.lognormal(0, 0.3) / line)
            wrong = rng.random() > accuracy
            scores = np.where(rng.random(n) < rate, rng.integers(1, 10, n) * 10, 0)
            if wrong and rng.random() < clustering:
                scores = np.r_[scores[scores > 0], scores[scores == 0]]
            traces.append(
                {
                    "model": model,
                    "question": f"q{question:04}",
                    "outcome": WRONG if wrong else CORRECT,
                    "words": n * line,
                    "depths": np.arange(n) * line,
                    "scores": scores,
                }
            )
    return traces


def traces_of(rows):
    corpus = corpus_of(rows)
    return Traces(corpus.rollouts, next(scorings(corpus.rollouts, corpus.segments)).lines)


def filters_of(traces):
    specs = [*completed_filters(traces), *prefix_filters(traces, 2000)]
    return {spec.name: spec for spec in specs}
