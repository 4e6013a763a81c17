"""Whether wrong traces backtrack more, later and in bursts (The Shape of Overthinking)."""

from collections.abc import Iterator, Mapping
from itertools import product

import pandas as pd
from matplotlib.figure import Figure

from satdyn.analysis.bursts.results import RESULTS
from satdyn.analysis.bursts.traces import BINS
from satdyn.analysis.difficulty import FORMS, POOLED
from satdyn.monitor.bursts import DEPTHS
from satdyn.report import charts, style, tables, wording
from satdyn.report.charts import Mark, Panel, Scale
from satdyn.report.contract import Analysed, Block, Finding, Plot, Section, Table, Weight
from satdyn.report.findings import forms
from satdyn.report.scorers import FEW, POPULATIONS, ByScorer, of_long_traces
from satdyn.report.tables import table, where
from satdyn.stats import ALPHA
from satdyn.traces.bursts import GAP, GAPS, THRESHOLDS

_THRESHOLDS = (20, 50)
# Figures of detail, which mostly have no intervals, need this many traces of either outcome.
_FOR_DETAIL = 50
_CONTROL = "within a problem or a level where the data allow"
_CLASSES = {"correct": Mark("correct", style.CORRECT), "wrong": Mark("wrong", style.WRONG)}
_STATISTICS = {
    "k2": "multi-bursts",
    "s2": "share of events in multi-bursts",
    "rho": "events per burst",
    "m_max": "largest burst",
}


def _by_class(column: str, digits: int) -> tables.Cell:
    """Correct / wrong. `column` has {} where the class goes."""
    return tables.slashed(*(tables.number(column.format(c), digits=digits) for c in _CLASSES))


_CORPUS: tables.Headings = {
    "Traces": tables.amount("n_traces"),
    "Questions": tables.amount("n_questions"),
    "Accuracy": tables.share_interval(wording.ACCURACY),
    "Cut": tables.amount("n_cut"),
    "Median segments": tables.amount("median_segments"),
    "Median words, C / W": _by_class("median_words_{}", 0),
    "Multi-bursts at 20, C / W": _by_class("k2_20_{}", 2),
    "Multi-bursts at 50, C / W": _by_class("k2_50_{}", 2),
}
_CORPUS_CAPTION = (
    "C / W is correct / wrong, where wrong is every other outcome. Words are those of the "
    "thinking. A multi-burst is two or more events, each within 500 words of the last."
)


def build(analysed: Analysed) -> Section | None:
    found = ByScorer(analysed)
    name, question = "backtracking bursts", "Do wrong traces backtrack more, later and in bursts?"
    if found.short and not found.series:
        obstacle = (
            f"Few of these traces reach {DEPTHS[0]:,} words, too short for bursts or filters."
        )
        where_else = "The counts of backtracking are in `results/burst_*.csv` all the same."
        return Section(name, question, [], [where_else], tuple(RESULTS), obstacle=obstacle)
    # The higher threshold leads, since at the lower one a liberal scorer chains all its events.
    cases = product(found.scorers, reversed(_THRESHOLDS))
    answers = [answer for case in cases if (answer := _answer(found, *case))]
    blocks = _blocks(found) if found.series else ()
    results = (result for result in RESULTS if result.startswith("burst_"))
    return found.section(name, question, answers, blocks, *results)


def across_tasks(study_results: Mapping[str, pd.DataFrame]) -> Section | None:
    """The same question for the whole study, as in the paper's tables 1, 5 and 10."""
    corpora = study_results.get("burst_corpora")
    if corpora is None:
        return None
    keys = {"Task": "task", "Model": "model", "Scorer": "scorer"}
    long = of_long_traces(study_results["filters"])[list(keys.values())]
    rows = where(corpora, population="all").merge(long)
    if rows["task"].nunique() < 2:
        return None
    rows.loc[rows["provisional"], "model"] += wording.PROVISIONAL
    counts = [
        f"With the {scorer} scorer at threshold 50, wrong traces average more multi-bursts in "
        f"{wording.out_of((own['k2_50_wrong'] > own['k2_50_correct']).sum(), len(own))} pairs of "
        "task and model. That counts directions only, over all questions: each task's own section "
        "has the intervals, and allows for difficulty."
        for scorer, own in rows.dropna(subset=["k2_50_correct", "k2_50_wrong"]).groupby("scorer")
    ]
    blocks: list[Block] = [table(rows, {**keys, **_CORPUS}, _CORPUS_CAPTION)]
    figures = ("hard_accuracy", "prefix_accuracy", "prefix_drop")
    by_depth = {
        f"{depth:,} words": tables.slashed(*(tables.share(f"{name}_{depth}") for name in figures))
        for depth in DEPTHS
    }
    caption = (
        "Accuracy per question under a hard cutoff / under the prefix policy / the share of traces "
        "that the policy drops."
    )
    blocks.append(table(rows, {**keys, **by_depth}, caption, folded=True))
    question = "Does the burst signature hold from one corpus to the next?"
    return Section("bursts across tasks", question, counts, blocks)


def _blocks(found: ByScorer) -> Iterator[Block]:
    yield from filter(None, (_later(found, scorer) for scorer in found.scorers))
    if left_out := " ".join(_left_out(found)):
        yield left_out
    corpus = found.rows("burst_corpus", population="all")
    yield table(corpus, {"Model": "series", **_CORPUS}, _CORPUS_CAPTION, folded=len(corpus) > FEW)
    tests = found.rows("burst_tests", population="all").dropna(subset="p")
    tests["p_strictest"] = tests[[f"p_holm{form}" for form in FORMS]].bfill(axis=1).iloc[:, 0]
    yield from (_tested(scorer, rows) for scorer, rows in tests.groupby("scorer"))
    # Without enough traces of both outcomes for an interval, a figure would show only noise.
    if compared := found.among(found.rows("burst_statistics").dropna(subset="low")["series"]):
        yield from (_differences(found, compared), _profiles(found, compared))
    if full := [series for series in compared if found.n_rarer[series] >= _FOR_DETAIL]:
        yield from (plot(found, full) for plot in (_structure, _timing, _starts, _scores))
    yield _gaps_table(found)
    if len(tests):
        yield _tests_table(tests)


def _answer(found: ByScorer, scorer: str, threshold: int) -> tuple[Finding, str] | None:
    """Multi-bursts in wrong and correct traces, and what else could explain a difference."""
    rows = found.rows("burst_statistics", scorer=scorer, threshold=threshold, gap=GAP)
    rows = forms.with_strictest(rows[rows["statistic"].isin(("k2", "rate"))], "delta")
    rows = rows.set_index("model")
    whole, complete = (
        where(rows, statistic="k2", population=name).dropna(subset="low") for name in POPULATIONS
    )
    if whole.empty:
        return None
    rate = where(rows, statistic="rate", population="all").loc[whole.index]
    corpus = found.rows("burst_corpus", scorer=scorer, population="all").set_index("model")
    more, fewer = whole.index[whole["strict_low"] > 0], whole.index[whole["strict_high"] < 0]
    median = whole.sort_values("strict", kind="stable").iloc[(len(whole) - 1) // 2]
    effect = (
        f"wrong traces of {median.name} have {wording.number(median['wrong_mean'], 2)} "
        f"multi-bursts and correct ones {wording.number(median['correct_mean'], 2)}, in "
        f"{wording.count(corpus.at[median.name, 'n_traces'], 'trace')} on "
        f"{wording.count(corpus.at[median.name, 'n_questions'], 'question')}. "
        f"{forms.difference(median)}"
    )
    effect += "." if median.name in {*more, *fewer} else ", which chance could explain."
    if warning := forms.only_pooled(median, "delta"):
        effect += f" Over all traces it is {wording.interval(median, wording.DELTA)}.{warning}"
    text = (
        f"Counting clusters (multi-bursts) of lines that the {scorer} scorer rates {threshold} or "
        "more for backtracking, "
    )
    if len(whole) == 1:
        text += effect
        if len(complete) and complete.iloc[0]["n_wrong"] < median["n_wrong"]:
            text += f" Among complete traces it is {forms.strictest(complete.iloc[0], 'delta')}."
        text += f" In events per 1,000 words it is {forms.strictest(rate.iloc[0], 'delta')}."
    else:
        text += (
            "wrong traces clearly have more multi-bursts than correct ones for "
            f"{wording.out_of(len(more), len(whole))} models"
            f"{f' (and fewer for {len(fewer)})' if len(fewer) else ''}, and more events per 1,000 "
            f"words for {wording.out_of((rate['strict_low'] > 0).sum(), len(whole))}, {_CONTROL}. "
            f"As a middling case, {effect}"
        )
    holds = complete.index[complete["strict_low"] > 0]
    if doubtful := found.truncation_doubts(scorer, more, holds):
        text += (
            f" For {wording.listed(doubtful)} the finding may be only truncation or unread "
            "answers: complete traces alone do not establish it."
        )
    return _in_brief(whole, median, len(doubtful)), text


def _in_brief(rows: pd.DataFrame, median: pd.Series, n_doubted: int) -> Finding:
    means = median[["wrong_mean", "correct_mean"]]
    is_rare = means.max() < 1
    wrong, correct = (wording.number(mean, 2 if is_rare else 1) for mean in means)
    is_clear = median["strict_low"] > 0 or median["strict_high"] < 0
    text = (
        f"{median.name}, wrong traces have {wrong} bursts of backtracking and correct ones "
        f"{correct}. {forms.difference(median, 2 if is_rare else 1)}"
    )
    if not is_clear:
        text += ", which chance could explain"
    elif median["form"] == POOLED:
        text += ", which harder problems could explain"
    doubt = "may be only truncation or unread answers"
    if len(rows) == 1:
        text = f"For {text}." + f" It {doubt}." * n_doubted
    else:
        whom = wording.models_above_zero(rows["strict"], rows["strict_low"])
        is_clear |= (rows["strict_low"] > 0).any() and wording.LUCK not in whom
        whom += f", though for {n_doubted} that {doubt}" if n_doubted else ""
        text = f"Wrong traces clearly have more bursts for {whom}. For the median one, {text}."
    if not is_clear:
        return Finding(text, Weight.NOT_SHOWN)
    return Finding(text, Weight.MINOR if is_rare else Weight.CLEAR)


def _later(found: ByScorer, scorer: str) -> str | None:
    """The paper's two claims on timing: a later first event, and more events near the end."""
    chosen = {"scorer": scorer, "population": "all", "threshold": _THRESHOLDS[-1]}
    rows = forms.with_strictest(found.rows("burst_timing_contrasts", **chosen), "delta")
    rows = rows.set_index("model")
    first = where(rows, statistic="first_depth").dropna(subset="delta")
    late = where(rows, statistic="late_probability").dropna(subset="delta")
    first, late = first.align(late, join="inner", axis="index")
    if first.empty:
        return None
    opening = f"At threshold {_THRESHOLDS[-1]} of the {scorer} scorer, the first event comes"
    if len(first) > 1:
        later, denser = ((each["strict_low"] > 0).sum() for each in (first, late))
        return (
            f"{opening} clearly later in wrong traces for {wording.out_of(later, len(first))} "
            "models. In the last quarter of a trace, wrong ones clearly have the greater share of "
            f"events for {wording.out_of(denser, len(first))}. Both are {_CONTROL}."
        )
    depth, share = first.iloc[0], late.iloc[0]
    return (
        f"{opening} on average after {wording.number(depth['wrong_mean'], 0)} words in the wrong "
        f"traces of {depth.name} and {wording.number(depth['correct_mean'], 0)} in the correct "
        f"ones. {forms.difference(depth, 0)}. In their last quarter, "
        f"{wording.share(share['wrong_mean'])} and {wording.share(share['correct_mean'])} of "
        f"segments are events. {forms.difference(share, 3)}."
    )


def _tested(scorer: str, tests: pd.DataFrame) -> str:
    passed = tests[tests["p_strictest"] < ALPHA]
    text = (
        f"With the {scorer} scorer, burst structure adds to the plain count of events in "
        f"{wording.out_of(len(passed), len(tests))} tests over depths and thresholds"
    )
    if len(passed):
        text += f", for {wording.listed(passed['model'].unique())}"
    return (
        f"{text} ({_CONTROL}, with Holm's correction for each model). Taking traces as "
        f"independent and correcting nothing, as the paper does, "
        f"{(tests['p_lr'] < ALPHA).sum()} would pass."
    )


def _left_out(found: ByScorer) -> Iterator[str]:
    reasons = {
        "n_hidden": "with hidden reasoning",
        "n_unscored": "without scores",
        "n_unreadable": "with most labels unreadable",
    }
    for scorer, rows in found.rows("burst_scorers", used=True).groupby("scorer"):
        n = rows.sum(numeric_only=True)
        if left := [f"{wording.count(n[k], 'trace')} {why}" for k, why in reasons.items() if n[k]]:
            yield f"Left out with the {scorer} scorer: {wording.listed(left)}."
        if n["n_missing"]:
            yield (
                f"{wording.out_of(n['n_missing'], n['n_segments'])} labels from {scorer} could not "
                "be read. Those segments count neither as events nor as calm."
            )


def _differences(found: ByScorer, shown: list[str]) -> Plot:
    names = _STATISTICS | {"rate": "events per 1,000 words"}
    rows, scale = (
        found.rows("burst_statistics", shown, gap=GAP),
        Scale("wrong − correct", reference=0),
    )
    rows = forms.with_strictest(rows[rows["threshold"].isin(_THRESHOLDS)], "delta")
    panels = [
        Panel(f"{names[name]} (≥{at})", where(rows, statistic=name, threshold=at), "strict", scale)
        for name, at in (("k2", 20), ("k2", 50), ("m_max", 50), ("rate", 20), ("rate", 50))
    ]
    figure = charts.dots(panels, "series", "population", POPULATIONS, order=shown)
    caption = (
        f"How wrong traces differ from correct ones, {_CONTROL}, with 95% intervals. In "
        "brackets is the score that makes a segment an event. Complete traces are those with a "
        "readable answer. Only the rates allow for length."
    )
    return Plot("burst-differences", figure, caption)


def _structure(found: ByScorer, shown: list[str]) -> Plot:
    rows = found.rows("burst_statistics", shown, population="all", gap=GAP)
    means = pd.concat(rows.assign(mean=rows[f"{c}_mean"], **{"class": c}) for c in _CLASSES)
    quantities = {title: (where(means, statistic=s), "mean") for s, title in _STATISTICS.items()}
    figure = _by_threshold(shown, quantities, (50,))
    return Plot("burst-structure", figure, "Mean burst statistics of a trace.")


def _timing(found: ByScorer, shown: list[str]) -> Plot:
    rows = found.rows("burst_timing", shown, population="all")
    quantities = {
        "share of traces with an event": (rows, "event_rate"),
        "words before the first event": (rows, "median_first_depth"),
    }
    caption = "Whether a trace backtracks, and the median depth at which it first does."
    return Plot("burst-timing", _by_threshold(shown, quantities, _THRESHOLDS), caption)


def _by_threshold(
    shown: list[str], quantities: Mapping[str, tuple[pd.DataFrame, str]], chosen: tuple[int, ...]
) -> Figure:
    """Each quantity by class: at every threshold, or for many series at those chosen."""
    panels = []
    if len(shown) > FEW:
        for (title, (rows, column)), threshold in product(quantities.items(), chosen):
            own = where(rows, threshold=threshold)
            panels.append(Panel(f"{title} (≥{threshold})", own, column, charts.up_to(own[column])))
        return charts.dots(panels, "series", "class", _CLASSES, order=shown)
    x = Scale("threshold", ticks=THRESHOLDS)
    for series, (title, (rows, column)) in product(shown, quantities.items()):
        own = where(rows, series=series)
        heading = f"{series}: {title}"
        panels.append(Panel(heading, own, column, charts.up_to(own[column]), x))
    return charts.lines(panels, "threshold", "class", _CLASSES, columns=len(quantities))


def _profiles(found: ByScorer, compared: list[str]) -> Plot:
    shown, rest = found.fullest(compared)
    caption = (
        "Backtracking at matched progress, in twentieths of each trace's words. Bands are 95% "
        "intervals at threshold 20."
    )
    figure = _by_progress(found, shown, ("probability", "low", "high"), "events per segment")
    return Plot("burst-profiles", figure, caption + rest)


def _starts(found: ByScorer, compared: list[str]) -> Plot:
    shown, rest = found.fullest(compared)
    caption = "Where multi-bursts begin. A longer trace has more room for them in every twentieth."
    columns = ("burst_starts", "starts_low", "starts_high")
    figure = _by_progress(found, shown, columns, "multi-bursts begun per trace")
    return Plot("burst-starts", figure, caption + rest)


def _by_progress(
    found: ByScorer, shown: list[str], columns: tuple[str, str, str], label: str
) -> Figure:
    rows = found.rows("burst_profiles", population="all")
    rows = rows[rows["threshold"].isin(_THRESHOLDS)].assign(progress=(rows["bin"] - 0.5) / BINS)
    rows["line"] = rows["class"] + ", score ≥ " + rows["threshold"].astype(str)
    rows.loc[rows["threshold"] != 20, list(columns[1:])] = float("nan")
    marks = {}
    for (name, mark), (threshold, line) in product(_CLASSES.items(), ((20, "-"), (50, ":"))):
        key = f"{name}, score ≥ {threshold}"
        marks[key] = Mark(key, mark.colour, "", line)
    x, panels = charts.shares("progress through the trace", ticks=(0, 0.5, 1)), []
    for series in shown:
        own = where(rows, series=series)
        # Each panel has its own scale, since one wide band would flatten all the others.
        y = charts.up_to(own[list(columns)].max(), label)
        panels.append(Panel(series, own, columns, y, x))
    return charts.lines(panels, "progress", "line", marks, columns=3, height=1.2)


def _scores(found: ByScorer, shown: list[str]) -> Plot:
    rows = found.rows("burst_scores", shown, population="all")
    rows = rows[(rows["bucket"] > 0) & (rows["n_segments"] > 0)]
    parts = {
        bucket: Mark(f"{bucket}–{100 if bucket == 90 else bucket + 9}", style.ramp(bucket / 90))
        for bucket in sorted(rows["bucket"].unique())
    }
    shares = rows.pivot(index=["class", "series"], columns="bucket", values="share").fillna(0)
    scale = charts.up_to(shares.sum(axis="columns"), "share of segments", percent=True)
    shares = shares.reset_index("class")
    panels = {f"{name} traces": shares[shares["class"] == name] for name in _CLASSES}
    figure = charts.stacked_bars(panels, parts, scale, shown)
    caption = (
        "Segments by backtrack score; the rest score under 10. Scorers spread their scores "
        "differently, so a threshold does not carry over from one to another."
    )
    return Plot("burst-scores", figure, caption)


def _gaps_table(found: ByScorer) -> Table:
    rows = found.rows("burst_statistics", population="all", statistic="k2")
    rows["means"] = list(map(_by_class("{}_mean", 2), rows.to_dict("records")))
    wide = rows.pivot(index="series", columns=["threshold", "gap"], values="means")
    wide = wide.loc[found.series]
    cells = {f"Score ≥ {t}, gap {g:,}": list(wide[t, g]) for t, g in product(_THRESHOLDS, GAPS)}
    caption = "Mean multi-bursts, correct / wrong, with other gaps between a burst's events."
    return Table(pd.DataFrame({"Model": found.series} | cells), caption, folded=True)


def _tests_table(tests: pd.DataFrame) -> Table:
    rows = tests[tests["threshold"].isin((20, 40)) | (tests["p_strictest"] < ALPHA)]
    rows["depth"] = ["whole trace" if pd.isna(depth) else f"{depth:,}" for depth in rows["depth"]]
    headings: tables.Headings = {
        "Model": "series",
        "Depth": "depth",
        "Threshold": "threshold",
        "Traces": tables.amount("n_traces"),
        "Likelihood ratio": tables.number("lr", digits=2),
        "p, if independent": tables.p_value("p_lr"),
        "p, clustered": tables.p_value("p"),
        "p, within a level": tables.p_value("p_same_level"),
        "p, within a problem": tables.p_value("p_within"),
        "The last, with Holm": tables.starred_p("p_strictest"),
    }
    caption = (
        "What burst statistics add to the count of events: the tests at thresholds 20 and 40, and "
        "any other that passes."
    )
    return table(rows, headings, caption, folded=True)
