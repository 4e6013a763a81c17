import pandas as pd
import pytest

from satdyn.cli.composer import make_config
from satdyn.errors import UserError
from satdyn.workflows.config import IngestConfig
from satdyn.workflows.ingest import ingest

ROWS = pd.DataFrame({"formula": [[[1], [-1]], [[1]]], "response": ["UNSAT", "x1 = false"]})


def config(rows, **keys):
    return IngestConfig.parse(dict(make_config("ingest", **keys)) | {"input": rows})


def test_a_dataframe_gives_what_its_file_gives(tmp_path):
    ROWS.to_csv(tmp_path / "rows.csv")
    tables = []
    for name, rows in {"frame": ROWS, "file": tmp_path / "rows.csv"}.items():
        ingest(config(rows, study=tmp_path / name, name="m", report=False))
        tables.append(pd.read_parquet(tmp_path / name / "tables/rollouts.parquet"))
    pd.testing.assert_frame_equal(*(table.drop(columns="run_id") for table in tables))


def test_a_refused_table_leaves_no_study(tmp_path):
    with pytest.raises(UserError, match="the DataFrame, row 0: no formula"):
        ingest(config(ROWS[["response"]], study=tmp_path / "study"))
    assert not list(tmp_path.iterdir())
