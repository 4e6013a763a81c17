import pandas as pd
import pytest

import satdyn as package
from satdyn.study.tables.readability import unread_models, untagged_models
from satdyn.tasks.sat.family import Sat
from tests.commands import ingest_rows

FORMULA = "[[1, 2], [-1, 2]]"
ANSWER = "\nSAT: x1 = true, x2 = true"
WORK = {
    "english": """Let me start with the first clause. Set x1 = true. Then C1 is satisfied.
        So x2 must be true. Let me check the clauses. Both of them hold.""",
    "german": """Wir beginnen mit der ersten Klausel. Wir setzen x1 auf wahr.
        Dann ist C1 erfüllt. Also muss x2 wahr sein. Nun die Probe. Beide Klauseln gelten.""",
    "chinese": "先看第一个子句。设 x1 为真。第一个子句满足。所以 x2 必须为真。再检查一遍。都满足。",
    "names": """Suppose rain is true. The first clause is satisfied. Then wind must be true.
        So the second is satisfied. So far rain is true. Also wind is true.""",
}


def ingest(tmp_path, responses, *keys):
    study = tmp_path / "study"
    rows = (
        {"model": model, "formula": FORMULA, "response": text, "id": f"{model}{number}"}
        for model, texts in responses.items()
        for number, text in enumerate(texts)
    )
    output = ingest_rows(study, rows, "analyze=true", "report=false", *keys)
    loaded = package.load(study)
    notices = loaded.results["notices"].set_index(["kind", "model"])["message"]
    return output, notices.to_dict(), loaded.rollouts


VERDICTS = [f"After {n} tries\x1b[2J:\nThe formula is SAT." for n in range(5)]


def test_unreadable_names_the_cause_examples_and_key(tmp_path):
    responses = {"terse": [*VERDICTS, "Who knows.", ANSWER], "full": [ANSWER] * 4 + ["Who knows."]}
    output, notices, _ = ingest(tmp_path, responses)
    assert list(notices) == [("unreadable", "terse")]
    message = notices["unreadable", "terse"]
    assert "6 of 7 finished rollouts of terse" in message
    assert "assignment_missing (5)" in message
    assert "task.require_assignment=false" in message
    assert message.count("The formula is SAT.") == 3
    assert "6 of 7 finished" in output
    assert "\x1b" not in message


def test_the_key_that_it_names_ends_the_notice(tmp_path):
    assert ingest(tmp_path, {"terse": VERDICTS}, "task.require_assignment=false")[1] == {}


def test_a_confidential_task_shows_no_text(tmp_path, monkeypatch):
    monkeypatch.setattr(Sat, "confidential", True)
    _, notices, _ = ingest(tmp_path, {"m": [WORK["german"]]})
    assert list(notices) == [("unreadable", "m"), ("untagged", "m")]
    assert "columns.claim=" in notices["unreadable", "m"]
    assert not any("'" in message for message in notices.values())


def test_untagged_fires_on_other_languages_and_notations_only(tmp_path):
    _, notices, rollouts = ingest(tmp_path, {name: [work + ANSWER] for name, work in WORK.items()})
    assert sorted(notices) == [("untagged", name) for name in ("chinese", "german", "names")]
    assert "English words" in notices["untagged", "german"]
    assert "Also muss x2 wahr sein." in notices["untagged", "german"]
    assert "known notation" in notices["untagged", "names"]
    assert untagged_models(rollouts) == {"chinese", "german", "names"}


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ([("original", "correct_complete")] * 4, set()),
        ([("original", "wrong_complete")] * 3 + [("original", "truncated_or_looping")], {"m"}),
        ([("original", "correct_complete")] * 3 + [("rerun", "correct_complete")], {"m"}),
    ],
)
def test_the_limit_is_over_a_fifth_of_finished_originals(others, expected):
    rows = pd.DataFrame([("original", "format_failure"), *others], columns=["origin", "outcome"])
    assert unread_models(rows.assign(model="m")) == expected
