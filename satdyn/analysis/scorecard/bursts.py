"""The measures that read backtrack scores."""

from functools import partial

import numpy as np

from satdyn import stats
from satdyn.analysis import difficulty, requirements
from satdyn.analysis.bursts.describe import timing_statistics
from satdyn.analysis.bursts.filters import Filtered
from satdyn.analysis.bursts.scorers import CUES
from satdyn.analysis.scorecard.evidence import Evidence, Test, Untestable, contrast, problems_behind
from satdyn.monitor.bursts import DEPTHS
from satdyn.tasks.contract import Outcome

_MORE = "more `samples=` or `problems=`"
# Where fewer of a model's traces pass the first checkpoint, nearly all its events fall into one
# burst and no filter can act.
LONG_SHARE = 0.1


def backtracking(evidence: Evidence, model: str, statistic: str, threshold: int = 50) -> Test:
    """Wrong minus correct among complete traces: cut ones are long and wrong by definition."""
    scorer, filtered = _scored(evidence, model)
    traces = filtered.traces
    result, values = "burst_statistics", traces.statistics(threshold)
    if statistic == "words":
        result, values = "burst_corpus", {"words": traces.words}
    elif statistic not in values:
        result, values = "burst_timing_contrasts", timing_statistics(traces, threshold)
    complete = traces.rollouts["outcome"].isin([Outcome.CORRECT, Outcome.WRONG]).to_numpy()
    keys = traces.keys[complete]
    if test := contrast(result, values[statistic][complete].astype(float), keys):
        return test._replace(scorer=scorer)
    what, remedy = requirements.likeliest_cause(keys, len(keys), "problems")
    if requirements.has_both(keys):
        what, remedy = "traces that backtrack", _MORE
    raise evidence.lacks(model, what, remedy, requirements.Requirement("a comparison"))


def added_signal(evidence: Evidence, model: str, depth: int, threshold: int) -> Test:
    """The paper's likelihood ratio, which has no interval, with the strictest form of its p."""
    scorer, filtered = _scored(evidence, model)
    tests = evidence.findings.results["burst_tests"]
    wanted = {"model": model, "scorer": scorer, "depth": depth, "threshold": threshold}
    chosen = (tests[list(wanted)] == list(wanted.values())).fillna(False).all(axis=1)
    rows = tests[chosen & (tests["population"] == "all")].dropna(subset="p")
    if rows.empty:
        raise _too_short(evidence, model, depth)
    row, traces = rows.iloc[0], filtered.traces
    form = next(form for form in difficulty.FORMS if not np.isnan(row[f"p{form}"]))
    n_problems = problems_behind(form, traces.keys[traces.running(depth)])
    estimate = partial(stats.Estimate, row["lr"])
    return Test("burst_tests", form, n_problems, estimate, row[f"p{form}"], scorer)


def filter_gain(evidence: Evidence, model: str, name: str) -> Test:
    """A held-out filter against dropping as many of each problem's traces at random."""
    scorer, filtered = _scored(evidence, model)
    n_problems = problems_behind(difficulty.WITHIN, filtered.traces.keys)
    if (name, None) not in filtered.dropped or n_problems < stats.MIN_PROBLEMS:
        what = "enough problems that have both a wrong and a correct trace"
        raise evidence.lacks(model, what, "more `samples=`")
    estimate = partial(filtered.gain_within, name, None)
    return Test("filters", difficulty.WITHIN, _n_groups(filtered), estimate, scorer=scorer)


def over_cutoff(evidence: Evidence, model: str, depth: int, name: str = "prefix") -> Test:
    """A held-out filter against the hard cutoff at a depth, paired by problem."""
    scorer, filtered = _scored(evidence, model)
    # Where too few traces pass the depth to fit a prefix policy, the cutoff does next to nothing.
    own = (name, depth if name == "prefix" else None)
    if not {("prefix", depth), own} <= filtered.dropped.keys():
        raise _too_short(evidence, model, depth)
    estimate = partial(filtered.over_cutoff, *own, depth)
    return Test("filters", difficulty.WITHIN, _n_groups(filtered), estimate, scorer=scorer)


def _scored(evidence: Evidence, model: str) -> tuple[str, Filtered]:
    """The paper's labels are a model's, so such a scorer goes before our cues."""
    scorers = [scorer for own, scorer in evidence.findings.filtered if own == model]
    if not scorers:
        raise Untestable(
            "It lacks scored reasoning: traces that show their thinking, and with `scorer=` that "
            "scorer's labels from `python -m satdyn.annotate`."
        )
    scorer = min(scorers, key=lambda name: (name == CUES, name))
    filtered = evidence.findings.filtered[model, scorer]
    if np.mean(filtered.traces.words > DEPTHS[0]) < LONG_SHARE:
        what = f"long thinking: under a tenth of its traces pass {DEPTHS[0]:,} words"
        raise evidence.lacks(model, what, "a model that thinks, or a harder `level=`")
    return scorer, filtered


def _n_groups(filtered: Filtered) -> int:
    return len(filtered.traces.group_names)


def _too_short(evidence: Evidence, model: str, depth: int) -> Untestable:
    what = f"enough wrong and correct traces that backtrack and think for over {depth:,} words"
    return evidence.lacks(model, what, f"a harder `level=`, or {_MORE}")
