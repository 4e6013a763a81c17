import pandas as pd

from satdyn.report import tables

ROWS = pd.DataFrame(
    {
        "model": ["a", "b"],
        "label": None,
        "depth": pd.array([2000, None], dtype="Int64"),
        "rate": [0.25, None],
        "rate_low": [0.1, None],
        "rate_high": [0.5, None],
    },
    index=[7, 3],
)


def test_cells_are_written_by_row_and_empty_columns_are_left_out():
    headings = {
        "Model": "model",
        "Label": "label",
        "Rate": tables.share_interval("rate"),
        "x": None,
    }
    frame = tables.table(ROWS, headings, "").frame
    assert frame.to_dict("list") == {"Model": ["a", "b"], "Rate": ["25.0% (10.0 to 50.0)", "–"]}


def test_none_picks_the_missing():
    assert list(tables.where(ROWS, depth=2000)["model"]) == ["a"]
    assert list(tables.where(ROWS, depth=None)["model"]) == ["b"]
