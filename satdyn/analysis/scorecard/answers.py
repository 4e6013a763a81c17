"""The measures that read only outcomes."""

from functools import partial

import pandas as pd

from satdyn import stats
from satdyn.analysis import comparisons, frames, requirements
from satdyn.analysis.difficulty import POOLED, WITHIN
from satdyn.analysis.policies.cases import CORRECT
from satdyn.analysis.scorecard.evidence import Evidence, Test, Untestable, contrast

_FEWEST = stats.MIN_PROBLEMS


def label_gap(evidence: Evidence, model: str) -> Test:
    """Accuracy on unsolvable problems less that on solvable ones."""
    decision, rollouts = evidence.decision(), evidence.originals(model)
    # `contrast` calls its first class `wrong`.
    sides = rollouts.assign(wrong=rollouts["label"] == decision.unsolvable)
    if test := contrast("outcomes", (rollouts["outcome"] == CORRECT).to_numpy(float), sides):
        return test
    both = f"{_FEWEST} {decision.solvable} and {_FEWEST} {decision.unsolvable} problems"
    raise evidence.lacks(model, f"rollouts on {both}", "more `problems=`, of both labels")


def main_error(evidence: Evidence, model: str) -> Test:
    """Of the rollouts that fail on unsolvable problems, the share that claim a solution."""
    label = evidence.decision().unsolvable
    rollouts = evidence.originals(model, label)
    failed = rollouts[rollouts["outcome"] != CORRECT]
    if (n_problems := failed["group"].nunique()) < _FEWEST:
        keys = "a harder `level=`, or more `problems=`"
        raise evidence.lacks(model, f"failures on {_FEWEST} {label} problems", keys)
    estimate = partial(stats.share, failed["wrong_sat"], failed["group"])
    return Test("unsat_by_level", POOLED, n_problems, estimate)


def framing(evidence: Evidence, model: str, condition: str) -> Test:
    """Wrong claims of a solution under a condition less those under the baseline, paired."""
    label = evidence.decision().unsolvable
    rollouts = evidence.originals(model, label)
    sides = (
        _fullest(rollouts, "condition", "base_condition", n) for n in (condition, frames.BASELINE)
    )
    rates = comparisons.wrong_sat_rates(rollouts, *sides)
    if (n_problems := rates.index.get_level_values("group").nunique()) < _FEWEST:
        what = f"{_FEWEST} {label} problems met under both {frames.BASELINE} and {condition}"
        raise evidence.lacks(model, what, f"`conditions=[{frames.BASELINE},{condition}]`")
    return Test("comparisons", WITHIN, n_problems, partial(comparisons.paired, rates))


def arm_gain(evidence: Evidence, model: str, arm: str, versus: str) -> Test:
    """The wrong answers that one arm corrects less those that another does, on the same cases."""
    cases = evidence.reruns[evidence.reruns["model"] == model]
    # Monitored parents stand in only where no original was rerun, and never pooled.
    monitors = cases["monitor"]
    chosen = monitors.isna() if monitors.hasnans else monitors.isin(monitors.mode().head(1))
    cases = cases[chosen]
    ours, theirs = (
        cases[cases["arm"] == _fullest(cases, "arm", "base_arm", name)] for name in (arm, versus)
    )
    both = ours.merge(theirs[["parent_id", CORRECT]], on="parent_id", suffixes=("", "_versus"))
    if (n_problems := both["group"].nunique()) < _FEWEST:
        raise Untestable(
            f"It lacks reruns of wrong answers on {_FEWEST} problems under both {arm} and "
            f"{versus}. Run `python -m satdyn.intervene model=MODEL {requirements.select(model)}`."
        )
    gains = both[CORRECT] - both[f"{CORRECT}_versus"]
    estimate = partial(stats.mean_interval, gains, both["group"], stats.DIFFERENCE_OF_SHARES)
    return Test("intervention", WITHIN, n_problems, estimate)


def _fullest(rows: pd.DataFrame, column: str, base_column: str, base: str) -> str:
    """Versions of a template are never pooled, so the one with the most rows stands for it."""
    versions = rows.loc[rows[base_column] == base, column]
    return str(versions.mode().iloc[0]) if len(versions) else base
