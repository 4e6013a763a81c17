"""Empty figures, their margins and their legends, sized to stay legible from 1 model to 24.

All text passes through `literal` here, since it may come from users. Margins follow from the text
that goes in them: matplotlib's own layout engine would take as long as drawing the figure.
"""

import math
import textwrap
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.textpath import text_to_path

# All in inches. The width is that of a two-column paper's text.
WIDTH = 7.0
_LINE, _TICK, _EDGE = 0.135, 0.11, 0.06
# Room for the numbers on a y axis, and for half of the last number on an x axis.
_NUMBERS, _OVERHANG = 0.36, 0.2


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
    """One panel, `height` inches tall, for each title. Alike axes are numbered once."""
    n_rows = math.ceil(len(titles) / columns)
    n_columns = math.ceil(len(titles) / n_rows)
    width = 0.65 * WIDTH if n_columns == 1 and titles[0] else WIDTH
    figure = Figure(figsize=(width, n_rows * height))
    places = figure.add_gridspec(n_rows, n_columns)
    axes = [figure.add_subplot(places[index]) for index in range(len(titles))]
    for index, (panel, title) in enumerate(zip(axes, titles, strict=True)):
        panel.set_title(literal(title, int(13 * width / n_columns)))
        if sharex and index + n_columns < len(titles):
            panel.tick_params(labelbottom=False)
        if sharey and index % n_columns:
            panel.tick_params(labelleft=False)
    between = 0.25 if sharey else _NUMBERS + _TICK + _EDGE
    _set_across(figure, _NUMBERS + _TICK + _LINE + 2 * _EDGE, between)
    return figure, axes


def rows(
    labels: Iterable[str], titles: Sequence[str], row_height: float = 0.2
) -> tuple[Figure, list[Axes]]:
    """Panels side by side that share one row for each label. Row i, from the top, is at y = i."""
    names = [literal(label, 40) for label in labels]
    height = len(names) * max(row_height, 0.12 * _n_lines(names) + 0.05)
    figure = Figure(figsize=(WIDTH, height))
    axes = list(figure.subplots(1, len(titles), squeeze=False).flat)
    for panel in axes:
        panel.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
        panel.grid(axis="x")
    axes[0].tick_params(axis="y", left=False)
    axes[0].set_yticks(range(len(names)), names)
    left = max(map(_width, names)) + _TICK + 2 * _EDGE
    _set_across(figure, left, 0.3)
    for panel, title in zip(axes, titles, strict=True):
        panel.set_title(literal(title, max(10, int(14 * (WIDTH - left) / len(titles)))))
    return figure, axes


def name_ticks(panel: Axes, names: Sequence[str]) -> None:
    """Names at x = 0, 1, 2 and so on: slanted where they would touch, and then thinned."""
    texts = [literal(name, 30) for name in names]
    room = panel.bbox.width / panel.figure.dpi / len(texts)
    if max(map(_width, texts)) + _EDGE < room:
        panel.set_xticks(range(len(texts)), texts)
        return
    step = math.ceil(0.2 / room)
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    panel.set_xticks(range(0, len(texts), step), texts[::step], **slant)


def finish(
    figure: Figure, xlabels: Sequence[str], legend: Mapping[str, Artist], ylabel: str = ""
) -> Figure:
    """Label the axes, the x axes at once if alike, put a legend of the named on top, and make room.

    Until now the figure's height was that of its panels alone.
    """
    n_rows, n_columns = figure.axes[0].get_subplotspec().get_geometry()[:2]  # type: ignore[union-attr]
    width, panels = figure.get_size_inches()
    shared = len(set(xlabels)) == 1
    xlabels = [literal(label, int(14 * width) // (1 if shared else n_columns)) for label in xlabels]
    ticks = _TICK + max(map(_depth_of_ticks, figure.axes))
    under = ticks + _LINE * _n_lines(xlabels) + _EDGE
    titles = _LINE * _n_lines(panel.get_title() for panel in figure.axes) + 2 * _EDGE
    between = titles + (under if not shared else ticks if _has_numbers(figure.axes[0]) else _TICK)
    top = titles + _add_legend(figure, legend)
    height = panels + (n_rows - 1) * between + top + under + _EDGE
    figure.set_figheight(height)
    figure.subplots_adjust(
        bottom=(under + _EDGE) / height, top=1 - top / height, hspace=between * n_rows / panels
    )
    margins = figure.subplotpars
    if shared:
        figure.supxlabel(xlabels[0], x=(margins.left + margins.right) / 2, y=_EDGE / height)
    else:
        for panel, label in zip(figure.axes, xlabels, strict=True):
            panel.set_xlabel(label)
            panel.xaxis.set_label_coords(0.5, -(ticks + _EDGE) * n_rows / panels)
    figure.supylabel(ylabel, x=_EDGE / width)
    return figure


def _set_across(figure: Figure, left: float, between: float) -> None:
    n_columns = figure.axes[0].get_subplotspec().get_geometry()[1]  # type: ignore[union-attr]
    width = figure.get_figwidth()
    each = (width - left - _OVERHANG - (n_columns - 1) * between) / n_columns
    figure.subplots_adjust(left=left / width, right=1 - _OVERHANG / width, wspace=between / each)
    for panel in figure.axes:
        # Or each drawing would measure every tick again, to place a label that is empty.
        panel.xaxis.set_label_coords(0.5, 0)
        panel.yaxis.set_label_coords(0, 0.5)


def _add_legend(figure: Figure, legend: Mapping[str, Artist]) -> float:
    """Returns its height."""
    names = [literal(name, 40) for name in legend if name]
    if not names:
        return 0
    # Each with room for its symbol.
    widths = sorted((_width(name, 7.5) + 0.52 for name in names), reverse=True)
    fitting = sum(total <= figure.get_figwidth() for total in accumulate(widths))
    n_columns = min(5, fitting) or 1
    # Passed explicitly, a name that starts with an underscore is shown like any other.
    artists = [artist for name, artist in legend.items() if name]
    figure.legend(artists, names, loc="upper center", ncols=n_columns, borderaxespad=0.1)
    return math.ceil(len(names) / n_columns) * (0.12 * _n_lines(names) + 0.05) + _EDGE


def _has_numbers(panel: Axes) -> bool:
    return bool(panel.xaxis.get_tick_params()["labelbottom"])


def _depth_of_ticks(panel: Axes) -> float:
    """Only names, which are set as text, can take more than a line."""
    labels: list[Text] = [tick.label1 for tick in panel.xaxis.majorTicks]
    texts = [label.get_text() for label in labels]
    slant = math.sin(math.radians(labels[0].get_rotation()))
    return 0.12 * max(1, _n_lines(texts)) + (slant and slant * max(map(_width, texts)))


def _n_lines(texts: Iterable[str]) -> int:
    return max((text.count("\n") + 1 for text in texts if text), default=0)


def _width(text: str, points: float = 7) -> float:
    measure, font = text_to_path.get_text_width_height_descent, FontProperties(size=points)
    with warnings.catch_warnings(action="ignore"):
        # Hinting widens the PNG's text a little.
        return 1.04 * max(measure(line, font, False)[0] for line in text.split("\n")) / 72
