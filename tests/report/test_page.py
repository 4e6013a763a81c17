"""Whole reports on scripted rollouts, opened in Chromium."""

import os
import shlex

import pytest

from satdyn.analysis import outcomes as analysis
from satdyn.analysis.contract import Findings, Gap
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
    assert tab.inner_text("header .notice").strip() == "<i>One</i> line is damaged."
    assert NAME in tab.text_content("#sat-outcomes table")


def test_figures_are_saved_in_both_formats(report):
    names = {path.name for path in (report.parent / "figures").glob("sat-*")}
    assert names == {f"sat-{n}.{kind}" for n in ("frontier", "outcomes") for kind in ("png", "pdf")}


def test_an_unfinished_run_is_marked(write):
    setup = Setup(model=Model(name="m", id="m"), sampling=Sampling())
    plan = Plan(task="sat", model="m", setup=setup, ids=["right", "pending"])
    path = write([plan, rollout("right", setup=setup)])
    assert "provisional: a run is unfinished" in path.read_text(encoding="utf-8")


def test_the_sampling_settings_are_stated(write, visit, report):
    assert "sampling: not recorded" in visit(report).inner_text("header")
    sampling = Sampling(temperature=0.6, top_k=0, max_tokens=640)
    tab = visit(
        write([rollout("a", setup=Setup(model=Model(name="m", id="m"), sampling=sampling))])
    )
    assert tab.inner_text(".scope").endswith("sampling: temperature 0.6, max_tokens 640")
    assert tab.locator("#settings td").all_inner_texts() == ["m", "0.6", "0", "640", "m"]


@pytest.mark.parametrize("width", [390, 1280])
def test_findings_come_first_and_detail_is_a_click_away(visit, report, width):
    tab = visit(report)
    tab.set_viewport_size({"width": width, "height": 800})
    assert tab.evaluate("findings.getBoundingClientRect().bottom") < 800
    figure = tab.locator("#sat-outcomes img").first
    assert not figure.is_visible()
    tab.click("#findings a >> nth=0")
    assert figure.is_visible()
    tab.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    assert tab.evaluate("document.documentElement.scrollWidth") == width
    tab.click("nav >> text=Traces")
    assert tab.locator("nav").bounding_box()["y"] == 0
    assert visit(report, "sat-outcomes").locator("#sat-outcomes img").first.is_visible()


def test_an_unanswered_question_takes_one_line_and_its_command_names_the_study(
    write, visit, monkeypatch
):
    gap = Gap("other", None, "reruns, " * 40, "Run `python -m satdyn.intervene model=m`.")
    monkeypatch.setattr(analysis, "analyse", lambda *_: Findings(gaps=[gap]))
    path = write([rollout("right")])
    tab = visit(path)
    assert tab.locator(".unanswered").bounding_box()["height"] < 40
    tab.click(".unanswered > summary")
    command = shlex.split(tab.inner_text(".unanswered code"))
    assert command[3:] == [f"study={os.path.relpath(path.parent)}", "model=m"]
