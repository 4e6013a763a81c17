import json
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satdyn.backends.contract import RequestFailed
from satdyn.backends.openai.sse import Completion
from tests.server import event

END = event(finish_reason="stop") + b"data: [DONE]\n\n"


def read(*blocks):
    completion = Completion()
    pieces = [piece.text for block in (*blocks, b"") for piece in completion.feed(block)]
    return pieces, completion.reason


@given(st.lists(st.text(min_size=1), max_size=5), st.sampled_from([b"\n", b"\r\n"]), st.data())
def test_any_cuts_in_the_bytes_give_the_same_pieces(texts, newline, data):
    chunks = (
        json.dumps({"choices": [{"delta": {"content": t}}]}, ensure_ascii=False) for t in texts
    )
    stream = "".join(f": ping\n\nevent: chunk\ndata:{chunk}\n\n" for chunk in chunks).encode() + END
    stream = stream.replace(b"\n", newline)
    cuts = sorted(data.draw(st.sets(st.integers(1, len(stream) - 1))) | {0, len(stream)})
    assert read(*(stream[start:end] for start, end in pairwise(cuts))) == (texts, "stop")


def test_long_lines_events_on_several_lines_and_surrogate_halves():
    stream = (
        event({"content": "x" * 300_000})
        + b'data: {"choices":\ndata: [{"delta": {"content": "y"}}]}\n\n'
        + event({"content": "a\ud83d"})
        + event({"content": "\ude00b"})
        + END.rstrip()
    )
    blocks = (stream[start : start + 1000] for start in range(0, len(stream), 1000))
    assert read(*blocks) == (["x" * 300_000, "y", "a", "😀b"], "stop")


@pytest.mark.parametrize(
    "bad",
    [
        b"data: [1]\n\n",
        b"data: {torn\n\n",
        b'error: {"message": "out of slots"}\n\n',
        event({"content": [{"type": "text"}]}),
        event(finish_reason="tool_calls"),
    ],
)
def test_what_cannot_be_read_is_never_skipped(bad):
    with pytest.raises(RequestFailed):
        read(event({"content": "a"}), bad, END)


def test_blocks_of_content_and_details_of_reasoning_are_read():
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    summary = {"type": "reasoning.summary", "summary": "In short."}
    stream = event({"content": [thinking, {"type": "text", "text": "SAT"}]})
    stream += event({"reasoning_details": [summary]})
    completion = Completion()
    assert list(completion.feed(stream)) == [("Hm.", True), ("SAT", False), ("In short.", True)]
    assert completion.summarised


@pytest.mark.parametrize(
    ("usage", "counts"),
    [
        ({"completion_tokens": 5, "total_tokens": 15}, (5, None)),
        ({"completion_tokens": 5, "total_tokens": 915}, (905, 900)),
        ({"completion_tokens": 905, "total_tokens": 915, "reasoning_tokens": 900}, (905, 900)),
        ({"completion_tokens": 5, "reasoning_tokens": 900}, (905, 900)),
        ({"total_tokens": 915}, (905, None)),
    ],
)
def test_thinking_is_counted_once_wherever_the_host_puts_it(usage, counts):
    completion = Completion()
    list(completion.feed(event(usage=usage | {"prompt_tokens": 10})))
    assert completion.counts() == (10, *counts)
