"""Whole reports on scripted rollouts, opened in Chromium."""

import pytest

from satdyn.report.sections import outcomes
from satdyn.settings import Model, Sampling
from satdyn.study.records import Plan, Rollout, Setup, task_of
from satdyn.tasks.sat.family import Sat

SAT = Sat(name="sat")
SOLVABLE = SAT.read_problem({"formula": [[1, 2], [-1, 2]], "level": 1})
UNSOLVABLE = SAT.read_problem({"formula": [[1], [-1]], "level": 2})

NAME = "_<b>$m^$"
RIGHT = "x1 = true, x2 = true\nFinal answer: SAT"


def rollout(key, problem=SOLVABLE, model="m", **more):
    return Rollout(id=key, task=task_of(SAT), problem=problem, model=model, response=RIGHT, **more)


@pytest.fixture(scope="module")
def report(write):
    rollouts = [rollout("right"), rollout("wrong", UNSOLVABLE), rollout("hostile", model=NAME)]
    return write(rollouts, sections=(outcomes,), notices=["<i>One</i> line is damaged."])


def test_notices_and_names_stay_text(visit, report):
    tab = visit(report)
    assert tab.inner_text("header .notice") == "<i>One</i> line is damaged."
    assert NAME in tab.inner_text("#sat-outcomes table")


def test_figures_are_saved_in_both_formats(report):
    names = {path.name for path in (report.parent / "figures").glob("sat-*")}
    assert names == {f"sat-{n}.{kind}" for n in ("frontier", "outcomes") for kind in ("png", "pdf")}


def test_an_unfinished_run_is_marked(write):
    setup = Setup(model=Model(name="m", id="m"), sampling=Sampling())
    plan = Plan(task="sat", model="m", setup=setup, ids=["right", "pending"])
    path = write([plan, rollout("right", setup=setup)])
    assert "provisional: a run is unfinished" in path.read_text(encoding="utf-8")
