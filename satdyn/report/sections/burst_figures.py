"""Backtracking in correct and wrong traces (The Shape of Overthinking, figures 2 to 5)."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from satdyn.analysis.bursts.traces import BINS
from satdyn.report import style
from satdyn.report.contract import Plot
from satdyn.report.sections.burst_series import CLASSES, FEW, POPULATIONS, Series, dots, key, where
from satdyn.traces.bursts import GAP, THRESHOLDS

_STATISTICS = {
    "k2": "multi-bursts",
    "s2": "share of events in multi-bursts",
    "rho": "events per burst",
    "m_max": "largest burst",
}
_LINES = {20: "-", 50: ":"}


def differences(series: Series) -> Plot:
    names = _STATISTICS | {"rate": "events per 1,000 words"}
    cells = [("k2", 20), ("k2", 50), ("m_max", 50), ("rate", 20), ("rate", 50)]
    titles = [f"{names[statistic]} (≥{threshold})" for statistic, threshold in cells]
    height = 0.26 if len(series) > FEW else 0.5
    figure, panels = style.rows(
        series.names, titles, xlabel="wrong − correct", sharex=False, row_height=height
    )
    found = series.rows("burst_statistics", gap=GAP)
    for axes, (statistic, threshold) in zip(panels, cells, strict=True):
        axes.axvline(0, color=style.GREY, linewidth=0.8)
        axes.locator_params(axis="x", nbins=3)
        for shift, (population, colour) in zip((-0.16, 0.16), POPULATIONS.items(), strict=True):
            rows = where(found, statistic=statistic, threshold=threshold, population=population)
            dots(axes, rows["place"] + shift, rows, ("delta", "low", "high"), colour)
    style.legend(figure, key(POPULATIONS, " traces"))
    caption = (
        "How wrong traces differ from correct ones, with 95% intervals clustered by question. In "
        "brackets is the score that makes a segment an event. Complete traces are those with a "
        "readable answer. Only the rates allow for length. An empty row lacks one class."
    )
    return Plot("burst-differences", figure, f"{caption} {series.scored_by}")


def structure(series: Series) -> Plot:
    found = series.rows("burst_statistics", population="all", gap=GAP)
    means = pd.concat(found.assign(value=found[f"{c}_mean"], **{"class": c}) for c in CLASSES)
    quantities = {title: where(means, statistic=name) for name, title in _STATISTICS.items()}
    figure = _by_threshold(series, quantities, (50,))
    return Plot("burst-structure", figure, f"Mean burst statistics of a trace. {series.scored_by}")


def timing(series: Series) -> Plot:
    found = series.rows("burst_timing", population="all")
    quantities = {
        "share of traces with an event": found.assign(value=found["event_rate"]),
        "words before the first event": found.assign(value=found["median_first_depth"]),
    }
    caption = "Whether a trace backtracks, and the median depth at which it first does."
    figure = _by_threshold(series, quantities, (20, 50))
    return Plot("burst-timing", figure, f"{caption} {series.scored_by}")


def _by_threshold(
    series: Series, quantities: Mapping[str, pd.DataFrame], chosen: tuple[int, ...]
) -> Figure:
    """Each quantity's `value` by class: at every threshold, or for many series at those chosen."""
    if len(series) > FEW:
        cells = [(title, threshold) for title in quantities for threshold in chosen]
        titles = [f"{title} (≥{threshold})" for title, threshold in cells]
        figure, panels = style.rows(series.names, titles, sharex=False)
        for axes, (title, threshold) in zip(panels, cells, strict=True):
            for shift, (name, colour) in zip((-0.08, 0.08), CLASSES.items(), strict=True):
                rows = where(quantities[title], threshold=threshold, **{"class": name})
                dots(axes, rows["place"] + shift, rows, ("value",), colour)
            axes.update_datalim([(0, 0)])
            axes.locator_params(axis="x", nbins=3)
    else:
        grid = [(place, title) for place in range(len(series)) for title in quantities]
        titles = [f"{series.names[p]}: {title}" if len(series) > 1 else title for p, title in grid]
        figure, panels = style.panels(
            titles, xlabel="threshold", columns=len(quantities), sharey=False
        )
        for axes, (place, title) in zip(panels, grid, strict=True):
            for name, colour in CLASSES.items():
                rows = where(quantities[title], place=place, **{"class": name})
                axes.plot(rows["threshold"], rows["value"], "o-", color=colour, markersize=3)
            axes.set_xticks(THRESHOLDS)
            axes.set_ylim(bottom=0)
    style.legend(figure, key(CLASSES))
    return figure


def profiles(series: Series) -> Plot:
    figure = _by_progress(series, ("probability", "low", "high"), "events per segment")
    caption = (
        "Backtracking at matched progress, in twentieths of each trace's words. Bands are 95% "
        "intervals at threshold 20."
    )
    return Plot("burst-profiles", figure, f"{caption} {series.scored_by}")


def starts(series: Series) -> Plot:
    columns = ("burst_starts", "starts_low", "starts_high")
    figure = _by_progress(series, columns, "multi-bursts begun per trace")
    caption = "Where multi-bursts begin. A longer trace has more room for them in every twentieth."
    return Plot("burst-starts", figure, f"{caption} {series.scored_by}")


def _by_progress(series: Series, columns: tuple[str, str, str], ylabel: str) -> Figure:
    figure, panels = style.panels(
        series.names, xlabel="progress through the trace", ylabel=ylabel, height=1.4
    )
    found = series.rows("burst_profiles", population="all")
    found = found[found["threshold"].isin(_LINES)]
    for (place, name, threshold), rows in found.groupby(["place", "class", "threshold"]):
        x, (value, low, high) = (rows["bin"].to_numpy() - 0.5) / BINS, rows[list(columns)].T.values
        panels[place].plot(x, value, _LINES[threshold], color=CLASSES[name], linewidth=1.1)
        if threshold == 20:
            panels[place].fill_between(x, low, high, color=CLASSES[name], alpha=0.13, linewidth=0)
    # Set by the lines, since one wide band would flatten every panel.
    top = found[columns[0]].max()
    panels[0].set(xlim=(0, 1), xticks=[0, 0.5, 1], ylim=(0, 1.25 * top if top > 0 else 1))
    style.as_percent(panels[0].xaxis)
    lines = {f"score ≥ {t}": Line2D([], [], color=style.GREY, ls=ls) for t, ls in _LINES.items()}
    style.legend(figure, dict(CLASSES) | lines)
    return figure


def histogram(series: Series) -> Plot:
    titles = [f"{name} traces" for name in CLASSES]
    figure, panels = style.rows(series.names, titles, xlabel="share of segments")
    found = series.rows("burst_scores", population="all")
    found = found[found["bucket"] > 0]
    used = sorted(found.loc[found["n_segments"] > 0, "bucket"].unique())
    shades = {bucket: to_hex(colormaps["viridis_r"](bucket / 90)) for bucket in used}
    for axes, name in zip(panels, CLASSES, strict=True):
        rows = where(found, **{"class": name})
        rows = rows.assign(right=rows.groupby("place")["share"].cumsum())
        rows = rows[rows["n_segments"] > 0]
        colours = [shades[bucket] for bucket in rows["bucket"]]
        left = np.maximum(rows["right"] - rows["share"], 0)
        axes.barh(rows["place"], rows["share"], 0.7, left, color=colours)
        style.as_percent(axes.xaxis)
    style.legend(figure, {f"{b}–{b + 9 + (b == 90)}": c for b, c in shades.items()}, columns=5)
    caption = (
        "Segments by backtrack score; the rest score under 10. Scorers spread their scores "
        "differently, so a threshold does not carry over from one to another."
    )
    return Plot("burst-scores", figure, f"{caption} {series.scored_by}")
