from hypothesis import given
from hypothesis import strategies as st

from satdyn.traces.segments import split_segments


def test_depth_counts_the_words_before_a_line():
    text = "\n  One two three.\r\n\r\n \t\nFour\u00a0five\nsix\x0crac{1}{2}"
    segments = split_segments(text)
    assert segments.texts == ["One two three.", "Four\u00a0five", "six\x0crac{1}{2}"]
    assert (segments.depths, segments.n_words) == ([0, 3, 5], 7)


def test_blank_text_has_no_segments():
    assert split_segments(" \n\n") == ([], [], 0)


@given(st.text("ab \n\r\u2028"), st.text("ab \n"))
def test_later_lines_change_nothing_before_them(start, rest):
    first, whole = split_segments(start), split_segments(f"{start}\n{rest}")
    assert whole.texts[: len(first.texts)] == first.texts
    assert whole.depths[: len(first.texts)] == first.depths
    assert whole.n_words == len(start.split()) + len(rest.split())
