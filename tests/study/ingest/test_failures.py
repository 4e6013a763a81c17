import json
import time
from pathlib import Path

import pytest

from satdyn.tasks.math.family import MathFamily
from tests.commands import satdyn, spawn

MATH = MathFamily()
LM_EVAL = next(Path(__file__).parent.glob("logs/lm-eval/*/samples_sums*"))


def row(i, response="4", **cells):
    return {"problem_id": f"q{i}", "model": "m", "answer": "4", "response": response} | cells


def notices(study):
    return [n.message for n in study.tables.notices if n.kind == "failed_requests"]


@pytest.mark.parametrize(
    "failed",
    [
        {"response": None, "finish_reason": "timeout"},
        {"response": "It is", "finish_reason": "APIConnectionError"},
        {"response": None, "error": {"message": "Bad key sk-abcdef123456"}},
        {"response": "", "error": "Timed out"},
        {"response": ""},
        {"response": "NA", "finish_reason": "NA"},
    ],
)
def test_failed_requests_are_left_out_and_told_once(study, failed):
    rows = [row(i, finish_reason="stop") for i in range(5)] + [row(i, **failed) for i in range(5)]
    study.add(rows[:8], MATH, "checkpoint.jsonl")
    study.add(rows, MATH)
    study.add(rows[::-1], MATH, "copy.jsonl")
    assert study.accuracy == (5, 1)
    [notice] = notices(study)
    assert notice.startswith("5 of 10 requests to m") and "abcdef" not in notice


def test_the_first_row_may_be_a_failure_without_a_response(study):
    study.add([{"model": "m", "error": "Timed out"}, row(1, error="arithmetic")], MATH)
    assert (len(study.rollouts), [f.cause for f in study.failures]) == (1, ["Timed out"])


def test_each_run_has_its_own_failures_and_a_retry_ends_one(study):
    failed = row(1, None, finish_reason="error")
    for answer in "45":
        study.add([row(0, answer), failed], MATH, f"{answer}.jsonl")
    assert len(study.failures) == 2
    for _ in range(2):
        study.add([row(0), row(1)], MATH, "retried.jsonl")
        assert (len(study.rollouts), len(study.failures)) == (3, 1)


def test_an_empty_response_is_a_result_until_a_later_ingest_says_that_it_failed(study):
    study.add([row(0), row(1, "")], MATH)
    assert study.accuracy == (2, 0.5)
    for _ in range(2):
        study.add([row(0), row(1, "", finish_reason="error")], MATH)
        assert (study.accuracy, len(study.failures)) == ((1, 1), 1)


def test_the_empty_strings_of_a_harness(study):
    lines = [json.loads(line) for line in LM_EVAL.read_text().splitlines()]
    for line in lines:
        line["resps"][0] = ["7", ""]
    study.add(lines, MATH, name="m")
    assert len(study.rollouts) == 3
    assert notices(study)[0].startswith("3 of 6 requests to m")


def test_a_killed_ingest_leaves_nothing_behind(study):
    path = study.write("rows.jsonl", [row(i, "So it goes. " * 2000) for i in range(500)])
    keys = [f"study={study.store.folder}", "task=math", "analyze=false"]
    with spawn("ingest", f"input={path}", *keys) as process:
        while process.poll() is None:
            if any(p.stat().st_size for p in study.store.folder.glob("raw/.*.partial")):
                process.kill()
            time.sleep(0.001)
    satdyn("ingest", f"input={path}", *keys)
    assert not list(study.store.folder.glob("raw/.*"))
    assert len(study.rollouts) == 500
