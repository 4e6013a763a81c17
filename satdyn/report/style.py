"""The look of every figure: one palette, and layouts that stay legible from 1 model to 16.

Names that come from users pass through `literal`; the helpers here do that themselves.
"""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import accumulate, cycle

import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from satdyn.tasks.contract import Outcome

# Inches: the text width of a two-column paper.
WIDTH = 7.0

# Okabe and Ito's colours, then some of Paul Tol's. Both sets suit colour-blind readers.
BLUE, VERMILION, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PURPLE, SKY, YELLOW = "#CC79A7", "#56B4E9", "#F0E442"
INDIGO, WINE, OLIVE = "#332288", "#882255", "#999933"
PALETTE = (BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, INDIGO, WINE, OLIVE, YELLOW)
INK, GREY, SILVER, FAINT = "#222222", "#8A8A8A", "#C4C4C4", "#E4E4E4"
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

CORRECT, WRONG = BLUE, VERMILION
OUTCOME_COLOURS: Mapping[str, str] = {
    Outcome.CORRECT: CORRECT,
    Outcome.WRONG: WRONG,
    Outcome.TRUNCATED: ORANGE,
    Outcome.FORMAT: GREY,
}

_SETTINGS = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.labelsize": 8,
    "figure.labelsize": 8,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.fontsize": 7.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.prop_cycle": f"cycler(color={PALETTE})",
    # Fixed, since measuring every title against its axes takes a third of the layout time.
    "axes.titley": 1.0,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    # Publishers refuse matplotlib's default Type 3 fonts.
    "pdf.fonttype": 42,
}


def house_style() -> AbstractContextManager[None]:
    """The settings under which the page builds and saves figures. The caller's own come back."""
    return matplotlib.style.context(["default", _SETTINGS])


def colours(names: Iterable[str]) -> dict[str, str]:
    """A colour for each name, in order. Past ten they repeat: use panels or rows instead."""
    return dict(zip(dict.fromkeys(names), cycle(PALETTE)))


def shades(colour: str) -> Colormap:
    """From nearly white at 0 to a tint of the colour at 1, on which black text still reads."""
    return LinearSegmentedColormap.from_list("", [to_rgba(colour, 0.05), to_rgba(colour, 0.55)])


def role_colours(roles: Sequence[str], coarse: Mapping[str, str]) -> dict[str, str]:
    """Colours for a tagger's fine and coarse roles. A name in both views keeps one colour."""
    merged = dict.fromkeys(coarse[role] for role in roles)
    ordered = [*(name for name in merged if name in roles), *roles]
    # The catch-all recedes, so that the roles which mean something stand out.
    fine = colours(role for role in ordered if role != "other")
    fine |= {role: SILVER for role in roles if role == "other"}
    return {coarse[role]: fine[role] for role in reversed(roles)} | fine


def literal(name: object, width: int | None = None) -> str:
    """A name that matplotlib will not read as maths, wrapped to `width` characters if given."""
    text = " ".join(str(name).split())
    if width is not None and len(text) > width:
        # Variants of a model differ at the end of its name, so it is the middle that goes.
        if len(text) > 3 * width:
            text = f"{text[:width]}…{text[-width:]}"
        text = textwrap.fill(text, width)
    return text.replace("$", r"\$")


def new_figure(
    height: float = 2.8, width: float = WIDTH, *, xlabel: str = "", ylabel: str = ""
) -> tuple[Figure, Axes]:
    """A figure with one pair of axes."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.add_subplot(xlabel=xlabel, ylabel=ylabel)


def panels(
    titles: Sequence[object],
    *,
    xlabel: str = "",
    ylabel: str = "",
    columns: int = 4,
    height: float = 1.6,
    sharex: bool = True,
    sharey: bool = True,
) -> tuple[Figure, list[Axes]]:
    """A grid with one titled panel, `height` inches tall, for each title."""
    n_rows = math.ceil(len(titles) / columns)
    n_columns = math.ceil(len(titles) / n_rows)
    width = WIDTH if n_columns > 1 else 0.65 * WIDTH
    tall = n_rows * height + (1.1 if n_rows == 1 else 0.7)
    figure = Figure(figsize=(width, tall), layout="constrained")
    grid = figure.subplots(n_rows, n_columns, sharex=sharex, sharey=sharey, squeeze=False)
    axes = list(grid.flat)
    for axis, title in zip(axes, titles, strict=False):
        axis.set_title(literal(title, int(14 * width / n_columns)))
    for index in range(len(titles), len(axes)):
        axes[index].remove()
        axes[index - n_columns].tick_params(labelbottom=True)
    _label_x(figure, xlabel)
    figure.supylabel(ylabel)
    return figure, axes[: len(titles)]


def rows(
    labels: Sequence[object],
    titles: Sequence[object] = ("",),
    *,
    xlabel: str = "",
    row_height: float = 0.22,
    sharex: bool = True,
) -> tuple[Figure, list[Axes]]:
    """Panels side by side that share one row for each label. Row i, from the top, is at y = i."""
    names = [literal(label, 40) for label in labels]
    lines = max(name.count("\n") + 1 for name in names)
    height = 1.1 + len(names) * max(row_height, 0.12 * lines + 0.05)
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    axes = list(figure.subplots(1, len(titles), sharex=sharex, squeeze=False).flat)
    for axis, title in zip(axes, titles, strict=True):
        axis.set_title(literal(title, max(12, 72 // len(titles))))
        axis.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
        axis.grid(axis="x")
    axes[0].set_yticks(range(len(names)), names)
    axes[0].tick_params(axis="y", length=0)
    _label_x(figure, xlabel)
    return figure, axes


def stacked_shares(
    axes: Axes, places: Sequence[int], counts: pd.DataFrame, parts: Mapping[str, str]
) -> None:
    """A bar at each place: the columns `parts`, in their colours, as shares of the column `n`."""
    left = np.zeros(len(counts))
    for column, colour in parts.items():
        shares = (counts[str(column)] / counts["n"]).to_numpy()
        axes.barh(places, shares, 0.7, left, color=colour)
        left = left + shares
    for place, n in zip(places, counts["n"], strict=True):
        axes.text(1.02, place, f"{n:,}", va="center", size=6, color=GREY)
    n_panels = len(axes.figure.axes)
    axes.set(xlim=(0, 1.05 + 0.06 * n_panels), xticks=[0, 0.5, 1] if n_panels < 3 else [0, 1])
    axes.spines["bottom"].set_bounds(0, 1)
    as_percent(axes.xaxis)


def legend(figure: Figure, entries: Mapping[str, str | Artist], columns: int = 5) -> None:
    """One legend above the panels. An entry is a colour, or the artist that was drawn."""
    handles = [
        Patch(color=entry) if isinstance(entry, str) else entry for entry in entries.values()
    ]
    names = [literal(name, 40) for name in entries]
    # In characters, each with room for its symbol.
    widths = sorted((max(map(len, name.split("\n"))) + 7 for name in names), reverse=True)
    fitting = sum(total <= 16 * figure.get_figwidth() for total in accumulate(widths))
    # Passed explicitly, a name that starts with an underscore is shown like any other.
    figure.legend(handles, names, loc="outside upper center", ncols=max(1, min(columns, fitting)))


def as_percent(axis: Axis) -> None:
    """Show shares of 0 to 1 as percentages, as in `as_percent(axes.yaxis)`."""
    axis.set_major_formatter(lambda value, _: f"{100 * value:.4g}%")


def _label_x(figure: Figure, label: str) -> None:
    if len(figure.axes) == 1:
        figure.axes[0].set_xlabel(label)
    else:
        figure.supxlabel(label)
