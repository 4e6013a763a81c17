"""Whether wrong traces backtrack more, later and in bursts."""

from itertools import product

import pandas as pd

from satdyn.analysis.bursts.results import RESULTS
from satdyn.analysis.bursts.traces import BINS
from satdyn.monitor.bursts import DEPTHS
from satdyn.report import wording
from satdyn.report.contract import Analysed, Plot, Section, Table
from satdyn.report.sections import burst_corpora, burst_figures
from satdyn.report.sections.burst_series import POPULATIONS, Series, depth_name, where
from satdyn.traces.bursts import GAP, GAPS

_THRESHOLDS = (20, 50)


def build(analysed: Analysed) -> Section | None:
    series = Series.of(analysed)
    # The higher threshold leads, since at the lower one a liberal scorer chains all its events.
    cases = product(series.scorers, reversed(_THRESHOLDS))
    findings = [text for case in cases if (text := _finding(series, *case))]
    # On short traces this is a side result, and stays off the top of the report.
    headlines = [] if series.short else findings[:1]
    return Section(
        name="backtracking bursts",
        question="Do wrong traces backtrack more, later and in bursts?",
        headlines=headlines,
        blocks=[*findings[len(headlines) :], *_blocks(series)] if len(series) else [],
        results=tuple(name for name in RESULTS if name.startswith("burst_")),
    )


def _blocks(series: Series) -> list[str | Plot | Table]:
    corpus = series.rows("burst_corpus", population="all")
    summary = pd.DataFrame({"Model": corpus["series"]} | burst_corpora.signature(corpus))
    blocks: list[str | Plot | Table] = [
        *([] if series.short else filter(None, (_later(series, s) for s in series.scorers))),
        *_left_out(series),
        Table(summary, f"{burst_corpora.CAPTION} {series.scored_by}", folded=series.short),
    ]
    if series.rows("burst_statistics")["low"].notna().any():
        blocks.append(burst_figures.differences(series))
    tests = series.rows("burst_tests", population="all").dropna(subset="p")
    blocks += [_tested(series, scorer, rows) for scorer, rows in tests.groupby("scorer")]
    if series.short:
        return [
            *blocks,
            f"Few of these traces reach {DEPTHS[0]:,} words, and events up to {GAP} words apart "
            "count as one burst, so bursts say little here that the number of events does not. "
            "Timing, profiles and tests are in `results/burst_*.csv`.",
        ]
    plots = (
        *(burst_figures.structure, burst_figures.timing, burst_figures.profiles),
        *(burst_figures.starts, burst_figures.histogram),
    )
    blocks += [*(plot(series) for plot in plots), _gaps_table(series)]
    return [*blocks, _tests_table(series, tests)] if len(tests) else blocks


def _finding(series: Series, scorer: str, threshold: int) -> str | None:
    """Multi-bursts in wrong and correct traces, and whether truncation or length explains them."""
    found = series.rows("burst_statistics", scorer=scorer, threshold=threshold, gap=GAP)
    found = found.dropna(subset="low").set_index("model")
    whole, complete = (where(found, statistic="k2", population=name) for name in POPULATIONS)
    if whole.empty:
        return None
    rate = where(found, statistic="rate", population="all")
    corpus = series.rows("burst_corpus", scorer=scorer, population="all").set_index("model")
    more, fewer = whole.index[whole["low"] > 0], whole.index[whole["high"] < 0]
    middling = whole.sort_values("delta", kind="stable").iloc[(len(whole) - 1) // 2]
    effect = (
        f"a wrong trace of {series.models[middling.name]} has "
        f"{wording.number(middling['wrong_mean'], 2)} multi-bursts and a correct one "
        f"{wording.number(middling['correct_mean'], 2)}, a difference of {_delta(middling)} over "
        f"{wording.count(corpus.at[middling.name, 'n_traces'], 'trace')} on "
        f"{wording.count(corpus.at[middling.name, 'n_questions'], 'question')}"
    )
    text = (
        f"Counting clusters (multi-bursts) of lines that the {scorer} scorer rates {threshold} or "
        "more for backtracking, "
    )
    if len(whole) == 1:
        text += f"{effect}{'' if len(more) or len(fewer) else ', which chance could explain'}."
        if len(complete) and complete.iloc[0]["n_wrong"] < middling["n_wrong"]:
            text += f" Among complete traces it is {_delta(complete.iloc[0])}."
        text += f" In events per 1,000 words the difference is {_delta(rate.iloc[0])}."
    else:
        text += (
            "wrong traces clearly have more multi-bursts than correct ones for "
            f"{wording.out_of(len(more), len(whole))} models"
            f"{f' (and fewer for {len(fewer)})' if len(fewer) else ''}, and more events per 1,000 "
            f"words for {wording.out_of((rate['low'] > 0).sum(), len(whole))}. In the middle of "
            f"the range, {effect}."
        )
    holds = complete.index[complete["low"] > 0]
    if doubtful := [model for model in more if model not in holds and corpus.at[model, "n_cut"]]:
        text += (
            f" For {series.whose(doubtful)} the finding may be only truncation: complete traces "
            "alone do not establish it."
        )
    return text


def _later(series: Series, scorer: str) -> str | None:
    """The paper's two claims on timing: a later first event, and more events near the end."""
    chosen = {"scorer": scorer, "population": "all", "threshold": _THRESHOLDS[-1]}
    first = series.rows("burst_timing", **chosen).set_index(["model", "class"])
    bins = series.rows("burst_profiles", **chosen)
    late = bins[bins["bin"] > 0.75 * BINS].groupby(["model", "class"])
    both = pd.DataFrame(
        {
            "first": first["median_first_depth"],
            "late": late["n_events"].sum() / late["n_segments"].sum(),
        }
    ).dropna()
    wrong, correct = (
        both[both.index.get_level_values("class") == name].droplevel("class")
        for name in ("wrong", "correct")
    )
    wrong, correct = wrong.align(correct, join="inner")
    if wrong.empty:
        return None
    opening = f"At threshold {_THRESHOLDS[-1]} of the {scorer} scorer, the median first event comes"
    if len(wrong) == 1:
        w, c = wrong.iloc[0], correct.iloc[0]
        return (
            f"{opening} after {wording.number(w['first'], 0)} words in the wrong traces of "
            f"{series.whose(wrong.index)} and {wording.number(c['first'], 0)} in the correct ones. "
            f"In their last quarter, {wording.share(w['late'])} and {wording.share(c['late'])} of "
            "segments are events."
        )
    higher = (wrong > correct).sum()
    return (
        f"{opening} later in wrong traces for {wording.out_of(higher['first'], len(wrong))} "
        "models. In the last quarter of a trace, wrong ones have the greater share of events for "
        f"{wording.out_of(higher['late'], len(wrong))}. That counts directions only."
    )


def _delta(row: pd.Series) -> str:
    return wording.interval(row["delta"], row["low"], row["high"], 2)


def _tested(series: Series, scorer: str, tests: pd.DataFrame) -> str:
    passed = tests[tests["p_holm"] < wording.ALPHA]
    text = (
        f"With the {scorer} scorer, burst structure adds to the plain count of events in "
        f"{wording.out_of(len(passed), len(tests))} tests over depths and thresholds"
    )
    if len(passed):
        text += f", for {series.whose(passed['model'].unique())}"
    return (
        f"{text} (clustered by question, with Holm's correction for each model). Taking traces as "
        f"independent and correcting nothing, as the paper does, "
        f"{(tests['p_lr'] < wording.ALPHA).sum()} would pass."
    )


def _left_out(series: Series) -> list[str]:
    sentences = []
    for scorer, rows in where(series.results["burst_scorers"], used=True).groupby("scorer"):
        n = rows.sum(numeric_only=True)
        reasons = {
            "n_hidden": "with hidden reasoning",
            "n_unscored": "without scores",
            "n_unreadable": "with most labels unreadable",
        }
        left = [f"{wording.count(n[k], 'trace')} {why}" for k, why in reasons.items() if n[k]]
        if left:
            sentences.append(f"Left out with the {scorer} scorer: {wording.listed(left)}.")
        if n["n_missing"]:
            sentences.append(
                f"{wording.out_of(n['n_missing'], n['n_segments'])} labels from {scorer} could not "
                "be read. Those segments count neither as events nor as calm."
            )
    return [" ".join(sentences)] if sentences else []


def _gaps_table(series: Series) -> Table:
    found = series.rows("burst_statistics", population="all", statistic="k2")
    table = pd.DataFrame({"Model": series.names})
    for threshold in _THRESHOLDS:
        for gap in GAPS:
            means = where(found, threshold=threshold, gap=gap)[["correct_mean", "wrong_mean"]]
            table[f"Score ≥ {threshold}, gap {gap:,}"] = [
                " / ".join(wording.number(mean, 2) for mean in both) for both in means.to_numpy()
            ]
    caption = "Mean multi-bursts, correct / wrong, with other gaps between a burst's events."
    return Table(table, f"{caption} {series.scored_by}", folded=True)


def _tests_table(series: Series, tests: pd.DataFrame) -> Table:
    rows = tests[tests["threshold"].isin((20, 40)) | (tests["p_holm"] < wording.ALPHA)]
    table = {
        "Model": rows["series"],
        "Depth": [depth_name(depth) for depth in rows["depth"]],
        "Threshold": rows["threshold"],
        "Traces": rows["n_traces"].map(wording.amount),
        "Likelihood ratio": [wording.number(lr, 2) for lr in rows["lr"]],
        "p, if independent": rows["p_lr"].map(wording.p_value),
        "p, clustered": rows["p"].map(wording.p_value),
        "p, Holm": [wording.p_value(p) + wording.stars(p) for p in rows["p_holm"]],
    }
    caption = (
        "What burst statistics add to the count of events: the tests at thresholds 20 and 40, and "
        "any other that passes."
    )
    return Table(pd.DataFrame(table), f"{caption} {series.scored_by}", folded=True)
