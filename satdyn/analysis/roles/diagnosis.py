"""Why a model claims a solution where there is none (The Tell-Tale Trace, appendix G).

On unsolvable problems, traces that claim one (`wrong_sat`) are set against correct traces.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import difficulty, frames, outcomes, requirements
from satdyn.analysis.contract import Corpus, Findings, Options
from satdyn.analysis.frames import Row
from satdyn.analysis.requirements import Requirement
from satdyn.analysis.roles.pairs import transitions
from satdyn.analysis.roles.sequences import MIN_SENTENCES, Sequences
from satdyn.tasks.contract import Decision
from satdyn.traces.roles.tagger import Tagger

VERSIONS = ("full", "dynamics_only", "pre_final_only")
BINS = 10
NEEDS = Requirement("the diagnosis", total=stats.MIN_CROSSFIT_PROBLEMS)
_COUNTS = ("n_wrong", "n_correct", "n_problems")
_MIX = (*outcomes.TALLY, *frames.with_interval("wrong_sat_rate"))
_COLUMNS = {
    "unsat_diagnosis": (
        *("model", "features", *_COUNTS, "auroc", "low", "high"),
        *(*frames.with_interval("auroc_within", "auroc_same_level"), "n_left_out"),
    ),
    "unsat_contrasts": (
        *("model", "features", "feature", *_COUNTS, *difficulty.CONTRAST, "spread"),
        *("p_holm", "p_holm_same_level", "p_holm_within"),
    ),
    "unsat_trajectories": ("model", "outcome", "role", "position", "n", "share"),
    "unsat_by_level": ("model", "level", *_MIX),
    "unsat_by_condition": ("model", "condition", *_MIX),
    "sat_vs_unsat": ("model", "label", "levels", *_MIX),
}


def analyse(corpus: Corpus, options: Options) -> Findings:
    decision, tagger = corpus.family.decision, corpus.tagger
    if decision is None or tagger is None:
        return Findings()
    unsolvable = corpus.originals[corpus.originals["label"] == decision.unsolvable]
    contrasted = answers(corpus, decision)
    traces = contrasted[contrasted["has_dynamics"]].reset_index(drop=True)
    sequences = Sequences.of(corpus, tagger, traces["rollout_id"])
    versions = versions_of(traces, sequences, tagger, decision)
    placed = outcomes.frontier(corpus)

    rows: dict[str, list[Row]] = {name: [] for name in _COLUMNS}
    gaps = []
    for model in frames.models(corpus):
        n_complete = int((contrasted["model"] == model).sum())
        own = traces.loc[traces["model"] == model, ["wrong", "group", "problem_id", "stratum"]]
        short = {}
        for version, values in versions.items():
            kept = own[own.index.isin(values.index)]
            key = {"model": model, "features": version} | frames.class_counts(kept)
            if requirements.has_both(kept):
                found = _contrasts(values.loc[kept.index], kept)
                rows["unsat_contrasts"] += [key | row for row in found]
            if NEEDS.met(kept["wrong"], kept["group"]):
                figures = aurocs(values.loc[kept.index], kept, options.seed)
                figures["n_left_out"] = n_complete - len(kept)
                rows["unsat_diagnosis"].append(key | figures)
            else:
                short[version] = kept
        if short:
            # Each version keeps less than the last, so the first that falls short shows the cause.
            version, kept = next(iter(short.items()))
            needs = NEEDS if version == "full" else replace(NEEDS, purpose=f"its {version} control")
            cause = requirements.likeliest_cause(
                kept, n_complete, f"{decision.unsolvable} problems"
            )
            gaps.append(requirements.gap(corpus, "unsat_diagnosis", model, *cause, needs=needs))
        if found := list(_on_the_frontier(corpus, model, placed)):
            rows["sat_vs_unsat"] += found
        else:
            both = f"{decision.solvable} and {decision.unsolvable} problems"
            lacks, keys = f"traces on both {both} at a frontier level", "further values of `level=`"
            gaps.append(requirements.gap(corpus, "sat_vs_unsat", model, lacks, keys))
    rows["unsat_trajectories"] += _trajectories(traces, sequences)
    for name, column in (("unsat_by_level", "stratum"), ("unsat_by_condition", "condition")):
        rows[name] += [key | _mix(some) for key, some in frames.cells(unsolvable, "model", column)]
    results = {name: frames.table(rows[name], _COLUMNS[name]) for name in _COLUMNS}
    results["unsat_used"] = frames.usage(corpus, contrasted)
    results["unsat_transitions"] = transitions(traces, sequences)
    return Findings(results=results, gaps=gaps)


def answers(corpus: Corpus, decision: Decision) -> pd.DataFrame:
    """The answers on unsolvable problems that are correct, or claim a solution."""
    answered = frames.complete(corpus.originals[corpus.originals["label"] == decision.unsolvable])
    return answered[answered["wrong_sat"] | ~answered["wrong"]]


def versions_of(
    traces: pd.DataFrame, sequences: Sequences, tagger: Tagger, decision: Decision
) -> dict[str, pd.DataFrame]:
    """The fine features of each version, for the traces of which it leaves enough.

    They are computed afresh from the sentences that remain, since the length of an answer shifts
    every density of the whole trace. Values and markup next to the answer go with it, and in both
    classes alike, so that the cut itself tells nothing.
    """
    final, commitment, proof = tagger.final, decision.commitment_role, decision.proof_role
    margin = decision.margin_roles
    dynamics = sequences.without(commitment).trimmed(final, margin).without(final)
    controls = {
        "dynamics_only": (dynamics, (final, commitment)),
        "pre_final_only": (sequences.before_answer(final, decision), (final, commitment, proof)),
    }
    versions = {
        "full": sequences.features().assign(finalization_timing=traces["finalization_timing"])
    }
    for version, (rest, removed) in controls.items():
        values = rest.features().drop(columns=[f"density_{r}" for r in removed], errors="ignore")
        versions[version] = values[rest.lengths >= MIN_SENTENCES]
    return {version: values.add_prefix("fine_") for version, values in versions.items()}


def _contrasts(values: pd.DataFrame, traces: pd.DataFrame) -> list[Row]:
    wrong, x = traces["wrong"].to_numpy(), values.to_numpy()
    found = difficulty.contrasts(x, traces)
    frame = pd.DataFrame(found).assign(
        feature=values.columns,
        spread=[stats.spread(column[wrong], column[~wrong]) for column in x.T],
        **{f"p_holm{form}": stats.holm(found[f"p{form}"]) for form in difficulty.FORMS},
    )
    return frame.to_dict("records")


def aurocs(values: pd.DataFrame, traces: pd.DataFrame, seed: int) -> Row:
    pooled, within, same_level = stats.crossfit_aurocs(
        values.to_numpy(),
        traces["wrong"],
        traces["group"],
        problems=traces["problem_id"],
        strata=traces["stratum"],
        seed=seed,
    )
    controlled = within.prefixed("auroc_within") | same_level.prefixed("auroc_same_level")
    return pooled.named("auroc") | controlled


def _trajectories(traces: pd.DataFrame, sequences: Sequences) -> Iterator[Row]:
    """The mean share of each role in each tenth of a trace, every trace weighing the same.

    A sentence belongs to the tenth that holds its middle, so a short trace skips some tenths.
    """
    n_roles = len(sequences.roles)
    tenth = (2 * sequences.index + 1) * BINS // (2 * sequences.lengths[sequences.trace])
    cell = (sequences.trace * BINS + tenth) * n_roles + sequences.codes
    counts = np.bincount(cell, minlength=len(traces) * BINS * n_roles).reshape(-1, BINS, n_roles)
    for key, some in frames.cells(traces[["model", "outcome", "group"]], "model", "outcome"):
        for place in range(BINS):
            here = counts[some.index, place]
            reached = here.any(axis=1)
            if some.loc[reached, "group"].nunique() < stats.MIN_PROBLEMS:
                continue
            shares = (here[reached] / here[reached].sum(axis=1, keepdims=True)).mean(axis=0)
            where = {"position": (place + 0.5) / BINS, "n": reached.sum()}
            for role, share in zip(sequences.roles, shares, strict=True):
                yield key | where | {"role": role, "share": share}


def _mix(rollouts: pd.DataFrame) -> Row:
    rate = stats.share(rollouts["wrong_sat"], rollouts["group"])
    return outcomes.tally(rollouts) | rate.prefixed("wrong_sat_rate")


def _on_the_frontier(corpus: Corpus, model: str, placed: pd.DataFrame) -> Iterator[Row]:
    """The outcomes on each label, over the frontier levels at which the model met both."""
    levels = placed.loc[(placed["model"] == model) & (placed["regime"] == "frontier"), "level"]
    rollouts = corpus.originals
    rollouts = rollouts[(rollouts["model"] == model) & rollouts["stratum"].isin(levels)]
    rollouts = rollouts[rollouts.groupby("stratum")["label"].transform("nunique") > 1]
    shared = ", ".join(sorted(rollouts["stratum"].unique(), key=frames.natural))
    for key, some in frames.cells(rollouts, "label"):
        yield {"model": model, "levels": shared} | key | _mix(some)
