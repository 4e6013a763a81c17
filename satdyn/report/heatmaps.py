"""Grids of coloured cells, each with its number."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from satdyn.report import layout, style, wording
from satdyn.report.style import Mark

_Limits = tuple[float, float]
_DIVERGING = LinearSegmentedColormap.from_list("", [style.CORRECT, "white", style.WRONG])


def diverging(
    rows: pd.DataFrame, y: str, labels: Mapping[str, str], title: str, limits: _Limits
) -> Figure:
    """Each row's `value` and `text` at its `y` and `x`. White lies midway between the limits."""
    figure, (axes,) = layout.rows(labels.values(), [""])
    _draw(axes, rows, y, list(labels), _DIVERGING.with_extremes(bad=style.FAINT), limits)
    return layout.finish(figure, [title], {})


def effects(rows: pd.DataFrame, y: str, labels: Mapping[str, str], difference: str) -> Figure:
    """Each feature's `delta` in units of its `spread`, with stars."""
    effect = rows["delta"] / rows["spread"].where(rows["spread"] > 0)
    text = effect.map(lambda value: wording.number(value, 1, signed=True))
    cells = rows.assign(value=effect, text=text + rows["p_holm"].map(wording.stars))
    cells = cells.assign(x=rows["feature"], heading=rows["feature"].map(wording.words))
    return diverging(cells, y, labels, f"{difference}, in standard deviations", (-2, 2))


def transitions(sides: Mapping[Mark, pd.DataFrame]) -> Figure:
    """Transition matrices side by side, each under its mark's name and in its colour."""
    roles = list(next(iter(sides.values()))["from_role"].unique())
    titles = [f"{mark.name} (n={rows['n'].iloc[0]:,})" for mark, rows in sides.items()]
    figure, panels = layout.rows(map(wording.words, roles), titles)
    for axes, (mark, rows) in zip(panels, sides.items(), strict=True):
        text = [f"{100 * share:.0f}" if share >= 0.05 else "" for share in rows["probability"]]
        cells = rows.assign(
            x=rows["to_role"].map(wording.words), value=rows["probability"], text=text
        )
        _draw(axes, cells, "from_role", roles, _tints(mark.colour), (0, 1))
    return layout.finish(figure, ["the role that follows the row's"] * len(panels), {})


def outlined(
    rows: pd.DataFrame, y: str, hue: str, marks: Mapping[str, Mark], xlabel: str
) -> Figure:
    """As `diverging`, for values from 0 to 1. A cell is outlined if its `hue` has a mark."""
    names, columns = wording.in_order(rows[y]), list(rows["x"].unique())
    figure, (axes,) = layout.rows(names, [""])
    _draw(axes, rows, y, names, _tints(style.CORRECT), (0, 1))
    key = {}
    for name, column, kind in rows.loc[rows[hue].isin(list(marks)), [y, "x", hue]].to_numpy():
        corner, mark = (columns.index(column) - 0.48, names.index(name) - 0.44), marks[kind]
        key[mark.name] = axes.add_artist(Rectangle(corner, 0.96, 0.88, fc="none", ec=mark.colour))
    return layout.finish(figure, [xlabel], key)


def _tints(colour: str) -> Colormap:
    """From nearly white to a tint of the colour on which black text still reads."""
    return LinearSegmentedColormap.from_list("", [to_rgba(colour, 0.05), to_rgba(colour, 0.55)])


def _draw(
    axes: Axes, rows: pd.DataFrame, y: str, order: list[str], cmap: Colormap, limits: _Limits
) -> None:
    """The columns are in the order in which their `x` first appears, under any `heading`."""
    columns = rows["x"].unique()
    cells = rows.set_index([y, "x"]).reindex(pd.MultiIndex.from_product([order, columns]))
    grid = cells["value"].to_numpy(dtype=float).reshape(len(order), -1)
    y_edges, x_edges = (np.arange(n + 1) - 0.5 for n in grid.shape)
    mesh = axes.pcolormesh(x_edges, y_edges, grid, cmap=cmap, clim=limits, ec="white", lw=1)
    red, green, blue, alpha = np.moveaxis(mesh.to_rgba(grid), -1, 0)
    brightness = 1 - alpha * (1 - 0.3 * red - 0.6 * green - 0.1 * blue)
    size = 6.5 if len(columns) <= 10 else 5.5
    for ((row, x), value), text in zip(np.ndenumerate(grid), cells["text"], strict=True):
        if text and not np.isnan(value):
            ink = "white" if brightness[row, x] < 0.55 else style.INK
            axes.text(x, row, text, ha="center", va="center", size=size, c=ink, in_layout=False)
    layout.name_ticks(axes, list(rows.drop_duplicates("x").get("heading", columns)))
    axes.grid(False)
