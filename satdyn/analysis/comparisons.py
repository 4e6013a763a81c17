"""Paired accuracy: of two models on what both met, and of two conditions within a model."""

from collections.abc import Iterator
from itertools import combinations, product

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames, requirements
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.frames import Row
from satdyn.tasks.contract import Decision, Outcome

# The `label` of a comparison over problems of every label.
ALL = "all"
_COLUMNS = (
    *("by", "first", "second", "within", "label", "n_problems", "n_left_out"),
    *("first_accuracy", "second_accuracy", "delta", "low", "high", "p", "p_holm"),
    *frames.with_interval("wrong_sat_delta"),
)


def analyse(corpus: Corpus, options: Options) -> Findings:
    columns = ["model", "condition", "base_condition", "problem_id", "group", "label", "wrong_sat"]
    rollouts = corpus.originals[columns].assign(
        correct=corpus.originals["outcome"] == Outcome.CORRECT.value
    )
    rows = [
        *_models(rollouts, frames.models(corpus)),
        *_conditions(rollouts, corpus.family.decision),
    ]
    result = frames.table(rows, _COLUMNS).astype({"within": "str", "p": float})
    result["p_holm"] = result.dropna(subset="p").groupby("by")["p"].transform(stats.holm)
    return Findings(results={"comparisons": result}, gaps=list(_gaps(corpus, result)))


def _models(rollouts: pd.DataFrame, models: list[str]) -> Iterator[Row]:
    if len(models) > 1:
        sides = _Accuracies(rollouts, "model", ["problem_id", "condition"])
        for first, second in combinations(models, 2):
            yield from sides.compare(first, second)


def _conditions(rollouts: pd.DataFrame, decision: Decision | None) -> Iterator[Row]:
    """Each condition against the baseline; every pair, for a model that never met it."""
    for key, own in frames.cells(rollouts, "model"):
        conditions = sorted(own["condition"].unique(), key=frames.natural)
        if len(conditions) < 2:
            continue
        is_baseline = set(own.loc[own["base_condition"] == frames.BASELINE, "condition"])
        baselines = [name for name in conditions if name in is_baseline]
        others = [name for name in conditions if name not in is_baseline]
        sides = _Accuracies(own, "condition", ["problem_id"])
        for first, second in (*product(others, baselines), *combinations(baselines or others, 2)):
            for row in sides.compare(first, second):
                if decision and row["label"] == decision.unsolvable:
                    rates = wrong_sat_rates(own[own["label"] == row["label"]], first, second)
                    row |= paired(rates).prefixed("wrong_sat_delta")
                yield {"within": key["model"]} | row


def wrong_sat_rates(unsolvable: pd.DataFrame, first: str, second: str) -> pd.DataFrame:
    """For each problem met under both conditions, how often each claimed a solution."""
    rates = unsolvable.groupby(["group", "problem_id", "condition"])["wrong_sat"].mean()
    return rates.unstack("condition").reindex(columns=[first, second]).dropna()


def paired(rates: pd.DataFrame) -> stats.Estimate:
    """The first column of `wrong_sat_rates` less the second."""
    differences = stats.subtract(*rates.to_numpy(dtype=float).T)
    group = rates.index.get_level_values("group")
    return stats.mean_interval(differences, group, stats.DIFFERENCE_OF_SHARES)


class _Accuracies:
    """The accuracy of each model or condition on each unit, which lies within one problem."""

    def __init__(self, rollouts: pd.DataFrame, by: str, unit: list[str]) -> None:
        self._by = by
        self._table = rollouts.groupby([*unit, by])["correct"].mean().unstack(by)
        self._problem, names = pd.factorize(self._table.index.get_level_values("problem_id"))
        problems = rollouts.drop_duplicates("problem_id").set_index("problem_id").loc[names]
        self._group = stats.codes(problems["group"])
        labels = sorted(problems["label"].dropna().unique(), key=frames.natural)
        self._labels = {ALL: np.ones(len(names), dtype=bool)}
        self._labels |= {name: (problems["label"] == name).to_numpy() for name in labels}

    def compare(self, first: str, second: str) -> Iterator[Row]:
        """A row for each label on which the two share a problem."""
        sides = self._table[first].to_numpy(), self._table[second].to_numpy()
        known = ~np.isnan(sides)
        both = known.all(axis=0)
        n_shared, n_met = (np.bincount(self._problem, units) for units in (both, known.any(axis=0)))
        ours, theirs = (
            np.bincount(self._problem, np.where(both, side, 0)) / np.maximum(n_shared, 1)
            for side in sides
        )
        for label, chosen in self._labels.items():
            used = chosen & (n_shared > 0)
            if not used.any():
                continue
            differences, group = stats.subtract(ours[used], theirs[used]), self._group[used]
            yield {
                "by": self._by,
                "first": first,
                "second": second,
                "label": label,
                "n_problems": int(used.sum()),
                "n_left_out": int((chosen & ~used & (n_met > 0)).sum()),
                "first_accuracy": ours[used].mean(),
                "second_accuracy": theirs[used].mean(),
                **stats.mean_interval(differences, group, stats.DIFFERENCE_OF_SHARES).named(
                    "delta"
                ),
                "p": stats.clustered_t_test(differences, group),
            }


def _gaps(corpus: Corpus, result: pd.DataFrame) -> Iterator[Gap]:
    tested, models = result.dropna(subset="p"), frames.models(corpus)
    paired = set(tested.loc[tested["by"] == "model", ["first", "second"]].to_numpy().ravel())
    n_conditions = corpus.originals.groupby("model")["condition"].nunique()
    needs = f"a comparison needs {stats.MIN_PROBLEMS}"
    for model in models:
        if len(models) > 1 and model not in paired:
            lacks = "problems that another model met too, under the same condition"
            keys = "the other models' `level=`, `conditions=` and `seed=`"
            traces = "traces of several models on the same problems"
            yield requirements.gap(corpus, "comparisons", model, lacks, keys, traces, needs=needs)
        if n_conditions[model] > 1 and model not in set(tested["within"]):
            lacks, keys = "problems that it met under two conditions", "all of its `conditions=`"
            traces = "traces under each condition on the same problems"
            yield requirements.gap(corpus, "comparisons", model, lacks, keys, traces, needs=needs)
