"""Accuracy against tokens spent, for each live monitor and for cheap policies at its budget.

With t the tokens of an unstopped rollout and B the monitor's mean spend, follow-ups included:

- `none` lets every rollout finish.
- `cap` cuts them all at the c for which mean(min(t, c)) = B.
- `random` drops a share 1 - B / mean(t) of them, in expectation, before their first token. No
  blind policy saves as much and loses fewer answers in proportion.

A stopped rollout is wrong unless a rerun replaces it. A gain's interval resamples problems, and
finds the cap and the share anew in each draw.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.frames import Row
from satdyn.analysis.policies.cases import CORRECT, first_reruns
from satdyn.tasks.contract import Origin

MONITOR, NONE, CAP, RANDOM = "monitor", "none", "cap", "random"
BASELINES = (NONE, CAP, RANDOM)

_COLUMNS = (
    *("model", "monitor", "on_flag", "arm", "policy", "n", "n_problems", "n_flagged", "n_fitted"),
    *("accuracy", "low", "high", "tokens", "unit", "cap"),
    *frames.with_interval("saved", "gain"),
    "retraced",
)
# Rollouts that agree in these were asked for with the same seed.
_REQUEST = ["problem_id", "condition", "sample", "seed"]


def analyse(corpus: Corpus, options: Options) -> Findings:
    """In a row, `tokens` is a mean per rollout, and `gain` the monitor's accuracy less its own."""
    watched, reruns = corpus.of_origin(Origin.MONITORED), first_reruns(corpus)
    rows: list[Row] = []
    gaps: list[Gap] = []
    for key, group in frames.cells(watched, "model", "monitor", "on_flag"):
        evaluation = _Evaluation(key, group, corpus.originals, reruns)
        rows += evaluation.rows(stats.rng_for(options.seed, "monitors", key))
        gaps += evaluation.gaps
    return Findings(results={"monitors": frames.table(rows, _COLUMNS)}, gaps=gaps)


class _Evaluation:
    """One model's rollouts under one monitor, each beside the same rollout left unstopped."""

    def __init__(
        self, key: Row, watched: pd.DataFrame, originals: pd.DataFrame, reruns: pd.DataFrame
    ) -> None:
        self.gaps: list[Gap] = []
        self._key: Row = key | {"n_fitted": int(watched["monitor_fitted"].sum())}
        self._watched = watched[~watched["monitor_fitted"]].reset_index(drop=True)
        self._unstopped: pd.DataFrame | None = self._watched
        if self._watched.empty:
            self._add_gap(
                "rollouts on unfitted problems", "Run it on problems that did not fit it."
            )
        elif (self._watched["finish_reason"] == "abort").any():
            self._pair(originals[originals["model"] == key["model"]])
        flagged = self._watched.loc[self._watched["flagged"], "rollout_id"]
        self._reruns = reruns[reruns["parent_id"].isin(flagged)]
        used = (self._watched, self._unstopped, self._reruns)
        counted = all(rows["n_tokens"].notna().all() for rows in used if rows is not None)
        self._unit = "tokens" if counted else "words"

    def _add_gap(self, lacks: str, remedy: str) -> None:
        lacks = f"{lacks}, to score the monitor {self._key['monitor']}"
        self.gaps.append(Gap("monitors", self._key["model"], lacks, remedy))

    def _pair(self, originals: pd.DataFrame) -> None:
        """Take every baseline from the unmonitored twin, not only those of stopped rollouts.

        Otherwise a twin that diverged would replace a likely failure by an average rollout.
        """
        twins = self._watched[_REQUEST].merge(originals.drop_duplicates(_REQUEST), how="left")
        found = twins["rollout_id"].notna()
        if not found.all():
            self._add_gap(
                f"the unmonitored twins of {(~found).sum():,} of {len(found):,} rollouts",
                "Repeat its `python -m satdyn.run` command without monitor=, or with on_flag=log.",
            )
        if found.any():
            self._watched, self._unstopped = self._watched[found], twins[found]
        else:
            self._unstopped = None

    def rows(self, rng: np.random.Generator) -> Iterator[Row]:
        watched, unstopped = self._watched, self._unstopped
        if watched.empty:
            return
        groups = stats.codes(watched["group"])
        shared = self._key | {
            "n": len(watched),
            "n_problems": int(groups.max()) + 1,
            "n_flagged": int(watched["flagged"].sum()),
            "unit": self._unit,
            "retraced": self._retraced(),
        }
        for arm, right, spent in self._monitored():
            if unstopped is None:
                found = [_figures(MONITOR, right, spent, groups)]
            else:
                found = _compare(right, spent, *self._measures(unstopped), groups, rng)
            yield from (shared | {"arm": arm} | row for row in found)

    def _measures(self, rollouts: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        right = (rollouts["outcome"] == CORRECT).to_numpy(dtype=float)
        return right, rollouts[f"n_{self._unit}"].to_numpy(dtype=float)

    def _monitored(self) -> Iterator[tuple[str | None, np.ndarray, np.ndarray]]:
        """Each rollout's correctness and cost under the monitor alone, and then with each arm."""
        watched = self._watched
        right, spent = self._measures(watched)
        flagged = watched["flagged"].to_numpy()
        if self._key["on_flag"] == "log":
            # A flag on the last words comes too late to stop anything.
            stopped = flagged & (watched["flag_words"] < watched["n_words"]).to_numpy()
            # Tokens are taken to be spread evenly over the characters.
            part = (watched["flag_chars"] / watched["n_chars"]).to_numpy()
            until_flag = spent * part if self._unit == "tokens" else watched["flag_words"]
            right, spent = np.where(stopped, 0, right), np.where(stopped, until_flag, spent)
        yield None, right, spent
        for key, reruns in frames.cells(self._reruns, "arm"):
            each = pd.DataFrame(np.column_stack(self._measures(reruns)), index=reruns["parent_id"])
            after, extra = each.groupby(level=0).mean().reindex(watched["rollout_id"]).T.to_numpy()
            if missing := int(np.isnan(after[flagged]).sum()):
                self._add_gap(
                    f"a rerun under {key['arm']} for {missing:,} of {flagged.sum():,} flags",
                    "Run `python -m satdyn.intervene trigger=monitor` with that arm.",
                )
            else:
                yield key["arm"], np.where(flagged, after, right), spent + np.nan_to_num(extra)

    def _retraced(self) -> float:
        """The share of unflagged rollouts whose twin is as long: 1 where seeds fix the text."""
        if self._unstopped is None or self._unstopped is self._watched:
            return np.nan
        same = self._watched["n_chars"] == self._unstopped["n_chars"]
        return same[~self._watched["flagged"]].mean()


def _figures(policy: str, right: np.ndarray, spent: np.ndarray, groups: np.ndarray) -> Row:
    return {"policy": policy, "tokens": spent.mean()} | stats.share(right, groups).named("accuracy")


def _compare(
    right: np.ndarray,
    spent: np.ndarray,
    free_right: np.ndarray,
    free_spent: np.ndarray,
    groups: np.ndarray,
    rng: np.random.Generator,
) -> list[Row]:
    """Rows for the monitor and the baselines. The `free_` arrays are of unstopped rollouts."""
    order = np.argsort(free_spent, kind="stable")
    right, spent, free_right, free_spent, groups = (
        values[order] for values in (right, spent, free_right, free_spent, groups)
    )

    def evaluate(weights: np.ndarray) -> tuple[float, float, list[float]]:
        """The cap, the share of tokens kept, and the gains under these weights."""
        budget, total = weights @ spent, weights @ free_spent
        kept = budget / total if total else 1.0
        cap = _cap(free_spent, weights, budget)
        free = weights @ free_right
        baselines = (free, weights @ (free_right * (free_spent <= cap)), free * min(kept, 1))
        gains = [(weights @ right - baseline) / weights.sum() for baseline in baselines]
        return cap, min(kept, 1), gains

    cap, kept, values = evaluate(np.ones(len(groups)))
    n_groups, gains = groups.max() + 1, [stats.Estimate(value) for value in values]
    if n_groups >= stats.MIN_PROBLEMS:
        bounds = stats.bootstrap(
            lambda draws: [evaluate(counts[groups])[2] for counts in draws], n_groups, rng
        )
        gains = [
            stats.expanded(gain, stats.kish_size(groups), stats.DIFFERENCE_OF_SHARES)
            for gain in map(stats.Estimate, values, *bounds)
        ]
    saved = _saved(spent, free_spent, groups)
    rows = [
        _figures(NONE, free_right, free_spent, groups),
        _figures(CAP, free_right * (free_spent <= cap), np.minimum(free_spent, cap), groups)
        | {"cap": cap if np.isfinite(cap) else np.nan},
        _figures(RANDOM, free_right * kept, free_spent * kept, groups),
    ]
    return [
        _figures(MONITOR, right, spent, groups) | saved.prefixed("saved"),
        *(row | gain.prefixed("gain") for row, gain in zip(rows, gains, strict=True)),
    ]


def _saved(spent: np.ndarray, free_spent: np.ndarray, groups: np.ndarray) -> stats.Estimate:
    """The share of the unstopped rollouts' cost that was not spent."""
    saved, total = (np.bincount(groups, values) for values in (free_spent - spent, free_spent))
    if not total.any():
        return stats.Estimate(0.0)
    # Reruns can cost more than was saved: an unseen problem may lose as much as the worst one did.
    worst = min(0, (saved[total > 0] / total[total > 0]).min())
    return stats.Estimate(*map(float, stats.clustered_ratios(saved, total, (worst, 1))))


def _cap(lengths: np.ndarray, weights: np.ndarray, budget: float) -> float:
    """The c for which Σ weight · min(length, c) = budget, given lengths in ascending order."""
    finished = np.cumsum(weights * lengths)
    if budget >= finished[-1]:
        return np.inf
    running = weights.sum() - np.cumsum(weights)
    # The first rollout that the budget cannot let finish.
    cut = np.searchsorted(finished + running * lengths, budget, side="right")
    return (budget - finished[cut] + weights[cut] * lengths[cut]) / (running[cut] + weights[cut])
