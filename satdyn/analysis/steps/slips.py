"""How often claims are false, and what a trace's slips say of its answer."""

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import difficulty, frames
from satdyn.analysis.frames import Row
from satdyn.analysis.requirements import has_both
from satdyn.analysis.roles.sequences import Sequences

# The share of a model's sentences to follow, and of its traces to hold a claim, for a finding.
MIN_FOLLOWED = 0.5

_COUNTS = {"n_claims": "Int64", "n_slips": "Int64"}
_BY_KIND = ("model", "outcome", "kind", *_COUNTS, "rate", "low", "high")
_BY_MODEL = (
    *("model", "n_wrong", "n_correct", "n_problems"),
    *("n_followed", "n_not_followed", "followed", "with_claim", "well_followed", *_COUNTS),
    *frames.with_interval("wrong_rate", "correct_rate"),
    *difficulty.AUROCS,
    *("n_correct_with_slip", "n_unwitnessed", "n_unwitnessed_with_slip"),
    *frames.with_interval("false_alarm", "flagged", "unwitnessed_with_slip"),
)


def by_kind(rollouts: pd.DataFrame, steps: pd.DataFrame) -> pd.DataFrame:
    """`rate` is the slips of a kind over the claims that could have been one."""
    holds = steps.groupby(["rollout_id", "kind"], observed=True)["holds"]
    counts = pd.DataFrame({"n_claims": holds.size(), "n_slips": holds.size() - holds.sum()})
    counts = counts.reset_index().astype({"rollout_id": "str", "kind": "str"})
    counts = counts.merge(rollouts[["rollout_id", "model", "outcome", "group"]])
    rows = (
        key | _totals(cell, *_COUNTS) | _rate(cell).named("rate")
        for key, cell in frames.cells(counts, "model", "outcome", "kind")
    )
    return frames.table(rows, _BY_KIND).astype(_COUNTS)


def by_model(rollouts: pd.DataFrame) -> pd.DataFrame:
    """Over each model's wrong and correct answers."""
    rows = (
        key | frames.class_counts(traces) | _coverage(traces) | _rates(traces) | _flags(traces)
        for key, traces in frames.cells(frames.complete(rollouts), "model")
    )
    # The counts have the type that they have in the rollouts table.
    types = _COUNTS | {"n_followed": "Int64", "n_not_followed": "Int64", "well_followed": "bool"}
    return frames.table(rows, _BY_MODEL).astype(types)


def running_count(steps: pd.DataFrame, rollout_ids: pd.Series, work: Sequences) -> np.ndarray:
    """For each sentence of `work`, the slips of its trace up to and including it."""
    slips = steps[~steps["holds"]]
    trace = pd.Index(rollout_ids).get_indexer(slips["rollout_id"].astype("str"))
    trace, index = trace[trace >= 0], slips["index"].to_numpy()[trace >= 0]
    places = (work.starts[trace] + index)[index < work.lengths[trace]]
    in_sentence = pd.Series(np.bincount(places, minlength=len(work.codes)))
    return in_sentence.groupby(work.trace).cumsum().to_numpy(dtype=float)


def _totals(traces: pd.DataFrame, *columns: str) -> Row:
    return {column: int(traces[column].sum()) for column in columns}


def _rate(traces: pd.DataFrame) -> stats.Estimate:
    if not traces["n_claims"].any():
        return stats.Estimate()
    group = stats.codes(traces["group"])
    claims, slips = (np.bincount(group, traces[column].astype(float)) for column in _COUNTS)
    return stats.Estimate(*map(float, stats.clustered_ratios(slips, claims, stats.SHARE)))


def _coverage(traces: pd.DataFrame) -> Row:
    """A bare list of values is followed in full and shows no reasoning, so claims count too."""
    row = _totals(traces, "n_followed", "n_not_followed", *_COUNTS)
    followed = row["n_followed"] / (row["n_followed"] + row["n_not_followed"] or np.nan)
    with_claim = float((traces["n_claims"] > 0).mean())
    is_enough = followed >= MIN_FOLLOWED and with_claim >= MIN_FOLLOWED
    return row | {"followed": followed, "with_claim": with_claim, "well_followed": is_enough}


def _rates(traces: pd.DataFrame) -> Row:
    traces = traces[traces["n_claims"] > 0]
    row = _rate(traces[traces["wrong"]]).prefixed("wrong_rate")
    row |= _rate(traces[~traces["wrong"]]).prefixed("correct_rate")
    if has_both(traces):
        row |= difficulty.aurocs((traces["n_slips"] / traces["n_claims"]).astype(float), traces)
    return row


def _flags(traces: pd.DataFrame) -> Row:
    """The traces that hold a slip, which are those that `monitor=slips` flags.

    A right answer is unwitnessed where it offers no solution that holds, so that nothing but its
    reasoning supports it.
    """
    slipped, wrong = (traces["n_slips"] > 0).to_numpy(dtype=bool), traces["wrong"].to_numpy()
    unwitnessed = ~wrong & ~traces["witness_ok"].fillna(False).to_numpy(dtype=bool)
    row: Row = {
        "n_correct_with_slip": slipped[~wrong].sum(),
        "n_unwitnessed": unwitnessed.sum(),
        "n_unwitnessed_with_slip": slipped[unwitnessed].sum(),
    }
    shares = {"false_alarm": ~wrong, "flagged": wrong, "unwitnessed_with_slip": unwitnessed}
    for name, among in shares.items():
        row |= stats.share(slipped[among], traces["group"].to_numpy()[among]).prefixed(name)
    return row
