"""Empty figures and legends, sized to stay legible from 1 model to 16.

All text passes through `literal` here, since it may come from users.
"""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Inches: the text width of a two-column paper.
WIDTH = 7.0


def literal(name: object, width: int) -> str:
    """A name that matplotlib will not read as maths, wrapped to `width` characters."""
    text = " ".join(str(name).split())
    # Variants of a model differ at the end of its name, so a long one loses its middle.
    if len(text) > 3 * width:
        text = f"{text[:width]}…{text[-width:]}"
    return textwrap.fill(text, width).replace("$", r"\$")


def grid(
    titles: Sequence[str], columns: int, height: float, sharex: bool, sharey: bool
) -> tuple[Figure, list[Axes]]:
    """One panel, `height` inches tall, for each title."""
    n_rows = math.ceil(len(titles) / columns)
    n_columns = math.ceil(len(titles) / n_rows)
    width = 0.65 * WIDTH if n_columns == 1 and titles[0] else WIDTH
    tall = n_rows * height + (1.1 if n_rows == 1 else 0.7)
    figure = Figure(figsize=(width, tall), layout="constrained")
    every = figure.subplots(n_rows, n_columns, sharex=sharex, sharey=sharey, squeeze=False)
    axes = list(every.flat)
    for panel, title in zip(axes, titles, strict=False):
        panel.set_title(literal(title, int(14 * width / n_columns)))
    for index in range(len(titles), len(axes)):
        axes[index].remove()
        axes[index - n_columns].tick_params(labelbottom=True)
    return figure, axes[: len(titles)]


def rows(
    labels: Iterable[str], titles: Sequence[str], row_height: float = 0.22, margin: float = 1.1
) -> tuple[Figure, list[Axes]]:
    """Panels side by side that share one row for each label. Row i, from the top, is at y = i."""
    names = [literal(label, 40) for label in labels]
    lines = max(name.count("\n") + 1 for name in names)
    height = margin + len(names) * max(row_height, 0.12 * lines + 0.05)
    figure = Figure(figsize=(WIDTH, height), layout="constrained")
    axes = list(figure.subplots(1, len(titles), squeeze=False).flat)
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(literal(title, max(12, 72 // len(titles))))
        panel.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
        panel.grid(axis="x")
    axes[0].set_yticks(range(len(names)), names)
    axes[0].tick_params(axis="y", length=0)
    return figure, axes


def finish(figure: Figure, xlabels: Sequence[str], legend: Mapping[str, Artist]) -> Figure:
    """Label each panel's x axis, or all at once if alike, and put a legend of the named on top."""
    xlabels = [literal(label, 100) for label in xlabels]
    if len(xlabels) > 1 and len(set(xlabels)) == 1 and xlabels[0]:
        figure.supxlabel(xlabels[0])
    else:
        for panel, label in zip(figure.axes, xlabels, strict=True):
            panel.set_xlabel(label)
    if names := [literal(name, 40) for name in legend if name]:
        # In characters, each with room for its symbol.
        widths = sorted((max(map(len, name.split("\n"))) + 7 for name in names), reverse=True)
        fitting = sum(total <= 16 * figure.get_figwidth() for total in accumulate(widths))
        # Passed explicitly, a name that starts with an underscore is shown like any other.
        artists = [artist for name, artist in legend.items() if name]
        figure.legend(artists, names, loc="outside upper center", ncols=min(5, fitting) or 1)
    return figure
