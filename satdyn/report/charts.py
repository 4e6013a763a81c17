"""Dot, line and bar charts. A section says what to draw, and never calls matplotlib itself."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any, Literal

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import EngFormatter, LogLocator

from satdyn.report import layout, style, wording
from satdyn.report.style import Mark

# Values of a column in the order to draw them, or a mapping from each to the name to show.
Names = Iterable[str] | Mapping[Any, str]


@dataclass(frozen=True)
class Scale:
    """An axis. Panels whose scales have the same limits number it once."""

    label: str = ""
    limits: tuple[float, float] | None = None
    ticks: Sequence[float] = ()
    percent: bool = False
    log: bool = False
    # A dashed line, such as chance, and a shaded range, such as the frontier.
    reference: float | None = None
    band: tuple[float, float] | None = None
    # For an x axis of names, such as levels, which are evenly spaced.
    names: Sequence[str] = ()


@dataclass(frozen=True)
class Panel:
    title: str
    rows: pd.DataFrame
    # Drawn with its interval, where the rows have one.
    value: wording.Columns
    scale: Scale
    # In a line chart, the scale along x.
    x_scale: Scale = Scale()


AUROC = Scale("AUROC, with its 95% interval", (0, 1), (0, 0.5, 1), reference=0.5)


def up_to(values: pd.Series, label: str = "", **options: Any) -> Scale:
    """From 0 to a little over the greatest value."""
    top = values.astype(float).max()
    return Scale(label, (0, 1.1 * top if top > 0 else 1), **options)


def shares(label: str = "", **options: Any) -> Scale:
    """From 0% to 100%."""
    return Scale(label, (0, 1), percent=True, **options)


def palette(names: Names) -> dict[Any, Mark]:
    """A colour and a marker for each name. Past ten they repeat: use panels or rows instead."""
    looks = zip(labels_of(names).items(), cycle(style.PALETTE), cycle(style.MARKERS))
    return {key: Mark(name, colour, marker) for (key, name), colour, marker in looks}


def labels_of(names: Names) -> dict[Any, str]:
    return dict(names) if isinstance(names, Mapping) else {name: name for name in names}


def stack(series: Mapping[str, tuple[pd.DataFrame, wording.Columns]]) -> pd.DataFrame:
    """Series from different columns in one frame, to draw by its `series` and `value`."""
    parts = []
    for name, (rows, columns) in series.items():
        value, bounds = _values(rows, columns)
        low, high = bounds or (np.nan, np.nan)
        parts.append(rows.assign(series=name, value=value, value_low=low, value_high=high))
    return pd.concat(parts)


def dots(
    panels: Sequence[Panel],
    y: str,
    hue: str,
    marks: Mapping[Any, Mark],
    *,
    order: Names | None = None,
    dodge: bool = True,
) -> Figure:
    """Dots and their intervals: a row for each value of `y`, and in it a dot for each of `hue`.

    `dodge` sets a row's dots apart. A `note` column is written at the start of its row.
    """
    if order is None:
        order = wording.in_order(key for panel in panels for key in panel.rows[y])
    labels = labels_of(order)
    places = {key: place for place, key in enumerate(labels)}
    n_apart = len(marks) if dodge else 1
    height = max(0.2, 0.07 * n_apart + 0.06) * (1.6 if len(labels) < 3 else 1)
    figure, all_axes = layout.rows(labels.values(), [panel.title for panel in panels], height)
    shifts = _shifts(len(marks), 0.8 / len(marks) if dodge else 0)
    for axes, panel in zip(all_axes, panels, strict=True):
        stripes = [(0, 1, place - 0.5, place + 0.5) for place in range(1, len(labels), 2)]
        _boxes(axes, stripes, style.FAINT, alpha=0.35, transform=axes.get_yaxis_transform())
        for (key, mark), shift in zip(marks.items(), shifts, strict=True):
            rows = panel.rows[panel.rows[hue] == key]
            at = rows[y].map(places).to_numpy(dtype=float) + shift
            value, bounds = _values(rows, panel.value)
            if bounds:
                axes.hlines(at, *bounds, color=mark.colour, linewidth=1)
            axes.plot(value, at, **_look(replace(mark, line="")))
        if "note" in panel.rows:
            for key, note in panel.rows[[y, "note"]].dropna().to_numpy():
                axes.text(0.02, places[key], note, va="center", color=style.GREY)
        _set_scale(axes, "x", panel.scale, len(panels))
    return layout.finish(figure, [panel.scale.label for panel in panels], _lines(marks.values()))


def lines(
    panels: Sequence[Panel],
    x: str,
    hue: str,
    marks: Mapping[Any, Mark],
    *,
    legend: Iterable[Mark] | None = None,
    columns: int = 4,
    height: float = 1.6,
) -> Figure:
    """A line along `x` for each value of `hue`. Intervals are bars on markers, or else a band."""
    sharex = _same_limits([panel.x_scale for panel in panels])
    sharey = _same_limits([panel.scale for panel in panels])
    figure, all_axes = layout.grid([p.title for p in panels], columns, height, sharex, sharey)
    for axes, panel in zip(all_axes, panels, strict=True):
        series = dict(list(panel.rows.groupby(hue, sort=False)))
        present = [key for key in marks if key in series]
        for key, shift in zip(present, _shifts(len(present), 0.05), strict=True):
            rows, mark = series[key], marks[key]
            at = rows[x].to_numpy()
            if panel.x_scale.names:
                rows = rows.set_index(x).reindex(panel.x_scale.names)
                at = np.arange(len(rows)) + shift
            value, bounds = _values(rows, panel.value)
            if bounds and mark.marker:
                axes.vlines(at, *bounds, color=mark.colour, linewidth=0.7)
            elif bounds:
                axes.fill_between(at, *bounds, color=mark.colour, alpha=0.13, linewidth=0)
            axes.plot(at, value, **_look(mark))
        _set_scale(axes, "x", panel.x_scale, min(columns, len(panels)))
        _set_scale(axes, "y", panel.scale, 1)
    xlabels = [panel.x_scale.label for panel in panels]
    return layout.finish(figure, xlabels, _lines(legend or marks.values()), panels[0].scale.label)


def stacked_bars(
    panels: Mapping[str, pd.DataFrame], parts: Mapping[Any, Mark], scale: Scale, order: Names
) -> Figure:
    """In each titled panel, a bar of the columns `parts` for each row that is named in `order`.

    The scale needs its limits.
    """
    labels = labels_of(order)
    figure, all_axes = layout.rows(labels.values(), list(panels))
    for axes, rows in zip(all_axes, panels.values(), strict=True):
        left, places = np.zeros(len(labels)), np.arange(len(labels))
        for column, mark in parts.items():
            widths = rows[column].reindex(list(labels), fill_value=0).to_numpy(dtype=float)
            sides = np.column_stack([left, left + widths, places - 0.35, places + 0.35])
            _boxes(axes, sides, mark.colour)
            left = left + widths
        _set_scale(axes, "x", scale, len(panels))
    return layout.finish(figure, [scale.label] * len(panels), _patches(parts.values()))


def outcome_bars(panels: Mapping[str, pd.DataFrame], parts: Mapping[str, Mark]) -> Figure:
    """Each model's `parts` as shares of its `n` rollouts, with `n` beside the bar."""
    counts = {title: rows.set_index("model") for title, rows in panels.items()}
    models = wording.in_order(model for rows in counts.values() for model in rows.index)
    fractions = {title: rows[list(parts)].div(rows["n"], axis=0) for title, rows in counts.items()}
    scale = shares("share of rollouts", ticks=(0, 0.5, 1) if len(panels) < 3 else (0, 1))
    figure = stacked_bars(fractions, parts, scale, models)
    for axes, rows in zip(figure.axes, counts.values(), strict=True):
        for model, n in rows["n"].items():
            axes.text(1.02, models.index(model), f"{n:,}", va="center", size=6, color=style.GREY)
        axes.set_xlim(0, 1.05 + 0.06 * len(panels))
        axes.spines["bottom"].set_bounds(0, 1)
    return figure


def mean_bars(rows: pd.DataFrame, title: str, marks: Mapping[str, Mark], ylabel: str) -> Figure:
    """A small panel for each row, with an upright bar for each of its columns KEY_mean."""
    figure, all_axes = layout.grid(list(rows[title]), 4, 1.2, sharex=True, sharey=False)
    for axes, row in zip(all_axes, rows.to_dict("records"), strict=True):
        means = [row[f"{key}_mean"] for key in marks]
        bars = axes.bar(list(marks), means, 0.7, color=[mark.colour for mark in marks.values()])
        axes.bar_label(bars, [wording.number(mean) for mean in means], size=7)
        axes.margins(y=0.2)
        axes.locator_params("y", nbins=3)
    return layout.finish(figure, [""] * len(rows), _patches(marks.values()), ylabel)


def _boxes(axes: Axes, sides: Iterable[Any], colour: str, **look: Any) -> None:
    """Each is its left, right, lower and upper side. As one artist they draw far faster."""
    corners = [[(x0, y0), (x1, y0), (x1, y1), (x0, y1)] for x0, x1, y0, y1 in sides]
    boxes = PolyCollection(corners, facecolor=colour, linewidth=0, **look)
    axes.add_collection(boxes, autolim=False)


def _lines(marks: Iterable[Mark]) -> dict[str, Line2D]:
    return {mark.name: Line2D([], [], **_look(mark)) for mark in marks}


def _patches(marks: Iterable[Mark]) -> dict[str, Patch]:
    return {mark.name: Patch(color=mark.colour) for mark in marks}


def _values(rows: pd.DataFrame, columns: wording.Columns) -> tuple[Any, tuple[Any, Any] | None]:
    """The values, and their lower and upper bounds if the rows have any."""
    value, low, high = wording.interval_columns(columns)
    bounds = (rows[low].to_numpy(float), rows[high].to_numpy(float)) if low in rows else None
    return rows[value].to_numpy(float), bounds


def _shifts(n: int, step: float) -> np.ndarray:
    return step * (np.arange(n) - (n - 1) / 2)


def _look(mark: Mark) -> dict[str, Any]:
    face = "white" if mark.hollow else mark.colour
    return {"color": mark.colour, "marker": mark.marker, "linestyle": mark.line, "mfc": face}


def _same_limits(scales: Sequence[Scale]) -> bool:
    return all(scale.limits and scale.limits == scales[0].limits for scale in scales)


def _set_scale(axes: Axes, along: Literal["x", "y"], scale: Scale, n_across: int) -> None:
    """`n_across` is how many panels divide the figure's width, and so the room for ticks."""
    axis = axes.xaxis if along == "x" else axes.yaxis
    line, span = (axes.axvline, axes.axvspan) if along == "x" else (axes.axhline, axes.axhspan)
    set_limits = axes.set_xlim if along == "x" else axes.set_ylim
    if scale.log:
        axes.set(**{f"{along}scale": "log"})
        axis.set_major_locator(LogLocator(subs=(1, 3)))
        axis.set_major_formatter(EngFormatter(sep=""))
        axis.set_ticks([], minor=True)
    if scale.reference is not None:
        line(scale.reference, color=style.GREY, linewidth=0.8, linestyle="--", zorder=1)
    if scale.band:
        span(*scale.band, color=style.FAINT, alpha=0.6, linewidth=0, zorder=0)
    if scale.names:
        layout.name_ticks(axes, scale.names)
        set_limits(-0.4, len(scale.names) - 0.6)
    elif scale.ticks:
        axis.set_ticks(scale.ticks, [f"{tick:g}" for tick in scale.ticks])
    elif not scale.log:
        axes.locator_params(along, nbins=3 if n_across > 2 else 5)
    if scale.limits:
        # A margin keeps a marker at either end whole.
        low, high = scale.limits
        set_limits(low - 0.03 * (high - low), high + 0.03 * (high - low))
    if scale.percent:
        axis.set_major_formatter(lambda value, _: f"{100 * value:.4g}%")
