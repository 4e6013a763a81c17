"""Whether dropping traces by their backtracking beats a length limit, or chance."""

import pandas as pd

from satdyn.monitor.bursts import DEPTHS, BurstDetector
from satdyn.report import wording
from satdyn.report.contract import Analysed, Plot, Section, Table
from satdyn.report.sections import filter_figures
from satdyn.report.sections.burst_series import Series, where
from satdyn.report.sections.filter_figures import NAMES, name_of


def build(analysed: Analysed) -> Section | None:
    series = Series.of(analysed)
    findings = [text for scorer in series.scorers if (text := _finding(series, scorer))]
    headlines = [] if series.short else findings[:1]
    blocks: list[str | Plot | Table] = [*findings[len(headlines) :]]
    if findings:
        blocks += [text for scorer in series.scorers if (text := _ranking(series, scorer))]
        blocks += [*_few_samples(series), *_policies(analysed), *_plots(series), *_tables(series)]
    return Section(
        name="filters",
        question="Does dropping traces by their backtracking beat a length limit, or chance?",
        headlines=headlines,
        blocks=blocks,
        results=("filters", "filter_curves"),
    )


def _finding(series: Series, scorer: str) -> str | None:
    found = series.rows("filters", scorer=scorer)
    rows = where(found, population="all")
    judged = rows.loc[rows["p"].notna() | (rows["filter"] == "hybrid"), "model"]
    plain = where(rows, filter="none").set_index("model").loc[judged.unique()]
    if plain.empty:
        return None
    n = wording.count(plain["n_traces"].sum(), "trace")
    winners = rows[rows["p_holm"] < wording.ALPHA]
    if winners.empty:
        who = series.whose(plain.index) if len(plain) == 1 else f"any of {len(plain)} models"
        return (
            f"With the {scorer} scorer, no filter beats dropping as many traces at random, for "
            f"{who} ({n}, accuracy per question, with Holm's correction)."
        )
    lift = winners["accuracy_per_question"] - winners["model"].map(plain["accuracy_per_question"])
    best, models = winners.loc[lift.idxmax()], winners["model"].unique()
    who = series.whose(models)
    if len(plain) > 1:
        who = f"{wording.out_of(len(models), len(plain))} models"
    what = "some filter beats random dropping"
    if set(winners["filter"]) == {"hard_cutoff"}:
        what = "no filter on backtracking beats random dropping. A length limit does,"
    text = f"With the {scorer} scorer, {what} for {who} ({n}, with Holm's correction)"
    if lift.max() < 1e-9:
        text += ", but is no better than keeping every trace."
    else:
        text += f". {_best(best, plain.at[best['model'], 'accuracy_per_question'])}"
    learned = rows[~rows["filter"].isin(("none", "hard_cutoff"))]
    if len(learned) and not learned["n_dropped"].any():
        text += " The learned filters chose to drop nothing, so judge them by their AUROC."
    complete = where(found, population="complete")
    holds = set(complete.loc[complete["p_holm"] < wording.ALPHA, "model"])
    cut = series.rows("burst_corpus", scorer=scorer, population="all").set_index("model")["n_cut"]
    if doubtful := [model for model in models if model not in holds and cut[model]]:
        text += (
            f" For {series.whose(doubtful)} this may be only truncation: among complete traces no "
            "filter beats random dropping."
        )
    return text


def _best(row: pd.Series, unfiltered: float) -> str:
    gain = wording.points_interval(row["gain"], row["gain_low"], row["gain_high"])
    return (
        f"The best, picked after the fact, is “{name_of(row['filter'], row['depth'])}” for "
        f"{row['series']}: it drops {wording.share(row['drop'])} of traces and leaves "
        f"{_accuracy(row)} per question, against {wording.share(unfiltered)} with no filter, and "
        f"gains {gain} over random dropping."
    )


def _accuracy(row: pd.Series) -> str:
    return wording.share_interval(row["accuracy_per_question"], row["low"], row["high"])


def _ranking(series: Series, scorer: str) -> str | None:
    """Bursts against plain length, both named in advance, so that nothing is picked for winning."""
    rows = series.rows("filters", scorer=scorer, population="all")
    bursts = where(rows, filter="burst_only").set_index("model")
    if bursts.empty:
        return None
    length = where(rows, filter="hard_cutoff", depth=DEPTHS[0]).set_index("model").loc[bursts.index]
    if len(bursts) == 1:
        told = [_aurocs(each.iloc[0]) for each in (bursts, length)]
        return (
            f"With the {scorer} scorer, bursts rank the wrong traces of "
            f"{series.whose(bursts.index)} with an AUROC of {told[0]}. Length alone has {told[1]}."
        )
    told = [
        f"{wording.number(each['auroc'].median(), 2)}, clearly above chance for "
        f"{wording.out_of((each['auroc_low'] > 0.5).sum(), len(each))} models"
        for each in (bursts, length)
    ]
    return (
        f"With the {scorer} scorer, bursts rank wrong traces with a median AUROC of {told[0]}. "
        f"Length alone, taking longer as worse, has {told[1]}."
    )


def _aurocs(row: pd.Series) -> str:
    text = wording.interval(row["auroc"], row["auroc_low"], row["auroc_high"], 2)
    if pd.isna(row["auroc_within"]):
        return text
    within = wording.interval(row["auroc_within"], row["within_low"], row["within_high"], 2)
    return f"{text} pooled and {within} within question"


def _few_samples(series: Series) -> list[str]:
    corpus = series.rows("burst_corpus", population="all")
    few = corpus.loc[corpus["traces_per_question"] <= 2, "model"].unique()
    if not len(few):
        return []
    who = "every model" if 1 < len(few) == corpus["model"].nunique() else series.whose(few)
    return [
        f"There are at most two traces a question for {who}. A question with no trace left counts "
        "as wrong, so a fitted cutoff then drops little or nothing: read the AUROC instead, or run "
        "more `samples=`."
    ]


def _policies(analysed: Analysed) -> list[str]:
    saved = [d for d in analysed.findings.detectors.values() if isinstance(d, BurstDetector)]
    if not saved:
        return []
    text = f"`detectors/` holds {wording.count(len(saved), 'prefix policy', 'prefix policies')}"
    text += " for `monitor=FILE`, fitted on cues."
    if idle := sum(detector.cutoff == 1 for detector in saved):
        which = "None ever stops" if idle == len(saved) else f"{idle} of them would never stop"
        text += f" {which} a trace, as no cutoff raised accuracy."
    return [text]


def _plots(series: Series) -> list[Plot]:
    plots = [filter_figures.aurocs]
    if not series.short:
        plots = [filter_figures.words_spent, *plots, filter_figures.kept_accuracy]
    return [plot(series) for plot in plots]


def _tables(series: Series) -> list[Table]:
    found = series.rows("filters")
    # A limit that no trace reaches is the same as no filter.
    found = found[(found["filter"] != "hard_cutoff") | (found["n_dropped"] > 0)]
    main = found["filter"].isin(NAMES)
    caption = (
        "Every filter, on all traces. Accuracy is a mean over questions; a star marks a gain over "
        "dropping as many traces at random, after Holm's correction."
    )
    tables = [(where(found[main], population="all"), caption, len(series) > 1 or series.short)]
    if not series.short:
        tables += [
            (where(found[main], population="complete"), "The same on complete traces.", True),
            (where(found[~main], population="all"), "Each single signal, on all traces.", True),
        ]
    return [
        Table(_table(series, rows), f"{text} {series.scored_by}", folded)
        for rows, text, folded in tables
        if len(rows)
    ]


def _table(series: Series, rows: pd.DataFrame) -> pd.DataFrame:
    table = {
        "Model": rows["series"],
        "Filter": list(map(name_of, rows["filter"], rows["depth"])),
        "Accuracy": [_accuracy(row) + wording.stars(row["p_holm"]) for _, row in rows.iterrows()],
        "At random": rows["accuracy_random"].map(wording.share),
        "Pooled": rows["accuracy_pooled"].map(wording.share),
        "Dropped": rows["drop"].map(wording.share),
        "Words saved": rows["words_saved"].map(wording.share),
        "AUROC": [wording.number(area, 2) for area in rows["auroc"]],
        "Within question": [wording.number(area, 2) for area in rows["auroc_within"]],
    }
    return pd.DataFrame(table).iloc[:, int(len(series) == 1) :]
