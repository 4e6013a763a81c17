import json
import random
from itertools import permutations

import pytest

from satdyn.study.index import Index
from satdyn.study.store import Store
from satdyn.tasks.math.family import MathFamily
from tests.study.ingest.conftest import Study

MATH = MathFamily()


def run(*answers, named=True, text="{}"):
    """One answer to each of the questions q0, q1 and so on. The right one is always 4."""
    return [
        {"model": "m", "question": f"Question {i}?", "answer": "4", "response": text.format(answer)}
        | ({"id": f"q{i}"} if named else {})
        for i, answer in enumerate(answers)
    ]


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("how", ["folder", "one by one", "overwritten"])
def test_repeated_runs_keep_their_equal_answers(study, how, named):
    for wrong in range(5, 9):
        path = study.write(
            "run.jsonl" if how == "overwritten" else f"{wrong}.jsonl", run(4, wrong, named=named)
        )
        if how != "folder":
            study.add(path, MATH)
    study.add(study.inputs, MATH)
    assert study.accuracy == (8, 0.5)
    files = study.store.files()
    assert study.add(study.inputs, MATH).added == 0
    assert study.store.files() == files


@pytest.mark.parametrize("order", list(permutations(range(4)))[::5])
def test_copies_and_checkpoints_add_nothing_in_any_order(study, order):
    files = [run(4, 4, 5), run(4, 4, 5)[::-1], run(4, 4), run(4, 6, 5)]
    for i in order:
        study.add(files[i], MATH, f"{i}.jsonl")
    assert study.add(files[0] + files[3], MATH, "joined.jsonl").added == 0
    assert len(study.rollouts) == 6


@pytest.mark.parametrize("seed", range(4))
def test_runs_that_grow_and_are_copied_count_each_row_once(tmp_path, seed):
    random_ = random.Random(seed)
    study = Study(tmp_path)
    runs = [run(9 + n, *random_.choices([4, 4, 5], k=7), named=seed % 2) for n in range(4)]
    seen = [0] * len(runs)
    for step in range(20):
        n, size = random_.randrange(len(runs)), random_.randint(1, 8)
        study.add(random_.sample(runs[n][:size], size), MATH, f"{step}.jsonl")
        seen[n] = max(seen[n], size)
        assert len(study.rollouts) == sum(seen)


def test_shards_that_overlap_are_one_run(study):
    rows = run(4, 5, 4, 6)
    study.write("a.jsonl", rows[:3])
    study.write("b.jsonl", rows[1:])
    assert study.add(study.inputs, MATH).added == 4


def test_an_edited_file_adds_only_what_changed(study):
    study.add(run(*[4] * 10), MATH)
    assert study.add(run(5, *[4] * 9), MATH).added == 1
    trace = "Let me think. " * 50 + "\\boxed{{{}}}"
    study.add(run(1, 2, 3, text=trace), MATH, "traces.jsonl")
    assert study.add(run(1, 2, 4, text=trace), MATH, "retried.jsonl").added == 1


def test_runs_that_format_1_merged_get_their_rows_back(study, tmp_path):
    """It stored no record of a file, and of a second run only the rows that differed."""
    study.add(run(4, 5), MATH, "a.jsonl")
    study.add(run(4, 6), MATH, "b.jsonl")
    by_response = {(r.response, r.sample): r for r in Index.of(study.store).rollouts()}
    study.store = Store(tmp_path / "old")
    study.store.add([by_response["4", 0], by_response["5", 0]])
    study.store.add([by_response["6", 1]])
    assert study.add(study.inputs / "a.jsonl", MATH).added == 0
    assert study.add(study.inputs, MATH).added == 1
    assert {r.id for r in study.rollouts} == {r.id for r in by_response.values()}


def test_real_runs_of_bare_answers(study, data):
    rows = [json.loads(line) for line in (data / "math/votes.jsonl").read_text().splitlines()]
    for sample in range(8):
        own = [row for row in rows if row["id"].endswith(f"/{sample}")]
        study.write(f"{sample}.jsonl", [row | {"id": row["problem_id"]} for row in own])
    assert study.add(study.inputs, MATH).added == 480
