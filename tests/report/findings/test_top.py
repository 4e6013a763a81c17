import pandas as pd

from satdyn.report.contract import Finding, Section, Weight
from satdyn.report.findings import scores, top


def section(name, weight, task=""):
    return Section.of(name, "", [Finding(task + name, weight)])


def chosen(*chapters):
    return [str(each.finding) for each in top.choose(chapters)]


def test_the_six_weightiest_are_shown_in_the_order_of_the_page():
    weights = [Weight.NOT_SHOWN, *[Weight.CLEAR] * 6, Weight.ESSENTIAL]
    assert chosen(("t", list(map(section, "abcdefgh", weights)))) == list("bcdefh")


def test_many_tasks_do_not_fill_the_screen_with_one_question():
    chapters = [(task, [section("a", Weight.ESSENTIAL, task)]) for task in "123456"]
    assert "7b" in chosen(*chapters, ("7", [section("b", Weight.MINOR, "7")]))


def test_a_section_with_only_headlines_gives_its_first():
    assert chosen(("t", [Section("own", "", ["One.", "Two."]), Section("none", "")])) == ["One."]


def test_the_scorecard_counts_verdicts_and_keeps_the_decided_claims():
    rows = [(f"claim {n}", "not_shown") for n in range(20)] + [("untested", "not_tested")]
    rows += [("last", verdict) for verdict in ("replicates", "contradicted", "replicates")]
    card = pd.DataFrame(rows, columns=["statement", "verdict"]).assign(task="t", model="m")
    found = scores.overview(card.assign(model=card.index))
    assert found.rows == [("last", [2, 1, 0])] and not found.is_single
    assert found.caption.startswith("21 of 22 published claims could be tested; no test decided")
    alone = scores.overview(card[18:22])
    assert alone.is_single and [counts.index(1) for _, counts in alone.rows] == [2, 2, 0]
