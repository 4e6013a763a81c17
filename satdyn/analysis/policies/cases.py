"""Reruns paired with their parents. A case is one parent under one arm."""

import pandas as pd

from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus
from satdyn.tasks.contract import Origin, Outcome

CORRECT = Outcome.CORRECT.value
# Rows that the results add by themselves.
ORIGINAL, FREE_ARM = "original", "always_unsat"


def first_reruns(corpus: Corpus) -> pd.DataFrame:
    """The reruns, with their `arm` and their parent's `monitor`. A rerun's rerun is left out.

    A monitored parent was stopped, or else repeats an original. So that the two never pool, `arm`
    names the monitor. `plain_arm` does not, for results that take each monitor by itself.
    """
    reruns = corpus.of_origin(Origin.RERUN)
    reruns = reruns[~reruns["parent_id"].isin(reruns["rollout_id"])]
    renamed = {name: f"{name} (rerun)" for name in (ORIGINAL, FREE_ARM)}
    plain = reruns["condition"].replace(renamed).astype("str")
    monitors = reruns["parent_id"].map(corpus.rollouts.set_index("rollout_id")["monitor"])
    named = plain + " after " + monitors.astype("str")
    return reruns.assign(arm=named.fillna(plain), plain_arm=plain, monitor=monitors)


def pair(corpus: Corpus) -> pd.DataFrame:
    """One row for each case. Several reruns of one case are averaged, so that it counts once.

    Of the parent: `parent_id`, `model`, `monitor`, `group`, `label`, `outcome_before`, and whether
    it is `to_correct` (wrong_sat), `to_keep` (a right SAT answer) and `counted` toward accuracy (on
    an unsolvable problem). For a family without a decision those are the wrong parents, the correct
    ones, and all.

    Of its reruns: the share with each outcome, the share that `claims_unsolvable`, and `tokens`.
    """
    decision, reruns = corpus.family.decision, first_reruns(corpus)
    measures = pd.DataFrame(
        {
            **{outcome.value: reruns["outcome"] == outcome.value for outcome in Outcome},
            "claims_unsolvable": frames.claims(reruns) == decision.unsolvable if decision else None,
            "tokens": reruns["n_tokens"],
        },
        dtype=float,
    )
    keys = [reruns[name] for name in ("parent_id", "arm", "plain_arm")]
    after = measures.groupby(keys).mean(skipna=False)

    parents = corpus.rollouts.set_index("rollout_id")
    before = parents[["model", "monitor", "group", "label"]].assign(
        outcome_before=parents["outcome"],
        to_correct=parents["outcome"] == Outcome.WRONG.value,
        to_keep=parents["outcome"] == CORRECT,
        counted=True,
    )
    if decision is not None:
        before["to_correct"] = parents["wrong_sat"]
        before["to_keep"] &= parents["label"] == decision.solvable
        before["counted"] = parents["label"] == decision.unsolvable
    return after.reset_index().join(before, on="parent_id")
