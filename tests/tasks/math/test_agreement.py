"""Our grades against the publishers', on real traces. `pytest -s` lists each difference."""

import json
from ast import literal_eval

import pyarrow.parquet as pq
import pytest

from satdyn import load
from satdyn.tasks.contract import Outcome
from satdyn.tasks.math.grader import grade_expression
from satdyn.traces.thinking import default_markers, split_thinking
from tests.commands import satdyn


def lighteval(data):
    for path in sorted((data / "math" / "lighteval").rglob("*.parquet")):
        rows = pq.read_table(path, columns=["predictions", "gold", "metrics"]).to_pylist()
        for number, row in enumerate(rows):
            response, gold, metrics = (
                literal_eval(cell) if isinstance(cell, str) else cell for cell in row.values()
            )
            name = f"{path.parents[1].name} {path.name.split('_')[2]} row {number}"
            yield name, response[0], gold[0], metrics["extractive_match"] == 1


def aime25(data):
    for row in map(json.loads, (data / "math" / "aime25.jsonl").read_bytes().splitlines()):
        name = f"{row['model']} {row['problem_id']}"
        yield name, row["response"], row["answer"], row["published_correct"]


@pytest.mark.parametrize("traces", [lighteval, aime25])
def test_agrees_with_the_publishers_on_finished_traces(data, traces):
    finished = differing = credited = 0
    for name, response, gold, published in traces(data):
        parts = split_thinking(response, None, True, default_markers())
        if not parts.closed:
            credited += published
            continue
        grade = grade_expression(gold, parts.answer, None, appeals=False)
        finished += 1
        if (grade.outcome is Outcome.CORRECT) != published:
            differing += 1
            print(f"{name}: published {published}, gold {gold}, {grade.detail} {grade.claim}")
    print(f"{differing} of {finished} differ; the publishers credit {credited} unfinished traces")
    assert finished > 100
    assert differing <= 0.02 * finished


def test_bare_answers_are_read(data):
    """The references are integers, so a bare answer is right where the two are one number."""
    for row in map(json.loads, (data / "math" / "votes.jsonl").read_bytes().splitlines()):
        gold, response = row["answer"], row["response"]
        if response.isdecimal():
            expected = Outcome.CORRECT if int(response) == int(gold) else Outcome.WRONG
            assert grade_expression(gold, response, None, appeals=False).outcome is expected


def test_answer_cases(data, tmp_path):
    lines = (data / "answer-cases.jsonl").read_bytes().splitlines()
    cases = [case for case in map(json.loads, lines) if case["task"] != "sat"]
    for task in ("math", "gpqa"):
        rows = [case | {"problem_id": case["id"]} for case in cases if case["task"] == task]
        (tmp_path / "rows.json").write_text(json.dumps(rows))
        keys = [f"study={tmp_path}/study", f"input={tmp_path}/rows.json", "report=false"]
        satdyn("ingest", *keys, f"task={task}")
    outcomes = load(tmp_path / "study").rollouts.set_index("source_id")["outcome"]
    assert outcomes.to_dict() == {case["id"]: case["expected_outcome"] for case in cases}
