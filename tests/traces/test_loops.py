import itertools
import json
import random

import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satdyn.tasks.contract import Outcome
from satdyn.tasks.sat.dimacs import read_formula
from satdyn.tasks.sat.grader import grade_answer
from satdyn.tasks.sat.solver import solve
from satdyn.traces import loops
from satdyn.traces.loops import LoopStream, has_loop


def prose(n_words, seed=0):
    rng = random.Random(seed)
    words = ("".join(rng.choices("etaoinshr", k=rng.randint(1, 7))) for _ in range(n_words))
    return " ".join(words) + " "


def position(text, cuts=()):
    stream = LoopStream()
    for start, end in itertools.pairwise([0, *sorted(cuts), len(text)]):
        stream.feed(text[start:end])
    stream.close()
    return stream.position


@pytest.mark.parametrize("period", [1, 2, 7, 60, 67, 150, 399, 1500, 3000])
@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_loop_is_found_within_400_words_of_its_third_copy(period, ending):
    opening, passage = prose(333, seed=1), prose(period, seed=2) + ending
    text = opening + passage * (4 + 600 // period)
    n_words = len(text[: position(text)].split())
    assert 333 + 3 * period <= n_words <= 333 + 3 * period + 400


@pytest.mark.parametrize("passage", ["a ", "0", "\n", "所以我们再检查一遍这个子句。", "-="])
def test_the_shortest_words_and_text_without_spaces(passage):
    text = passage * 3000
    assert position(text) <= 2200
    assert len(text[: position(text)].split()) <= 400


@pytest.mark.parametrize(
    "line",
    [
        "Step {}: look at it once more.\n",
        "**Step {}** look at it once more. ",
        "### Attempt #{}\nLook at it once more.\n\n",
        "Step 2.{}: look at it once more.\n",
        "Step{}: look at it once more.\n",
        "Verification {}: look at it once more.\n",
        "Case {}: look at it once more.\n",
        "{}. Look at it once more.\n",
        "{}. Look at it once more. ",
        "  ({}) look at it once more\n",
    ],
)
def test_counters_are_left_out(line):
    text = "".join(line.format(n) for n in range(1, 200))
    assert len(text[: position(text)].split()) <= 400


@pytest.mark.parametrize(
    "line",
    [
        "Clause {} is satisfied by the current assignment.\n",
        "Clause {}: satisfied.\n",
        "C{}: satisfied by x1 = true.\n",
        "Check clause {}: it holds.\n",
        "x{} = true\n",
        "Step 3: n = {} leaves a remainder.\n",
        "{} is not a divisor.\n",
        "Try {} as the base, which fails.\n",
        "The ratio is 0.{}. That is too small.\n",
    ],
)
def test_other_numbers_tell_lines_apart(line):
    assert not has_loop("".join(line.format(n) for n in range(1, 600)))


@pytest.mark.parametrize("row", ["| {} |\n", "{}\n", "1. {}\n"])
@pytest.mark.parametrize("values", ["01", "FT"])
def test_a_truth_table_is_no_loop(row, values):
    rows = itertools.product(values, repeat=9)
    assert not has_loop("".join(row.format(" ".join(cells)) for cells in rows))


@pytest.mark.parametrize("row", ["{}: a clause fails\n", "Case {}: fails\n", "Attempt {} fails. "])
@pytest.mark.parametrize("n_vars", [6, 7])
def test_strings_of_bits_are_values_and_no_counters(row, n_vars):
    rows = itertools.product("01", repeat=n_vars)
    assert not has_loop("".join(row.format("".join(bits)) for bits in rows))


def test_two_copies_or_a_short_stutter_are_no_loop():
    assert not has_loop(prose(900) * 2 + prose(500, seed=1))
    assert not has_loop(prose(50) + "Let me see. " * 20 + prose(500, seed=1))
    assert not has_loop("")


def test_a_passage_may_repeat_within_itself():
    refrain = prose(70, seed=3)
    assert has_loop((refrain + "first " + refrain + "second " + refrain + "third ") * 4)


@settings(max_examples=40)
@given(st.integers(1, 90), st.integers(1, 60), st.lists(st.integers(0, 6000), max_size=200))
def test_pieces_make_no_difference(period, copies, cuts):
    text = prose(40) + "".join(f"Step {n}: {prose(period)}\n" for n in range(copies))
    assert position(text, cuts) == position(text)


def reference_traces(data):
    """Each trace, and whether it is correct: as published for math, by our grader for SAT."""
    for row in map(json.loads, (data / "math/aime25.jsonl").read_bytes().splitlines()):
        yield row["response"], row["published_correct"]
    for path in (data / "math/lighteval").rglob("*.parquet"):
        for row in pq.read_table(path, columns=["predictions", "metrics"]).to_pylist():
            yield row["predictions"][0], any(row["metrics"].values())
    for row in map(json.loads, (data / "sat/responses.jsonl").read_bytes().splitlines()):
        formula = read_formula(row["formula"])
        grade = grade_answer(formula, solve(formula), row["response"])
        yield row["response"], grade.outcome == Outcome.CORRECT


def test_no_correct_real_trace_is_a_loop_or_near_one(data, monkeypatch):
    traces = list(reference_traces(data))
    correct = [text for text, right in traces if right]
    n_loops = sum(has_loop(text) for text, _ in traces)
    print(f"{n_loops} loops in {len(traces)} traces, {len(correct)} of them correct")
    assert n_loops and not any(map(has_loop, correct))
    for name, value in {"MIN_WORDS": 50, "MIN_CHARS": 500, "_ANCHOR": 64}.items():
        monkeypatch.setattr(loops, name, value)
    assert not any(map(has_loop, correct))
