"""`ingest` and `analyze` without the report, at a paper's size and at a tenth of it.

    python scripts/bench_analysis.py sat|math TRACES.jsonl [COUNT] [--deal HOW] [--words N]

TRACES.jsonl holds rows as `ingest` reads them. The floor is parsing the JSON, splitting lines and
counting words. The reader remembers sentences, so it matters how alike the traces are:

    repeated  the responses are dealt out to a paper's grid of models, problems and samples
    renamed   SAT: each formula comes with its responses once, under new names for its variables
    once      the rows as they are, in a random order

With --words, SAT traces are joined until their thinking has that many words.
"""

import argparse
import json
import random
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarking import cost_of

from satdyn.tasks.sat.dimacs import read_formula, write_dimacs
from satdyn.tasks.sat.formula import Formula

Row = dict[str, Any]

# Traces, models, and traces of one model on one problem.
GRIDS = {"sat": (60_000, 5, 12), "math": (6_000, 1, 100)}
TEXTS = ("reasoning", "response")
VARIABLE = re.compile(r"(?<![a-z])([xXp]_?\{?)(\d+|[₀-₉]+)")
CLAUSE_NUMBERS = re.compile(
    r"\b(?:C|[Cc]lauses? )\d+(?:(?:,? and |, |-)\d+)*|^\d+(?=\. \(?¬?x)", re.MULTILINE
)
DIGITS, SUBSCRIPTS = "0123456789", "₀₁₂₃₄₅₆₇₈₉"


def by_problem(rows: list[Row]) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[str(row.get("formula") or row["problem_id"])].append(row)
    return list(groups.values())


def repeated(rows: list[Row], models: int, samples: int, rng: random.Random) -> Iterator[Row]:
    groups = by_problem(rows)
    for problem in count():
        group = rng.choice(groups)
        for number in range(models * samples):
            yield rng.choice(group) | {"problem_id": f"p{problem}", "model": f"m{number % models}"}


def renamed(rows: list[Row], models: int, rng: random.Random) -> Iterator[Row]:
    groups = by_problem(rows)
    for problem in count():
        group = rng.choice(groups)
        n_vars = read_formula(group[0]["formula"]).n_vars
        names = rng.sample(range(1, n_vars + 1), n_vars)
        for number, row in enumerate(group):
            formula, texts = rename(row, names)
            place = {"problem_id": f"p{problem}", "model": f"m{number % models}"}
            yield {"formula": write_dimacs(formula)} | texts | place


def rename(row: Row, names: list[int], n_before: int = 0) -> tuple[Formula, dict[str, str]]:
    """Variable i becomes `names[i - 1]`, and `n_before` is added to each clause's number."""

    def variable(found: re.Match[str]) -> str:
        old = int(found[2].translate(str.maketrans(SUBSCRIPTS, DIGITS)))
        new = str(names[old - 1] if 0 < old <= len(names) else old)
        is_subscript = found[2][0] in SUBSCRIPTS
        return found[1] + (
            new.translate(str.maketrans(DIGITS, SUBSCRIPTS)) if is_subscript else new
        )

    def numbers(found: re.Match[str]) -> str:
        return re.sub(r"\d+", lambda number: str(int(number[0]) + n_before), found[0])

    clauses = tuple(
        tuple(names[x - 1] if x > 0 else -names[-x - 1] for x in clause)
        for clause in read_formula(row["formula"]).clauses
    )
    texts = {
        field: CLAUSE_NUMBERS.sub(numbers, VARIABLE.sub(variable, row[field]))
        for field in TEXTS
        if row.get(field)
    }
    return Formula(max(names), clauses), texts


def joined(rows: list[Row], words: int, rng: random.Random) -> Row:
    """One trace of several, each on variables and clauses of its own in one formula."""
    parts, n_words = [], 0
    while n_words < words:
        parts.append(row := rng.choice(rows))
        n_words += sum(len((row.get(field) or "").split()) for field in TEXTS)
    sizes = [read_formula(row["formula"]).n_vars for row in parts]
    names = iter(rng.sample(range(1, sum(sizes) + 1), sum(sizes)))
    clauses, thinking = [], []
    for row, size in zip(parts, sizes, strict=True):
        formula, texts = rename(row, list(islice(names, size)), len(clauses))
        clauses += formula.clauses
        thinking += texts.values()
    *_, answer = thinking
    kept = re.match(rf"(?:\s*\S+){{1,{words}}}", "\n\n".join(thinking))
    assert kept is not None
    return {
        "formula": write_dimacs(Formula(sum(sizes), tuple(clauses))),
        "reasoning": kept[0],
        "response": answer,
    }


def deal(options: argparse.Namespace, size: int) -> Iterator[Row]:
    """A tenth has a tenth of the problems for SAT, and a tenth of the samples for math."""
    with options.traces.open("rb") as file:
        rows = list(map(json.loads, file))
    (full, models, samples), rng = GRIDS[options.task], random.Random(0)
    samples = samples if options.task == "sat" else max(1, samples * size // full)
    if options.deal == "once":
        return iter(rng.sample(rows, len(rows)))
    if options.words and options.deal == "renamed":
        return (joined(rows, options.words, rng) | {"model": f"m{n % models}"} for n in count())
    if options.words:
        rows = [joined([row], options.words, rng) for row in rows]
    if options.deal == "renamed":
        return renamed(rows, models, rng)
    return repeated(rows, models, samples, rng)


def write_rows(options: argparse.Namespace, size: int, path: Path) -> None:
    with path.open("w") as file:
        for number, row in enumerate(islice(deal(options, size), size)):
            file.write(json.dumps(row | {"id": str(number)}) + "\n")


def floor(path: Path) -> float:
    start = time.process_time()
    with path.open("rb") as file:
        for row in map(json.loads, file):
            sum(len(line.split()) for line in row["response"].split("\n"))
            if row.get("reasoning"):
                sum(len(line.split()) for line in row["reasoning"].split("\n"))
    return time.process_time() - start


def parse_options(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("task", choices=GRIDS)
    parser.add_argument("traces", type=Path)
    parser.add_argument("count", type=int, nargs="?")
    parser.add_argument("--deal", choices=["repeated", "renamed", "once"], default="repeated")
    parser.add_argument("--words", type=int)
    parser.add_argument("--fewer", type=int, help="the smaller size, if not a tenth")
    return parser.parse_args(arguments)


def main(options: argparse.Namespace) -> None:
    full = options.count or GRIDS[options.task][0]
    fewer = options.fewer or full // 10
    costs, floors = [], []
    with TemporaryDirectory() as scratch:
        for size in (fewer, full):
            path, study = Path(scratch, f"{size}.jsonl"), Path(scratch, f"study{size}")
            write_rows(options, size, path)
            floors.append(min(floor(path) for _ in range(3)))
            keys = [f"input={path}", f"task={options.task}", f"study={study}", "report=false"]
            costs.append(cost := cost_of("-m", "satdyn.ingest", *keys))
            print(
                f"{size:,} traces ({path.stat().st_size / 1e6:.0f} MB): {cost.cpu:.1f} CPU s, "
                f"{cost.wall:.1f} s, {cost.gigabytes:.2f} GB; floor {floors[-1]:.2f} CPU s"
            )
    added = (costs[1].cpu - costs[0].cpu) / (floors[1] - floors[0])
    print(f"CPU for each added trace: {added:.1f}x the floor")
    print(f"{full / fewer:.0f} times the traces: {costs[1].wall / costs[0].wall:.1f}x the time")


if __name__ == "__main__":
    main(parse_options())
