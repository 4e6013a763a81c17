from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from satdyn.study.parsing import Reader
from satdyn.study.records import ParseSettings
from satdyn.traces.sentences import locate_sentences, split_sentences
from satdyn.traces.thinking import ThinkingStream
from tests.study.records import rollout

READER = Reader(ParseSettings())
FRAGMENTS = [
    *("<think>", "</think>", "<|end|>", "assistantfinal", "think", "end", "<", "</th"),
    *(" ", "\n", "\r\n", "\xa0", ". ", "。", "1.", "x1", "😀", "Set it", " " * 12),
]
texts = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)


def spans(**fields):
    return list(zip(*READER.open(rollout(**fields)).offsets, strict=True))


def test_a_sentence_that_spells_part_of_a_marker_is_not_placed_in_it():
    assert spans(response="<think>think</think> think") == [
        ("response", 7, 12),
        ("response", 21, 26),
    ]


def test_offsets_count_in_the_field_that_holds_the_sentence():
    assert spans(reasoning="\nHm. No", response="\n\nUNSAT") == [
        ("reasoning", 1, 4),
        ("reasoning", 5, 7),
        ("response", 2, 7),
    ]


@settings(max_examples=300)
@given(st.none() | texts, texts, st.sampled_from([None, "<think>"]), st.lists(st.integers(0, 80)))
def test_sentences_map_back_to_the_record_whole_or_streamed(reasoning, response, prompt, cuts):
    trace = READER.open(rollout(reasoning=reasoning, response=response, prompt=prompt))
    assert trace.sentences == split_sentences(trace.parts.trace)
    places = list(zip(*trace.offsets, strict=True))
    assert [getattr(trace.rollout, field)[a:b] for field, a, b in places] == trace.sentences
    assert all((f, end) <= (g, start) for (f, _, end), (g, start, _) in pairwise(places))

    stream, pieces = ThinkingStream(READER.markers), []
    for text, is_reasoning in ((reasoning or "", True), (response, False)):
        for a, b in pairwise([0, *sorted(cuts), None]):
            pieces += stream.feed(text[a:b], is_reasoning)
    assert locate_sentences(pieces + stream.close()) == (trace.sentences, trace.offsets)
