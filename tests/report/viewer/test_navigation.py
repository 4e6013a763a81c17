"""Finding one's way in the viewer, in Chromium."""

from tests.report.viewer.rollouts import NAME

IS_IN_SIGHT = """node => {
  const { left, top, width, height } = node.getClientRects()[0];
  return node.contains(document.elementFromPoint(left + width / 2, top + height / 2));
}"""


def listed(tab):
    return tab.locator("#rows a").all_inner_texts()


def here(tab):
    """The text of what the viewer went to, which must be on screen."""
    marked = tab.locator(".trace").first.locator(".hit.here, .here .unit")
    assert marked.first.evaluate(IS_IN_SIGHT)
    return marked.all_text_contents()


def test_filters_and_sorting_survive_a_reload_and_back(visit, report):
    tab = visit(report, "viewer")
    everything = listed(tab)
    tab.select_option("#filter-outcome", "wrong_complete")
    tab.select_option("#filter-level", "2")
    tab.click("#headings :text('Words')")
    tab.reload()
    assert listed(tab) == ["parent", "retried"] and tab.input_value("#filter-level") == "2"
    tab.click("#headings :text('Words')")
    assert listed(tab) == ["retried", "parent"]
    for _ in range(4):
        tab.go_back()
    assert listed(tab) == everything and tab.input_value("#filter-outcome") == ""
    tab.select_option("#filter-model", NAME)
    tab.reload()
    assert listed(tab) == ["hostile"]


def test_the_list_filters_by_cause_and_by_what_a_trace_has(visit, report):
    tab = visit(report, "cause=miseval&condition=T0&level=1")
    assert set(listed(tab)) == {"wrong", "same"}
    tab.click("#clear")
    having = {"bursts": ["sum"], "reruns": ["parent"], "branches": ["wrong"]}
    for what, expected in having.items():
        tab.select_option("#filter-has", what)
        assert listed(tab) == expected


def test_keys_move_between_traces_and_focus_follows(visit, report):
    tab = visit(report, "viewer")
    order = listed(tab)
    tab.locator("#rows a").first.click()
    assert tab.evaluate("document.activeElement.className") == "text"
    for key, place in [("j", 1), ("ArrowRight", 2), ("k", 1)]:
        tab.keyboard.press(key)
        assert tab.url.endswith(f"#{order[place]}") and tab.inner_text("#own-link") == order[place]
    for key in ("Escape", "ArrowDown", "ArrowDown", "Enter"):
        tab.keyboard.press(key)
    assert tab.inner_text("#own-link") == order[3]


def test_search_lands_on_each_phrase_in_turn(visit, report):
    tab = visit(report, "wrong")
    tab.keyboard.press("/")
    tab.keyboard.type("ZEBRA")
    tab.locator("#hits:text-is('1 of 2 here · 3 hits in 2 traces')").wait_for()
    assert here(tab) == ["zebra"] and set(listed(tab)) == {"right", "wrong"}
    tab.keyboard.press("Enter")
    tab.reload()
    assert here(tab) == ["Zebra"]
    tab.keyboard.press("n")
    assert tab.inner_text("#own-link") == "right"
    tab.fill("#search", "runs 😀. a zebra")
    tab.keyboard.press("Enter")
    assert here(tab) == ["runs 😀.", "A  Zebra"]
    tab.keyboard.press("Escape")
    assert tab.evaluate("document.activeElement.className") == "text" and "q=runs" in tab.url


def test_one_key_or_click_reaches_a_slip_or_a_burst(visit, report):
    tab = visit(report, "wrong")
    tab.keyboard.press("d")
    assert here(tab) == ["C2: (NOT x1 OR x2) is true because x2 is true."]
    assert tab.url.endswith("#trace=wrong&at=62")

    tab = visit(report, "run=1/q")
    tab.click(".bursts a")
    assert here(tab) == ["Wait, that is wrong."]
    tab = visit(report, "sum")
    width = tab.locator("canvas").bounding_box()["width"]
    tab.click("canvas", position={"x": width * 404.5 / 808 - 5, "y": 20})
    assert here(tab) == ["Wait, that is wrong."]


def test_a_finding_on_a_cause_opens_an_original_trace_at_its_decisive_sentence(visit, report):
    tab = visit(report)
    cause = tab.inner_text("#findings code")
    tab.click("text=Read one")
    assert tab.inner_text("#own-link") in ("wrong", "parent") and tab.input_value("#filter-cause")
    assert tab.locator(".cause code").first.inner_text() == cause


def test_changing_the_arm_leaves_the_parent_as_it_was(visit, report):
    tab = visit(report, "parent")
    own = tab.locator(".trace").first
    own.locator("summary", has_text="Prompt").click()
    own.locator(".text").evaluate("node => node.scrollTop = 300")
    assert tab.locator(".unit").last.text_content() == "Final answer: SAT"
    tab.select_option("#beside", "proved")
    assert tab.locator(".unit").last.text_content() == "Final answer: UNSAT"
    assert own.locator(".text").evaluate("node => node.scrollTop") == 300
    assert own.locator("details", has_text="Prompt").evaluate("node => node.open")
    assert "Its parent" in visit(report, "proved").inner_text("#beside")


def test_a_phone_never_scrolls_sideways(visit, report):
    for fragment in ("hostile", "sum", "trace=wrong&beside=told&q=zebra"):
        tab = visit(report, fragment, width=390)
        assert tab.evaluate("['viewer', 'panes'].every((id) => $(id).scrollWidth <= 390)")
    assert here(tab) == ["zebra"]
