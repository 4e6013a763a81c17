"""CPU time of each stage from text to role features, against merely reading the traces.

Usage: python scripts/bench_tagger.py FILE.jsonl [RULES.yaml] (rows with `response` and `formula`)

The stages share caches, so each is timed once, in the order in which an analysis runs them.
"""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from satdyn.tasks.sat.coverage import clause_coverage
from satdyn.tasks.sat.dimacs import read_formula
from satdyn.tasks.sat.family import Sat
from satdyn.tasks.sat.text.outline import outliner
from satdyn.tasks.sat.text.reader import Reader
from satdyn.traces.features import role_features
from satdyn.traces.roles.tagger import Tagger
from satdyn.traces.sentences import split_sentences

# Few enough that a batch's sentences fit the reader's caches, as in an analysis.
BATCH = 20
T = TypeVar("T")


def floor(line: str) -> int:
    return sum(len(part.split()) for part in json.loads(line)["response"].split("\n"))


def main(path: Path, rules: Path) -> None:
    lines = [line for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]
    tagger = Tagger.read(rules)
    nanoseconds: Counter[str] = Counter()

    def timed(stage: str, work: Callable[..., T], *columns: Iterable[object]) -> list[T]:
        start = time.process_time_ns()
        results = list(map(work, *columns))
        nanoseconds[stage] += time.process_time_ns() - start
        return results

    for start in range(0, len(lines), BATCH):
        batch = lines[start : start + BATCH]
        rows = list(map(json.loads, batch))
        formulas = [read_formula(row["formula"]) for row in rows]
        timed("floor", floor, batch)
        traces = timed("splitting", split_sentences, [row["response"] for row in rows])
        timed("reading", lambda f, trace: list(map(Reader(f).read, trace)), formulas, traces)
        tagged = timed("tagging", tagger.tag_and_check, traces, map(outliner, formulas))
        timed("features", lambda each: role_features(each.roles, tagger), tagged)
        timed("coverage", clause_coverage, formulas, traces)
    unit = nanoseconds.pop("floor")
    print(f"{len(lines):,} traces; parsing JSON and counting words: {unit / 1e9:.3f} s")
    for name, spent in {**nanoseconds, "total": nanoseconds.total()}.items():
        print(f"{name:10}{spent / unit:6.1f}x")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]) if sys.argv[2:] else Sat.rules)
