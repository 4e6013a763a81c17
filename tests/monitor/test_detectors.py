"""A watcher's flag against a replay of the whole text, however the stream is cut."""

import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satdyn.backends.contract import Piece
from satdyn.monitor.bursts import PREFIX_FEATURES, BurstDetector
from satdyn.monitor.loops import LoopDetector
from satdyn.monitor.watcher import Watcher
from satdyn.study.records import Watch
from satdyn.traces.cues import cue_scores, cues_fingerprint
from satdyn.traces.segments import split_segments
from satdyn.traces.thinking import default_markers, split_thinking

DEPTH = 12
DETECTOR = BurstDetector(
    task="math",
    model="m",
    setup={},
    tagger=cues_fingerprint(),
    fitted_groups=[],
    held_out={},
    depth=DEPTH,
    intercept=0,
    weights=dict.fromkeys(PREFIX_FEATURES, 0) | {"m_max_20": 1},
    cutoff=0.5,
)


def watch(detector, response, reasoning="", cuts=(), on_flag="log"):
    stream = detector.start(None)
    watcher = Watcher(Watch(name="m", key="k", on_flag=on_flag), stream, default_markers())
    stops = [
        watcher(Piece(text[start:end], field))
        for text, field in ((reasoning, True), (response, False))
        for start, end in itertools.pairwise([0, *sorted(cuts), None])
        if text[start:end]
    ]
    return watcher.result("stop").flag, any(stops)


FRAGMENTS = ["Wait, that is wrong. ", "So we add them. ", "and", " ", "\n", "\r\n\n"]
TEXT = st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join)
LAYOUTS = ["{}{}", "<think>{}</think>{}", "{}</think>{}", "<think>{}{}", "field"]


@settings(max_examples=300)
@given(st.sampled_from(LAYOUTS), TEXT, TEXT, st.sets(st.integers(1, 150)))
def test_bursts_live_equal_their_replay(layout, thinking, answer, cuts):
    reasoning, response = (
        (thinking, answer) if layout == "field" else ("", layout.format(thinking, answer))
    )
    parts = split_thinking(response, reasoning, False, default_markers())
    segments = split_segments(parts.work)
    drop, score = DETECTOR.judge(segments.depths, cue_scores(segments.texts))
    flag, _ = watch(DETECTOR, response, reasoning, cuts)
    assert (flag is not None) == (drop and segments.n_words > DEPTH)
    if flag:
        assert flag == watch(DETECTOR, response, reasoning)[0]
        assert flag.score == score
        assert parts.trace[: flag.n_chars].endswith(segments.texts[flag.index])


def test_the_line_that_straddles_the_depth_is_read_whole():
    text = "one two three\n" * 3 + "four five six seven, but wait, that is wrong\nand so on\n"
    flag, stopped = watch(DETECTOR, text, cuts=range(len(text)), on_flag="stop")
    assert (flag.index, flag.n_words, stopped) == (3, 18, True)


@pytest.mark.parametrize("on_flag", ["stop", "log"])
def test_a_loop_is_flagged_at_one_place_and_only_stop_stops(on_flag):
    text = "<think>" + "Let me look again 🙂. " * 200
    halves = text.replace("🙂", "\ud83d\ude42")
    flag, stopped = watch(LoopDetector(), halves, cuts=range(len(halves)), on_flag=on_flag)
    assert flag == watch(LoopDetector(), text)[0]
    assert 200 <= flag.n_words <= 415
    assert (flag.index, flag.score) == (None, None)
    units, index = LoopDetector().scan(None, text.removeprefix("<think>"))
    assert len(units[index].text) == flag.n_chars
    assert stopped == (on_flag == "stop")
