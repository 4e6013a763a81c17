"""Which rollouts the viewer embeds, and which it shows side by side."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import pandas as pd

from satdyn.hashing import digest
from satdyn.report.viewer.options import ViewerOptions
from satdyn.tasks.contract import Origin, Outcome

_STRATA = ["task", "model", "stratum", "condition", "outcome", "monitor"]
COLUMNS = [
    *("rollout_id", "source_id", "problem_id", "origin", "parent_id", "has_dynamics"),
    *("branch_at", "insert", *_STRATA),
]
# The branches that come with their parent. The others wait until all else is in.
_MOST_BRANCHES = 24
# From the closest match for a failed rollout to the loosest.
_MATCHES = (
    ["task", "problem_id", "model", "condition"],
    ["task", "problem_id", "model"],
    ["task", "problem_id"],
)


class Sample:
    """A seeded order of rollouts, any beginning of which is a stratified sample."""

    def __init__(self, rollouts: pd.DataFrame, options: ViewerOptions, seed: int) -> None:
        draws = rollouts["rollout_id"].map(lambda key: digest(seed, key))
        self._rollouts = rollouts = rollouts.assign(draw=draws).sort_values("draw")
        self._options = options
        self._matches = _matches(rollouts)
        reruns = rollouts[rollouts["origin"] == Origin.RERUN].sort_values(
            "condition", kind="stable"
        )
        self._parents = dict(zip(reruns["rollout_id"], reruns["parent_id"], strict=True))
        self._reruns: dict[str, list[str]] = defaultdict(list)
        for rerun, parent in self._parents.items():
            self._reruns[parent].append(rerun)
        self._branches: dict[str, list[str]] = defaultdict(list)
        for branch, parent in _branches(rollouts):
            self._parents[branch] = parent
            self._branches[parent].append(branch)

        ids = list(options.ids)
        named = rollouts[rollouts["rollout_id"].isin(ids) | rollouts["source_id"].isin(ids)]
        # The rollouts of `viewer.ids`, with their companions.
        self.named = list(dict.fromkeys(self._with_companions(named["rollout_id"])))
        self.unknown = sorted(set(ids) - set(named["rollout_id"]) - set(named["source_id"]))

    def order(self) -> list[str]:
        """One rollout from each stratum in turn, each followed by its companions."""
        rows = self._rollouts
        for key, wanted in self._options.aims().items():
            columns = ["stratum", "level"] if key == "level" else [key]
            rows = rows[rows[columns].astype("str").isin(list(map(str, wanted))).any(axis=1)]
        is_branch = rows["origin"] == Origin.BRANCH
        rows, branches = rows[~is_branch], rows.loc[is_branch, "rollout_id"]
        rows = rows.assign(round=rows.groupby(_STRATA, dropna=False).cumcount())
        # Where even the first round does not fit, every model and outcome still has a turn.
        rows = rows.assign(turn=rows.groupby(["round", "task", "model", "outcome"]).cumcount())
        drawn = rows.sort_values(["round", "turn", "draw"])["rollout_id"]
        return list(dict.fromkeys([*self.named, *self._with_companions([*drawn, *branches])]))

    def companions(self, rollout_id: str) -> dict[str, list[str]]:
        """The rollouts to show beside one, by what they are to it."""
        parent = self._parents.get(rollout_id)
        reruns = self._reruns.get(parent, []) if parent else []
        siblings = reruns if rollout_id in reruns else []
        match = self._matches.get(rollout_id)
        return {
            "parent": [parent] if parent else [],
            "rerun": self._reruns.get(rollout_id, []),
            "sibling": [other for other in siblings if other != rollout_id],
            "branch": self._branches.get(rollout_id, []),
            "match": [match] if match else [],
        }

    def _with_companions(self, rollout_ids: Iterable[str]) -> Iterator[str]:
        known = set(self._rollouts["rollout_id"])
        for rollout_id in rollout_ids:
            yield rollout_id
            for relation, others in self.companions(rollout_id).items():
                kept = others[:_MOST_BRANCHES] if relation == "branch" else others
                yield from (other for other in kept if other in known)


def _branches(rollouts: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Each with its parent, in an order that gives every place, insert and outcome a turn."""
    rows = rollouts[rollouts["origin"] == Origin.BRANCH]
    if len(rows):
        place = ["parent_id", "branch_at", "insert"]
        rows = rows.assign(round=rows.groupby([*place, "outcome"]).cumcount())
        rows = rows.sort_values("round", kind="stable")
        rows = rows.assign(turn=rows.groupby(place).cumcount()).sort_values(["turn", *place])
        yield from zip(rows["rollout_id"], rows["parent_id"], strict=True)


def _matches(rollouts: pd.DataFrame) -> dict[str, str]:
    """For each rollout that failed, a correct first attempt at the same problem."""
    is_correct = rollouts["outcome"] == Outcome.CORRECT.value
    correct = rollouts[is_correct & rollouts["origin"].isin([Origin.ORIGINAL, Origin.MONITORED])]
    # One that shows its reasoning is the more instructive.
    correct = correct.sort_values("has_dynamics", ascending=False, kind="stable")
    found: dict[str, str] = {}
    for keys in reversed(_MATCHES):
        first = correct.drop_duplicates(keys)[[*keys, "rollout_id"]]
        pairs = rollouts[~is_correct].merge(first, on=keys, suffixes=("", "_match"))
        found.update(zip(pairs["rollout_id"], pairs["rollout_id_match"], strict=True))
    return found
