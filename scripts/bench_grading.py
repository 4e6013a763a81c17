"""Time the SAT reader and the loop finder on hostile text, at two sizes.

python scripts/bench_grading.py [ROWS.jsonl]

A ratio near 4 between 400 kB and a quarter of it is linear time; quadratic time would give 16.
Given rows with `formula` and `response`, it times the grader on those instead.
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from satdyn.tasks.sat.dimacs import read_formula
from satdyn.tasks.sat.formula import SAT, Formula
from satdyn.tasks.sat.grader import grade_answer
from satdyn.traces.loops import has_loop
from satdyn.traces.thinking import default_markers, split_thinking

FORMULA = Formula(3, ((1, 2), (-1, 3), (-2, -3)))
SIZE = 400_000
REPEATED = [
    *("(", "{", "[", "*", "`", "```", "~~", "\\", "\\text{", "<", "<think>", "|", "'", "¬"),
    *(" ", "\n", "a", "1", "1 ", "true ", "x", "x1", "x1, ", "x1 ∨ ", "x1 = ", "x1 = true, "),
    *("x1 = true. Then ", "x1 = 1 (", "| x1 | x2 |\n", "| 1 | 0 |\n", "(1: true, ", "all "),
    *("sat ", "is it sat? ", "not unsatisfiable ", "no solution ", "fails ", "print", "if "),
    *("| var | value |\n", "true: x1, ", "x1 is the ", "1. ", "step 1 ", "a b c d e "),
    *(
        "-1, ",
        "(1, -2) ",
        "a, ",
        "a ∨ ",
        "p1 is true or ",
        "clauses 1, ",
        "[1,\n",
        "contradiction\n",
    ),
    *("solution: x1 = 1 x2 = 0 x3 = 1\n", "none ", "\nconsistent, ", "x1 and ", "1: true\n"),
]


def read(text: str) -> None:
    split_thinking(text, None, False, default_markers())
    has_loop(text)
    for answer in (f"SAT\n{text}\n(1, 0, 1)", f"{text}\nFinal answer: SAT", text):
        grade_answer(FORMULA, SAT, answer)


def seconds(function: Callable[..., None], *arguments: str) -> float:
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def typical(path: Path) -> None:
    rows = map(json.loads, path.read_bytes().splitlines())
    cases = [(read_formula(row["formula"]), row["response"]) for row in rows]

    def grade_all() -> None:
        for formula, response in cases:
            grade_answer(formula, SAT, response)

    # Once only: a second pass would find the sentences in the reader's caches.
    each = seconds(grade_all) / len(cases)
    print(f"{1e6 * each:.0f} microseconds of CPU for each of {len(cases):,} responses")


def hostile() -> None:
    print(f"{'repeated text':24} {'CPU s':>6} {'ratio':>6}")
    for unit in REPEATED:
        read(unit * 10)
        small, large = (seconds(read, unit * (size // len(unit))) for size in (SIZE // 4, SIZE))
        print(f"{unit!r:24} {large:6.2f} {large / small:6.1f}", flush=True)


if __name__ == "__main__":
    typical(Path(sys.argv[1])) if sys.argv[1:] else hostile()
