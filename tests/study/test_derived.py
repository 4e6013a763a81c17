import pandas as pd

import satdyn
from satdyn.study.derived import write_result, write_table


def test_load_gives_back_lists_and_text_while_the_csv_runs_no_formula(tmp_path):
    write_table(tmp_path, "rollouts", pd.DataFrame({"assignment": [[1, -2], None]}))
    csv, _ = write_result(tmp_path, "r", pd.DataFrame({"model": ["007", "=1+1"], "gain": [-1, 2]}))
    study = satdyn.load(tmp_path)
    assert study.rollouts["assignment"].tolist() == [[1, -2], None]
    assert study.results["r"]["model"].tolist() == ["007", "=1+1"]
    assert csv.read_text().split() == ["model,gain", "007,-1", "'=1+1,2"]
