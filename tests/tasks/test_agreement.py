import pytest

from satdyn.errors import UserError
from satdyn.tasks.agreement import Score, agreement, compare, describe, role_scores
from satdyn.tasks.sat.family import Sat
from satdyn.traces.roles.tagger import Tagger
from tests.folders import write_rows

TAGGER = Tagger.parse("""
roles: [guess, finalization, other]
rules:
  - {role: finalization, within: end}
  - {role: finalization, words: done, then: end}
  - {role: guess, words: try}
""")
TEXT = "Try one. Try two.\n\nHmm. Done."


def written(tmp_path, *rows):
    path = tmp_path / "labels.jsonl"
    write_rows(path, rows)
    return path


def test_spans_are_scored_by_the_sentence_that_holds_their_middle(tmp_path):
    spans = [[0, 10, "guess"], [10, 17, "other"], [19, 23, None], [22, 29, "finalization"]]
    labelled = compare(written(tmp_path, {"response": TEXT, "spans": spans}), TAGGER, Sat())
    assert [item.sentence for item in labelled] == ["Try one.", "Try two.", "Done."]
    assert agreement(labelled) == 2 / 3
    assert role_scores(labelled, TAGGER.roles) == {
        "guess": Score(1, 0.5, 1, 2 / 3),
        "finalization": Score(1, 1, 1, 1),
        "other": Score(1, None, 0, 0),
    }
    text = describe(labelled, TAGGER.roles, n_misses=5)
    assert "66.7% of 3 labels" in text
    assert "line 1: labelled other, tagged guess: 'Try two.'" in text


def test_a_spreadsheet_of_sentences_keeps_the_context_of_each_trace(tmp_path):
    path = tmp_path / "labels.csv"
    rows = ["Rollout_ID;Text;Role", "a;Done;", "a;Try;Finalization ", "b;Try;guess"]
    path.write_text("\r\n".join(rows), encoding="utf-8-sig")
    assert [item.tagged for item in compare(path, TAGGER, Sat())] == ["finalization", "guess"]
    assert agreement(compare(path, TAGGER, Sat())) == 1


def test_a_row_may_hold_the_formula_that_tells_a_clause_from_a_list(tmp_path):
    def tagged(**formula):
        row = {"text": "[1, 2, 3] holds.", "role": "clause_check"} | formula
        return compare(written(tmp_path, row), Tagger.read(Sat.rules), Sat())[0].tagged

    assert tagged(formula="[[1, 2, 3], [-4, 1, 2]]") == "clause_check"
    assert tagged() == tagged(formula="") == "other"
    with pytest.raises(UserError, match="line 1: "):
        tagged(formula="no formula")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"response": TEXT}, "line 1: a row needs response and spans, or text and role"),
        ({"spans": []}, "line 1: spans need a response"),
        ({"response": TEXT, "spans": "0-8"}, "line 1: spans must be a JSON list"),
        ({"response": TEXT, "spans": [[0, 99, "guess"]]}, "which has 29 characters"),
        ({"response": TEXT, "spans": [[0, 8]]}, r"\[0, 8\] is not"),
        ({"text": "Try", "role": "hunch"}, "'hunch' is not a role"),
        ({"response": TEXT, "spans": []}, "holds no labels"),
    ],
)
def test_bad_labels_are_named(tmp_path, row, message):
    with pytest.raises(UserError, match=message):
        compare(written(tmp_path, row), TAGGER, Sat())
