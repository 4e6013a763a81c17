"""How correct and wrong traces backtrack (The Shape of Overthinking, sections 3.1, 4 and 6)."""

from collections.abc import Iterator

import numpy as np

from satdyn import stats
from satdyn.analysis import difficulty
from satdyn.analysis.bursts.results import Rows
from satdyn.analysis.bursts.traces import BINS, Traces
from satdyn.traces.bursts import GAPS, THRESHOLDS

_BUCKETS = np.arange(0, 100, 10)


def summary(traces: Traces) -> Iterator[Rows]:
    """The paper's tables 1 and 5."""
    n_questions = traces.question.max() + 1
    row = {
        "n_questions": n_questions,
        "n_traces": len(traces),
        "traces_per_question": len(traces) / n_questions,
        "n_wrong": traces.wrong.sum(),
        "n_cut": traces.rollouts["cut"].sum(),
        **stats.share(~traces.wrong, traces.group).named("accuracy"),
        "mean_words": traces.words.mean(),
        "median_words": np.median(traces.words),
        "median_segments": np.median(traces.lines.count()),
    }
    for name, members in traces.classes():
        row[f"median_words_{name}"] = np.median(traces.words[members])
        for threshold in (20, 50):
            row[f"k2_{threshold}_{name}"] = traces.statistics(threshold)["k2"][members].mean()
    yield row


def histogram(traces: Traces) -> Iterator[Rows]:
    """Segments by score, in buckets of ten. The last bucket includes 100."""
    lines = traces.lines
    for name, members in traces.classes():
        scores = lines.score[members[lines.trace]]
        at_least = np.array([np.count_nonzero(scores >= bucket) for bucket in _BUCKETS])
        counts = -np.diff(at_least, append=0)
        shares = counts / (counts.sum() or np.nan)
        yield {"class": name, "bucket": _BUCKETS, "n_segments": counts, "share": shares}


def timing(traces: Traces) -> Iterator[Rows]:
    """The share of traces with an event, and the depth of the first in those that have one."""
    for threshold in THRESHOLDS:
        first = traces.events(threshold).first_depth(np.nan)
        for name, members in traces.classes():
            seen = ~np.isnan(first[members])
            row = {"threshold": threshold, "class": name, "n": len(seen)}
            row["n_with_event"] = seen.sum()
            row |= stats.share(seen, traces.group[members]).named("event_rate")
            if seen.any():
                q1, median, q3 = np.quantile(first[members][seen], [0.25, 0.5, 0.75])
                row |= {"median_first_depth": median, "first_depth_q1": q1, "first_depth_q3": q3}
            yield row


def profiles(traces: Traces) -> Iterator[Rows]:
    """By bin of progress: events per scored segment, and multi-bursts begun per trace."""
    for threshold in THRESHOLDS:
        events = traces.binned(traces.events(threshold))
        starts = traces.binned(traces.events(threshold).multi_burst_starts())
        for name, members in traces.classes():
            group = traces.group[members]
            n_segments, n_events, n_starts = (
                stats.sum_by(group, counts[members])
                for counts in (traces.scored_per_bin, events, starts)
            )
            probability = np.clip(stats.clustered_ratios(n_events, n_segments), 0, 1)
            begun = np.maximum(stats.clustered_ratios(n_starts, np.bincount(group)[:, None]), 0)
            yield {
                "threshold": threshold,
                "class": name,
                "bin": np.arange(1, BINS + 1),
                "n_segments": n_segments.sum(axis=0).astype(int),
                "n_events": n_events.sum(axis=0).astype(int),
                **dict(zip(("probability", "low", "high"), probability, strict=True)),
                **dict(zip(("burst_starts", "starts_low", "starts_high"), begun, strict=True)),
            }


def contrasts(traces: Traces) -> Iterator[Rows]:
    """Class means of each burst statistic, and wrong minus correct with a clustered interval.

    Longer traces have more of everything, so `rate`, per 1,000 words, stands beside them.
    """
    for threshold in THRESHOLDS:
        columns = {
            (g, name): x for g in GAPS for name, x in traces.statistics(threshold, g).items()
        }
        gap, statistic = map(np.array, zip(*columns, strict=True))
        keys = {"threshold": threshold, "gap": gap, "statistic": statistic}
        yield keys | _contrasts(np.column_stack(list(columns.values())), traces)


def timing_contrasts(traces: Traces) -> Iterator[Rows]:
    """Wrong minus correct in whether and when a trace backtracks, among those with a value."""
    each = [timing_statistics(traces, threshold) for threshold in THRESHOLDS]
    for statistic in ("has_event", "late_probability"):
        found = _contrasts(np.column_stack([values[statistic] for values in each]), traces)
        yield {"threshold": np.array(THRESHOLDS), "statistic": statistic} | found
    # One at a time, since each threshold has other traces with an event.
    for threshold, values in zip(THRESHOLDS, each, strict=True):
        keys = {"threshold": threshold, "statistic": "first_depth"}
        yield keys | _contrasts(values["first_depth"][:, None], traces)


def timing_statistics(traces: Traces, threshold: int) -> dict[str, np.ndarray]:
    """`late_probability` is the share of events among the last quarter's scored segments."""
    late, events = slice(3 * BINS // 4, None), traces.events(threshold)
    n_late, first = traces.scored_per_bin[:, late].sum(axis=1), events.first_depth(np.nan)
    late_events = traces.binned(events)[:, late].sum(axis=1)
    return {
        "has_event": 1.0 - np.isnan(first),
        "late_probability": late_events / np.where(n_late > 0, n_late, np.nan),
        "first_depth": first,
    }


def _contrasts(values: np.ndarray, traces: Traces) -> Rows:
    """For each column, among the traces that have a value in all of them."""
    known = ~np.isnan(values).any(axis=1)
    n_correct, n_wrong = np.bincount(traces.wrong[known], minlength=2)
    found = difficulty.contrasts(values[known], traces.keys[known])
    return {"n_correct": n_correct, "n_wrong": n_wrong} | found
