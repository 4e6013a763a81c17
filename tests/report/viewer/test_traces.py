"""What an open trace shows, in Chromium."""

from satdyn.settings import Model, Sampling
from satdyn.study.records import Plan, Setup
from satdyn.tasks.math.family import MathFamily
from tests.report.viewer.rollouts import HALF, HOSTILE, MATH, OURS, RIGHT, embedded, rollout


def texts(place, selector):
    return place.locator(selector).all_text_contents()


def test_hostile_text_stays_text(visit, report):
    tab = visit(report, "trace=hostile&beside=none")
    assert texts(tab, ".text math") == ["<b>"]
    assert tab.locator("#viewer :is(img, script, math a, math b)").count() == 0
    tab.keyboard.press("m")
    assert texts(tab, ".unit") == [HOSTILE] and texts(tab, "pre")[-1] == HOSTILE


def test_a_wrong_trace_shows_its_roles_slip_cause_and_a_correct_one(visit, report):
    own, beside = visit(report, "wrong").locator(".trace").all()
    assert texts(own, ".role")[:3] == ["assignment", "clause check", ""]
    assert texts(own, ".slipped .unit") == ["C2: (NOT x1 OR x2) is true because x2 is true."]
    assert "x2 is false" in own.locator(".row.slipped + .note.slip").text_content()
    assert "It evaluated a clause wrongly.C2 is" in own.locator(".cause").text_content()
    assert "first warning flag" in own.text_content()
    assert "C2: (NOT x1 OR x2), with" in own.locator("details", has_text="fails").inner_text()
    assert texts(own, ".answers dd") == ["SAT", "SAT"]
    assert texts(beside, ".unit")[1:] == RIGHT.split("\n")


def test_math_is_typeset_and_the_answers_stand_together(visit, report):
    tab = visit(report, "sum")
    assert texts(tab, ".unit")[0] == "So 😀 x2 is even."
    assert texts(tab, ".text math[display=block] mfrac") == ["ab"]
    assert texts(tab, ".answers dd") == ["3", "12"] and texts(tab, ".answers mfrac") == ["12"]
    assert "does not equal the right answer" in tab.inner_text(".grade")
    assert texts(tab, ".divider") == ["thinking", "answer"]
    tab = visit(report, "trace=sum&q=frac{a}")
    assert texts(tab, ".hit") == ["frac{a}"] and texts(tab, ".text mfrac") == []


def test_branches_show_at_their_sentence_and_inserts_as_ours(visit, report):
    tab = visit(report, "wrong")
    note = tab.locator(".note.branches")
    assert note.get_attribute("data-after") == "61"
    assert texts(note, ".why") == ["Feedback inserted: 1 correct ✓", "Nothing inserted: 1 wrong ✗"]
    note.locator("a").first.click()
    beside = tab.locator(".trace").last
    assert texts(beside, ".inserted .why") == [OURS]
    assert texts(beside, ".inserted + .row.here .unit") == ["Set x2 = true."]
    assert beside.locator(".kept").count() == 62 and OURS not in "".join(texts(beside, ".unit"))

    tab = visit(report, "trace=repaired&beside=none")
    assert texts(tab, ".unit, .inserted .why") == ["One.", "Two.", OURS, "Three."]
    assert "not written by the model" in tab.inner_text(".inserted")


def test_live_flags_empty_traces_and_links_to_nothing(visit, report):
    tab = visit(report, "trace=stopped&beside=none")
    assert "loops stopped it after 2 words" in tab.inner_text("#opened")
    assert texts(tab, ".unit, .divider") == ["One.", "Two.", "▲ live flag", "Three."]
    assert "is empty" in visit(report, "empty").inner_text("#opened")
    assert "viewer.ids=[lost]" in visit(report, "lost").inner_text("#opened")
    assert "viewer.ids=[ID]" in visit(report, "a;b").inner_text("#opened")


def test_a_shortened_trace_keeps_its_slips_and_the_page_its_size(visit, write):
    slip = "Set x1 = true, x2 = false.\nC2: (NOT x1 OR x2) is true because x2 is true.\n"
    padding = "<" * 10_000
    rollouts = [rollout(f"r{i}", f"start {padding}\n{slip}{padding} end") for i in range(12)]
    path = write(rollouts, megabytes=0.2, trace_chars=4000, ids="r7")
    n = len(embedded(path))
    assert 1 < n < 12 and path.stat().st_size < 0.2e6
    tab = visit(path, "r7")
    assert f"{n} of 12 rollouts" in tab.inner_text("#viewer")
    assert [text.strip("<") for text in texts(tab, ".unit")] == ["start ", " end"]
    assert tab.inner_text(".gap").startswith(f"{16_011 + len(slip):,} characters left out")
    tab.keyboard.press("s")
    assert "x2 is false" in tab.inner_text(".gap + .slip.here")


def test_a_confidential_family_stays_out_unless_asked_for(visit, write):
    class Secret(MathFamily):
        confidential = True

    rollouts = [rollout("sum", "A zebra, $y^{777}$. \\boxed{2}", HALF, MATH), rollout("r", "")]
    path = write(rollouts, family=Secret(name="math"))
    hidden = path.read_text(encoding="utf-8")
    assert not any(secret in hidden for secret in ("zebra", "y^{777}", "What is 😀", "frac{1}"))
    said = visit(path, "sum").inner_text("#viewer")
    assert "viewer.confidential=true" in said and "every rollout of sat: 1." in said
    assert "sum" in embedded(write(rollouts, family=Secret(name="math"), confidential=True))


def test_an_unfinished_run_is_marked(write):
    setup = Setup(model=Model(name="m", id="m"), sampling=Sampling())
    plan = Plan(task="sat", model="m", setup=setup, ids=["right", "pending"])
    assert embedded(write([plan, rollout("right", RIGHT, setup=setup)]))["right"]["provisional"]


def test_sentences_are_cut_where_they_lie_in_either_field(write):
    parts = {"reasoning": "  So. So.\nSo it is.", "response": " So. <think>Hm.</think>\n\nSo."}
    trace = embedded(write([rollout("r", **parts)]))["r"]
    assert "|".join(map(str.strip, trace["head"])) == "So.|So.|So it is.|So.|Hm.|So."
    assert trace["answerAt"] == 5 and len(trace["roles"]) == 6
