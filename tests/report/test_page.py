"""Whole reports on scripted rollouts, opened in Chromium."""

import os
import shlex
from types import SimpleNamespace

import pandas as pd
import pytest

from satdyn.analysis import outcomes as analysis
from satdyn.analysis.contract import Findings, Gap
from satdyn.report.contract import Section, Table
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


def test_print_opens_every_question_and_leaves_out_an_idle_viewer(visit, report):
    tab = visit(report)
    tab.evaluate("dispatchEvent(new Event('beforeprint'))")
    tab.emulate_media(media="print")
    shown = [tab.locator(part).first.is_visible() for part in ("figure img", "#viewer", "nav")]
    tab.emulate_media(media="screen")
    assert shown == [True, False, False]


def test_figures_are_saved_in_both_formats(report):
    names = {path.name for path in (report.parent / "figures").glob("sat-*")}
    assert names == {"sat-outcomes.png", "sat-outcomes.pdf"}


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
    tab = visit(report, width=width)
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
    table = Table(pd.DataFrame({"Remedy": ["python -m satdyn.run"]}), "")
    section = SimpleNamespace(build=lambda _: Section("own", "", blocks=[table]))
    path = write([rollout("right")], sections=[section])
    tab = visit(path)
    assert tab.locator(".unanswered").bounding_box()["height"] < 40
    tab.click(".unanswered > summary")
    command = shlex.split(tab.inner_text(".unanswered code"))
    assert command[3:] == [f"study={os.path.relpath(path.parent)}", "model=m"]
    assert shlex.split(tab.text_content("#sat-own td"))[3:] == command[3:4]
