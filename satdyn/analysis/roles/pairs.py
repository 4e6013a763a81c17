"""How wrong traces differ from correct ones on the same problem and prompt.

A unit is a problem under one condition (The Tell-Tale Trace, tables 1 and 7).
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
from satdyn.analysis.roles.sequences import Sequences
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
    answered = frames.complete(frames.solvable(corpus))
    answered["unit"] = answered.groupby(["problem_id", "condition"]).ngroup()
    traces = answered[answered["has_dynamics"]]
    used = frames.usage(corpus, answered)
    left_out = used.set_index("model")["n_left_out"]
    features, models = compared_features(corpus, corpus.tagger), frames.models(corpus)
    units = _average(traces, features, models)

    rows, counts = [], []
    for first, second in product(models, repeat=2):
        pair = dict(zip(_PAIR, (first, second, kind_of(first, second)), strict=True))
        wrong, correct = units[first, True].matched(units[second, False])
        n_problems = len(np.unique(wrong.group))
        counts.append(pair | {"n_units": len(wrong.unit), "n_problems": n_problems})
        if n_problems >= stats.MIN_PROBLEMS:
            rng = stats.rng_for(options.seed, "pairs", first, second)
            found = _compare(wrong, correct, rng)
            found |= _style(*units[first, False].matched(units[second, False]), rng)
            n_left_out = sum(left_out[model] for model in {first, second})
            for column, feature in enumerate(features):
                cells = {name: values[column] for name, values in found.items()}
                rows.append(pair | {"feature": feature, "n_left_out": n_left_out} | cells)
    pairs = frames.table(rows, _COLUMNS)
    overlap = frames.table(counts, (*_PAIR, "n_units", "n_problems"))
    sequences = Sequences.of(corpus, corpus.tagger, traces["rollout_id"]).coarse(corpus.tagger)
    return Findings(
        results={
            "pairs": pairs,
            "pairs_used": used,
            "pair_units": overlap,
            "divergent_units": frames.table(_divergence(answered), _DIVERGENCE),
            "transitions": transitions(traces, sequences),
        },
        gaps=[*_gaps(corpus, overlap, answered), *_feature_gaps(pairs)],
    )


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


class _Differences:
    """First less second for each unit and feature, and their sums by problem."""

    def __init__(self, first: _Units, second: _Units) -> None:
        self.by_unit = first.values - second.values
        # Averaging leaves rounding error, which a test of equal values would take for signal.
        self.by_unit[np.abs(self.by_unit) <= 1e-12 * np.abs(first.values)] = 0
        self.known = ~np.isnan(self.by_unit)
        self.sums = stats.sum_by(first.group, np.where(self.known, self.by_unit, 0))
        self.sizes = stats.sum_by(first.group, self.known)
        self.n_units, self.n_problems = self.known.sum(axis=0), (self.sizes > 0).sum(axis=0)
        self.enough = self.n_problems >= stats.MIN_PROBLEMS

    def mean_of(self, values: np.ndarray) -> np.ndarray:
        return np.nansum(values, axis=0) / np.where(self.enough, self.n_units, np.nan)

    def estimate(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        bounds = np.full((2, len(self.enough)), np.nan)
        if self.enough.any():
            sums, sizes = self.sums[:, self.enough], self.sizes[:, self.enough]
            bounds[:, self.enough] = stats.bootstrap_ratios(sums, sizes, rng)
        return self.mean_of(self.by_unit), bounds[0], bounds[1]


def _compare(wrong: _Units, correct: _Units, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Columns of `pairs`, with a value for each feature.

    `p` tests the problems' mean differences, since units of one problem are dependent.
    """
    differences = _Differences(wrong, correct)
    p, p_wilcoxon, spread = np.full((3, wrong.values.shape[1]), np.nan)
    for column in np.flatnonzero(differences.enough):
        sums, sizes = differences.sums[:, column], differences.sizes[:, column]
        known = differences.known[:, column]
        p[column] = stats.t_test(sums[sizes > 0] / sizes[sizes > 0])
        p_wilcoxon[column] = stats.signed_rank(differences.by_unit[known, column])
        spread[column] = stats.spread(wrong.values[known, column], correct.values[known, column])
    return {
        "n_units": differences.n_units,
        "n_problems": differences.n_problems,
        "wrong_mean": differences.mean_of(wrong.values),
        "correct_mean": differences.mean_of(correct.values),
        **dict(zip(("delta", "low", "high"), differences.estimate(rng), strict=True)),
        "spread": spread,
        "p": p,
        "p_holm": stats.holm(p),
        "p_wilcoxon": p_wilcoxon,
    }


def _style(first: _Units, second: _Units, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The same difference where both models are correct, which failure cannot have caused."""
    differences = _Differences(first, second)
    names = ("style_delta", "style_low", "style_high", "n_style_units")
    return dict(zip(names, (*differences.estimate(rng), differences.n_units), strict=True))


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


def _gaps(corpus: Corpus, overlap: pd.DataFrame, answered: pd.DataFrame) -> Iterator[Gap]:
    """One for each model, not for each of its pairs."""
    problems = frames.solvable_problems(corpus)
    needs = (
        f"a comparison needs {stats.MIN_PROBLEMS} problems with a wrong and a correct trace under "
        "one condition"
    )
    for model, pairs in overlap.groupby("wrong_model", sort=False):
        short = pairs.loc[pairs["n_problems"] < stats.MIN_PROBLEMS, "correct_model"]
        if len(short) == len(pairs):
            own = answered[answered["model"] == model]
            cause = requirements.likeliest_cause(own[own["has_dynamics"]], len(own), problems)
            yield requirements.gap(corpus, "pairs", model, *cause, needs=needs)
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
