"""Score every filter against dropping at random (The Shape of Overthinking, section 5)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr
from scipy.stats import hypergeom

from satdyn import stats
from satdyn.analysis.bursts.results import Rows
from satdyn.analysis.bursts.retained_accuracy import Questions
from satdyn.analysis.bursts.traces import Traces

LIMITS = (2000, 5000, 8000, 10000, 12000, 16000)
# A curve has every cutoff, or where there are more, those nearest this many even steps.
CURVE_STEPS = 50
# The folds' fits share their data, so a held-out AUROC varies more than that of a fixed score.
_REFITTING = 3.0


@dataclass(frozen=True)
class Applied:
    """What a filter did."""

    name: str
    # Where a dropped trace stops. None: it is dropped once complete, which saves no words.
    depth: int | None
    # The traces that it ranks. The arrays below have a value for each of them.
    rows: np.ndarray
    # Higher is dropped sooner. None where there is no ranking.
    rank: np.ndarray | None
    droppable: np.ndarray
    dropped: np.ndarray


def baselines(traces: Traces) -> Iterator[Applied]:
    """No filter, and the hard cutoffs, which keep a trace of at most `depth` words."""
    rows, everything = np.arange(len(traces)), np.ones(len(traces), dtype=bool)
    yield Applied("none", None, rows, None, ~everything, ~everything)
    for limit in LIMITS:
        yield Applied("hard_cutoff", limit, rows, traces.words, everything, traces.words > limit)


def evaluate(
    applied: Sequence[Applied], traces: Traces, questions: Questions, rng: np.random.Generator
) -> list[Rows]:
    """One row for each filter. All intervals use the same resamples."""
    group = np.empty(len(questions.accuracy), dtype=int)
    group[traces.question] = traces.group
    rows, retained = [], []
    for one in applied:
        dropped = np.zeros(len(traces), dtype=bool)
        dropped[one.rows] = one.dropped
        accuracy, kept = questions.retained(dropped)
        unspent = 0 if one.depth is None else (traces.words[dropped] - one.depth).sum()
        retained.append(accuracy)
        rows.append(
            {
                "filter": one.name,
                "depth": one.depth,
                "n_questions": len(accuracy),
                "n_traces": len(traces),
                "n_scored": len(one.rows),
                "n_dropped": dropped.sum(),
                "accuracy_per_question": accuracy.mean(),
                "accuracy_pooled": questions.correct[~dropped].mean() if kept.any() else np.nan,
                "accuracy_random_within": (questions.accuracy * (kept > 0)).mean(),
                "drop": dropped.mean(),
                "words_saved": unspent / max(traces.words.sum(), 1),
                **_against_random(dropped, questions, group),
                **_aurocs(one, traces),
            }
        )
    lows, highs = stats.bootstrap_ratios(
        stats.sum_by(group, np.column_stack(retained)), np.bincount(group)[:, None], rng
    )
    corrected = stats.holm(np.array([row["p"] for row in rows]))
    return [
        row | {"low": low, "high": high, "p_holm": p_holm}
        for row, low, high, p_holm in zip(rows, lows, highs, corrected, strict=True)
    ]


def _against_random(dropped: np.ndarray, questions: Questions, group: np.ndarray) -> Rows:
    """The gain in accuracy per question over dropping as many traces at random.

    Its error is summed by group, and includes that of the number dropped, which sets the
    baseline. `p` is one-sided. A t test on a handful of dropped traces is too sure, so `p` is
    never less than the exact chance that random dropping catches as many wrong traces.
    """
    n, k = len(dropped), int(dropped.sum())
    at_random = questions.at_random(k)
    accuracy, kept = questions.retained(dropped)
    gains = accuracy - at_random
    row = {"accuracy_random": at_random.mean(), "gain": gains.mean(), "p": np.nan}
    n_groups = group.max() + 1
    if k in (0, n) or n_groups < 2 or questions.correct.all() or not questions.correct.any():
        return row
    fewer, more = questions.mean_at_random(np.array([k - 1, k + 1]))
    excess = questions.n_traces * (1 - k / n) - kept
    parts = np.bincount(group, (gains - gains.mean()) / len(gains) - (more - fewer) / 2 * excess)
    se = stats.cluster_se(parts, n_groups)
    row |= stats.t_interval(gains.mean(), se, n_groups - 1).prefixed("gain")
    t = gains.mean() / max(float(se), 1e-12)
    wrong = ~questions.correct
    exact = hypergeom.sf((dropped & wrong).sum() - 1, n, wrong.sum(), k)
    return row | {"p": max(stdtr(n_groups - 1, -t), exact)}


def _aurocs(one: Applied, traces: Traces) -> Rows:
    if one.rank is None:
        return {}
    wrong = traces.wrong[one.rows]
    inflation = 1.0 if one.name == "hard_cutoff" else _REFITTING
    pooled = stats.auroc(one.rank, wrong, traces.group[one.rows], inflation=inflation)
    within = stats.auroc_within(one.rank, wrong, traces.question[one.rows], inflation=inflation)
    names = ("auroc", "auroc_low", "auroc_high", "auroc_within", "within_low", "within_high")
    return dict(zip(names, (*pooled, *within), strict=True))


def curves(applied: Sequence[Applied], traces: Traces, questions: Questions) -> Iterator[Rows]:
    """Accuracy as ever more traces go, from the highest rank down, ties together.

    The hard cutoffs share one curve, without a depth, along which the limit falls.
    """
    for one in applied:
        hard = one.name == "hard_cutoff"
        if one.rank is None or (hard and one.depth != LIMITS[0]):
            continue
        rank = one.rank[one.droppable]
        falling = np.argsort(-rank, kind="stable")
        order = one.rows[one.droppable][falling]
        k = _steps(rank[falling])
        words, correct, change = (
            np.r_[0, np.cumsum(values)][k]
            for values in (
                traces.words[order],
                ~traces.wrong[order],
                questions.changes(order[None]),
            )
        )
        stop = np.r_[traces.words[order], 0][k] if hard else one.depth
        unspent = np.zeros(len(k)) if stop is None else words - k * stop
        kept = np.where(k < len(traces), len(traces) - k, np.nan)
        accuracy = questions.accuracy.mean() + change / len(questions.accuracy)
        yield {
            "filter": one.name,
            "depth": None if hard else one.depth,
            "drop": k / len(traces),
            "accuracy_per_question": np.clip(accuracy.round(12), 0, 1),
            "accuracy_pooled": (questions.n_correct.sum() - correct) / kept,
            "accuracy_random": questions.mean_at_random(k),
            "words_saved": unspent / max(traces.words.sum(), 1),
        }


def _steps(falling: np.ndarray) -> np.ndarray:
    """The numbers of traces that a cutoff can drop, thinned to `CURVE_STEPS`."""
    steps = np.unique(np.r_[0, np.flatnonzero(np.diff(falling)) + 1, len(falling)])
    if len(steps) <= CURVE_STEPS + 1:
        return steps
    return np.unique(steps[steps.searchsorted(np.linspace(0, len(falling), CURVE_STEPS + 1))])
