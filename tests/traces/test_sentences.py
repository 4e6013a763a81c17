import tracemalloc
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satdyn.traces.sentences import SentenceStream, split_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["Set x1 to true.", "x2 is then forced.", "Is it?", "Yes!", "x3 is next"],
        ["1. Pick x1.", "2. Propagate."],
        ["**3.** Check the ratio 4.26 first.", "Good."],
        ["- Step 12. Take a short clause, e.g. C3, i.e. (x1 OR x2)."],
        ["C4. (x1 | ! x2) holds."],
        ["Take x1, x2, ... x9, etc. and go on."],
        ["There are 5! = 120 orders, or n! in general."],
        ["**It fails.**", 'He wrote "stop."', "(So be it.)", "Done"],
        ["The count is 4.", "It was 3."],
        ["Case 1.2. Both are false."],
    ],
)
def test_where_a_line_is_cut(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_a_line_break_always_ends_a_sentence():
    assert split_sentences(" a,\r\n\r\n4.\nb e.g.\rc \n \n") == ["a,", "4.", "b e.g.", "c"]
    assert split_sentences("") == split_sentences(" \n ") == []


FRAGMENTS = [
    *'.!?。 \n\r\t*)"=(1a',
    *(". ", "**", "12", "x1", "e.g", "etc", "Step ", "approx", "\\right", "word", " " * 12),
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)


def streamed(pieces):
    stream = SentenceStream()
    return [sentence for piece in pieces for sentence in stream.feed(piece)] + stream.close()


@settings(max_examples=250)
@given(texts, st.lists(st.integers(0, 120)))
def test_any_cutting_gives_the_same_sentences_and_loses_nothing(text, cuts):
    whole = split_sentences(text)
    assert streamed(text[a:b] for a, b in pairwise([0, *sorted(cuts), None])) == whole
    assert streamed(text) == whole
    assert "".join("".join(whole).split()) == "".join(text.split())
    assert all(sentence and sentence == sentence.strip() in text for sentence in whole)


@given(texts)
def test_the_ends_are_offsets_in_the_text_fed(text):
    stream = SentenceStream()
    sentences = [sentence for char in text for sentence in stream.feed(char)] + stream.close()
    at = 0
    for sentence, end in zip(sentences, stream.ends, strict=True):
        assert text[at:end].lstrip() == sentence
        at = end


def test_a_sentence_comes_out_without_waiting_for_the_end():
    stream = SentenceStream()
    assert stream.feed("One line\n") == ["One line"]
    assert stream.feed("Then this. And more of it") == ["Then this."]
    assert stream.close() == ["And more of it"]


@pytest.mark.parametrize("unit", ["word ", "(", " ", "."])
def test_a_piece_does_not_copy_the_endless_line_before_it(unit):
    stream = SentenceStream()
    stream.feed("x" + unit * 500_000)
    tracemalloc.start()
    for _ in range(20):
        assert stream.feed(unit) == []
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50_000
