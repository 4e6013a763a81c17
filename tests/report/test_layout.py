"""With no layout engine, our own margins must keep all text on the figure and apart."""

from itertools import combinations

import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from satdyn.report import charts, heatmaps, style
from satdyn.report.charts import Panel, Scale

NAMES = ["m", "deepseek-ai/DeepSeek-R1-0528-Qwen3-8B (temperature=0.6)", "WWW-Math-72B", "b", "c"]
LEVELS = [f"{n} variables" for n in range(4, 18)]
ROWS = pd.DataFrame(
    [(name, level, level, 12345.0, "1") for name in NAMES for level in LEVELS],
    columns=["model", "level", "x", "value", "text"],
)
Y, MARKS = Scale("words before the first event"), charts.palette(NAMES)
FIGURES = {
    "dots": lambda: charts.dots(
        [Panel(name, ROWS, "value", Scale(name[:20])) for name in NAMES[:3]],
        "model",
        "model",
        MARKS,
    ),
    "lines": lambda: charts.lines(
        [Panel(name, ROWS, "value", Y, Scale("size", names=LEVELS)) for name in NAMES],
        *("level", "model", MARKS),
        columns=2,
    ),
    "cells": lambda: heatmaps.diverging(ROWS, "model", charts.labels_of(NAMES), "AUROC", (0, 1)),
}


@pytest.mark.parametrize("kind", FIGURES)
def test_nothing_is_cut_off_or_overlaps(kind):
    with style.house_style():
        figure = FIGURES[kind]()
        FigureCanvasAgg(figure).draw()
        parts = (*figure.axes, *figure.legends, *(t for t in figure.texts if t.get_text()))
        boxes = [part.get_tightbbox() for part in parts]
    for box in boxes:
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max)
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
