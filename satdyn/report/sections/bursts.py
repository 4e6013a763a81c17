"""Whether wrong traces backtrack more, later and in bursts."""

import pandas as pd

from satdyn.analysis.bursts.detector import DEPTHS
from satdyn.analysis.bursts.events import GAP, GAPS
from satdyn.analysis.bursts.results import RESULTS
from satdyn.report import wording
from satdyn.report.contract import Analysed, Plot, Section, Table
from satdyn.report.sections import burst_corpora, burst_figures
from satdyn.report.sections.burst_series import POPULATIONS, Series, depth_name, where

_THRESHOLDS = (20, 50)


def build(analysed: Analysed) -> Section | None:
    series = Series.of(analysed)
    findings = [text for scorer in series.scorers if (text := _finding(series, scorer))]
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


def _finding(series: Series, scorer: str) -> str | None:
    """Multi-bursts at the paper's two thresholds, and whether truncation accounts for them."""
    found = series.rows("burst_statistics", scorer=scorer, gap=GAP).dropna(subset="low")
    found = found[found["threshold"].isin(_THRESHOLDS)]
    whole, complete = (where(found, statistic="k2", population=name) for name in POPULATIONS)
    if whole.empty:
        return None
    corpus = series.rows("burst_corpus", scorer=scorer, population="all").set_index("model")
    corpus = corpus.loc[whole["model"].unique()]
    n = wording.count(corpus["n_traces"].sum(), "trace")
    rate = where(found, statistic="rate", population="all")
    if len(corpus) == 1:
        text = (
            f"By {scorer}, the multi-bursts in a wrong trace of {series.whose(corpus.index)}, less "
            f"those in a correct one, are {_deltas(whole)}, over {n} on "
            f"{wording.count(corpus['n_questions'].sum(), 'question')}."
        )
        if ((whole["low"] <= 0) & (whole["high"] >= 0)).all():
            text += " Chance could explain that."
        if len(complete) and complete["n_wrong"].max() < whole["n_wrong"].max():
            text += f" Among complete traces: {_deltas(complete)}."
        text += f" In events per 1,000 words: {_deltas(rate)}."
    else:
        text = (
            f"By {scorer}, of {len(corpus)} models ({n}), wrong traces have more multi-bursts than "
            f"correct ones for {_above_zero(whole)}, judged by 95% intervals. They have more "
            f"events per 1,000 words for {_above_zero(rate)}."
        )
        if len(fewer := whole.loc[whole["high"] < 0, "model"].unique()):
            text += f" They have fewer multi-bursts, at one or both, for {series.whose(fewer)}."
    more, holds = (set(rows.loc[rows["low"] > 0, "model"]) for rows in (whole, complete))
    if doubtful := [m for m in corpus.index[corpus["n_cut"] > 0] if m in more - holds]:
        text += (
            f" For {series.whose(doubtful)} the finding may be only truncation: complete traces "
            "do not show it."
        )
    return text


def _deltas(rows: pd.DataFrame) -> str:
    return wording.listed(
        f"{wording.interval(row.delta, row.low, row.high, 2)} at threshold {row.threshold}"
        for row in rows.itertuples()
    )


def _above_zero(rows: pd.DataFrame) -> str:
    above = rows.loc[rows["low"] > 0, "threshold"]
    return wording.listed(f"{(above == t).sum()} at threshold {t}" for t in _THRESHOLDS)


def _tested(series: Series, scorer: str, tests: pd.DataFrame) -> str:
    passed = tests[tests["p_holm"] < wording.ALPHA]
    text = (
        f"By {scorer}, burst structure adds to the plain count of events in "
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
            sentences.append(f"Left out under {scorer}: {wording.listed(left)}.")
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
