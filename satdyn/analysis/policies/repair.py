"""Each trigger as a policy: accuracy and cost when reruns replace the rollouts that it picks."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from satdyn import stats
from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus, Findings, Options
from satdyn.analysis.early_warning.flags import with_flags
from satdyn.analysis.policies.cases import CORRECT, FREE_ARM, pair
from satdyn.tasks.contract import Origin
from satdyn.tasks.triggers import pick, trigger_names

# These triggers draw a sample of right answers. They measure harm, and repair nothing.
SAMPLED = ("right_sat", "right")

_COLUMNS = (
    *("model", "trigger", "arm", "label", "n", "n_picked", "accuracy_before", "accuracy_after"),
    *("low", "high", "corrected", "broken", "tokens", "tokens_before", "monitor"),
)
_COVERAGE_COLUMNS = ("model", "trigger", "arm", "n_picked", "n_missing", "monitor")


class Policy(NamedTuple):
    trigger: str
    # The rollouts that it is scored on, with a column that says which it `picked`.
    rollouts: pd.DataFrame
    # The live monitor that they ran under.
    monitor: str | None = None


def analyse(corpus: Corpus, options: Options, warnings: pd.DataFrame | None = None) -> Findings:
    """`warnings` is the early-warning table, whose held-out flags the trigger `monitor` picks."""
    rows, coverage = [], []
    for key, cases in frames.cells(pair(corpus), "model"):
        by_arm = frames.cells(cases, "plain_arm")
        arms = {named["plain_arm"]: of_arm.set_index("parent_id") for named, of_arm in by_arm}
        scored = []
        for policy in _policies(corpus, key["model"], cases, warnings, options.seed):
            picks = policy.rollouts.loc[policy.rollouts["picked"], "rollout_id"]
            missing = {arm: int((~picks.isin(reruns.index)).sum()) for arm, reruns in arms.items()}
            named = key | {"trigger": policy.trigger, "monitor": policy.monitor}
            coverage += [
                named | {"arm": arm, "n_picked": len(picks), "n_missing": n}
                for arm, n in missing.items()
            ]
            complete = {arm: arms[arm] for arm, n in missing.items() if n == 0}
            if complete and len(picks):
                scored.append((named, policy, complete | _free_arm(corpus, policy)))
        several = sum(policy.trigger == "monitor" for _, policy, _ in scored) > 1
        for named, policy, complete in scored:
            if several and policy.monitor is not None:
                named["trigger"] = f"monitor ({policy.monitor})"
            for arm, reruns in complete.items():
                rows += [named | {"arm": arm} | row for row in _replace(policy.rollouts, reruns)]
    return Findings(
        results={
            "repair": frames.table(rows, _COLUMNS),
            "repair_coverage": frames.table(coverage, _COVERAGE_COLUMNS),
        }
    )


def _policies(
    corpus: Corpus, model: str, cases: pd.DataFrame, warnings: pd.DataFrame | None, seed: int
) -> Iterator[Policy]:
    family = corpus.family
    originals = corpus.originals[corpus.originals["model"] == model]
    for trigger in trigger_names(family):
        # Beside wrong_sat and right_sat, these two are for branches.
        for_branches = family.decision is not None and trigger in ("wrong", "right")
        if trigger == "monitor" or for_branches or originals.empty:
            continue
        picked = pick(family, trigger, originals, seed)
        if trigger in SAMPLED:
            # The reruns may have been drawn under another seed. A sample of that size will do.
            eligible = (originals["outcome"] != CORRECT) | originals["rollout_id"].isin(
                cases["parent_id"]
            )
            rerun = pick(family, trigger, originals[eligible], seed)
            if rerun.sum() == picked.sum():
                picked = rerun.reindex(originals.index, fill_value=False)
        yield Policy(trigger, originals.assign(picked=picked))

    # A detector is scored only on problems that did not fit it, and each monitor on its own.
    if warnings is not None:
        held_out = originals[
            originals["rollout_id"].isin(warnings.loc[warnings["held_out"], "rollout_id"])
        ]
        unseen = with_flags(originals[originals["group"].isin(held_out["group"])], warnings)
        if len(unseen):
            yield Policy("monitor", unseen.assign(picked=unseen["flagged"]))
    watched = corpus.of_origin(Origin.MONITORED)
    watched = watched[(watched["model"] == model) & ~watched["monitor_fitted"]]
    for key, rows in frames.cells(watched, "monitor"):
        yield Policy("monitor", rows.assign(picked=rows["flagged"]), key["monitor"])


def _free_arm(corpus: Corpus, policy: Policy) -> dict[str, pd.DataFrame]:
    """The reruns that one would get by answering "unsolvable" without asking the model."""
    decision = corpus.family.decision
    if decision is None:
        return {}
    right = policy.rollouts.set_index("rollout_id")["label"] == decision.unsolvable
    return {FREE_ARM: pd.DataFrame({CORRECT: right.astype(float), "tokens": 0.0})}


def _replace(rollouts: pd.DataFrame, reruns: pd.DataFrame) -> Iterator[frames.Row]:
    """The figures by label. `tokens` are those that the reruns generated."""
    for key, rows in frames.cells(rollouts, "label"):
        picked, before = rows["picked"], (rows["outcome"] == CORRECT).astype(float)
        after = rows["rollout_id"].map(reruns[CORRECT]).where(picked, before)
        accuracy = stats.share(after, rows["group"])
        yield key | {
            "n": len(rows),
            "n_picked": int(picked.sum()),
            "accuracy_before": before.mean(),
            **accuracy.named("accuracy_after"),
            "corrected": (after - before).clip(lower=0).sum(),
            "broken": (before - after).clip(lower=0).sum(),
            "tokens": reruns.loc[rows.loc[picked, "rollout_id"], "tokens"].sum(skipna=False),
            "tokens_before": rows["n_tokens"].sum(skipna=False),
        }
