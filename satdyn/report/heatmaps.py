"""Grids of coloured cells, each with its number."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle

from satdyn.report import layout, style, wording
from satdyn.report.charts import Mark

_DIVERGING = LinearSegmentedColormap.from_list("", [style.CORRECT, "white", style.WRONG])


def diverging(
    values: pd.DataFrame, texts: pd.DataFrame, label: str, limits: tuple[float, float]
) -> Figure:
    """White midway between the limits. A missing value is grey."""
    figure, (axes,) = layout.rows(values.index, [""], margin=1.6)
    mesh = _draw(axes, values, texts, _DIVERGING.with_extremes(bad=style.FAINT), limits)
    figure.colorbar(mesh, location="top", shrink=0.5, aspect=30, extend="both", label=label)
    return figure


def effects(rows: pd.DataFrame, y: str, labels: Mapping[str, str], difference: str) -> Figure:
    """Each feature's `delta` in units of its `spread`, with stars: a row for each label."""
    effect = rows["delta"] / rows["spread"].where(rows["spread"] > 0)
    text = effect.map(lambda value: wording.number(value, 1, signed=True))
    text = (text + rows["p_holm"].map(wording.stars)).where(effect.notna())
    cells = rows.assign(effect=effect, text=text)
    values, texts = (
        cells.pivot(index=y, columns="feature", values=column).reindex(
            index=list(labels), columns=rows["feature"].unique()
        )
        for column in ("effect", "text")
    )
    values = values.rename(index=labels, columns=wording.words)
    return diverging(values, texts, f"{difference}, in standard deviations", (-2, 2))


def transitions(sides: Mapping[Mark, pd.DataFrame]) -> Figure:
    """Transition matrices side by side, each under its mark's name and in its colour."""
    roles = list(map(wording.words, next(iter(sides.values()))["from_role"].unique()))
    titles = [f"{mark.name} (n={rows['n'].iloc[0]:,})" for mark, rows in sides.items()]
    figure, panels = layout.rows(roles, titles, margin=1.8)
    for axes, (mark, rows) in zip(panels, sides.items(), strict=True):
        shares = rows["probability"].to_numpy(dtype=float).reshape(len(roles), -1)
        matrix = pd.DataFrame(shares, columns=roles)
        texts = matrix.map(lambda share: f"{100 * share:.0f}" if share >= 0.05 else None)
        _draw(axes, matrix, texts, _tints(mark.colour), (0, 1))
    panels[0].set_ylabel("role")
    layout.label_x(figure, ["next role"] * len(panels))
    return figure


def outlined(
    shares: pd.DataFrame, texts: pd.DataFrame, outlines: Mapping[Mark, pd.DataFrame], xlabel: str
) -> Figure:
    """Shares from 0 to 1. Each mark outlines the cells that are true in its frame."""
    figure, (axes,) = layout.rows(shares.index, [""])
    _draw(axes, shares, texts, _tints(style.CORRECT), (0, 1))
    key = {}
    for mark, chosen in outlines.items():
        for y, x in np.argwhere(chosen.to_numpy()):
            axes.add_artist(Rectangle((x - 0.48, y - 0.44), 0.96, 0.88, fc="none", ec=mark.colour))
            key[mark.name] = Patch(facecolor="none", edgecolor=mark.colour)
    layout.label_x(figure, [xlabel])
    layout.legend(figure, key)
    return figure


def _tints(colour: str) -> Colormap:
    """From nearly white to a tint of the colour on which black text still reads."""
    return LinearSegmentedColormap.from_list("", [to_rgba(colour, 0.05), to_rgba(colour, 0.55)])


def _draw(
    axes: Axes, values: pd.DataFrame, texts: pd.DataFrame, cmap: Colormap, limits: tuple[float, ...]
) -> QuadMesh:
    grid = values.to_numpy(dtype=float)
    y_edges, x_edges = (np.arange(n + 1) - 0.5 for n in grid.shape)
    mesh = axes.pcolormesh(x_edges, y_edges, grid, cmap=cmap, clim=limits, ec="white", lw=1)
    red, green, blue, alpha = np.moveaxis(mesh.to_rgba(grid), -1, 0)
    brightness = 1 - alpha * (1 - 0.3 * red - 0.6 * green - 0.1 * blue)
    size = 6.5 if grid.shape[1] <= 10 else 5.5
    for (y, x), text in np.ndenumerate(texts.to_numpy()):
        if isinstance(text, str):
            ink = "white" if brightness[y, x] < 0.55 else style.INK
            axes.text(x, y, text, ha="center", va="center", size=size, c=ink, in_layout=False)
    names = [layout.literal(name, 30) for name in values.columns]
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(names)), names, **(slant if len("".join(names)) > 50 else {}))
    axes.grid(False)
    return mesh
