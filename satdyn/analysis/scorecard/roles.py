"""The measures that read sentence roles."""

from functools import partial

import pandas as pd

from satdyn import stats
from satdyn.analysis import difficulty, frames, requirements
from satdyn.analysis.roles import diagnosis as unsat
from satdyn.analysis.scorecard.evidence import (
    Evidence,
    Test,
    Untestable,
    contrast,
    problems_behind,
    strictest,
)
from satdyn.traces.features import feature_names

_KEYS = ["wrong", "group", "stratum", "problem_id"]
_NEEDS = requirements.Requirement("a comparison")


def matched(evidence: Evidence, model: str, feature: str) -> Test:
    """A model's wrong answers against its like correct ones, on solvable problems."""
    if feature in feature_names(evidence.tagger()):
        evidence.tagger(trusted_on=model)
    answered = evidence.like_answers[evidence.like_answers["model"] == model]
    traces = answered[answered["has_dynamics"]]
    # As in `pairs`, the strictest form holds the prompt fixed too.
    keys = traces[_KEYS].assign(problem_id=traces["unit"])
    if len(traces) and (test := contrast("pairs", _column(traces, feature).to_numpy(float), keys)):
        return test
    problems = frames.solvable_problems(evidence.corpus)
    what, keys = requirements.likeliest_cause(traces, len(answered), problems)
    if evidence.corpus.family.decision:
        what += ", not counting wrong claims that there is no solution"
    raise evidence.lacks(model, what, keys, _NEEDS)


def early_warning(evidence: Evidence, model: str) -> Test:
    """The held-out AUROC of the score that a live monitor would use."""
    return _ranking(_held_out(evidence, model))


def frontier_warning(evidence: Evidence, model: str) -> Test:
    """That AUROC on frontier levels less that on the levels too easy or too hard."""
    traces, placed = _held_out(evidence, model), evidence.findings.results["frontier"]
    regime = traces["stratum"].map(placed[placed["model"] == model].set_index("level")["regime"])
    sides = traces[regime == "frontier"], traces[regime.isin(["too_easy", "too_hard"])]
    if not all(map(requirements.has_both, sides)):
        what = "held-out wrong and correct traces both on its frontier and off it"
        raise evidence.lacks(model, what, "further values of `level=`, and more `problems=`")
    # One form for both sides, so that the difference is not one of forms.
    form = max((_ranking(side).form for side in sides), key=difficulty.FORMS.index)

    def estimate() -> stats.Estimate:
        rows = (difficulty.aurocs(side["score"], side) for side in sides)
        on, off = (stats.Estimate(*difficulty.form(row, "auroc", form)[1:]) for row in rows)
        return stats.share_difference(on, off)

    n_problems = sum(problems_behind(form, side) for side in sides)
    return Test("early_warning_by_regime", form, n_problems, estimate)


def before_claim(evidence: Evidence, model: str, feature: str) -> Test:
    """Wrong claims of a solution against correct traces, on the text before the answer."""
    values, traces = _unsolvable(evidence, model, "pre_final_only")
    if test := contrast("unsat_contrasts", _column(values, feature).to_numpy(float), traces):
        return test
    raise _too_few(evidence, model, traces, _NEEDS)


def diagnosis(evidence: Evidence, model: str) -> Test:
    """The held-out AUROC of the same two classes, with the answer taken out."""
    values, traces = _unsolvable(evidence, model, "dynamics_only")
    if not unsat.NEEDS.met(traces["wrong"], traces["group"]):
        raise _too_few(evidence, model, traces, unsat.NEEDS)
    row = partial(unsat.aurocs, values, traces, evidence.options.seed)
    return strictest("unsat_diagnosis", "auroc", row, traces)


def _column(frame: pd.DataFrame, feature: str) -> pd.Series:
    if feature not in frame:
        raise Untestable(f"It needs {feature}, which the role rules in use do not give.")
    return frame[feature]


def _held_out(evidence: Evidence, model: str) -> pd.DataFrame:
    evidence.tagger(trusted_on=model)
    originals, warnings = evidence.corpus.originals, evidence.findings.tables["warnings"]
    answered = frames.complete(originals[originals["model"] == model])[["rollout_id", *_KEYS]]
    traces = answered.merge(warnings.loc[warnings["held_out"], ["rollout_id", "score"]])
    if not requirements.has_both(traces):
        fallback = evidence.lacks(model, "held-out traces", "more `problems=`")
        raise evidence.gap_in("early_warning", model) or fallback
    return traces


def _ranking(traces: pd.DataFrame) -> Test:
    row = partial(difficulty.aurocs, traces["score"], traces)
    return strictest("early_warning", "auroc", row, traces)


def _unsolvable(evidence: Evidence, model: str, version: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    evidence.tagger(trusted_on=model)
    traces, versions = evidence.unsolvable
    own = traces.loc[(traces["model"] == model) & traces.index.isin(versions[version].index), _KEYS]
    return versions[version].loc[own.index], own


def _too_few(evidence: Evidence, model: str, traces: pd.DataFrame, needs: object) -> Untestable:
    label = evidence.decision().unsolvable
    n_answered = len(frames.complete(evidence.originals(model, label)))
    what, keys = requirements.likeliest_cause(traces, n_answered, f"{label} problems")
    return evidence.lacks(model, what, keys, needs)
