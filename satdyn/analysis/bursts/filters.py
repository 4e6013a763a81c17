"""Score every filter against dropping at random (The Shape of Overthinking, section 5)."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import stdtr
from scipy.stats import hypergeom

from satdyn import stats
from satdyn.analysis import difficulty
from satdyn.analysis.bursts.features import Filter
from satdyn.analysis.bursts.holdout import Decisions
from satdyn.analysis.bursts.results import Rows, with_holm
from satdyn.analysis.bursts.retained_accuracy import Questions
from satdyn.analysis.bursts.traces import Traces

LIMITS = (2000, 5000, 8000, 10000, 12000, 16000)
# A curve has every cutoff, or where there are more, those nearest this many even steps.
CURVE_STEPS = 50
# The folds' fits share their data, so a held-out AUROC varies more than that of a fixed score.
_INFLATION = 3.0


def baselines(traces: Traces) -> Iterator[Decisions]:
    """No filter, and the hard cutoffs, which keep a trace of at most `depth` words."""
    rows, everything, words = np.arange(len(traces)), np.ones(len(traces), dtype=bool), traces.words
    yield Decisions(Filter("none", None, rows, ~everything), words, words, ~everything)
    for limit in LIMITS:
        yield Decisions(Filter("hard_cutoff", limit, rows, everything), words, words, words > limit)


class Filtered:
    """Which traces each filter dropped, by its name and depth, and its paired gains."""

    def __init__(self, traces: Traces, applied: Sequence[Decisions]) -> None:
        self.traces = traces
        self.dropped: dict[tuple[str, int | None], np.ndarray] = {}
        for spec, _, _, dropped in applied:
            self.dropped[spec.name, spec.depth] = np.zeros(len(traces), dtype=bool)
            self.dropped[spec.name, spec.depth][spec.rows] = dropped
        # Each question's group.
        self.group = np.empty(len(traces.questions.accuracy), dtype=int)
        self.group[traces.question] = traces.group

    def gain_within(self, name: str, depth: int | None) -> stats.Estimate:
        """In accuracy per question, over dropping as many of each question's traces at random."""
        questions = self.traces.questions
        accuracy, kept = questions.retained(self.dropped[name, depth])
        return self._paired(accuracy, questions.accuracy * (kept > 0))

    def over_cutoff(self, name: str, depth: int | None, limit: int) -> stats.Estimate:
        """In accuracy per question, over the hard cutoff at `limit` words."""
        ours, theirs = (
            self.traces.questions.retained(self.dropped[each])[0]
            for each in ((name, depth), ("hard_cutoff", limit))
        )
        return self._paired(ours, theirs)

    def _paired(self, ours: np.ndarray, theirs: np.ndarray) -> stats.Estimate:
        gains = stats.subtract(ours, theirs)
        return stats.mean_interval(gains, self.group, stats.DIFFERENCE_OF_SHARES)


def evaluate(applied: Sequence[Decisions], traces: Traces) -> list[Rows]:
    """One row for each filter."""
    filtered = Filtered(traces, applied)
    questions, group = traces.questions, filtered.group
    rows = []
    for decisions in applied:
        spec = decisions.filter
        dropped = filtered.dropped[spec.name, spec.depth]
        accuracy, kept = questions.retained(dropped)
        saved = 0 if spec.depth is None else (traces.words[dropped] - spec.depth).sum()
        row = {
            "filter": spec.name,
            "depth": spec.depth,
            "n_questions": len(accuracy),
            "n_traces": len(traces),
            "n_scored": len(spec.rows),
            "n_dropped": dropped.sum(),
            **stats.mean_interval(accuracy, group, stats.SHARE).named("accuracy_per_question"),
            "accuracy_pooled": questions.correct[~dropped].mean() if kept.any() else np.nan,
            "accuracy_random_within": (questions.accuracy * (kept > 0)).mean(),
            "drop": dropped.mean(),
            "words_saved": saved / max(traces.words.sum(), 1),
        }
        if spec.name != "none":
            row |= filtered.gain_within(spec.name, spec.depth).prefixed("gain_within")
        if spec.features and spec.depth is not None:
            row |= filtered.over_cutoff(spec.name, spec.depth, spec.depth).prefixed("over_cutoff")
        rows.append(row | _against_random(dropped, questions, group) | _aurocs(decisions, traces))
    return with_holm(rows)


def _against_random(dropped: np.ndarray, questions: Questions, group: np.ndarray) -> Rows:
    """The gain in accuracy per question over R(k), that of dropping k of the n traces at random.

    k is itself random, so one of the Q questions adds two terms to the error of the mean gain:

        (its gain − the mean gain) / Q  −  R′(k) · (its dropped traces − its traces · k / n)

    These are summed by `group`. `p` is one-sided. A t test on a handful of dropped traces is too
    sure, so `p` is never below the exact chance that random dropping catches as many wrong ones.
    """
    n, k, wrong = len(dropped), int(dropped.sum()), ~questions.correct
    one_fewer, at_random, one_more = questions.at_random(np.clip([k - 1, k, k + 1], 0, n))
    accuracy, kept = questions.retained(dropped)
    gains = accuracy - at_random
    gain, n_groups = gains.mean(), group.max() + 1
    row = {"accuracy_random": at_random.mean(), "gain": gain, "p": np.nan}
    if k in (0, n) or n_groups < 2 or wrong.all() or not wrong.any():
        return row
    slope = (one_more - one_fewer).mean() / 2
    excess_dropped = (questions.n_traces - kept) - questions.n_traces * k / n
    influence = np.bincount(group, (gains - gain) / len(gains) - slope * excess_dropped)
    se = np.sqrt(stats.cluster_variance(influence, n_groups))
    p_t = stdtr(n_groups - 1, -gain / max(se, 1e-12))
    p_exact = hypergeom.sf((dropped & wrong).sum() - 1, n, wrong.sum(), k)
    weights = np.bincount(group) / len(group)
    found = stats.influence_interval(gain, influence, weights, stats.DIFFERENCE_OF_SHARES)
    return row | found.prefixed("gain") | {"p": max(p_t, p_exact)}


def _aurocs(decisions: Decisions, traces: Traces) -> Rows:
    spec, rank = decisions.filter, decisions.rank
    if spec.name == "none":
        return {}
    wrong, inflation = traces.wrong[spec.rows], _INFLATION if spec.features else 1.0
    pooled = stats.auroc(rank, wrong, traces.group[spec.rows], inflation=inflation)
    within = stats.auroc_within(rank, wrong, traces.question[spec.rows], inflation=inflation)
    same_level = difficulty.auroc_same_level(rank, traces.keys.iloc[spec.rows], inflation)
    row = pooled.prefixed("auroc") | same_level | within.prefixed("auroc_within")
    return row | {"within_low": within.low, "within_high": within.high}


def curves(applied: Sequence[Decisions], traces: Traces) -> Iterator[Rows]:
    """The hard cutoffs share one curve, without a depth, along which the limit falls."""
    longest_first = np.argsort(-traces.words, kind="stable")
    # With k traces dropped, the limit is the length of the next.
    limits = np.append(traces.words[longest_first], 0)
    k = _steps(limits[:-1])
    yield {"filter": "hard_cutoff", "depth": None} | _curve(traces, longest_first, k, limits[k])
    for spec, _, ranks, _ in applied:
        if spec.features:
            rank = ranks[spec.droppable]
            falling = np.argsort(-rank, kind="stable")
            order, k = spec.rows[spec.droppable][falling], _steps(rank[falling])
            yield {"filter": spec.name, "depth": spec.depth} | _curve(traces, order, k, spec.depth)


def _curve(traces: Traces, order: np.ndarray, k: np.ndarray, stop: np.ndarray | int | None) -> Rows:
    """For each k, what is left when the first k traces of `order` are stopped at `stop` words."""

    def sum_of_first_k(values: np.ndarray) -> np.ndarray:
        return np.append(0, np.cumsum(values))[k]

    questions = traces.questions
    change = sum_of_first_k(questions.changes(order))
    accuracy = questions.accuracy.mean() + change / len(questions.accuracy)
    pooled = _pooled_accuracy(traces, order, k)
    saved = 0 if stop is None else sum_of_first_k(traces.words[order]) - k * stop
    return {
        "drop": k / len(traces),
        "accuracy_per_question": np.clip(accuracy.round(12), 0, 1),
        "accuracy_pooled": pooled.value,
        "pooled_low": pooled.low,
        "pooled_high": pooled.high,
        "accuracy_random": questions.at_random(k).mean(axis=1),
        "words_saved": saved / max(traces.words.sum(), 1),
    }


def _pooled_accuracy(traces: Traces, order: np.ndarray, k: np.ndarray) -> stats.Estimate:
    """For each k, the accuracy of the traces that are not among the first k of `order`."""
    # A trace is kept at the first `steps` values of k, which rise.
    steps = np.full(len(traces), len(k))
    steps[order] = np.searchsorted(k, np.arange(len(order)), side="right")
    shape = traces.group.max() + 1, len(k) + 1
    cell = np.ravel_multi_index((traces.group, steps), shape)
    correct, kept = (
        np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape)[:, :0:-1].cumsum(1)[:, ::-1]
        for weights in (traces.questions.correct, None)
    )
    return stats.clustered_ratios(correct, kept, (0, 1))


def _steps(falling: np.ndarray) -> np.ndarray:
    """The numbers of traces that a cutoff can drop, ties together, thinned to `CURVE_STEPS`."""
    steps = np.unique(np.r_[0, np.flatnonzero(np.diff(falling)) + 1, len(falling)])
    if len(steps) <= CURVE_STEPS + 1:
        return steps
    return np.unique(steps[steps.searchsorted(np.linspace(0, len(falling), CURVE_STEPS + 1))])
