"""Which rollouts get a rerun or a branch."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.tasks.contract import Family, Origin, Outcome, Trigger

if TYPE_CHECKING:
    import pandas as pd

MONITOR = "monitor"
# The columns that depend on the ground truth.
_TRUTH = [
    *("label", "outcome", "detail", "wrong_sat", "given_correct"),
    *("cause", "cause_why", "decisive"),
]


def trigger_names(family: Family) -> list[str]:
    return list(_triggers(family))


def default_triggers(family: Family) -> list[str]:
    """The cases to correct, and as many right answers on which to measure harm."""
    return trigger_names(family)[:2]


def pick(
    family: Family, name: str, rollouts: pd.DataFrame, seed: int, most: int | None = None
) -> pd.Series:
    """Which of one model's rollouts a trigger picks, or a sample of `most` of them.

    Never a rerun or a branch; and a monitored rollout only for `monitor`, as it is no part of the
    benchmark.
    """
    trigger = _triggers(family).get(name)
    if trigger is None:
        raise UserError(f"trigger={name} is not one of {', '.join(trigger_names(family))}.")
    origins = [Origin.ORIGINAL, Origin.MONITORED] if name == MONITOR else [Origin.ORIGINAL]
    eligible = rollouts[rollouts["origin"].isin(origins)]
    if "outcome" in eligible:
        # What a rollout said before it broke off is no answer to act on.
        unfinished = eligible["outcome"] == Outcome.TRUNCATED
        eligible = eligible.assign(claim=eligible["claim"].mask(unfinished))
    if not trigger.needs_label:
        eligible = eligible.drop(columns=_TRUTH, errors="ignore")
    picked = trigger.pick(eligible, seed).astype("boolean").fillna(False).astype(bool)
    if most is not None:
        picked = _sample(eligible.loc[picked.index[picked]], most, seed)
    return picked.reindex(rollouts.index, fill_value=False)


def _triggers(family: Family) -> Mapping[str, Trigger]:
    decision = family.decision

    def wrong(rows: pd.DataFrame, _: int) -> pd.Series:
        return rows["outcome"] == Outcome.WRONG

    def right(rows: pd.DataFrame, seed: int) -> pd.Series:
        return _sample(_correct(rows), wrong(rows, seed).sum(), seed)

    own = {}
    if decision is not None:

        def right_sat(rows: pd.DataFrame, seed: int) -> pd.Series:
            solved = _correct(rows[rows["label"] == decision.solvable])
            return _sample(solved, rows["wrong_sat"].sum(), seed)

        own = {
            "wrong_sat": Trigger(lambda rows, _: rows["wrong_sat"], True),
            "right_sat": Trigger(right_sat, True),
            "unsat": Trigger(lambda rows, _: rows["label"] == decision.unsolvable, True),
            "sat_claim": Trigger(lambda rows, _: rows["claim"] == decision.solvable, False),
        }
    return own | {
        "wrong": Trigger(wrong, True),
        "right": Trigger(right, True),
        "witness": Trigger(lambda rows, _: ~rows["witness_ok"].astype("boolean"), False),
        MONITOR: Trigger(lambda rows, _: rows["flagged"], False),
        **family.triggers,
    }


def _correct(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["outcome"] == Outcome.CORRECT]


def _sample(rows: pd.DataFrame, size: int, seed: int) -> pd.Series:
    """Ranked by a hash, so that a larger sample holds the smaller one."""
    ids = rows["rollout_id"]
    return ids.isin(sorted(ids, key=lambda key: digest(seed, key))[:size])
