"""How wrong traces differ from correct ones on the same problem and prompt.

A unit is a problem under one condition (The Tell-Tale Trace, tables 1 and 7). Answers are set
against their like: a solution that fails against one that holds. A wrong claim that there is no
solution lists no values, which alone would move every feature, so those traces are compared apart
and on the text before the answer.
"""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames, requirements
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.roles.sequences import MIN_SENTENCES, Sequences
from satdyn.tasks.contract import Decision
from satdyn.traces.features import feature_names
from satdyn.traces.roles.tagger import Tagger

_PAIR = ("wrong_model", "correct_model", "kind")
_COLUMNS = (
    *(*_PAIR, "feature", "n_units", "n_problems", "wrong_mean", "correct_mean"),
    *("delta", "low", "high", "spread", "p", "p_holm", "p_wilcoxon"),
    *("style_delta", "style_low", "style_high", "n_style_units", "n_left_out"),
)
_DIVERGENCE = ("level", "n_units", "n_matched", "divergent", "all_correct", "all_wrong", "mixed")


class _Units(NamedTuple):
    """One model's wrong or correct rollouts, averaged within each unit."""

    unit: np.ndarray
    group: np.ndarray
    # A column for each feature.
    values: np.ndarray

    def matched(self, other: "_Units") -> tuple["_Units", "_Units"]:
        """Both on the units that they share. A value missing from either is missing from both."""
        unit, mine, theirs = np.intersect1d(self.unit, other.unit, return_indices=True)
        first, second = self.values[mine], other.values[theirs]
        first[np.isnan(second)], second[np.isnan(first)] = np.nan, np.nan
        group = np.unique(self.group[mine], return_inverse=True)[1]
        return _Units(unit, group, first), _Units(unit, group, second)


def analyse(corpus: Corpus, options: Options) -> Findings:
    if corpus.tagger is None:
        return Findings()
    answered, denies = answers(corpus)
    tagger, decision = corpus.tagger, corpus.family.decision
    features = compared_features(corpus, tagger)
    alike = answered[~denies]
    traces = alike[alike["has_dynamics"]]
    sequences = Sequences.of(corpus, tagger, traces["rollout_id"]).coarse(tagger)
    pairs, used, overlap = _match(corpus, alike, features)
    results = {
        "pairs": pairs,
        "pairs_used": used,
        "pair_units": overlap,
        "divergent_units": frames.table(_divergence(answered), _DIVERGENCE),
        "transitions": transitions(traces, sequences),
    }
    if decision:
        contrasted = answered[denies | ~answered["wrong"]]
        early = _before_answer(corpus, tagger, decision, contrasted)
        found = _match(corpus, early, [name for name in features if name in early])
        results["pairs_unsat_claims"], results["pairs_unsat_claims_used"] = found[:2]
    gaps = _gaps(corpus, overlap, alike, set(answered.loc[denies, "model"]))
    return Findings(results=results, gaps=[*gaps, *_feature_gaps(pairs)])


def answers(corpus: Corpus) -> tuple[pd.DataFrame, pd.Series]:
    """The answers on solvable problems, with their `unit`, and which of them deny a solution."""
    answered, decision = frames.complete(frames.solvable(corpus)), corpus.family.decision
    answered["unit"] = answered.groupby(["problem_id", "condition"]).ngroup()
    denies = answered["claim"] == decision.unsolvable if decision else False
    return answered, answered["wrong"] & denies


def _before_answer(
    corpus: Corpus, tagger: Tagger, decision: Decision, rollouts: pd.DataFrame
) -> pd.DataFrame:
    """The rollouts with the length and role features of what precedes the answer, and no others."""
    fine = Sequences.of(corpus, tagger, rollouts["rollout_id"]).before_answer(
        tagger.final, decision
    )
    features = fine.coarse(tagger).features().join(fine.features().add_prefix("fine_"))
    kept = rollouts[["model", "wrong", "group", "unit", "has_dynamics"]].reset_index(drop=True)
    kept["has_dynamics"] &= fine.lengths >= MIN_SENTENCES
    return kept.assign(n_sentences=fine.lengths).join(features)


def _match(
    corpus: Corpus, answered: pd.DataFrame, features: list[str]
) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The comparisons, each model's traces, and the units of each pair of models."""
    used, models = frames.usage(corpus, answered), frames.models(corpus)
    left_out = used.set_index("model")["n_left_out"]
    units = _average(answered[answered["has_dynamics"]], features, models)
    rows, counts = [], []
    for first, second in product(models, repeat=2):
        pair = dict(zip(_PAIR, (first, second, kind_of(first, second)), strict=True))
        wrong, correct = units[first, True].matched(units[second, False])
        n_problems = len(np.unique(wrong.group))
        counts.append(pair | {"n_units": len(wrong.unit), "n_problems": n_problems})
        if n_problems >= stats.MIN_PROBLEMS:
            found = _compare(wrong, correct)
            found |= _style(*units[first, False].matched(units[second, False]))
            n_left_out = sum(left_out[model] for model in {first, second})
            for column, feature in enumerate(features):
                cells = {name: values[column] for name, values in found.items()}
                rows.append(pair | {"feature": feature, "n_left_out": n_left_out} | cells)
    overlap = frames.table(counts, (*_PAIR, "n_units", "n_problems"))
    return frames.table(rows, _COLUMNS), used, overlap


def compared_features(corpus: Corpus, tagger: Tagger) -> list[str]:
    """The family's choice, then the user's own. A user's rules may lack the family's roles."""
    named = corpus.family.compared
    features = [name for name in named if name in corpus.rollouts]
    if not named or len(features) < len(named):
        coarse = (name for name in feature_names(tagger) if not name.startswith("fine_"))
        features = ["n_chars", "n_sentences", *coarse, *features]
    return list(dict.fromkeys([*features, *corpus.user_features]))


def kind_of(first: str, second: str) -> str:
    """A family is the letters that open a name, as llama in meta-llama/Llama-3-8B."""

    def family(model: str) -> str:
        name = model.partition(" (")[0].rpartition("/")[2].casefold()
        return re.split(r"[\W\d_]", name)[0] or name

    if first == second:
        return "within_model"
    return "within_family" if family(first) == family(second) else "across_families"


def transitions(traces: pd.DataFrame, sequences: Sequences) -> pd.DataFrame:
    """The pooled transition matrix of each model and outcome that has enough problems."""
    rows = []
    traces = traces[["model", "outcome", "group"]].reset_index(drop=True)
    for key, some in frames.cells(traces, "model", "outcome"):
        if some["group"].nunique() >= stats.MIN_PROBLEMS:
            cells = sequences.transitions(traces.index.isin(some.index))
            rows += [key | {"n": len(some)} | cell for cell in cells]
    return frames.table(
        rows, ("model", "outcome", "n", "from_role", "to_role", "count", "probability")
    )


def _average(
    traces: pd.DataFrame, features: list[str], models: list[str]
) -> dict[tuple[str, bool], _Units]:
    """By model, and by whether the rollouts are wrong."""
    values = traces[features].astype(float).replace([np.inf, -np.inf], np.nan)
    group = pd.Series(stats.codes(traces["group"]), index=traces.index)
    units = {}
    for model, wrong in product(models, (True, False)):
        chosen = (traces["model"] == model) & (traces["wrong"] == wrong)
        unit = traces.loc[chosen, "unit"]
        means, groups = values[chosen].groupby(unit).mean(), group[chosen].groupby(unit).min()
        units[model, wrong] = _Units(means.index.to_numpy(), groups.to_numpy(), means.to_numpy())
    return units


def _compare(wrong: _Units, correct: _Units) -> dict[str, np.ndarray]:
    """Columns of `pairs`, with a value for each feature."""
    found = stats.paired_differences(wrong.values, correct.values, wrong.group)
    known = ~np.isnan(wrong.values)
    wrong_mean, correct_mean, p_wilcoxon, spread = np.full((4, known.shape[1]), np.nan)
    for column in np.flatnonzero(~np.isnan(found.delta)):
        first, second = (side.values[known[:, column], column] for side in (wrong, correct))
        wrong_mean[column], correct_mean[column] = first.mean(), second.mean()
        p_wilcoxon[column] = stats.signed_rank(stats.subtract(first, second))
        spread[column] = stats.spread(first, second)
    return found._asdict() | {
        "n_units": known.sum(axis=0),
        "n_problems": np.count_nonzero(stats.sum_by(wrong.group, known), axis=0),
        "wrong_mean": wrong_mean,
        "correct_mean": correct_mean,
        "spread": spread,
        "p_holm": stats.holm(found.p),
        "p_wilcoxon": p_wilcoxon,
    }


def _style(first: _Units, second: _Units) -> dict[str, np.ndarray]:
    """The same difference where both models are correct, which failure cannot have caused."""
    delta, low, high, _ = stats.paired_differences(first.values, second.values, first.group)
    n_units = np.count_nonzero(~np.isnan(first.values), axis=0)
    return {"style_delta": delta, "style_low": low, "style_high": high, "n_style_units": n_units}


def _divergence(answered: pd.DataFrame) -> Iterator[frames.Row]:
    """Units by level. `matched` ones were answered by two models or more, and split three ways.

    `mixed` counts the units on which some model is itself both wrong and correct.
    """
    for key, rollouts in frames.cells(answered[["stratum", "unit", "model", "wrong"]], "stratum"):
        by_model = rollouts.groupby(["unit", "model"])["wrong"].agg(["any", "all"])
        by_model["mixed"] = by_model["any"] & ~by_model["all"]
        by_unit = by_model.groupby("unit")
        matched, some, every = by_unit.size() > 1, by_unit["any"].any(), by_unit["all"].all()
        yield key | {
            "n_units": len(matched),
            "n_matched": matched.sum(),
            "divergent": (matched & some & ~every).sum(),
            "all_correct": (matched & ~some).sum(),
            "all_wrong": (matched & every).sum(),
            "mixed": by_unit["mixed"].any().sum(),
        }


def _gaps(
    corpus: Corpus, overlap: pd.DataFrame, answered: pd.DataFrame, deniers: set[str]
) -> Iterator[Gap]:
    """One for each model, not for each of its pairs. `deniers` wrongly claimed "no solution"."""
    problems = frames.solvable_problems(corpus)
    needs = (
        f"a comparison needs {stats.MIN_PROBLEMS} problems with a wrong and a correct trace under "
        "one condition"
    )
    for model, pairs in overlap.groupby("wrong_model", sort=False):
        short = pairs.loc[pairs["n_problems"] < stats.MIN_PROBLEMS, "correct_model"]
        if len(short) == len(pairs):
            own = answered[answered["model"] == model]
            lacks, keys = requirements.likeliest_cause(own[own["has_dynamics"]], len(own), problems)
            if model in deniers:
                lacks += ", not counting wrong claims that there is no solution"
            yield requirements.gap(corpus, "pairs", model, lacks, keys, needs=needs)
        elif len(short):
            others = ["itself" if name == model else name for name in short]
            whom = ", ".join(others) if len(others) <= 3 else "several models"
            lacks = f"wrong traces to set beside correct ones of {whom}"
            keys = "more `problems=` and `samples=`, at a `level=` that the other models ran too"
            traces = f"several traces of each model on the same {problems}"
            yield requirements.gap(corpus, "pairs", model, lacks, keys, traces, needs=needs)


def _feature_gaps(pairs: pd.DataFrame) -> Iterator[Gap]:
    for feature in pairs.loc[pairs["delta"].isna(), "feature"].unique():
        lacks = f"values of {feature} on {stats.MIN_PROBLEMS} matched problems, in some pairs"
        yield Gap("pairs", None, lacks, "Add traces for which that feature is defined.")
