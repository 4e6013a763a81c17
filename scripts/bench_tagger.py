"""CPU time of splitting, tagging, features and coverage, against merely reading the traces.

Usage: python scripts/bench_tagger.py FILE.jsonl (rows with `response` and `formula`)
"""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from satdyn.tasks.sat.coverage import clause_coverage
from satdyn.tasks.sat.dimacs import read_formula
from satdyn.tasks.sat.family import Sat
from satdyn.traces.features import role_features
from satdyn.traces.roles.tagger import Tagger
from satdyn.traces.sentences import split_sentences

REPEATS = 5


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def main(path: Path) -> None:
    lines = [line for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    rows = [json.loads(line) for line in lines]
    formulas = [read_formula(row["formula"]) for row in rows]
    tagger = Tagger.read(Sat.rules)
    sentences = [split_sentences(row["response"]) for row in rows]
    roles = [tagger.tag(trace) for trace in sentences]

    def floor() -> None:
        for line in lines:
            response = json.loads(line)["response"]
            response.splitlines()
            len(response.split())

    stages: dict[str, Callable[[], object]] = {
        "floor": floor,
        "splitting": lambda: [split_sentences(row["response"]) for row in rows],
        "tagging": lambda: [tagger.tag(trace) for trace in sentences],
        "features": lambda: [role_features(trace, tagger) for trace in roles],
        "coverage": lambda: list(map(clause_coverage, formulas, sentences)),
    }
    # In turns, so that a busy moment of the machine falls on every stage alike.
    rounds = [{name: cpu_seconds(work) for name, work in stages.items()} for _ in range(REPEATS)]
    best = {name: min(times[name] for times in rounds) for name in stages}
    unit = best.pop("floor")
    print(f"{len(rows):,} traces; parsing JSON, splitting lines and counting words: {unit:.3f} s")
    for name, seconds in (best | {"total": sum(best.values())}).items():
        print(f"{name:10}{seconds / unit:6.1f}x")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
