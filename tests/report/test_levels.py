import numpy as np

from satdyn.analysis import outcomes
from satdyn.analysis.contract import Options
from satdyn.report import style
from satdyn.report.contract import Analysed, Plot
from satdyn.report.sections.outcomes import build
from tests.synthetic import CORRECT, WRONG, from_traces


def cell(model, level, right, wrong=0, **more):
    """A level that is text is a size."""
    keys = {"model": model, "level": level, "stratum": str(level), "run_id": model}
    keys |= {"level": None} if isinstance(level, str) else {}
    return [keys | {"outcome": o} | more for o in [CORRECT] * right + [WRONG] * wrong]


def figures(rows, setups=None):
    corpus = from_traces(rows, setups=setups)
    with style.house_style():
        blocks = build(Analysed(corpus, outcomes.analyse(corpus, Options()), Options())).blocks
    return [b.figure for b in blocks if isinstance(b, Plot) and b.name == "frontier"]


def ticks(axes):
    return [label.get_text() for label in axes.get_xticklabels()]


def test_the_only_frontier_point_is_drawn_though_its_level_has_the_fewest_rollouts():
    rows = [row for level in range(1, 30) for row in cell("m", level, 3)] + cell("m", 30, 1, 1)
    (figure,) = figures(rows)
    np.testing.assert_allclose(figure.axes[0].lines[0].get_ydata(), [1] * 29 + [0.5])


def test_sizes_and_each_sources_levels_have_their_own_axis():
    rows = [row for level in (5, 6, "5 vars") for row in cell("a", level, 1)]
    rows += cell("b", 5, 0, 1) + cell("b", 6, 0, 1)
    (figure,) = figures(rows)
    drawn = {(axes.get_title(), *ticks(axes)) for axes in figure.axes}
    assert drawn == {("a", "5", "6"), ("b", "5", "6"), ("a", "5 vars")}


def test_a_source_of_sizes_does_not_join_two_sources_of_levels():
    rows = [row for m in "ab" for level in (1, 2) for row in cell(m, level, 1)]
    rows += [row for m in "ab" for row in cell(m, "5 vars", 1, run_id="both")]
    assert len(figures(rows)[0].axes) == 3


def test_one_level_gets_no_figure():
    assert figures(cell("a", 1, 1) + cell("b", 1, 1)) == []


def test_models_share_an_axis_if_run_here_ingested_together_or_asked_the_same():
    def n_axes(setups=None, **same):
        rows = [row for m in "ab" for level in (1, 2) for row in cell(m, level, 1, **same)]
        return len(figures(rows, setups)[0].axes)

    assert n_axes() == 2
    assert n_axes({m: {"id": m} for m in "ab"}) == n_axes(run_id="r") == n_axes(problem_id="p") == 1
