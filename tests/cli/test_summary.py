from pathlib import Path

import pandas as pd
import pytest

from satdyn.analysis import outcomes
from satdyn.analysis.contract import Options
from satdyn.cli.summary import print_summary
from satdyn.study.notices import Notice, as_frame
from satdyn.workflows.analyze import Analysis
from tests.synthetic import CORRECT, WRONG, from_traces


@pytest.fixture
def printed(capsys):
    def lines(n_models, n_levels, notices=(), tasks=("sat",), lucky=0):
        """Each model is wrong at the first level, and right at the others."""
        rows = [
            {"model": f"m{model}", "level": level, "outcome": CORRECT if level else WRONG}
            for model in range(n_models)
            for level in range(n_levels)
        ]
        rows += [{"model": "lucky", "outcome": CORRECT}] * lucky
        cells = outcomes.analyse(from_traces(rows), Options()).results["outcomes"]
        cells = pd.concat(cells.assign(task=task, provisional=False) for task in tasks)
        results = {"outcomes": cells, "notices": as_frame(notices)}
        print_summary(Analysis(Path("my study"), results, Path("my study/report.html")))
        said = capsys.readouterr()
        return (said.err + said.out).splitlines()

    return lines


def test_a_small_study_shows_each_cell_with_its_interval(printed):
    title, headings, first, *_ = printed(1, 2)
    assert title == "Outcomes on sat" and headings.endswith("accuracy [95%]")
    assert " ".join(first.split()) == "m0 0 SAT T0 1 0 1 0 0 0% [0, 95]"


def test_a_larger_one_shows_each_models_totals(printed):
    assert printed(3, 5)[2].split() == ["m0", "5", "4", "1", "0", "0", "80%"]


def test_any_study_fits_a_screen_and_no_kind_of_notice_is_buried(printed):
    notices = [Notice("unreadable", f"m{n}", f"Unread m{n}. {'Why. ' * 90}") for n in range(24)]
    notices += [Notice("untagged", "m0", f"Untagged m0. {'Why. ' * 90}")]
    lines = printed(24, 4, notices, tasks="abcdefghij")
    assert sum(1 + len(line) // 80 for line in lines) <= 24
    assert lines[0] == f"Note: {notices[0].message} (23 more like this.)"
    assert lines[1] == "Note: Untagged m0." and "results/notices.csv" in lines[2]
    assert lines[3] == "Outcomes on a: 96 rollouts; 24 models, from 75% (m0) to 75% (m23)."


def test_a_model_with_a_handful_of_rollouts_is_not_called_the_best(printed):
    line = printed(13, 20, lucky=1)[0]
    assert "13 models with n of 20 or more, from 95% (m0) to 95% (m12)" in line


def test_a_toy_run_points_to_the_example(printed):
    lines = printed(1, 1, [Notice("toy_model", "m0", "Next: python -m satdyn.run level=3.")])
    assert lines[0] == "Note: Next: python -m satdyn.run study='my study' level=3."
    assert lines[-1].endswith("python -m satdyn.analyze study=outputs/example")
    assert "example" not in printed(1, 1)[-1]
