"""Every analysis of one population of one model's traces, under one scorer."""

from dataclasses import dataclass, field

import numpy as np

from satdyn import stats
from satdyn.analysis.bursts import describe, filters, lacks
from satdyn.analysis.bursts.features import Filter, completed_filters, prefix_filters
from satdyn.analysis.bursts.holdout import HeldOut, folds_of, hold_out
from satdyn.analysis.bursts.likelihood import ADDED, added_signal
from satdyn.analysis.bursts.results import Rows
from satdyn.analysis.bursts.retained_accuracy import Questions
from satdyn.analysis.bursts.traces import Traces
from satdyn.monitor.bursts import DEPTHS
from satdyn.traces.bursts import THRESHOLDS, burst_statistics


@dataclass
class Found:
    parts: dict[str, list[Rows]] = field(default_factory=dict)
    # The prefix policy at each depth that has the data for it.
    policies: list[tuple[Filter, HeldOut]] = field(default_factory=list)
    # By result, the first depth that had too few traces; 0 where even the completed ones do.
    short_from: dict[str, int] = field(default_factory=dict)


def examine(traces: Traces, seed: int) -> Found:
    found = Found()
    found.parts["burst_corpus"] = list(describe.summary(traces))
    found.parts["burst_scores"] = list(describe.histogram(traces))
    found.parts["burst_timing"] = list(describe.timing(traces))
    found.parts["burst_profiles"] = list(describe.profiles(traces))
    found.parts["burst_statistics"] = list(describe.contrasts(traces))
    _filter(traces, seed, found)
    _test(traces, found)
    return found


def _filter(traces: Traces, seed: int, found: Found) -> None:
    questions, folds = Questions(traces.question, traces.wrong), folds_of(traces, seed)
    applied = list(filters.baselines(traces))
    for depth in (None, *DEPTHS):
        running = traces.running(depth)
        if not lacks.enough("filters", traces.wrong[running], folds[running]):
            found.short_from["filters"] = depth or 0
            break
        for spec in completed_filters(traces) if depth is None else prefix_filters(traces, depth):
            held = hold_out(spec, questions, folds)
            applied.append(
                filters.Applied(
                    spec.name, depth, spec.rows, held.rank, spec.droppable, held.dropped
                )
            )
            if spec.name == "prefix":
                found.policies.append((spec, held))
    rng = stats.rng_for(seed, "filters")
    found.parts["filters"] = filters.evaluate(applied, traces, questions, rng)
    found.parts["filter_curves"] = list(filters.curves(applied, traces, questions))


def _test(traces: Traces, found: Found) -> None:
    """The tests at each threshold, on completed traces and on those still running at each depth."""
    rows = []
    for depth in (None, *DEPTHS):
        running = traces.running(depth)
        wrong, group = traces.wrong[running], stats.codes(traces.group[running])
        if not lacks.enough("burst_tests", wrong, group):
            found.short_from["burst_tests"] = depth or 0
            break
        statistics = (
            traces.statistics(t)
            if depth is None
            else burst_statistics(traces.events(t).before(depth))
            for t in THRESHOLDS
        )
        x = np.array(
            [[each[name][running] for name in ("n_events", *ADDED)] for each in statistics]
        )
        sizes = {"n_questions": len(np.unique(traces.question[running])), "n_traces": len(wrong)}
        rows += [
            {"depth": depth, "threshold": threshold, **sizes, **test._asdict()}
            for threshold, test in zip(THRESHOLDS, added_signal(x, wrong, group), strict=True)
        ]
    corrected = stats.holm(np.array([row["p"] for row in rows]))
    found.parts["burst_tests"] = [r | {"p_holm": p} for r, p in zip(rows, corrected, strict=True)]
