import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from satdyn.errors import UserError
from satdyn.traces.thinking import (
    ThinkingStream,
    default_markers,
    opens_thinking,
    read_markers,
    split_thinking,
)

MARKERS = default_markers()


def split(response, reasoning=None, opened=False):
    parts = split_thinking(response, reasoning, opened, MARKERS)
    return parts.thinking, parts.answer, parts.closed


@pytest.mark.parametrize(
    "response",
    [
        "<think>\nHmm.\n</think>\n\nYes.",
        "Hmm.</think>Yes.",
        "<think><think>Hmm.</think></think>Yes.",
        "[THINK]Hmm.[/THINK]Yes.",
        "◁think▷Hmm.◁/think▷Yes.",
        "<|begin_of_thought|>Hmm.<|end_of_thought|> <|begin_of_solution|>Yes.<|end_of_solution|>",
        "<|begin_of_thought|>Hmm.<|begin_of_solution|>Yes.",
        "<|channel>thought\nHmm.<channel|>Yes.",
        "<|channel|>analysis<|message|>Hmm.<|end|><|start|>assistant"
        "<|channel|>final<|message|>Yes.<|return|>",
        "Hmm.assistantfinalYes.",
    ],
)
def test_every_family_gives_the_same_parts(response):
    assert split(response) == ("Hmm.", "Yes.", True)
    assert split_thinking(response, None, False, MARKERS).trace.strip() == "Hmm.\nYes."


def test_thinking_that_never_closes():
    assert split("<think>Hmm.") == ("Hmm.", "", False)
    assert split("Hmm.", opened=True) == ("Hmm.", "", False)
    assert split("<think>Hmm [/THINK] so") == ("Hmm \nso", "", False)
    assert split("", reasoning="Hmm.") == ("Hmm.", "", False)
    assert split("\n", reasoning="Hmm.") == ("Hmm.", "", False)


def test_a_separate_field_is_closed_by_the_answer():
    assert split("Yes.", reasoning="Hmm.", opened=True) == ("Hmm.", "Yes.", True)
    assert split("Yes.", reasoning="<think>Hmm.</think>") == ("Hmm.", "Yes.", True)


@pytest.mark.parametrize("response", ["Yes.", "<think>\n\n</think>\n\nYes."])
def test_without_thinking_the_response_is_the_work(response):
    parts = split_thinking(response, "", False, MARKERS)
    assert (parts.thinking, parts.work, parts.trace) == (None, "Yes.", "Yes.")


def test_several_blocks_keep_their_order_in_the_trace():
    parts = split_thinking("<think>a</think>b<think>c</think>d", None, False, MARKERS)
    assert (parts.thinking, parts.answer, parts.trace) == ("a\nc", "b\nd", "a\nb\nc\nd")


def test_only_the_end_of_a_prompt_opens_thinking():
    assert opens_thinking("<|assistant|><think>\n", MARKERS)
    assert not opens_thinking("<|assistant|><think>\n\n</think>\n\n", MARKERS)
    assert not opens_thinking("Begin with <think>.<|assistant|>", MARKERS)


FRAGMENTS = [*{text for pair in MARKERS for text in pair}, "<", "</thi", "nk>", "a", " ", "\n"]


@given(st.lists(st.sampled_from(sorted(FRAGMENTS)), max_size=12), st.sets(st.integers(0, 150)))
def test_pieces_make_no_difference(fragments, cuts):
    text, stream = "".join(fragments), ThinkingStream(MARKERS)
    pieces = [text[a:b] for a, b in itertools.pairwise([0, *sorted(cuts), None])]
    visible = [part for piece in pieces for part in stream.feed(piece)] + stream.close()
    whole = split_thinking(text, None, True, MARKERS)
    assert "".join(part.text for part in visible) == whole.trace
    assert "".join(part.text for part in visible if not part.thinking).strip() == whole.answer


def test_a_users_markers(tmp_path):
    path = tmp_path / "markers.yaml"
    path.write_text('- {open: "((", close: "))"}\r\n- drop: "@@"\r\n', encoding="utf-8-sig")
    parts = split_thinking("((Hmm.))Yes.@@", None, False, MARKERS + read_markers(path))
    assert (parts.thinking, parts.answer) == ("Hmm.", "Yes.")


@pytest.mark.parametrize(
    "text",
    [None, "", "open: a", "- [a", "- {open: a}", "- {open: [THINK], close: b}", "- drop: ''"],
)
def test_a_bad_markers_file_is_named(tmp_path, text):
    path = tmp_path / "mine.yaml"
    if text is not None:
        path.write_text(text)
    with pytest.raises(UserError, match=r"mine\.yaml"):
        read_markers(path)
