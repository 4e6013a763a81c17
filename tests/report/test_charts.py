"""Every mark is drawn at its own row and value, whatever the order of the rows."""

from math import nan

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection

from satdyn.report import charts, heatmaps
from satdyn.report.charts import Mark, Panel, Scale

ROWS = pd.DataFrame(
    [("m10", "b", 0.9, 0.8, 1.0), ("m2", "a", 0.3, 0.1, 0.4), ("m10", "a", 0.6, 0.5, 0.7)],
    columns=["model", "kind", "rate", "rate_low", "rate_high"],
)


def names(labels):
    return [label.get_text() for label in labels]


def test_dots_keep_to_their_rows_and_intervals():
    panel = Panel("", ROWS, "rate", charts.shares())
    (axes,) = charts.dots([panel], "model", "kind", charts.palette(["a", "b"])).axes
    assert names(axes.get_yticklabels()) == ["m2", "m10"]
    a, b = (line.get_xydata() for line in axes.lines)
    np.testing.assert_allclose([*a, *b], [(0.3, -0.2), (0.6, 0.8), (0.9, 1.2)])
    np.testing.assert_allclose(axes.collections[-1].get_segments(), [[(0.8, 1.2), (1.0, 1.2)]])


def test_a_value_never_borrows_another_columns_interval():
    panel = Panel("", ROWS.assign(lead=5, low=0, high=1), "lead", Scale())
    (axes,) = charts.dots([panel], "model", "kind", {"a": Mark()}).axes
    assert not axes.findobj(lambda artist: isinstance(artist, LineCollection))


def test_a_line_breaks_at_a_name_that_it_lacks():
    panel = Panel("", ROWS, "rate", charts.shares(), Scale(names=["a", "b"]))
    (axes,) = charts.lines([panel], "kind", "model", charts.palette(["m2", "m10"])).axes
    np.testing.assert_allclose([line.get_ydata() for line in axes.lines], [(0.3, nan), (0.6, 0.9)])


def test_outcome_bars_are_shares_and_a_model_may_be_absent_from_a_panel():
    rows = pd.DataFrame({"model": ["b", "a"], "x": [1, 6], "y": [3, 2], "n": [4, 8]})
    both, one = charts.outcome_bars({"p": rows, "q": rows[:1]}, {"x": Mark(), "y": Mark()}).axes
    boxes = (path.get_extents() for part in both.collections for path in part.get_paths())
    bars = [(box.x0, box.width) for box in boxes]
    assert bars == [(0, 0.75), (0, 0.25), (0.75, 0.25), (0.25, 0.75)]
    assert [(text.get_text(), text.get_position()[1]) for text in one.texts] == [("4", 1)]


def test_a_heatmap_puts_each_text_in_its_cell():
    cells = ROWS.assign(x=ROWS["kind"] + "_1", value=ROWS["rate"], text=ROWS["rate"].astype(str))
    (axes,) = heatmaps.outlined(cells, "model", "kind", {"b": Mark("odd")}, "kind").axes
    assert names(axes.get_xticklabels()) == ["b_1", "a_1"]
    places = {text.get_text(): text.get_position() for text in axes.texts}
    assert places == {"0.3": (1, 0), "0.6": (1, 1), "0.9": (0, 1)}
    assert [tuple(np.round(patch.get_center())) for patch in axes.patches] == [(0, 1)]
