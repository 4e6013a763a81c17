"""Whether dropping traces by their backtracking beats a length limit, or chance."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from satdyn.monitor.bursts import DEPTHS, BurstDetector
from satdyn.report import charts, style, tables, wording
from satdyn.report.charts import Mark, Panel, Scale
from satdyn.report.contract import Analysed, Block, Finding, Plot, Section, Table, Weight
from satdyn.report.findings import forms
from satdyn.report.scorers import FEW, POPULATIONS, ByScorer
from satdyn.report.tables import table, where
from satdyn.stats import ALPHA

_NAMES = {
    "none": "no filter",
    "hard_cutoff": "hard cutoff",
    "hybrid": "hybrid",
    "burst_only": "bursts only",
    "rate_only": "rate only",
    "count_only": "count only",
    "prefix": "prefix policy",
    "prefix_rate_only": "prefix rate only",
}
_SIGNALS = {
    "prob_slope": "profile slope",
    "prob_late_mean": "late-half mean",
    "similarity": "profile similarity",
    "s2": "share in multi-bursts",
    "rho": "events per burst",
    "m_max": "largest burst",
}
_WHOLE_TRACE = ("hybrid", "burst_only", "rate_only", "count_only")
_AT_DEPTH = dict(zip(DEPTHS, (style.SKY, style.PURPLE, style.OLIVE, style.WINE), strict=True))
_ACCURACY = ("accuracy_per_question", "low", "high")
_POOLED = ("accuracy_pooled", "pooled_low", "pooled_high")
_WITHIN = "auroc_within"


def build(analysed: Analysed) -> Section | None:
    found = ByScorer(analysed)
    answers = [answer for scorer in found.scorers if (answer := _answer(found, scorer))]
    blocks = _blocks(analysed, found) if answers else ()
    question = "Does dropping traces by their backtracking beat a length limit, or chance?"
    return found.section("filters", question, answers, blocks, "filters", "filter_curves")


def _blocks(analysed: Analysed, found: ByScorer) -> Iterator[Block]:
    yield from filter(None, (_ranking(found, scorer) for scorer in found.scorers))
    corpus = found.rows("burst_corpus", population="all")
    if len(few := corpus[corpus["traces_per_question"] <= 2]):
        yield _few_samples(few["model"].unique(), corpus["model"].nunique())
    yield from _saved_policies(analysed)
    # With too few traces of both outcomes for an interval, a figure would show only noise.
    ranked = found.among(found.rows("filters", population="all").dropna(subset="auroc_low").series)
    if sampled := [series for series in ranked if series not in set(few["series"])]:
        yield _words_spent(found, sampled)
    if ranked:
        yield from (_auroc_plot(found, ranked), _kept_accuracy(found, ranked))
    yield from _tables(found)


def _name(name: str, depth: Any = None) -> str:
    if name not in _NAMES:
        signal, threshold = name.rsplit("_", 1)
        return f"{_SIGNALS[signal]} (≥ {threshold})"
    return _NAMES[name] if pd.isna(depth) else f"{_NAMES[name]} at {depth:,}"


def _answer(found: ByScorer, scorer: str) -> tuple[Finding, str] | None:
    every = found.rows("filters", scorer=scorer)
    rows = where(every, population="all")
    judged = rows.loc[rows["p"].notna() | (rows["filter"] == "hybrid"), "model"]
    unfiltered = where(rows, filter="none").set_index("model").loc[judged.unique()]
    if unfiltered.empty:
        return None
    n = wording.count(unfiltered["n_traces"].sum(), "trace")
    before = unfiltered["accuracy_per_question"]
    winners = _winners(rows)
    if winners.empty:
        who = before.index[0] if len(before) == 1 else f"any of {len(before)} models"
        brief = f"No filter is shown to beat dropping as many traces at random, for {who}."
        return Finding(brief, Weight.NOT_SHOWN), (
            f"With the {scorer} scorer, no filter is shown to beat dropping as many traces at "
            f"random, for {who} ({n}, accuracy per question, with Holm's correction)."
        )
    lift = winners["accuracy_per_question"] - winners["model"].map(before)
    best, models = winners.loc[lift.idxmax()], winners["model"].unique()
    who = wording.listed(models)
    if len(unfiltered) > 1:
        who = f"{wording.out_of(len(models), len(unfiltered))} models"
    what = "some filter beats random dropping"
    if set(winners["filter"]) == {"hard_cutoff"}:
        what = "no filter on backtracking is shown to beat random dropping. A length limit does,"
    text = f"With the {scorer} scorer, {what} for {who} ({n}, with Holm's correction)"
    brief = f"{what[0].upper()}{what[1:]} for {who}"
    if is_idle := lift.max() < 1e-9:
        text += ", but is no better than keeping every trace."
        brief += ", but is no better than keeping every trace."
    else:
        text += f". {_best(best, before[best['model']])}"
        brief += (
            f". The best in hindsight, “{_name(best['filter'], best['depth'])}”, takes "
            f"{best['series']} from {wording.share(before[best['model']])} to "
            f"{wording.share_interval(best, _ACCURACY)}."
        )
    learned = rows[~rows["filter"].isin(("none", "hard_cutoff"))]
    if len(learned) and not learned["n_dropped"].any():
        text += " The learned filters chose to drop nothing, so judge them by their AUROC."
    complete = where(every, population="complete")
    holds = set(_winners(complete)["model"])
    if doubtful := found.truncation_doubts(scorer, models, holds):
        text += (
            f" For {wording.listed(doubtful)} this may be only truncation or unread answers: among "
            "complete traces no filter is shown to beat random dropping."
        )
        which = "That" if len(doubtful) == len(models) else f"For {len(doubtful)} of them that"
        brief += f" {which} may be only truncation or unread answers."
    return Finding(brief, Weight.MINOR if is_idle or doubtful else Weight.CLEAR), text


def _winners(rows: pd.DataFrame) -> pd.DataFrame:
    """The filters whose test and interval agree that they beat random dropping."""
    return rows[(rows["p_holm"] < ALPHA) & (rows["gain_low"] > 0)]


def _best(row: pd.Series, unfiltered: float) -> str:
    gain = wording.points_interval(row, "gain")
    return (
        f"The best, picked after the fact, is “{_name(row['filter'], row['depth'])}” for "
        f"{row['series']}: it drops {wording.share(row['drop'])} of traces and leaves "
        f"{wording.share_interval(row, _ACCURACY)} per question, against "
        f"{wording.share(unfiltered)} with no filter, and gains {gain} over random dropping."
    )


def _ranking(found: ByScorer, scorer: str) -> str | None:
    """Bursts against length: a pair fixed in advance, so that no winner is picked afterwards."""
    rows = found.rows("filters", scorer=scorer, population="all")
    bursts = where(rows, filter="burst_only").set_index("model")
    if bursts.empty:
        return None
    length = where(rows, filter="hard_cutoff", depth=DEPTHS[0]).set_index("model").loc[bursts.index]
    if len(bursts) == 1:
        phrases = [forms.with_pooled(each.iloc[0], "auroc") for each in (bursts, length)]
        return (
            f"With the {scorer} scorer, bursts rank the wrong traces of "
            f"{bursts.index[0]} with an AUROC of {phrases[0]}. Length alone has {phrases[1]}."
        )
    phrases = [
        f"{wording.number(each['strict'].median(), 2)}, clearly above chance for "
        f"{wording.out_of((each['strict_low'] > 0.5).sum(), len(each))} models"
        for each in (forms.with_strictest(bursts, "auroc"), forms.with_strictest(length, "auroc"))
    ]
    return (
        f"With the {scorer} scorer, bursts rank wrong traces with a median AUROC of {phrases[0]}. "
        f"Length alone, taking longer as worse, has {phrases[1]}. Each is within a problem or a "
        "level where the data allow."
    )


def _few_samples(models: Collection[str], n_models: int) -> str:
    who = "every model" if 1 < len(models) == n_models else wording.listed(models)
    return (
        f"There are at most two traces a question for {who}. A question with no trace left counts "
        "as wrong, so a fitted cutoff then drops little or nothing: read the AUROC instead, or run "
        "more `samples=`."
    )


def _saved_policies(analysed: Analysed) -> Iterator[str]:
    saved = [d for d in analysed.findings.detectors.values() if isinstance(d, BurstDetector)]
    if not saved:
        return
    text = f"`detectors/` holds {wording.count(len(saved), 'prefix policy', 'prefix policies')}"
    text += " for `monitor=FILE`, fitted on cues."
    if idle := sum(detector.cutoff == 1 for detector in saved):
        which = "It" if len(saved) == 1 else "They" if idle == len(saved) else f"{idle} of them"
        text += f" {which} would never stop a trace, as no cutoff raised accuracy."
    yield text


def _words_spent(found: ByScorer, among: list[str]) -> Plot:
    shown, rest = found.fullest(among)
    fitted, swept = (found.rows(n, shown, population="all") for n in ("filters", "filter_curves"))
    unfiltered = where(fitted, filter="none")
    fitted = fitted[fitted["filter"] != "none"]
    swept = swept[(swept["filter"] == "hard_cutoff") | swept["depth"].notna()]
    looks = list(map(_look, fitted["filter"], fitted["depth"]))
    fitted["mark"] = [replace(look, line="") for look in looks]
    swept["mark"] = [replace(m, marker="") for m in map(_look, swept["filter"], swept["depth"])]
    rows = pd.concat([swept, fitted])
    rows["spent"] = 1 - rows["words_saved"]
    x, y = charts.shares("words spent"), charts.shares("accuracy per question")
    panels = _panels(shown, rows, _ACCURACY, y, x, unfiltered)
    marks = {mark: mark for mark in rows["mark"].unique()}
    legend = [Mark("no filter", style.GREY, "", "--"), *looks]
    if "prefix" in set(fitted["filter"]):
        legend.append(Mark("its rate-only twin", style.GREY, "^", ":"))
    figure = charts.lines(panels, "spent", "mark", marks, legend=legend, **_size(shown))
    caption = (
        "Accuracy against the share of thinking words that are still generated. A marker is a "
        "filter at its fitted cutoff, with its 95% interval, and a line is what other cutoffs "
        "would give. A filter on whole traces saves no words. A question with no trace left counts "
        "as wrong."
    )
    return Plot("filter-words", figure, caption + rest)


def _look(name: str, depth: Any) -> Mark:
    if name == "hard_cutoff":
        return Mark("hard cutoff", style.INK, "s")
    if pd.isna(depth):
        return Mark("whole-trace filters", style.GREY, "_", line="")
    if name == "prefix":
        return Mark(f"prefix at {depth:,}", _AT_DEPTH[depth])
    return Mark("", _AT_DEPTH[depth], "^", ":")


def _panels(
    shown: list[str],
    rows: pd.DataFrame,
    value: tuple[str, str, str],
    y: Scale,
    x: Scale,
    base: pd.DataFrame,
) -> list[Panel]:
    """Each has a dashed line at its first value in `base`."""
    references = base.groupby("series")[value[0]].first()
    return [
        Panel(
            series, where(rows, series=series), value, replace(y, reference=references[series]), x
        )
        for series in shown
    ]


def _kept_accuracy(found: ByScorer, among: list[str]) -> Plot:
    shown, rest = found.fullest(among)
    rows = found.rows("filter_curves", shown, population="all", depth=None)
    # With so few traces kept, accuracy is all noise.
    rows = rows[rows["drop"] <= 0.9]
    colours = {"hard_cutoff": style.INK} | dict(zip(_WHOLE_TRACE, style.PALETTE, strict=False))
    named = {name: Mark(_NAMES[name], colour, "") for name, colour in colours.items()}
    single = Mark("single signals", style.FAINT, "")
    marks = {name: single for name in rows["filter"].unique() if name not in named} | named
    x = Scale("traces dropped", (0, 0.9), (0, 0.4, 0.8), percent=True)
    y = charts.shares("accuracy of the traces kept")
    # Bands on every line would hide the lines.
    rows.loc[~rows["filter"].isin(("hard_cutoff", "hybrid")), list(_POOLED[1:])] = float("nan")
    panels = _panels(shown, rows, _POOLED, y, x, where(rows, filter="hard_cutoff"))
    legend = [*named.values(), single, Mark("at random", style.GREY, "", "--")]
    figure = charts.lines(panels, "drop", "filter", marks, legend=legend, **_size(shown))
    caption = (
        "Dropping whole traces, the most suspect first, with 95% bands for the hard cutoff and the "
        "hybrid. Pooled accuracy also rises when a filter only recognises hard questions."
    )
    return Plot("filter-curves", figure, caption + rest)


def _size(shown: list[str]) -> dict[str, Any]:
    return {"columns": 3, "height": 1.4 if len(shown) > FEW else 2.5}


def _auroc_plot(found: ByScorer, shown: list[str]) -> Plot:
    rows = found.rows("filters", shown).dropna(subset="auroc")
    rows = rows[(rows["filter"] != "hard_cutoff") | (rows["depth"] == DEPTHS[0])]
    rows["name"] = list(map(_name, rows["filter"], rows["depth"]))
    rows.loc[rows["filter"] == "hard_cutoff", "name"] = "length"
    names = list(rows["name"].unique())
    if len(shown) > FEW:
        main = ["length", *map(_name, _WHOLE_TRACE), _name("prefix", DEPTHS[1])]
        panels = [Panel(n, where(rows, name=n), "auroc", charts.AUROC) for n in names if n in main]
        figure = charts.dots(panels, "series", "population", POPULATIONS, order=shown)
    else:
        panels = []
        for series, own in rows.groupby("series", sort=False):
            panels.append(Panel(f"{series}: pooled", own, "auroc", charts.AUROC))
            if own["auroc_within"].notna().any():
                panels.append(Panel(f"{series}: within question", own, _WITHIN, charts.AUROC))
        figure = charts.dots(panels, "name", "population", POPULATIONS, order=names)
    caption = (
        "How well each score ranks wrong traces above correct ones, on questions left out of its "
        "fit. 0.5 is chance, and a score fitted to noise on few questions can fall far below it. A "
        "prefix filter ranks only the traces still running at its depth. Length takes longer as "
        "worse, while the others learn their direction. An empty row lacks the data."
    )
    return Plot("filter-auroc", figure, caption)


def _tables(found: ByScorer) -> Iterator[Table]:
    rows = found.rows("filters")
    # A limit that no trace reaches is the same as no filter.
    rows = rows[(rows["filter"] != "hard_cutoff") | (rows["n_dropped"] > 0)]
    main, single = rows[rows["filter"].isin(_NAMES)], rows[~rows["filter"].isin(_NAMES)]
    several = len(found.series) > 1
    headings: tables.Headings = {
        "Model": "series" if several else None,
        "Filter": tables.cell(_name, "filter", "depth"),
        "Accuracy": lambda row: (
            wording.share_interval(row, _ACCURACY)
            + wording.stars(row["p_holm"] if row["gain_low"] > 0 else None)
        ),
        "At random": tables.share("accuracy_random"),
        "Pooled": tables.share("accuracy_pooled"),
        "Dropped": tables.share("drop"),
        "Words saved": tables.share("words_saved"),
        "AUROC": tables.number("auroc", digits=2),
        "Within level": tables.number("auroc_same_level", digits=2),
        "Within question": tables.number("auroc_within", digits=2),
    }
    caption = (
        "Every filter, on all traces. Accuracy is a mean over questions; a star marks a gain over "
        "dropping as many traces at random, after Holm's correction."
    )
    yield table(where(main, population="all"), headings, caption, folded=several)
    details = {
        "The same on complete traces.": where(main, population="complete"),
        "Each single signal, on all traces.": where(single, population="all"),
    }
    for caption, own in details.items():
        if len(own):
            yield table(own, headings, caption, folded=True)
