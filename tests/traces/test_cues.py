import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from satdyn.traces.cues import cue_score, cue_scores
from satdyn.traces.segments import split_segments


@pytest.mark.parametrize(
    ("line", "low", "high"),
    [
        ("Adding both equations gives 2x = 14.", 0, 0),
        ("Hmm, the sum is even.", 10, 19),
        ("I should recheck the carry.", 20, 39),
        ("Alternatively, count the complement.", 20, 39),
        ("Setting x4 false violates C9.", 20, 39),
        ("For n = 3 this doesn’t work.", 30, 49),
        ("That is a conflict with C2.", 30, 49),
        ("I see that I misread the exponent.", 50, 69),
        ("Then we backtrack and set x2 to false.", 60, 79),
        ("The substitution is a dead end.", 70, 100),
        ("WAIT, NO. I MESSED UP. LET ME START OVER.", 90, 100),
    ],
)
def test_severity(line, low, high):
    assert low <= cue_score(line) <= high


@pytest.mark.parametrize(
    "line",
    [
        "There is no contradiction here.",
        "The proof goes by contradiction.",
        "This doesn't conflict with C4.",
        "Conflicts: 12",
        "The trains wait for each other, and the waiter awaits them.",
        "A backtracking search will do.",
        "C1: (x1 OR NOT x2) holds.",
    ],
)
def test_words_that_take_nothing_back(line):
    assert cue_score(line) == 0


def test_a_cue_counts_for_more_at_the_start():
    assert cue_score("Wait, is 51 prime?") > cue_score("That gives 51 in all. Wait, is it prime?")


def test_the_rest_of_a_line_moves_its_score_a_little():
    assert cue_score("Wait, use parity instead.") > cue_score("Wait, use parity here.")
    assert cue_score("Wait, is 51 prime?") < cue_score("Wait, 51 is prime.")
    assert cue_score("Use another method instead of this one.") > 0
    assert cue_score("The other way round, we get 7 again.") == 0
    assert cue_score("So let me verify the answer.") == 10


def test_mild_cues_together_stay_below_an_admitted_error():
    assert cue_score("Wait, maybe it is even.") < cue_score("There I made a mistake.")


@given(st.lists(st.lists(st.sampled_from(["so", "wait,", "no", "İ", "\ud800", "undo", ":"]))))
def test_a_line_is_scored_alone_and_within_the_scale(lines):
    texts = [" ".join(words) for words in lines]
    scores = cue_scores(texts)
    assert scores == [cue_score(text) for text in texts]
    assert all(0 <= score <= 100 for score in scores)


@pytest.mark.parametrize("piece", ["try ", "think a ", "is aaaa", "conflict: * ", "no no "])
def test_a_huge_line_is_scored(piece):
    assert cue_score(piece * (300_000 // len(piece)) + " oops") >= 50


def test_auroc_on_published_labels(data):
    pairs = []
    for row in map(json.loads, (data / "math" / "backtracks.jsonl").read_bytes().splitlines()):
        scores = cue_scores(split_segments(row["reasoning"]).texts)
        pairs += zip(row["line_backtracks"], scores, strict=True)
    labelled = [pair for pair in pairs if pair[0] is not None]
    assert roc_auc_score(*zip(*labelled, strict=True)) >= 0.90
