"""What a monitor that stops rollouts must beat: blind policies with its budget.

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

from satdyn import stats
from satdyn.analysis.frames import Row
from satdyn.analysis.policies.watched import CAP, NONE, RANDOM, Measures, Watched, figures, own_row


def rows(watched: Watched, rng: np.random.Generator) -> Iterator[Row]:
    free, groups = watched.free(), watched.groups
    for arm, ours in _monitored(watched):
        found = [own_row(ours, free, groups)]
        if free is not None:
            found += baselines(ours, free, groups, rng)
        yield from ({"arm": arm} | row for row in found)


def _monitored(watched: Watched) -> Iterator[tuple[str | None, Measures]]:
    """Each rollout's correctness and cost under the monitor alone, and then with each arm."""
    rollouts, flagged = watched.rollouts, watched.flagged
    right, spent = watched.measures(rollouts)
    if watched.key["on_flag"] == "log":
        # A flag on the last words comes too late to stop anything.
        stopped = flagged & (rollouts["flag_words"] < rollouts["n_words"]).to_numpy()
        # Tokens are taken to be spread evenly over the characters.
        part = (rollouts["flag_chars"] / rollouts["n_chars"]).to_numpy()
        until_flag = spent * part if watched.unit == "tokens" else rollouts["flag_words"]
        right, spent = np.where(stopped, 0, right), np.where(stopped, until_flag, spent)
    yield None, Measures(right, spent)
    for arm, (after, extra) in watched.arms():
        yield arm, Measures(np.where(flagged, after, right), spent + np.nan_to_num(extra))


def baselines(
    ours: Measures, free: Measures, groups: np.ndarray, rng: np.random.Generator
) -> list[Row]:
    """`free` are the same rollouts, unstopped."""
    order = np.argsort(free.spent, kind="stable")
    right, spent, free_right, free_spent, groups = (each[order] for each in (*ours, *free, groups))

    def evaluate(weights: np.ndarray) -> tuple[float, float, list[float]]:
        """The cap, the share of tokens kept, and the gains under these weights."""
        budget, total = weights @ spent, weights @ free_spent
        kept = min(budget / total, 1) if total else 1.0
        cap, hits = _cap(free_spent, weights, budget), weights @ free_right
        rivals = (hits, weights @ (free_right * (free_spent <= cap)), hits * kept)
        return cap, kept, [(weights @ right - rival) / weights.sum() for rival in rivals]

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
    capped = Measures(free_right * (free_spent <= cap), np.minimum(free_spent, cap))
    found = [
        figures(NONE, Measures(free_right, free_spent), groups),
        figures(CAP, capped, groups) | {"cap": cap if np.isfinite(cap) else np.nan},
        figures(RANDOM, Measures(free_right * kept, free_spent * kept), groups),
    ]
    return [row | gain.prefixed("gain") for row, gain in zip(found, gains, strict=True)]


def _cap(lengths: np.ndarray, weights: np.ndarray, budget: float) -> float:
    """The c for which Σ weight · min(length, c) = budget, given lengths in ascending order."""
    finished = np.cumsum(weights * lengths)
    if budget >= finished[-1]:
        return np.inf
    running = weights.sum() - np.cumsum(weights)
    # The first rollout that the budget cannot let finish.
    cut = np.searchsorted(finished + running * lengths, budget, side="right")
    return (budget - finished[cut] + weights[cut] * lengths[cut]) / (running[cut] + weights[cut])
