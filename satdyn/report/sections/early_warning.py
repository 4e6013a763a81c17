"""Whether wrong traces can be flagged before they answer, and at what cost."""

from collections.abc import Iterator, Mapping

import pandas as pd

from satdyn.analysis.early_warning.detectors import BASELINES, DETECTORS
from satdyn.report import charts, heatmaps, tables, wording
from satdyn.report.charts import AUROC, Panel, Scale
from satdyn.report.contract import Analysed, Block, Finding, Headline, Plot, Section, Table, Weight
from satdyn.report.findings import forms
from satdyn.report.tables import table, where
from satdyn.report.wording import DELTA, words

_REGIMES = ("too_easy", "frontier", "too_hard", "budget_limited")
_MOST_LINES = 6
_OPEN_ROWS = 16
_AUROCS = {
    "auroc": "all held-out traces",
    "auroc_same_level": "within a level",
    "auroc_within": "within a problem",
    "auroc_same_length": "at about the same length",
}
_POSITIONS = {
    "causal": "sentences written",
    "hindsight": "share of the reasoning written",
    "slips": "sentences written",
}
_ON_ROLES = "a score of sentence roles"
_KEYS = {"Model": "model", "Detector": "detector"}
_FIGURES: tables.Headings = {
    "Wrong": "n_wrong",
    "Correct": "n_correct",
    "AUROC": tables.interval("auroc"),
    **tables.controlled("auroc"),
    "False alarms": tables.share_interval("false_alarm"),
    "Wrong flagged": tables.share_interval("flagged"),
    "Precision": tables.share("precision"),
    "Median lead": tables.amount("median_lead"),
}
_METHOD = (
    "Half of the problems fit each score and set its threshold; every figure here is from the "
    "other half. The causal detector reads only what has been written so far, so it can run live. "
    "The hindsight detector needs the trace's final length. Length, timing, densities and level "
    "are cheap baselines; the last knows only each level's error rate. AUROC is the chance that a "
    "wrong trace outscores a correct one: 0.5 is guessing. Wrong traces lie on hard problems, so "
    "the finding compares traces of one problem, or else of one level."
)


def build(analysed: Analysed) -> Section | None:
    if "early_warning" not in analysed.results:
        return None
    question = "Can a wrong trace be flagged before it answers?"
    return Section.of("early_warning", question, _parts(analysed), "early_warning")


def _parts(analysed: Analysed) -> Iterator[Block]:
    results = analysed.results
    if len(rows := where(results["early_warning"], target=analysed.options.false_alarm)):
        yield from _answers(rows, results["early_warning_baselines"])
        if len(slips := where(rows, detector="slips")):
            yield from _of_slips(slips, results["early_warning_baselines"])
        yield _METHOD
        yield from _plots(rows, results)
        yield from _tables(rows, results)
    yield from tables.traces_used(results["early_warning_used"], "with a wrong or correct answer")


def _answers(rows: pd.DataFrame, gains: pd.DataFrame) -> tuple[Finding, Headline]:
    causal, length, level = (
        where(rows, detector=name).set_index("model") for name in ("causal", "length", "level")
    )
    causal = forms.with_strictest(causal, "auroc")
    gain = where(gains, detector="causal", versus="length").set_index("model")
    gain = forms.with_strictest(gain, "delta")
    above_chance = causal["strict_low"] > 0.5
    best = causal["strict_low"].idxmax()
    row, over_length = causal.loc[best], gain.loc[best]
    subject = "The live detector" if len(causal) == 1 else "At its best, it"
    text = (
        f"{subject} is {wording.versus(row['strict_low'], row['strict_high'], 0.5)} chance for "
        f"{best}: AUROC {forms.with_pooled(row, 'auroc')} ({row['n_wrong']:,} wrong and "
        f"{row['n_correct']:,} correct, all held out).{forms.only_pooled(row, 'auroc', 0.5)}"
    )
    if level.at[best, "auroc_low"] > 0.5:
        text += f" The level alone has {wording.interval(level.loc[best], 'auroc')}."
    if above_chance[best]:
        text += _flag_rates(row)
    text += (
        f" The detector is {wording.versus(over_length['strict_low'], over_length['strict_high'])} "
        f"length alone, whose AUROC is "
        f"{wording.number(length.at[best, 'auroc' + over_length['form']], 2)}: a difference of "
        f"{forms.strictest(over_length, 'delta')}."
    )
    if len(causal) == 1:
        return _finding(_ON_ROLES, row, over_length, ""), Headline(text)
    n_chance = wording.models_above_zero(causal["strict"] - 0.5, causal["strict_low"] - 0.5)
    # Length itself can fall below chance, so a gain over it alone counts for nothing.
    n_both = wording.models_above_zero(gain["strict"], gain["strict_low"].where(above_chance))
    return _finding(_ON_ROLES, row, over_length, n_chance), Headline(
        f"Where there are enough traces to try it, the live detector is shown to beat chance for "
        f"{n_chance}, and both chance and length for {n_both}. {text}"
    )


def _of_slips(rows: pd.DataFrame, gains: pd.DataFrame) -> tuple[Finding, str]:
    """Longer traces hold more slips, so the count must also beat length."""
    rows = forms.with_strictest(rows.set_index("model"), "auroc")
    gain = where(gains, detector="slips", versus="length").set_index("model")
    gain = forms.with_strictest(gain, "delta")
    best = rows["strict_low"].idxmax()
    row, over_length = rows.loc[best], gain.loc[best]
    text, n_chance = "The detector `slips` counts the false steps written so far. ", ""
    if len(rows) > 1:
        n_chance = wording.models_above_zero(rows["strict"] - 0.5, rows["strict_low"] - 0.5)
        text += f"It is shown to beat chance for {n_chance}. At its best, it"
    else:
        text += "It"
    return _finding("counting false steps", row, over_length, n_chance), (
        f"{text} is {wording.versus(row['strict_low'], row['strict_high'], 0.5)} chance for "
        f"{best}, with AUROC {forms.with_pooled(row, 'auroc')}, and "
        f"{wording.versus(over_length['strict_low'], over_length['strict_high'])} length alone."
        f"{_flag_rates(row) if row['strict_low'] > 0.5 else ''}"
    )


def _marks(rows: pd.DataFrame, *names: str) -> dict[str, charts.Mark]:
    return charts.palette([name for name in names if name in set(rows["detector"])])


def _finding(detector: str, best: pd.Series, over_length: pd.Series, n_chance: str) -> Finding:
    """`n_chance` says for how many of several models the detector beats chance."""
    auroc, beats_chance = forms.strictest(best, "auroc"), best["strict_low"] > 0.5
    how = wording.versus(best["strict_low"], best["strict_high"], 0.5)
    text = f"Before {best.name} answers, {detector} is {how} chance at spotting wrong traces"
    if n_chance and not beats_chance:
        text = (
            f"Before the answer, {detector} is shown to spot wrong traces for {n_chance}. "
            f"The nearest is {best.name}"
        )
    elif n_chance:
        text = (
            f"Before the answer, {detector} spots wrong traces better than chance for "
            f"{n_chance}. It does best for {best.name}"
        )
    text += f": AUROC {auroc}"
    if beats_chance:
        length = wording.versus(over_length["strict_low"], over_length["strict_high"])
        text += f", which is {length} length alone"
    if not beats_chance or wording.LUCK in n_chance:
        return Finding(f"{text}.", Weight.NOT_SHOWN)
    return Finding(f"{text}.", Weight.CLEAR if over_length["strict_low"] > 0 else Weight.MINOR)


def _flag_rates(row: pd.Series) -> str:
    if pd.isna(row["flagged"]):
        return ""
    text = (
        f" The detector flags {wording.share_interval(row, 'flagged')} of the wrong traces and "
        f"{wording.share_interval(row, 'false_alarm')} of the correct"
    )
    if pd.notna(row["median_lead"]):
        text += f", with a median lead of {wording.amount(row['median_lead'])} sentences"
    return f"{text}."


def _plots(rows: pd.DataFrame, results: Mapping[str, pd.DataFrame]) -> Iterator[Plot]:
    models = wording.in_order(rows["model"])
    caption = "Held-out AUROC of each trace's highest score."
    if rows["auroc_within"].notna().any():
        caption += " Within a problem, recognising hard problems earns nothing."
    if rows["auroc_same_length"].notna().any():
        caption += " At the same length, a long trace gets no more chances to score high."
    panels = [Panel(title, rows, c, AUROC) for c, title in _AUROCS.items() if rows[c].notna().any()]
    figure = charts.dots(panels, "model", "detector", _marks(rows, *DETECTORS, *BASELINES))
    yield Plot("warning_auroc", figure, caption)

    if rows["flagged"].notna().any():
        yield _flags(rows[rows["detector"].isin((*DETECTORS, "length"))].dropna(subset="flagged"))

    if len(positions := results["early_warning_by_position"]):
        yield _by_position(positions, models)

    by_regime = results["early_warning_by_regime"].dropna(subset="auroc")
    regimes = [regime for regime in _REGIMES if regime in set(by_regime["regime"])]
    if len(regimes) > 1:
        panels = [Panel(words(r), where(by_regime, regime=r), "auroc", AUROC) for r in regimes]
        figure = charts.dots(panels, "model", "detector", _marks(rows, *DETECTORS))
        caption = (
            "Held-out AUROC by the regime of the level, where both classes have enough traces."
        )
        yield Plot("warning_regime", figure, caption)


def _flags(rows: pd.DataFrame) -> Plot:
    target = rows["target"].iloc[0]
    most = 0.5 if rows["false_alarm_high"].max() < 0.5 else 1
    scales = {
        "false_alarm": Scale("correct traces flagged", (0, most), percent=True, reference=target),
        "flagged": charts.shares("wrong traces flagged"),
        "precision": charts.shares("flags that are right"),
        "median_lead": charts.up_to(rows["median_lead"], "sentences"),
    }
    panels = [Panel(words(column), rows, column, scale) for column, scale in scales.items()]
    figure = charts.dots(panels, "model", "detector", _marks(rows, *DETECTORS, "length"))
    caption = (
        f"At a target of {wording.share(target)} false alarms (dashed). The target holds on "
        "average over studies; one study's rate scatters around it."
    )
    return Plot("warning_flags", figure, caption)


def _by_position(rows: pd.DataFrame, models: list[str]) -> Plot:
    rows = rows.sort_values(["detector", "position"])
    rows["at"] = rows["position"].map("{:,.0f}".format)
    rows["at"] = rows["at"].where(
        rows["detector"] != "hindsight", rows["position"].map("{:.0%}".format)
    )
    if len(models) <= _MOST_LINES:
        panels = []
        for detector, label in _POSITIONS.items():
            own = where(rows, detector=detector)
            if own.empty and detector == "slips":
                continue
            panels.append(
                Panel(detector, own, "auroc", AUROC, Scale(label, names=list(own["at"].unique())))
            )
        figure = charts.lines(panels, "at", "model", charts.palette(models))
    else:
        text = [wording.number(auroc, 2) for auroc in rows["auroc"]]
        cells = rows.assign(
            x=rows["detector"] + " at " + rows["at"], value=rows["auroc"], text=text
        )
        figure = heatmaps.diverging(cells, "model", charts.labels_of(models), "AUROC", (0, 1))
    caption = (
        "AUROC, over all levels, of the score at each point of the reasoning that precedes the "
        "answer. A live detector's is among the traces that have not yet answered."
    )
    return Plot("warning_position", figure, caption)


def _tables(rows: pd.DataFrame, results: Mapping[str, pd.DataFrame]) -> Iterator[Table]:
    caption = f"At a target of {wording.share(rows['target'].iloc[0])} false alarms."
    if rows["threshold"].isna().all():
        caption += " There are too few correct traces to set that threshold, so none is flagged."
    yield table(rows, {**_KEYS, **_FIGURES}, caption, folded=len(rows) > _OPEN_ROWS)
    headings: tables.Headings = {**_KEYS, "Target": tables.share("target"), **_FIGURES}
    yield table(results["early_warning"], headings, "At every target.", folded=True)
    headings = {**_KEYS, "Baseline": "versus", "Gain in AUROC": tables.interval(DELTA)}
    headings = {**headings, **tables.controlled("delta")}
    caption = "Each detector against each baseline, on the same traces."
    yield table(results["early_warning_baselines"], headings, caption, folded=True)
    for column in ("regime", "label", "condition"):
        split = results[f"early_warning_by_{column}"]
        if split[column].nunique() > 1:
            split = split[split["detector"].isin(DETECTORS)]
            headings = {**_KEYS, column.capitalize(): column, **_FIGURES}
            yield table(split, headings, f"By {column}.", folded=True)
