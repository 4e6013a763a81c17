"""The held-out filter or detector that a model's `filtered` votes use."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from satdyn.analysis.bursts.scorers import CUES


class Stops(NamedTuple):
    name: str
    # By rollout id, for those that it stops: the share of the rollout that is written by then.
    written: pd.Series
    # The groups of problems on which it was held out.
    groups: set[str]


def stops_of(rollouts: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Stops | None:
    """The causal detector if the model has one, else a prefix policy. Never the best in hindsight.

    `rollouts` are all of one model's originals.
    """
    by_id = rollouts.set_index("rollout_id")
    return _detector(by_id, tables.get("warnings")) or _policy(
        by_id, tables.get("prefix_decisions")
    )


def _detector(rollouts: pd.DataFrame, warnings: pd.DataFrame | None) -> Stops | None:
    if warnings is None:
        return None
    held_out = warnings[warnings["held_out"]].join(
        rollouts[["group", "n_sentences"]], "rollout_id", "inner"
    )
    if held_out.empty:
        return None
    flagged = held_out[held_out["flagged"]].set_index("rollout_id")
    written = (flagged["flag_index"] + 1) / flagged["n_sentences"]
    return Stops("causal detector", written, set(held_out["group"]))


def _policy(rollouts: pd.DataFrame, decisions: pd.DataFrame | None) -> Stops | None:
    """At the greatest depth that half of the traces pass, or else the least."""
    if decisions is None:
        return None
    own = decisions.astype({"rollout_id": "str", "scorer": "str"}).set_index("rollout_id")
    own = own.join(rollouts["n_words"], how="inner")
    if own.empty:
        return None
    scorers = set(own["scorer"])
    scorer = CUES if CUES in scorers else min(scorers)
    own = own[own["scorer"] == scorer]
    usual = own["depth"][own["depth"] < rollouts["n_thinking_words"].median()]
    depth = usual.max() if len(usual) else own["depth"].min()
    dropped = own[(own["depth"] == depth) & own["dropped"]]
    name = f"prefix policy at {depth:,} words, by {scorer}"
    return Stops(name, depth / dropped["n_words"], set(rollouts["group"]))
