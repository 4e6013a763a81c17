"""Where live inserts land, however the stream is cut into pieces."""

from hypothesis import given, settings
from hypothesis import strategies as st

from satdyn.backends.contract import Finish, Piece, Request
from satdyn.monitor.contract import Stream, Unit
from satdyn.monitor.live import Monitor
from satdyn.monitor.slips import SlipDetector
from satdyn.monitor.watcher import InsertingWatcher
from satdyn.rollout.branches.legs import Legs
from satdyn.rollout.drive import Reply
from satdyn.settings import Sampling
from satdyn.study.parsing import Reader
from satdyn.study.records import ParseSettings, Watch
from satdyn.tasks.inserts import Insert, Inserter
from satdyn.tasks.sat.family import Sat
from satdyn.traces.sentences import locate_sentences, split_sentences
from satdyn.traces.thinking import default_markers, split_thinking

SAT = Sat(name="sat")
PROBLEM = SAT.read_problem({"formula": [[1, 2, 3], [-1, 2, -3], [-2, 4]]})
MONITOR = Monitor(SlipDetector.of(SAT), "log", SAT, Reader(ParseSettings()))
# Each leg has a slip of its own, since repeating one is no new slip.
SLIPS = [f"C1 is ({one}x1 OR {two}x2 OR NOT x3)." for one in ("", "NOT ") for two in ("NOT ", "")]
SLIPS[3] = "C3 is (x2 OR x4)."


def roll_out(insert, texts, size):
    """Each leg streams the next of `texts`, as an engine whose tokens are characters would."""
    request = Request("id", [], Sampling(), 0, live=True)
    legs = Legs(request, PROBLEM, MONITOR.inserting(insert))
    for text in texts:
        watcher, end, reason = legs.new_watcher(), 0, "stop"
        while end < len(text) and reason == "stop":
            reason = "abort" if watcher(Piece(text[end : end + size])) else "stop"
            end += size
        kept = request.prefix.response[: request.prefix.cut] if request.prefix else ""
        reply = Reply(text[:end], None, Finish(reason, len(text[:end]), kept=kept))
        if (request := legs.follow(reply)) is None:
            return legs.whole(reply)
    raise AssertionError("it asked for another leg")


@settings(max_examples=60)
@given(
    st.integers(1, 200), st.sampled_from([" ", "\n", "\n\n  "]), st.sampled_from(["", "<think>"])
)
def test_each_slip_is_answered_at_its_end_and_the_fourth_is_let_be(size, gap, opening):
    texts = [f"{gap}Well now.{gap}{slip}{gap}Dropped.{gap}</think>SAT" for slip in SLIPS]
    texts[0] = opening + texts[0]
    reply, inserts, watch = roll_out(Insert("feedback", None), texts, size)
    spans = [(each.start, each.end) for each in inserts]
    parts = split_thinking(reply.response, None, False, default_markers(), spans)
    sentences, offsets = locate_sentences(parts.pieces)
    assert sentences == [s for slip in SLIPS for s in ("Well now.", slip)] + ["Dropped.", "SAT"]
    assert [reply.response[a:b] for a, b in zip(*offsets[1:], strict=True)] == sentences
    assert (parts.answer, watch.flag.index) == ("SAT", 1)
    assert all(reply.response[a:b].strip().startswith("Wait, I made") for a, b in spans)
    assert reply.finish.n_tokens >= len(reply.response) - sum(b - a for a, b in spans)


def test_a_slip_in_the_last_sentence_is_answered_too():
    reply, inserts, _ = roll_out(Insert("doubt", "Hm."), [SLIPS[0], " Oh."], 5)
    assert reply.response == f"{SLIPS[0]}\nHm. Oh." and len(inserts) == 1


class Scores(Stream):
    """Each sentence is its own score."""

    threshold = 5

    def feed(self, part):
        return [Unit(text, float(text)) for text in split_sentences(part.text) if text.isdigit()]


def watcher(insert):
    watch = Watch(name="m", key="k", on_flag="insert")
    return InsertingWatcher(watch, Scores(), default_markers(), Inserter(insert, SAT, PROBLEM))


def test_a_fitted_score_must_fall_before_it_flags_again():
    first, second = (watcher(Insert("doubt", "Hm.")) for _ in range(2))
    assert first(Piece("1\n9\n"))
    second.resume(first.stop, replay=True, stays_above=True)
    assert [second(Piece(f"{score}\n")) for score in (9, 8, 2, 7)] == [False, False, False, True]


def test_feedback_with_nothing_to_name_waits_until_it_has():
    watching = watcher(Insert("feedback", None))
    assert [watching(Piece(text)) for text in ("9\n", f"{SLIPS[0]}\n9\n")] == [False, True]
    assert watching.result("abort").flag.index == 0 and "C1" in watching.stop.insert
