"""Whole reports on scripted rollouts, opened in Chromium."""

import json
import re

import pytest

from satdyn.settings import Model, Sampling
from satdyn.study.records import Flag, Plan, Rollout, Setup, Watch, task_of
from satdyn.tasks.math.family import MathFamily
from satdyn.tasks.sat.family import Sat

SAT, MATH = Sat(name="sat"), MathFamily(name="math")
SOLVABLE = SAT.read_problem({"formula": [[1, 2], [-1, 2]], "level": 1})
UNSOLVABLE = SAT.read_problem({"formula": [[1], [-1]], "level": 2})
SUM = MATH.read_problem({"question": "What is 😀 plus 1?", "answer": "2"})

HOSTILE = (
    "</script><script>alert(1)</script><!--<script> \u2028 <img src=x onerror=alert(2)> {{7*7}}"
)
NAME = "_<b>$m^$"
RIGHT = "Set x2 = true.\nx1 = true, x2 = true\nFinal answer: SAT"
WRONG = "x1 = true, x2 = false\nFinal answer: SAT"
CHECKING = "C1: (x1 OR x2) is true because x1 is true.\n" * 30


def rollout(key, response, problem=SOLVABLE, family=SAT, model="m", **more):
    task = task_of(family)
    return Rollout(id=key, task=task, problem=problem, model=model, response=response, **more)


def embedded(path):
    data = re.search(r'id="traces">(.*?)</script>', path.read_text(encoding="utf-8"), re.DOTALL)
    return {trace["id"]: trace for trace in json.loads(data[1])["traces"]}


@pytest.fixture(scope="module")
def report(write):
    parent = rollout("parent", "x1 = true\nFinal answer: SAT", UNSOLVABLE)
    linked = {"parent_id": "parent", "parent_hash": parent.text_hash()}
    watch = Watch(name="loops", key="k", on_flag="stop", flag=Flag(n_chars=9, n_words=2))
    prompt = [{"role": "user", "content": HOSTILE}]
    thinking = (
        "Add them.\nWait, that is wrong.\nNo wait, I made a mistake.\nSo 2.</think>\\boxed{2}"
    )
    rollouts = [
        rollout("right", RIGHT),
        rollout("wrong", f"{CHECKING}A zebra.\n{WRONG}"),
        rollout("hostile", f"{HOSTILE}\n{RIGHT}", model=NAME, messages=prompt),
        rollout("empty", ""),
        parent,
        rollout("retried", "Final answer: SAT", UNSOLVABLE, condition="retry", **linked),
        rollout("proved", "Final answer: UNSAT", UNSOLVABLE, condition="search", **linked),
        rollout("stopped", "One.\nTwo.\nThree.", watch=watch, finish_reason="abort"),
        rollout("sum", thinking, MATH.read_problem({"answer": "2", "problem_id": "q"}), MATH),
    ]
    return write(rollouts, warned="m")


def test_filters_and_search(visit, report):
    tab = visit(report)

    def listed():
        return set(tab.locator("#rows a").all_inner_texts())

    assert len(listed()) == 9
    tab.select_option("#filter-outcome", "wrong_complete")
    assert listed() == {"wrong", "parent", "retried"}
    tab.select_option("#filter-level", "2")
    tab.select_option("#filter-condition", "T0")
    assert listed() == {"parent"}
    tab = visit(report)
    tab.select_option("#filter-model", NAME)
    assert listed() == {"hostile"}
    tab.select_option("#filter-model", "")
    tab.fill("#search", "ZEBRA")
    assert listed() == {"wrong"}
    tab.click("#rows a")
    assert tab.inner_text(".found") == "A zebra."


def test_hostile_text_stays_text(visit, report):
    tab = visit(report, "hostile")
    assert tab.text_content(".text") == f"{HOSTILE}\n{RIGHT}"
    assert tab.locator("pre").first.text_content() == HOSTILE
    assert (tab.locator("script").count(), tab.locator("#viewer img").count()) == (2, 0)


def test_a_wrong_trace_shows_roles_its_flag_its_failed_clause_and_a_correct_one(visit, report):
    tab = visit(report, "wrong")
    own, beside = tab.locator(".trace").all()
    assert own.locator(".unit").first.get_attribute("title") == "1: clause_check"
    assert "first warning flag" in own.inner_text()
    assert "C2: (NOT x1 OR x2)" in own.locator("details", has_text="fails").inner_text()
    assert beside.locator(".text").text_content() == RIGHT


def test_a_parent_is_shown_beside_each_rerun(visit, report):
    tab = visit(report, "parent")
    assert tab.locator(".text").last.text_content() == "Final answer: SAT"
    tab.select_option(".pick select", index=1)
    assert tab.locator(".text").last.text_content() == "Final answer: UNSAT"
    assert "Its parent" in visit(report, "proved").inner_text(".pick select")


def test_live_flags_bursts_and_links_to_nothing(visit, report):
    tab = visit(report, "stopped")
    assert "loops stopped it after 2 words" in tab.inner_text("#opened")
    assert tab.text_content(".text") == "One.\nTwo.\n▲ live flagThree."
    tab = visit(report, "sum")
    assert tab.locator(".burst").all_inner_texts() == [
        *("Wait, that is wrong.", "No wait, I made a mistake.")
    ]
    assert tab.locator(".divider").all_inner_texts() == ["thinking", "answer"]
    assert "is empty" in visit(report, "empty").inner_text("#opened")
    assert "viewer.ids=[absent]" in visit(report, "absent").inner_text("#opened")


def test_long_traces_are_abridged_and_the_page_keeps_to_its_size(visit, write):
    rollouts = [rollout(f"r{i}", "start " + "<" * 20_000 + " end") for i in range(12)]
    path = write(rollouts, megabytes=0.135, trace_chars=4000, ids="r7")
    assert len(embedded(path)) == 4 and path.stat().st_size < 0.135e6
    tab = visit(path, "r7")
    assert "4 of 12 rollouts" in tab.inner_text("#viewer")
    assert re.fullmatch(r"start <+16,010 characters left out.*< end", tab.text_content(".text"))


def test_a_confidential_family_stays_out_unless_asked_for(write):
    class Secret(MathFamily):
        confidential = True

    rollouts = [rollout("sum", "A zebra. \\boxed{2}", SUM, MATH)]
    hidden = write(rollouts, family=Secret()).read_text(encoding="utf-8")
    assert "zebra" not in hidden and "plus 1" not in hidden and "viewer.confidential=true" in hidden
    assert "sum" in embedded(write(rollouts, family=Secret(), confidential=True))


def test_an_unfinished_run_is_marked(write):
    setup = Setup(model=Model(name="m", id="m"), sampling=Sampling())
    plan = Plan(task="sat", model="m", setup=setup, ids=["right", "pending"])
    path = write([plan, rollout("right", RIGHT, setup=setup)])
    assert embedded(path)["right"]["provisional"]


def test_sentences_are_cut_where_they_lie_in_either_field(write):
    parts = {"reasoning": "  So. So.\nSo it is.", "response": " So. <think>Hm.</think>\n\nSo."}
    trace = embedded(write([rollout("r", **parts)]))["r"]
    assert [unit.strip() for unit in trace["head"]] == [
        "So.",
        "So.",
        "So it is.",
        "So.",
        "Hm.",
        "So.",
    ]
    assert trace["answerAt"] == 5
