"""Simulated studies, for the coverage of each kind of interval that a result prints.

A study takes a generator and a number of problems, and returns an estimate. Its truth is its own
value on 20,000 problems. `scripts/interval_coverage.py` runs them all at length.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import difficulty
from satdyn.analysis.bursts import filters, holdout
from satdyn.analysis.bursts.retained_accuracy import Questions
from satdyn.analysis.policies.stopping import baselines
from satdyn.analysis.policies.watched import Measures, own_row
from satdyn.analysis.voting.draws import curves
from satdyn.analysis.voting.methods import Samples
from satdyn.analysis.voting.suite import gain_over
from tests import bursty

_POPULATION = 20_000


class Coverage(NamedTuple):
    printed: int
    covered: int


def coverage(study, n_problems, runs, truth, seed=0):
    rng = np.random.default_rng([seed, n_problems])
    _, low, high = np.array([study(rng, n_problems) for _ in range(runs)], dtype=float).T
    covered = (low <= truth + 1e-9) & (truth - 1e-9 <= high)
    return Coverage(int(np.count_nonzero(~np.isnan(low))), int(covered.sum()))


def truth_of(study):
    if study.func in (diagnosis_auroc, learned_filter):
        return 0.5
    return float(study(np.random.default_rng(1), _POPULATION).value)


def _problems(rng, n, samples):
    """`samples` is a number, or None for 1 to 15 a problem."""
    return np.repeat(np.arange(n), samples or rng.integers(1, 16, n))


def _hits(rng, problem, rate, evenness=1.0):
    """With a low `evenness`, most problems are always or never hit."""
    chance = rng.beta(evenness * rate, evenness * (1 - rate), problem[-1] + 1)
    return rng.random(len(problem)) < chance[problem]


def share(rng, n, rate, samples, evenness=1.0):
    problem = _problems(rng, n, samples)
    return stats.share(_hits(rng, problem, rate, evenness), problem)


def share_with_rare_failures(rng, n):
    """Nearly all problems are easy, and a few are never solved."""
    problem = _problems(rng, n, 8)
    chance = np.where(rng.random(n) < 0.06, 0, 0.95)
    return stats.share(rng.random(len(problem)) < chance[problem], problem)


def separation(rng, n, corrected, flipped):
    return stats.share_difference(share(rng, n, corrected, 2), share(rng, n, flipped, 2))


def gain(rng, n, ours, theirs, samples, limits=stats.DIFFERENCE_OF_SHARES):
    problem = _problems(rng, n, samples)
    other = _hits(rng, problem, theirs) if theirs else 0
    return stats.mean_interval(1.0 * _hits(rng, problem, ours) - other, problem, limits)


def _feature(rng, problem, kind, effect):
    """Half of a feature's variance lies between problems. `effect` has a value for each row."""
    z = (rng.normal(size=problem[-1] + 1)[problem] + rng.normal(size=len(problem))) / 2**0.5
    if kind == "normal":
        return z + effect
    if kind == "length":
        return np.exp(0.6 * (z + effect))
    return rng.poisson({"count": 2, "rare": 0.1}[kind] * np.exp(0.6 * (z + effect))).astype(float)


def paired(rng, n, kind, effect):
    problem = np.repeat(np.arange(n), rng.integers(1, 4, n))
    sides = _feature(rng, np.repeat(problem, 2), kind, np.tile([effect, 0], len(problem)))
    found = stats.paired_differences(sides[::2, None], sides[1::2, None], problem)
    return stats.Estimate(*(each[0] for each in found[:3]))


def profile(rng, n, rate):
    segments = 1 + rng.poisson(40 * rng.lognormal(0, 0.5, n))
    events = rng.binomial(segments, rng.beta(2, 2 / rate - 2, n))
    return stats.clustered_ratios(events, segments)


def _traces(rng, n, samples):
    """Three levels, which are wrong 20%, 40% and 60% of the time."""
    problem = _problems(rng, n, samples)
    level = rng.integers(3, size=n)
    chance = rng.beta(2 * (0.2 + 0.2 * level), 2 * (0.8 - 0.2 * level))
    wrong = rng.random(len(problem)) < chance[problem]
    return pd.DataFrame(
        {"wrong": wrong, "group": problem, "problem_id": problem, "stratum": level[problem]}
    )


def _scores(rng, traces, kind, effect):
    shift = effect * traces["wrong"].to_numpy() + 0.5 * traces["stratum"].to_numpy()
    return _feature(rng, traces["group"].to_numpy(), kind, shift)


def _form(row, name, form):
    return stats.Estimate(*np.ravel(difficulty.form(row, name, form)[1:]))


def contrast(rng, n, form, kind, effect, samples):
    traces = _traces(rng, n, samples)
    found = difficulty.contrasts(_scores(rng, traces, kind, effect)[:, None], traces)
    return _form(found, "delta", form)


def _has_both(traces):
    return stats.fewest_groups(*(traces[c].to_numpy() for c in ("group", "wrong"))) >= 5


def auroc(rng, n, form, effect, samples):
    traces = _traces(rng, n, samples)
    if not _has_both(traces):
        return stats.Estimate()
    return _form(difficulty.aurocs(_scores(rng, traces, "normal", effect), traces), "auroc", form)


def auroc_gain(rng, n, form, ours, theirs, samples):
    traces = _traces(rng, n, samples)
    scores = (_scores(rng, traces, "normal", effect) for effect in (ours, theirs))
    return _form(difficulty.auroc_gains(*scores, traces), "delta", form)


def diagnosis_auroc(rng, n, form):
    """On noise, the only case in which a model that is fitted anew has a known truth."""
    traces = _traces(rng, n, 4)
    if n < stats.MIN_CROSSFIT_PROBLEMS or not _has_both(traces):
        return stats.Estimate()
    problem = traces["group"].to_numpy()
    x = np.column_stack([_feature(rng, problem, "normal", 0) for _ in range(8)])
    found = stats.crossfit_aurocs(
        x, traces["wrong"], problem, problems=problem, strata=traces["stratum"], seed=0
    )
    return found[("", "_within", "_same_level").index(form)]


def learned_filter(rng, n, columns):
    """On noise too."""
    traces = bursty.traces_of(bursty.draw(rng.integers(2**32), questions=n, samples=4, words=2000))
    if n < 6 or stats.fewest_groups(traces.group, traces.wrong) < 3:
        return stats.Estimate()
    held = holdout.hold_out(bursty.filters_of(traces)["burst_only"], traces, traces.group)
    row = filters._aurocs(held, traces)
    return stats.Estimate(*(row[column] for column in columns))


def _dropping(rng, n, effect):
    traces = _traces(rng, n, 8)
    questions = Questions(traces["group"].to_numpy(), traces["wrong"].to_numpy())
    return questions, _scores(rng, traces, "normal", effect) > 1.5


def retained_accuracy(rng, n, effect):
    questions, dropped = _dropping(rng, n, effect)
    return stats.mean_interval(questions.retained(dropped)[0], np.arange(n), stats.SHARE)


def filter_gain(rng, n, effect):
    questions, dropped = _dropping(rng, n, effect)
    row = filters._against_random(dropped, questions, np.arange(n))
    return stats.Estimate(row["gain"], row.get("gain_low", np.nan), row.get("gain_high", np.nan))


def monitor(rng, n, policy, flags):
    """A monitor that flags this share of the wrong rollouts, and a third as many right ones."""
    traces = _traces(rng, n, 2)
    right, tokens = 1.0 - traces["wrong"].to_numpy(), 1000 * _scores(rng, traces, "length", 1)
    stopped = rng.random(len(right)) < flags / (1 + 2 * right)
    spent = np.where(stopped, 0.3 * tokens, tokens)
    sides = Measures(right * ~stopped, spent), Measures(right, tokens), traces["group"].to_numpy()
    rows = [own_row(*sides), *baselines(*sides, rng)]
    row = next(row for row in rows if row["policy"] == policy)
    name = "saved" if policy == "monitor" else "gain"
    return stats.Estimate(*(row[column] for column in stats.Estimate().prefixed(name)))


def voting_gain(rng, n, effect):
    """Shortest-first with 4 of 5 samples, where wrong ones are longer by `effect`."""
    traces = _traces(rng, n, 5)
    wrong, problem = traces["wrong"].to_numpy(), traces["group"].to_numpy()
    key = np.where(wrong, rng.integers(2, 4, len(wrong)), 1)
    samples = Samples(key, ~wrong, _scores(rng, traces, "length", effect), *[wrong] * 5)
    found = curves(samples, problem, ("majority", "shortest"), (1, 2, 4), rng)
    accuracy, cost = (values[:, -1] for values in found["shortest"])
    return gain_over(found["majority"], accuracy, cost, np.arange(n))


_FORMS = difficulty.FORMS
# By the kind of interval.
STUDIES = {
    "a share": [
        *(partial(share, rate=rate, samples=1) for rate in (0.5, 0.85, 0.97, 0.995)),
        *(partial(share, rate=r, samples=s) for r in (0.5, 0.85, 0.97) for s in (8, None)),
        partial(share, rate=0.7, samples=8, evenness=0.2),
        partial(share_with_rare_failures),
    ],
    "a difference of independent shares": [
        partial(separation, corrected=c, flipped=f) for c, f in ((0.85, 0.05), (0.5, 0.5))
    ],
    "a gain in accuracy": [
        partial(gain, ours=0.85, theirs=0, samples=1, limits=stats.SHARE),
        *(
            partial(gain, ours=ours, theirs=theirs, samples=samples)
            for ours, theirs in ((0.85, 0.02), (0.5, 0.5), (0.99, 0.92), (0.7, 0.4))
            for samples in (1, 5, None)
        ),
    ],
    "a paired difference in a feature": [
        partial(paired, kind=kind, effect=effect)
        for kind in ("normal", "length", "count", "rare")
        for effect in (0, 1.5)
    ],
    "a burst profile": [partial(profile, rate=rate) for rate in (0.01, 0.05, 0.3)],
    "a contrast": [
        partial(contrast, form=form, kind=kind, effect=effect, samples=samples)
        for form in _FORMS
        for kind, effect in (("normal", 0), ("length", 1.5), ("count", 0), ("rare", 1.5))
        for samples in ((6,) if form == difficulty.WITHIN else (1, 6))
    ],
    "an AUROC": [
        partial(auroc, form=form, effect=effect, samples=samples)
        for form in _FORMS
        for effect in (0, 1, 2.5)
        for samples in ((6,) if form == difficulty.WITHIN else (1, 6))
    ],
    "a difference of AUROCs": [
        partial(auroc_gain, form=form, ours=ours, theirs=theirs, samples=samples)
        for form in _FORMS
        for ours, theirs in ((0, 0), (2.5, 0), (3.5, 2))
        for samples in ((6,) if form == difficulty.WITHIN else (1, 6))
    ],
    "a cross-fitted AUROC, on noise": [
        *(partial(diagnosis_auroc, form=form) for form in _FORMS),
        partial(learned_filter, columns=("auroc", "auroc_low", "auroc_high")),
        partial(learned_filter, columns=("auroc_within", "within_low", "within_high")),
    ],
    "a filter's accuracy or gain": [
        partial(study, effect=effect)
        for study in (retained_accuracy, filter_gain)
        for effect in (0, 1.5)
    ],
    "a gain in voting": [partial(voting_gain, effect=effect) for effect in (0, 1.5)],
    "a monitor's saving or gain": [
        partial(monitor, policy=policy, flags=flags)
        for policy in ("monitor", "none", "cap", "random")
        for flags in (0.1, 0.8)
    ],
}
