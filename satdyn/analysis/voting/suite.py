"""The result `voting`: each method's accuracy and cost at k = 1, 2, 4 ... samples a problem."""

from collections.abc import Iterator, Mapping
from functools import cache, partial

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus, Findings, Options
from satdyn.analysis.frames import Row
from satdyn.analysis.voting import methods
from satdyn.analysis.voting.draws import Curve, curves
from satdyn.analysis.voting.methods import FILTERED, MAJORITY, Samples
from satdyn.analysis.voting.stops import Stops, stops_of
from satdyn.tasks.contract import Outcome

_COLUMNS = (
    *("model", "condition", "method", "k", "accuracy", "low", "high", "tokens", "unit"),
    *("n_problems", "n_left_out", *frames.with_interval("gain"), "gain_low_corrected", "filter"),
)
_MAJORITY_AT_ONE = (methods.PASS, methods.SHORTEST)


def analyse(
    corpus: Corpus, options: Options, tables: Mapping[str, pd.DataFrame] | None = None
) -> Findings:
    """`tables` are those of the other analyses, whose held-out flags `filtered` uses."""
    rows = []
    for by_model, own in frames.cells(corpus.originals, "model"):
        if not own.duplicated(["condition", "problem_id"]).any():
            continue
        stops = stops_of(own, tables or {})
        for by_condition, rollouts in frames.cells(own, "condition"):
            key = by_model | by_condition
            rng = stats.rng_for(options.seed, "voting", key)
            rows += [key | row for row in _rows(corpus, rollouts, stops, rng)]
    _correct(rows)
    return Findings(results={"voting": frames.table(rows, _COLUMNS).astype({"filter": "str"})})


def _correct(rows: list[Row]) -> None:
    """Add each policy's lower bound under Bonferroni's correction over all that were tried."""
    rivals = [r for r in rows if r["method"] != methods.PASS and not np.isnan(r["gain_low"])]
    for row in rivals:
        with stats.at_alpha(stats.ALPHA / len(rivals)):
            row["gain_low_corrected"] = row["estimate"]().low


def _rows(
    corpus: Corpus, rollouts: pd.DataFrame, stops: Stops | None, rng: np.random.Generator
) -> Iterator[Row]:
    """k goes as far as half of the problems allow, and those with fewer samples are left out."""
    sizes = rollouts["problem_id"].value_counts()
    ks = [2**power for power in range(int(sizes.iloc[(len(sizes) - 1) // 2]).bit_length())]
    if len(ks) < 2:
        return
    rollouts = rollouts[rollouts["problem_id"].map(sizes) >= ks[-1]]
    problem = stats.codes(rollouts["problem_id"])
    group = rollouts["group"].groupby(problem).first()
    unit = "tokens" if rollouts["n_tokens"].notna().all() else "words"
    held_out = group.isin(stops.groups if stops else ()).to_numpy()
    names = [MAJORITY, methods.SHORTEST, *[FILTERED] * bool(held_out.any())]
    if rollouts["witness_ok"].notna().any():
        names += [methods.VERIFIED, *[methods.FREE_RULE] * bool(corpus.family.decision)]
    found = curves(_samples(corpus, rollouts, problem, unit, stops), problem, names, ks, rng)
    for method, curve in found.items():
        used = held_out if method == FILTERED else np.ones(len(group), dtype=bool)
        own, baseline, groups = curve.of(used), found[MAJORITY].of(used), stats.codes(group[used])
        shared = {"method": method, "unit": unit, "n_problems": int(used.sum())}
        shared["n_left_out"] = len(sizes) - int(used.sum())
        shared["filter"] = stops.name if stops and method == FILTERED else None
        for k, accuracy, cost in zip(ks, own.accuracy.T, own.cost.T, strict=True):
            estimate = partial(gain_over, baseline, accuracy, cost, groups)
            is_majority = method == MAJORITY or (k == 1 and method in _MAJORITY_AT_ONE)
            gain = (stats.Estimate(0.0) if is_majority else estimate()).prefixed("gain")
            found_here = stats.mean_interval(accuracy, groups, stats.SHARE).named("accuracy")
            yield shared | {"k": k, "tokens": cost.mean(), "estimate": estimate} | found_here | gain


def _samples(
    corpus: Corpus, rollouts: pd.DataFrame, problem: np.ndarray, unit: str, stops: Stops | None
) -> Samples:
    """A vote goes by the claim, which is read without the label, and never by the outcome."""
    decision, witness = corpus.family.decision, rollouts["witness_ok"]
    answers = frames.claims(rollouts).map(cache(corpus.family.vote_key), na_action="ignore")
    answer = pd.Series(pd.factorize(answers)[0]).where(lambda code: code >= 0)
    cost = rollouts[f"n_{unit}"].to_numpy(dtype=float)
    written = rollouts["rollout_id"].map(stops.written if stops else {}).to_numpy(dtype=float)
    return Samples(
        key=answer.groupby(problem).rank(method="dense").fillna(0).to_numpy(dtype=np.int32),
        correct=(rollouts["outcome"] == Outcome.CORRECT.value).to_numpy(),
        cost=cost,
        holds=witness.to_numpy(dtype=bool, na_value=False),
        fails=~witness.to_numpy(dtype=bool, na_value=True),
        unsolvable=rollouts["label"].isin([decision.unsolvable] if decision else []).to_numpy(),
        kept=np.isnan(written),
        filtered_cost=cost * np.nan_to_num(written, nan=1),
    )


def gain_over(
    baseline: Curve, accuracy: np.ndarray, cost: np.ndarray, groups: np.ndarray
) -> stats.Estimate:
    """The mean accuracy less the baseline's at the same mean cost, interpolated in its logarithm.

    A method that costs less than one sample is set against one sample. The place on the baseline
    is itself estimated, so each problem's share in its error, times the slope there, is counted.
    """
    budgets, spent = baseline.cost.mean(axis=0), cost.mean()
    if not spent:
        return stats.Estimate()
    # The budgets double, so this is the place among them.
    place = np.log2(spent / budgets[0])
    below = int(np.clip(np.floor(place), 0, len(budgets) - 2))
    step = baseline.accuracy[:, below + 1] - baseline.accuracy[:, below]
    gains = accuracy - baseline.accuracy[:, below] - np.clip(place - below, 0, 1) * step
    if place > 0:
        gains -= step.mean() / np.log(2) * (cost / spent - baseline.cost[:, 0] / budgets[0])
    return stats.mean_interval(gains.round(12), groups, stats.DIFFERENCE_OF_SHARES)
