"""Accuracy against tokens spent, for each live monitor and for cheap policies at its budget.

With t the tokens of an unstopped rollout and B the monitor's mean spend, follow-ups included:

- `none` lets every rollout finish.
- `cap` cuts them all at the c for which mean(min(t, c)) = B.
- `random` drops a share 1 - B / mean(t) of them, in expectation, before their first token. No
  blind policy saves as much and loses fewer answers in proportion.

A stopped rollout is wrong unless a rerun replaces it. A gain's interval resamples problems, and
finds the cap and the share anew in each draw.

A monitor that inserts stops nothing for good. Its baselines are those of `rivals`.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.frames import Row
from satdyn.analysis.policies import rivals
from satdyn.analysis.policies.cases import first_reruns
from satdyn.analysis.policies.rivals import Measures
from satdyn.tasks.contract import Origin
from satdyn.tasks.inserts import DOUBT

MONITOR, NONE, CAP, RANDOM, RESTART = "monitor", "none", "cap", "random", "restart"

_COLUMNS = (
    *("model", "monitor", "on_flag", "arm", "policy", "n", "n_problems", "n_flagged", "n_fitted"),
    *("accuracy", "low", "high", "tokens", "unit", "cap"),
    *frames.with_interval("saved", "gain"),
    *("retraced", "insert", "n_inserts", *frames.with_interval("equal_gain", "false_alarm")),
)


def analyse(corpus: Corpus, options: Options) -> Findings:
    """In a row, `tokens` is a mean per rollout, and `gain` the monitor's accuracy less its own."""
    watched, reruns = corpus.of_origin(Origin.MONITORED), first_reruns(corpus)
    rows: list[Row] = []
    gaps: list[Gap] = []
    for key, group in frames.cells(watched, "model", "monitor", "on_flag"):
        evaluation = (
            _Inserting(key, group, corpus.originals, reruns, watched)
            if key["on_flag"] == "insert"
            else _Evaluation(key, group, corpus.originals, reruns)
        )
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
        elif self._acted().any():
            self._pair(originals[originals["model"] == key["model"]])
        flagged = self._watched.loc[self._watched["flagged"], "rollout_id"]
        self._reruns = reruns[reruns["parent_id"].isin(flagged)]
        used = (self._watched, self._unstopped, self._reruns)
        counted = all(rows["n_tokens"].notna().all() for rows in used if rows is not None)
        self._unit = "tokens" if counted else "words"

    def _acted(self) -> pd.Series:
        """Which rollouts the monitor changed."""
        return self._watched["finish_reason"] == "abort"

    def _add_gap(self, lacks: str, remedy: str) -> None:
        lacks = f"{lacks}, to score the monitor {self._key['monitor']}"
        self.gaps.append(Gap("monitors", self._key["model"], lacks, remedy))

    def _pair(self, originals: pd.DataFrame) -> None:
        """Take every baseline from the unmonitored twin, not only those of stopped rollouts.

        Otherwise a twin that diverged would replace a likely failure by an average rollout.
        """
        twins = rivals.twins(self._watched, originals)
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
        watched = self._watched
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
        if self._unstopped is not None:
            sound = self._measures(self._unstopped).right == 1
            flagged = watched["flagged"].to_numpy()
            shared |= stats.share(flagged[sound], groups[sound]).prefixed("false_alarm")
        yield from (shared | row for row in self._policies(groups, rng))

    def _policies(self, groups: np.ndarray, rng: np.random.Generator) -> Iterator[Row]:
        for arm, right, spent in self._monitored():
            if self._unstopped is None:
                found = [_figures(MONITOR, right, spent, groups)]
            else:
                found = _compare(right, spent, *self._measures(self._unstopped), groups, rng)
            yield from ({"arm": arm} | row for row in found)

    def _measures(self, rollouts: pd.DataFrame) -> Measures:
        return rivals.measures(rollouts, self._unit)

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
        for arm, (after, extra) in self._arms():
            yield arm, np.where(flagged, after, right), spent + np.nan_to_num(extra)

    def _arms(self) -> Iterator[tuple[str, Measures]]:
        """The mean rerun of each rollout, under each arm that has rerun all the flagged ones."""
        watched = self._watched
        flagged = watched["flagged"].to_numpy()
        for key, reruns in frames.cells(self._reruns, "arm"):
            each = pd.DataFrame(np.column_stack(self._measures(reruns)), index=reruns["parent_id"])
            after, extra = each.groupby(level=0).mean().reindex(watched["rollout_id"]).T.to_numpy()
            if missing := int(np.isnan(after[flagged]).sum()):
                self._add_gap(
                    f"a rerun under {key['arm']} for {missing:,} of {flagged.sum():,} flags",
                    "Run `python -m satdyn.intervene trigger=monitor` with that arm.",
                )
            else:
                yield key["arm"], Measures(after, extra)

    def _retraced(self) -> float:
        """The share of unflagged rollouts whose twin is as long: 1 where seeds fix the text."""
        if self._unstopped is None or self._unstopped is self._watched:
            return np.nan
        same = self._watched["n_chars"] == self._unstopped["n_chars"]
        return same[~self._watched["flagged"]].mean()


class _Inserting(_Evaluation):
    """`monitored` are the rollouts of all monitors, among which are those that only doubt."""

    def __init__(
        self,
        key: Row,
        watched: pd.DataFrame,
        originals: pd.DataFrame,
        reruns: pd.DataFrame,
        monitored: pd.DataFrame,
    ) -> None:
        detector, insert = watched[["monitor_key", "insert"]].iloc[0]
        super().__init__(key | {"insert": insert}, watched, originals, reruns)
        self._originals = originals[originals["model"] == key["model"]]
        alike = (monitored["model"] == key["model"]) & (monitored["monitor_key"] == detector)
        self._doubted = monitored[alike & (monitored["insert"] == DOUBT)]
        if any(rows["n_tokens"].isna().any() for rows in (self._originals, self._doubted)):
            self._unit = "words"

    def _acted(self) -> pd.Series:
        return self._watched["n_inserts"] > 0

    def _policies(self, groups: np.ndarray, rng: np.random.Generator) -> Iterator[Row]:
        ours, n_inserts = self._measures(self._watched), int(self._watched["n_inserts"].sum())
        own = _figures(MONITOR, *ours, groups) | {"n_inserts": n_inserts}
        if self._unstopped is not None:
            free = self._measures(self._unstopped)
            own |= _saved(ours.spent, free.spent, groups).prefixed("saved")
        yield own
        for policy, arm, theirs in self._rivals():
            yield {"policy": policy, "arm": arm} | rivals.compare(ours, theirs, groups, rng)

    def _rivals(self) -> Iterator[tuple[str, str | None, Measures]]:
        watched, unit = self._watched, self._unit
        if self._unstopped is not None:
            yield NONE, None, self._measures(self._unstopped)
        if not self._acted().any():
            return
        doubted = self._measures(rivals.twins(watched, self._doubted))
        if np.isnan(doubted.right).all():
            remedy = "Repeat its `python -m satdyn.run` command with insert=doubt."
            self._add_gap("the same rollouts with a bare doubt", remedy)
        elif self._key["insert"] != DOUBT:
            yield DOUBT, None, doubted
        fresh = rivals.other_samples(watched, self._originals, unit)
        restarts: list[tuple[str | None, Measures]]
        restarts = [(arm, rivals.restarted(watched, rerun, unit)) for arm, rerun in self._arms()]
        if not (lacking := np.isnan(fresh.right)).all():
            right, spent = rivals.restarted(watched, fresh, unit)
            # Unflagged rollouts of a problem with no other sample go too, or they would flatter it.
            restarts.insert(0, (None, Measures(np.where(lacking, np.nan, right), spent)))
        if not restarts:
            self._add_gap(
                "a second unmonitored sample of each problem, as a fresh start",
                "Repeat its `python -m satdyn.run` command without monitor=, and with samples=2.",
            )
        yield from ((RESTART, arm, theirs) for arm, theirs in restarts)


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
