"""Figures of a value by model and level, in which only levels that compare share an axis."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from satdyn.report import charts, heatmaps, wording
from satdyn.report.charts import Mark, Panel, Scale
from satdyn.report.contract import Analysed, Plot

# Past this many models, or three on many levels, lines tangle and a grid of cells reads better.
_MOST_LINES, _FEW_LEVELS = 5, 12
# With more levels than this, a cell has no room for its number.
_MOST_NUMBERED = 20


@dataclass(frozen=True)
class Drawing:
    name: str
    value: wording.Columns
    scale: Scale
    caption: str
    # In a grid, each cell shows its row's `text`, and is outlined by the mark of its `outline`.
    outlines: Mapping[str, Mark]


def plots(analysed: Analysed, rows: pd.DataFrame, drawing: Drawing) -> Iterator[Plot]:
    """Every row is drawn. An axis with many models has a figure to itself; the rest share one."""
    rows = rows.merge(_axes(analysed), on=["model", "level"])
    every = [own for _, own in rows.groupby("axis")]
    every.sort(key=lambda own: -len(own))
    caption = drawing.caption
    if len(every) > 1:
        caption += " Levels from different sources, and sizes, each have an axis of their own."
    few = []
    for own in every:
        levels = wording.in_order(own["level"])
        if len(levels) == 1 and (len(every) == 1 or own["model"].nunique() > _MOST_LINES):
            title = "" if levels == ["all"] else wording.level(levels[0])
            panel = Panel(title, own, drawing.value, drawing.scale)
            figure = charts.dots([panel], "model", "level", {levels[0]: Mark()})
            yield Plot(drawing.name, figure, caption)
        elif own["model"].nunique() > (_MOST_LINES if len(levels) <= _FEW_LEVELS else 3):
            cells = own.assign(
                x=own["level"], value=own[wording.interval_columns(drawing.value)[0]]
            )
            cells = cells.sort_values("x", key=lambda x, order=levels: x.map(order.index))
            cells = cells.assign(text="") if len(levels) > _MOST_NUMBERED else cells
            figure = heatmaps.outlined(cells, "model", "outline", drawing.outlines, _noun(own))
            yield Plot(drawing.name, figure, caption)
        else:
            x = Scale(_noun(own), names=levels)
            title = wording.listed(wording.in_order(own["model"]), 2) if len(every) > 1 else ""
            few.append(Panel(title, own, drawing.value, drawing.scale, x))
    if few:
        marks = charts.palette(wording.in_order(m for each in few for m in each.rows["model"]))
        yield Plot(drawing.name, charts.lines(few, "level", "model", marks, columns=2), caption)


def _axes(analysed: Analysed) -> pd.DataFrame:
    """The `axis` of each `model` and `level`.

    Models have one source if satdyn ran them, or they were ingested together, or share a problem.
    """
    rollouts, setups = analysed.corpus.originals, analysed.corpus.setups
    made_here = rollouts["model"].map(lambda model: bool(setups.get(model)))
    run = rollouts["run_id"].where(~made_here, "").fillna(rollouts["model"])
    is_size = rollouts["level"].isna()
    links = (run, rollouts["problem_id"], rollouts["model"])
    source, before = pd.Series(range(len(rollouts)), rollouts.index), None
    while before is None or not source.equals(before):
        before = source
        for link in links:
            source = source.groupby([is_size, link]).transform("min")
    found = rollouts[["model"]].assign(level=rollouts["stratum"], is_size=is_size, axis=source)
    return analysed.mark_unfinished(found.drop_duplicates(["model", "level"]))


def _noun(rows: pd.DataFrame) -> str:
    return "size" if rows["is_size"].iloc[0] else "level"
