"""Charts and phrases that the sections on role dynamics share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from scipy.special import bdtrc, ndtri

from satdyn.report import style, wording
from satdyn.report.contract import Table

# A longer table starts folded.
OPEN_ROWS = 16
_DIVERGING = LinearSegmentedColormap.from_list("", [style.CORRECT, "white", style.WRONG])
_LENGTHS = {"n_chars": "characters", "n_words": "words", "n_sentences": "sentences"}


def words(name: str) -> str:
    """A feature, role or other identifier as a phrase."""
    name = _LENGTHS.get(name, name).removeprefix("fine_")
    if name.startswith("density_"):
        name = f"{name.removeprefix('density_')} density"
    return name.replace("_", " ")


def figures(row: Any, name: str) -> tuple[float, float, float]:
    """A figure and its interval, from a row or a frame: NAME_low if there is one, else low."""
    prefix = f"{name}_" if f"{name}_low" in row else ""
    return row[name], row[f"{prefix}low"], row[f"{prefix}high"]


def intervals(rows: pd.DataFrame, name: str, digits: int | None = 2) -> list[str]:
    return [wording.interval(*figures(row, name), digits) for row in rows.to_dict("records")]


def share_intervals(rows: pd.DataFrame, name: str) -> list[str]:
    return [wording.share_interval(*figures(row, name)) for row in rows.to_dict("records")]


def starred(p_values: pd.Series) -> list[str]:
    return [f"{wording.p_value(p)} {wording.stars(p)}".strip() for p in p_values]


def among(lead: pd.Series, low: pd.Series) -> str:
    """For how many models a lead's 95% interval lies above 0, and whether luck would do as well.

    It would not if they are many, or if one clears 0 with its interval widened for all the models.
    """
    k, n = int((low > 0).sum()), len(low)
    if not k:
        return "neither model" if n == 2 else f"none of {n} models"
    if k == n:
        return "both models" if n == 2 else f"all {n} models"
    tail = wording.ALPHA / 2
    widened = lead - (lead - low) * ndtri(tail / n) / ndtri(tail)
    lucky = bdtrc(k - 1, n, tail) >= wording.ALPHA and not (widened > 0).any()
    return f"{k} of {n} models{' (as many as luck might give)' if lucky else ''}"


def usage(used: pd.DataFrame, names: Mapping[str, str], about: str) -> list[str | Table]:
    """How many rollouts the analysis used and how many it left out, in all and by model."""
    n_left_out, n_used = used["n_left_out"].sum(), (used["n_wrong"] + used["n_correct"]).sum()
    if not n_left_out + n_used:
        return []
    how_many = "none" if not n_left_out else wording.number(n_left_out, 0) if n_used else "all"
    verb = "is" if n_used and n_left_out < 2 else "are"
    text = (
        f"Of {wording.count(n_used + n_left_out, 'rollout')} {about}, {how_many} {verb} left out "
        "for showing fewer than five sentences of reasoning, or for hiding it."
    )
    table = pd.DataFrame(
        {
            "Model": used["model"].map(names),
            "Wrong traces": used["n_wrong"],
            "Correct traces": used["n_correct"],
            "Problems": used["n_problems"],
            "Left out": used["n_left_out"],
        }
    )
    return [text, Table(table, "The traces that each model has for this question.", folded=True)]


def models_in(rows: pd.DataFrame, names: Mapping[str, str]) -> dict[str, str]:
    present = set(rows["model"])
    return {model: name for model, name in names.items() if model in present}


def dot_rows(
    models: Mapping[str, str],
    titles: Sequence[str],
    n_series: int,
    xlabel: str = "",
    **options: Any,
) -> tuple[Figure, list[Axes]]:
    """`style.rows`, tall enough for this many dots in each model's row."""
    height = max(0.22, 0.085 * n_series + 0.1) * (1.6 if len(models) < 3 else 1)
    figure, panels = style.rows(
        list(models.values()), titles, xlabel=xlabel, row_height=height, **options
    )
    for axes in panels:
        for place in range(1, len(models), 2):
            axes.axhspan(place - 0.5, place + 0.5, color=style.FAINT, alpha=0.35, linewidth=0)
    return figure, panels


def dots(
    axes: Axes, models: Mapping[str, str], series: Mapping[str, pd.DataFrame], name: str
) -> dict[str, Line2D]:
    """Each series' figure for each model, with its interval if it has one. Returns the legend."""
    key = {}
    for index, (label, rows) in enumerate(series.items()):
        rows = rows.set_index("model").reindex(list(models))
        y = np.arange(len(models)) + (index - (len(series) - 1) / 2) * 0.8 / len(series)
        look: dict[str, Any] = {"color": style.PALETTE[index], "marker": style.MARKERS[index]}
        if f"{name}_low" in rows or "low" in rows:
            _, low, high = figures(rows.astype({name: float}), name)
            axes.hlines(y, low, high, color=look["color"], linewidth=1)
        axes.plot(rows[name].astype(float), y, linestyle="", **look)
        key[label] = Line2D([], [], **look)
    return key


def chance(axes: Axes) -> None:
    """The scale of an AUROC along x, with a line at 0.5."""
    axes.axvline(0.5, color=style.GREY, linewidth=0.8, linestyle="--")
    axes.set(xlim=(-0.03, 1.03), xticks=[0, 0.5, 1])


def percent(axes: Axes) -> None:
    axes.set(xlim=(-0.04, 1.04), xticks=[0, 0.5, 1])
    style.as_percent(axes.xaxis)


def heat(
    values: pd.DataFrame, texts: pd.DataFrame, label: str, reach: float, centre: float = 0.0
) -> Figure:
    """A grid of cells, coloured up to `reach` on either side of `centre`, with a text in each."""
    figure, (axes,) = style.rows(list(values.index))
    figure.set_figheight(figure.get_figheight() + 0.5)
    mesh = axes.pcolormesh(
        np.arange(values.shape[1] + 1) - 0.5,
        np.arange(values.shape[0] + 1) - 0.5,
        values.to_numpy(dtype=float),
        cmap=_DIVERGING.with_extremes(bad=style.FAINT),
        vmin=centre - reach,
        vmax=centre + reach,
        edgecolors="white",
        linewidth=1,
    )
    for (y, x), text in np.ndenumerate(texts.to_numpy()):
        if isinstance(text, str):
            ink = "white" if abs(values.iloc[y, x] - centre) > 0.75 * reach else style.INK
            size = 6.5 if values.shape[1] <= 10 else 5.5
            axes.text(x, y, text, ha="center", va="center", size=size, c=ink, in_layout=False)
    names = [style.literal(name, 30) for name in values.columns]
    slant: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(range(len(names)), names, **(slant if len("".join(names)) > 50 else {}))
    axes.grid(False)
    figure.colorbar(mesh, location="top", shrink=0.5, aspect=30, extend="both", label=label)
    return figure


def effect_texts(effects: pd.Series, p_holm: pd.Series) -> list[str | None]:
    return [
        None if pd.isna(effect) else wording.number(effect, 1, signed=True) + wording.stars(p)
        for effect, p in zip(effects, p_holm, strict=True)
    ]


def matrices(transitions: Mapping[str, pd.DataFrame]) -> Figure:
    """The transition matrices of a wrong and a correct class, side by side, by title."""
    roles = list(dict.fromkeys(next(iter(transitions.values()))["from_role"]))
    titles = [f"{title} (n={rows['n'].iloc[0]:,})" for title, rows in transitions.items()]
    figure, panels = style.rows(list(map(words, roles)), titles, xlabel="next role")
    figure.set_figheight(figure.get_figheight() + 0.7)
    panels[0].set_ylabel("role")
    edges = np.arange(len(roles) + 1) - 0.5
    colours = (style.WRONG, style.CORRECT)
    for axes, rows, colour in zip(panels, transitions.values(), colours, strict=True):
        matrix = rows["probability"].to_numpy(dtype=float).reshape(len(roles), -1)
        axes.pcolormesh(edges, edges, matrix, cmap=style.shades(colour), vmin=0, vmax=1)
        for y, x in np.argwhere(matrix >= 0.05):
            text = f"{100 * matrix[y, x]:.0f}"
            axes.text(x, y, text, ha="center", va="center", size=6, in_layout=False)
        names = [style.literal(words(role), 30) for role in roles]
        axes.set_xticks(range(len(roles)), names, rotation=40, ha="right", rotation_mode="anchor")
        axes.grid(False)
    return figure
