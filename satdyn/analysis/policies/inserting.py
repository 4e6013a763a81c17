"""What a monitor that inserts must beat: no monitor, a bare doubt, and starting again.

Two policies seldom spend the same. To compare them at equal tokens, the dearer one drops rollouts
at random until it spends as little as the other. With accuracies a and mean costs t:

    equal_gain = a · min(1, t' / t) − a' · min(1, t / t')
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis.frames import Row
from satdyn.analysis.policies.watched import (
    NONE,
    REQUEST,
    RESTART,
    Measures,
    Watched,
    figures,
    own_row,
)
from satdyn.tasks.inserts import DOUBT


def rows(
    watched: Watched, originals: pd.DataFrame, monitored: pd.DataFrame, rng: np.random.Generator
) -> Iterator[Row]:
    """`originals` and `monitored` are all of the model's. Some of the latter may only doubt."""
    detector, insert = watched.rollouts[["monitor_key", "insert"]].iloc[0]
    doubted = monitored[(monitored["monitor_key"] == detector) & (monitored["insert"] == DOUBT)]
    watched.compare_with(originals, doubted)
    ours, n_inserts = watched.measures(watched.rollouts), int(watched.rollouts["n_inserts"].sum())
    free = watched.free()
    yield own_row(ours, free, watched.groups) | {"insert": insert, "n_inserts": n_inserts}

    rivals: list[tuple[str, str | None, Measures]] = [] if free is None else [(NONE, None, free)]
    if n_inserts and insert != DOUBT:
        rivals += [(DOUBT, None, theirs) for theirs in _doubts(watched, doubted)]
    if n_inserts:
        rivals += [(RESTART, arm, theirs) for arm, theirs in _restarts(watched, originals)]
    for policy, arm, theirs in rivals:
        yield {"arm": arm, "insert": insert} | _compare(policy, ours, theirs, watched.groups, rng)


def _doubts(watched: Watched, doubted: pd.DataFrame) -> Iterator[Measures]:
    theirs = watched.measures(watched.twins(doubted))
    if np.isnan(theirs.right).all():
        remedy = "Repeat its `python -m satdyn.run` command with insert=doubt."
        watched.add_gap("the same rollouts with a bare doubt", remedy)
    else:
        yield theirs


def _restarts(watched: Watched, originals: pd.DataFrame) -> list[tuple[str | None, Measures]]:
    """From another sample of the prompt, and from a rerun under each arm."""
    restarts: list[tuple[str | None, Measures]] = []
    fresh = _other_samples(watched, originals)
    if not (lacking := np.isnan(fresh.right)).all():
        right, spent = _restarted(watched, fresh)
        # Unflagged rollouts of a problem with no other sample go too, or they would flatter it.
        restarts.append((None, Measures(np.where(lacking, np.nan, right), spent)))
    restarts += [(arm, _restarted(watched, rerun)) for arm, rerun in watched.arms()]
    if not restarts:
        watched.add_gap(
            "a second unmonitored sample of each problem, as a fresh start",
            "Repeat its `python -m satdyn.run` command without monitor=, and with samples=2.",
        )
    return restarts


def _other_samples(watched: Watched, originals: pd.DataFrame) -> Measures:
    """The mean of the unmonitored samples of the same prompt, without the rollout's own twin."""
    right, spent = watched.measures(originals)
    values = originals[REQUEST].assign(right=right, spent=spent, n=1)

    def totals(keys: list[str]) -> pd.DataFrame:
        sums = values.groupby(keys, dropna=False)[["right", "spent", "n"]].sum().reset_index()
        return watched.rollouts[keys].merge(sums, how="left")[["right", "spent", "n"]].fillna(0)

    others = totals(REQUEST[:2]) - totals(REQUEST)
    n = others["n"].where(others["n"] > 0)
    return Measures((others["right"] / n).to_numpy(float), (others["spent"] / n).to_numpy(float))


def _restarted(watched: Watched, fresh: Measures) -> Measures:
    """Where the first insert was made, the rollout is given up for a fresh one."""
    rollouts = watched.rollouts
    own, stopped = watched.measures(rollouts), (rollouts["n_inserts"] > 0).to_numpy()
    lost = rollouts["n_tokens_to_insert" if watched.unit == "tokens" else "flag_words"]
    return Measures(
        np.where(stopped, fresh.right, own.right),
        np.where(stopped, lost.to_numpy(float) + fresh.spent, own.spent),
    )


def _compare(
    policy: str, ours: Measures, theirs: Measures, groups: np.ndarray, rng: np.random.Generator
) -> Row:
    """The rival's figures, and the monitor's gains over it, on the rollouts that both have."""
    both = ~np.isnan(theirs.right)
    columns = np.column_stack([*ours, *theirs, np.ones(len(both))])[both]
    right, _, their_right, their_spent, _ = columns.T
    group = stats.codes(groups[both])
    sums = stats.sum_by(group, columns)

    def equal_gain(counts: np.ndarray) -> np.ndarray:
        hits, cost, their_hits, their_cost, n = (counts @ sums).T
        ratio = np.maximum(their_cost, 1) / np.maximum(cost, 1)
        return (hits * np.minimum(1, ratio) - their_hits * np.minimum(1, 1 / ratio)) / n

    equal = stats.Estimate(float(equal_gain(np.ones(len(sums)))))
    if len(sums) >= stats.MIN_PROBLEMS:
        found = stats.Estimate(equal.value, *stats.bootstrap(equal_gain, len(sums), rng))
        equal = stats.expanded(found, stats.kish_size(group), stats.DIFFERENCE_OF_SHARES)
    gain = stats.mean_interval(right - their_right, group, stats.DIFFERENCE_OF_SHARES)
    return {
        "n": len(group),
        "n_problems": len(sums),
        **figures(policy, Measures(their_right, their_spent), group),
        **gain.prefixed("gain"),
        **equal.prefixed("equal_gain"),
    }
