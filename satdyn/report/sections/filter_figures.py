"""Figures of what each filter keeps, spends and can tell apart."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from satdyn.monitor.bursts import DEPTHS
from satdyn.report import style
from satdyn.report.contract import Plot
from satdyn.report.sections.burst_series import FEW, POPULATIONS, Series, dots, key, where

NAMES = {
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
_COMPLETED = {
    "hybrid": style.BLUE,
    "burst_only": style.VERMILION,
    "rate_only": style.GREEN,
    "count_only": style.ORANGE,
}
_AT_DEPTH = dict(zip(DEPTHS, (style.SKY, style.PURPLE, style.OLIVE, style.WINE), strict=True))
_LOOKS: dict[str, dict[str, Any]] = {
    "prefix": {"linestyle": "-", "marker": "o", "markersize": 3.5},
    "prefix_rate_only": {"linestyle": ":", "marker": "^", "markersize": 3.5},
}


def name_of(name: str, depth: Any) -> str:
    if name not in NAMES:
        signal, threshold = name.rsplit("_", 1)
        return f"{_SIGNALS[signal]} (≥ {threshold})"
    return NAMES[name] if pd.isna(depth) else f"{NAMES[name]} at {depth:,}"


def _lines(curves: pd.DataFrame, x: str, y: str) -> dict[tuple[str, int], np.ndarray]:
    """The points of each (filter, depth), where depth 0 is the whole trace."""
    keys, points = [curves["filter"], curves["depth"].fillna(0)], curves[[x, y]].to_numpy()
    return {name: points[rows].T for name, rows in curves.groupby(keys).indices.items()}


def _height(series: Series) -> float:
    return 1.6 if len(series) > FEW else 2.5


def words_spent(series: Series) -> Plot:
    figure, panels = style.panels(
        series.names, xlabel="words spent", ylabel="accuracy per question", height=_height(series)
    )
    found, curves = (series.each(name, population="all") for name in ("filters", "filter_curves"))
    depths = set()
    for axes, rows, curve in zip(panels, found, curves, strict=True):
        fitted = _lines(rows, "words_saved", "accuracy_per_question")
        swept = _lines(curve, "words_saved", "accuracy_per_question")
        axes.axhline(fitted["none", 0][1, 0], color=style.GREY, linestyle="--", linewidth=0.8)
        for (name, depth), (saved, accuracy) in swept.items():
            if name == "hard_cutoff":
                axes.plot(1 - saved, accuracy, color=style.INK, linewidth=1.1)
            elif depth:
                look = {"linestyle": _LOOKS[name]["linestyle"], "linewidth": 0.9}
                axes.plot(1 - saved, accuracy, color=_AT_DEPTH[depth], **look)
                depths.add(depth)
        for (name, depth), (saved, accuracy) in fitted.items():
            if name == "hard_cutoff":
                axes.plot(1 - saved, accuracy, "s", color=style.INK, markersize=2.5)
            elif depth:
                axes.plot(1 - saved, accuracy, color=_AT_DEPTH[depth], **_LOOKS[name])
            elif name != "none":
                axes.plot(1 - saved, accuracy, "_", color=style.GREY, markersize=7, zorder=1)
    panels[0].set(xlim=(0, 1.05), xticks=[0, 0.5, 1], ylim=(-0.03, 1.03))
    style.as_percent(panels[0].xaxis)
    style.as_percent(panels[0].yaxis)
    entries = {
        "no filter": Line2D([], [], color=style.GREY, linestyle="--"),
        "hard cutoff": Line2D([], [], color=style.INK, marker="s", markersize=2.5),
        "whole-trace filters": Line2D([], [], color=style.GREY, marker="_", linestyle=""),
    }
    for depth in sorted(depths):
        entries[f"prefix at {depth:,}"] = Line2D([], [], c=_AT_DEPTH[depth], **_LOOKS["prefix"])
    if depths:
        entries["its rate-only twin"] = Line2D([], [], c=style.GREY, **_LOOKS["prefix_rate_only"])
    style.legend(figure, entries, columns=4)
    caption = (
        "Accuracy against the share of thinking words that are still generated. A marker is a "
        "filter at its fitted cutoff, and a line is what other cutoffs would give. A filter on "
        "whole traces saves no words. A question with no trace left counts as wrong."
    )
    return Plot("filter-words", figure, f"{caption} {series.scored_by}")


def kept_accuracy(series: Series) -> Plot:
    figure, panels = style.panels(
        series.names,
        xlabel="traces dropped",
        ylabel="accuracy of the traces kept",
        height=_height(series),
    )
    colours = {"hard_cutoff": style.INK} | _COMPLETED
    curves = series.each("filter_curves", population="all", depth=None)
    for axes, curve in zip(panels, curves, strict=True):
        # The last few traces kept give an accuracy that is all noise.
        lines = _lines(curve[curve["drop"] <= 0.9], "drop", "accuracy_pooled")
        singles = [np.c_[p, [np.nan] * 2] for (name, _), p in lines.items() if name not in colours]
        axes.plot(*np.hstack([np.empty((2, 0)), *singles]), color=style.FAINT, linewidth=0.8)
        axes.axhline(lines["hard_cutoff", 0][1, 0], color=style.GREY, ls="--", linewidth=0.8)
        for name, colour in colours.items():
            if (name, 0) in lines:
                axes.plot(*lines[name, 0], color=colour, linewidth=1)
    panels[0].set(xlim=(0, 0.9), xticks=[0, 0.4, 0.8], ylim=(-0.03, 1.03))
    style.as_percent(panels[0].xaxis)
    style.as_percent(panels[0].yaxis)
    entries = {NAMES[name]: Line2D([], [], color=colour) for name, colour in colours.items()}
    entries["single signals"] = Line2D([], [], color=style.FAINT)
    entries["at random"] = Line2D([], [], color=style.GREY, linestyle="--")
    style.legend(figure, entries, columns=4)
    caption = (
        "Dropping whole traces, the most suspect first. Pooled accuracy also rises when a filter "
        "only recognises hard questions."
    )
    return Plot("filter-curves", figure, f"{caption} {series.scored_by}")


def aurocs(series: Series) -> Plot:
    found = series.rows("filters").dropna(subset="auroc")
    found = found[(found["filter"] != "hard_cutoff") | (found["depth"] == DEPTHS[0])]
    names = map(name_of, found["filter"], found["depth"])
    found = found.assign(name=["length" if "cutoff" in name else name for name in names])
    pooled = ("auroc", "auroc_low", "auroc_high")
    cells: list[tuple[str, pd.DataFrame, tuple[str, ...]]]
    if len(series) > FEW:
        labels, found = series.names, found.assign(y=found["place"])
        shown = ["length", *map(NAMES.get, _COMPLETED), name_of("prefix", DEPTHS[1])]
        cells = [(n, where(found, name=n), pooled) for n in found["name"].unique() if n in shown]
    else:
        places, labels = pd.factorize(found["name"])
        found, cells = found.assign(y=places), []
        for name, rows in found.groupby("series", sort=False):
            cells.append((f"{name}: pooled", rows, pooled))
            if rows["auroc_within"].notna().any():
                within = ("auroc_within", "within_low", "within_high")
                cells.append((f"{name}: within question", rows, within))
    titles = [title for title, _, _ in cells]
    figure, panels = style.rows(
        list(labels), titles, xlabel="AUROC, with its 95% interval", row_height=0.2
    )
    for axes, (_, own, columns) in zip(panels, cells, strict=True):
        axes.axvline(0.5, color=style.GREY, linewidth=0.8)
        for shift, (population, colour) in zip((-0.17, 0.17), POPULATIONS.items(), strict=True):
            rows = where(own, population=population)
            dots(axes, rows["y"] + shift, rows, columns, colour)
    panels[0].set_xlim(-0.05, 1.05)
    panels[0].set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    style.legend(figure, key(POPULATIONS, " traces"))
    caption = (
        "How well each score ranks wrong traces above correct ones, on questions left out of its "
        "fit. 0.5 is chance, and a score fitted to noise on few questions can fall far below it. A "
        "prefix filter ranks only the traces still running at its depth. Length takes longer as "
        "worse, while the others learn their direction. An empty row lacks the data."
    )
    return Plot("filter-auroc", figure, f"{caption} {series.scored_by}")
