import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satdyn.errors import UserError
from satdyn.traces.thinking import (
    ThinkingStream,
    default_markers,
    has_end_token,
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
        "<|channel|>analysis<|message|>Hmm.<|end|><|channel|>final <|constrain|>x<|message|>Yes.",
        "<|channel|>analysis<|message|>Hmm.<|end|><|channel|>final json<|message|>Yes.",
        "<|channel|>analysis<|message|>Hmm.<|end|><|channel|>final Yes.<|return|>",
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


def test_a_bare_channel_name_opens_thinking():
    assert split("analysisLet us see.") == ("analysisLet us see.", "", False)
    assert split("analysisLet us see.assistantfinalYes.")[1:] == ("Yes.", True)
    assert split("analysis shows it.") == (None, "analysis shows it.", True)


@pytest.mark.parametrize(
    "token",
    ["<|eot_id|>", "<|im_end|>\n<|endoftext|>", "<｜end▁of▁sentence｜>", "</s>", "<eos><pad><pad>"],
)
def test_a_leaked_end_token_is_no_part_of_the_answer(token):
    assert split(f"<think>Hmm.</think>Yes{token}") == ("Hmm.", "Yes", True)
    parts = split_thinking(f"Yes{token}", None, False, MARKERS)
    assert (parts.answer, parts.work) == ("Yes", f"Yes{token}")
    assert has_end_token(f"Yes{token}\n")
    assert not has_end_token(f"Yes{token} and")


@pytest.mark.parametrize(
    "mention",
    [
        "I stop at `</think>` soon.",
        'Then I write "</think>".',
        "It ends with </think>, I know.",
        "Our </think> tag is due.",
        "All between <think> and </think> is hidden.",
        "They want `<think></think>` here.",
        "See the <think> part.",
    ],
)
def test_a_marker_that_is_only_mentioned_is_text(mention):
    assert split(f"<think>{mention} Hmm.</think>Yes.") == (f"{mention} Hmm.", "Yes.", True)
    assert split(f"<think>Hmm.</think>Yes. {mention}") == ("Hmm.", f"Yes. {mention}", True)
    assert split(f"Yes. {mention}") == (None, f"Yes. {mention}", True)


@pytest.mark.parametrize("answer", ["unsatisfiable", "the sum is 5", '"B"', "`5`", "```\n5\n```"])
@pytest.mark.parametrize("thinking", ["all cases fail", 'I say "no"', "try `x`"])
def test_a_marker_beside_words_or_quotes_still_closes(thinking, answer):
    for gap in ("", " "):
        assert split(f"<think>{thinking}{gap}</think>{gap}{answer}") == (thinking, answer, True)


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


FRAGMENTS = [
    *{text for pair in MARKERS for text in pair},
    *("<", "</thi", "nk>", "a", " ", "\n", "long " * 15, "<|constrain|>json", "<|message|>"),
    *(" `", "` ", " the ", " tag", "<think>", "</think>") * 3,
]


def answer_of(visible):
    return "".join(part.text for part in visible if not part.thinking)


@settings(max_examples=500)
@given(st.lists(st.sampled_from(sorted(FRAGMENTS)), max_size=12), st.sets(st.integers(0, 300)))
def test_pieces_make_no_difference(fragments, cuts):
    text, stream = "".join(fragments), ThinkingStream(MARKERS)
    places = sorted(cuts) or range(len(text))
    pieces = [text[a:b] for a, b in itertools.pairwise([0, *places, None])]
    visible = [part for piece in pieces for part in stream.feed(piece)] + stream.close()
    whole = split_thinking(text, None, True, MARKERS)
    assert "".join(part.text for part in visible) == whole.trace
    assert answer_of(visible) == answer_of(whole.pieces)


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
