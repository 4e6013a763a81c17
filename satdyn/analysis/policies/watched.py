"""One model's rollouts under one monitor, each beside the same rollout left alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames
from satdyn.analysis.contract import Gap
from satdyn.analysis.frames import Row
from satdyn.analysis.policies.cases import CORRECT

MONITOR, NONE, CAP, RANDOM, RESTART = "monitor", "none", "cap", "random", "restart"
# Rollouts that agree in these were asked for with the same seed.
REQUEST = ["problem_id", "condition", "sample", "seed"]


class Measures(NamedTuple):
    """For each watched rollout. NaN where a rival has no counterpart of it."""

    right: np.ndarray
    spent: np.ndarray


class Watched:
    def __init__(
        self, key: Row, rollouts: pd.DataFrame, originals: pd.DataFrame, reruns: pd.DataFrame
    ) -> None:
        """`originals` are the same model's."""
        self.gaps: list[Gap] = []
        self.key: Row = key | {"n_fitted": int(rollouts["monitor_fitted"].sum())}
        self.rollouts = held_out = rollouts[~rollouts["monitor_fitted"]].reset_index(drop=True)
        # None where the monitor changed some, and the study has no twin of any.
        self.unstopped: pd.DataFrame | None = held_out
        if held_out.empty:
            self.add_gap("rollouts on unfitted problems", "Run it on problems that did not fit it.")
        elif _changed(held_out, key["on_flag"]).any():
            self._pair(originals)
        self.groups = stats.codes(self.rollouts["group"])
        self.flagged = self.rollouts["flagged"].to_numpy()
        self._reruns = reruns[reruns["parent_id"].isin(self.rollouts["rollout_id"][self.flagged])]
        self.unit = "tokens"
        self.compare_with(self.rollouts, self.unstopped, self._reruns)

    def compare_with(self, *others: pd.DataFrame | None) -> None:
        """Costs are in words as soon as one rollout that is compared has no count of tokens."""
        if any(rows is not None and rows["n_tokens"].isna().any() for rows in others):
            self.unit = "words"

    def add_gap(self, lacks: str, remedy: str) -> None:
        lacks = f"{lacks}, to score the monitor {self.key['monitor']}"
        self.gaps.append(Gap("monitors", self.key["model"], lacks, remedy))

    def twins(self, others: pd.DataFrame) -> pd.DataFrame:
        """A row for each watched rollout: the one of `others` with its request, or an empty one."""
        return self.rollouts[REQUEST].merge(others.drop_duplicates(REQUEST), how="left")

    def _pair(self, originals: pd.DataFrame) -> None:
        """Take every baseline from the unmonitored twin, not only those of stopped rollouts.

        Otherwise a twin that diverged would replace a likely failure by an average rollout.
        """
        twins = self.twins(originals)
        found = twins["rollout_id"].notna()
        if not found.all():
            self.add_gap(
                f"the unmonitored twins of {(~found).sum():,} of {len(found):,} rollouts",
                "Repeat its `python -m satdyn.run` command without monitor=, or with on_flag=log.",
            )
        if found.any():
            self.rollouts, self.unstopped = self.rollouts[found], twins[found]
        else:
            self.unstopped = None

    def measures(self, rollouts: pd.DataFrame) -> Measures:
        right = (rollouts["outcome"] == CORRECT).where(rollouts["outcome"].notna())
        spent = rollouts[f"n_{self.unit}"]
        return Measures(right.to_numpy(dtype=float), spent.to_numpy(dtype=float))

    def free(self) -> Measures | None:
        """How the rollouts end without the monitor, where that is known."""
        return None if self.unstopped is None else self.measures(self.unstopped)

    def arms(self) -> Iterator[tuple[str, Measures]]:
        """The mean rerun of each rollout, under each arm that has rerun all the flagged ones."""
        ids, n_flagged = self.rollouts["rollout_id"], self.flagged.sum()
        for key, reruns in frames.cells(self._reruns, "plain_arm"):
            each = pd.DataFrame(np.column_stack(self.measures(reruns)), index=reruns["parent_id"])
            mean = Measures(*each.groupby(level=0).mean().reindex(ids).T.to_numpy())
            if missing := int(np.isnan(mean.right[self.flagged]).sum()):
                self.add_gap(
                    f"a rerun under {key['plain_arm']} for {missing:,} of {n_flagged:,} flags",
                    "Run `python -m satdyn.intervene trigger=monitor` with that arm.",
                )
            else:
                yield key["plain_arm"], mean

    def summary(self) -> Row:
        """What the rows of all policies share."""
        groups, flagged, unstopped = self.groups, self.flagged, self.unstopped
        row = self.key | {
            "n": len(groups),
            "n_problems": int(groups.max()) + 1,
            "n_flagged": int(flagged.sum()),
            "unit": self.unit,
        }
        if unstopped is None:
            return row
        if unstopped is not self.rollouts:
            # 1 where seeds fix the text.
            row["retraced"] = (self.rollouts["n_chars"] == unstopped["n_chars"])[~flagged].mean()
        sound = self.measures(unstopped).right == 1
        return row | stats.share(flagged[sound], groups[sound]).prefixed("false_alarm")


def _changed(rollouts: pd.DataFrame, on_flag: str) -> pd.Series:
    if on_flag == "insert":
        return rollouts["n_inserts"] > 0
    return rollouts["finish_reason"] == "abort"


def figures(policy: str, found: Measures, groups: np.ndarray) -> Row:
    accuracy = stats.share(found.right, groups)
    return {"policy": policy, "tokens": found.spent.mean()} | accuracy.named("accuracy")


def own_row(ours: Measures, free: Measures | None, groups: np.ndarray) -> Row:
    row = figures(MONITOR, ours, groups)
    return row if free is None else row | _saved(ours.spent, free.spent, groups).prefixed("saved")


def _saved(spent: np.ndarray, free_spent: np.ndarray, groups: np.ndarray) -> stats.Estimate:
    """The share of the unstopped rollouts' cost that was not spent."""
    saved, total = (np.bincount(groups, values) for values in (free_spent - spent, free_spent))
    if not total.any():
        return stats.Estimate(0.0)
    # Reruns can cost more than was saved: an unseen problem may lose as much as the worst one did.
    worst = min(0, (saved[total > 0] / total[total > 0]).min())
    return stats.Estimate(*map(float, stats.clustered_ratios(saved, total, (worst, 1))))
