"""The step checker's share of the analysis, against the floor of bench_analysis.py.

    python scripts/bench_steps.py TRACES.jsonl [WORDS]

TRACES.jsonl holds SAT rows as `ingest` reads them. With WORDS, the texts on each formula are
joined and repeated to make one trace of that length. The reader has already spelled each sentence,
as it has in the analysis. The first pass meets every trace as new; the second has seen them all.
"""

import gc
import json
import sys
import time
from collections import defaultdict
from pathlib import Path

from satdyn.tasks.sat.dimacs import read_formula
from satdyn.tasks.sat.steps.checker import SatChecker
from satdyn.tasks.sat.text.reader import Reader
from satdyn.traces.sentences import split_sentences

# Few enough for the reader's caches, as a batch of the analysis is.
BATCH_SENTENCES = 20_000
HOSTILE = [
    "C1, C2 and",
    "C1-C150,",
    "x1 = true satisfies C1 but",
    "set x1 = true instead, x1 = false",
    "C2 needs x2 = true because x1 = true",
    "x1 ∨ x2 ∨",
    "(x1 ∨ x2) → false ∨",
    "if all clauses are satisfied, conflict, UNSAT",
]


def read_rows(source: Path, words: int | None) -> list[dict[str, object]]:
    with source.open("rb") as file:
        rows = [
            {"formula": row["formula"], "text": f"{row.get('reasoning') or ''}\n{row['response']}"}
            for row in map(json.loads, file)
        ]
    if words is None:
        return rows
    texts: dict[str, str] = defaultdict(str)
    for row in rows:
        texts[json.dumps(row["formula"])] += row["text"]
    return [
        {"formula": json.loads(formula), "text": text * max(1, round(words / len(text.split())))}
        for formula, text in texts.items()
    ]


def growth(part: str) -> float:
    """The worse of one long sentence and many short ones. The reader's share is included."""
    data = {"n_vars": 3, "clauses": [[1, -2, 3], [-1, 2], [2, 3]]}

    def cost(text: str) -> float:
        sentences, start = split_sentences(text), time.process_time()
        list(map(SatChecker(data).feed, sentences))
        return time.process_time() - start

    cost(part)
    return max(cost((part + end) * 10_000) / cost((part + end) * 1_000) for end in (" ", "\n"))


def main(source: str, words: str | None = None) -> None:
    # As the commands set it.
    gc.set_threshold(200_000)
    rows = read_rows(Path(source), int(words) if words else None)
    lines = list(map(json.dumps, rows))
    start = time.process_time()
    for row in map(json.loads, lines * 5):
        sum(len(line.split()) for line in row["text"].split("\n"))
    floor = (time.process_time() - start) / 5

    costs, n_sentences, batch = {"new": 0.0, "seen": 0.0}, 0, []
    for row in rows:
        formula, sentences = read_formula(row["formula"]), split_sentences(str(row["text"]))
        list(map(Reader(formula).read, sentences))
        batch.append((formula.to_data(), sentences))
        if row is rows[-1] or sum(len(one) for _, one in batch) > BATCH_SENTENCES:
            for name in costs:
                start = time.process_time()
                for data, sentences in batch:
                    list(map(SatChecker(data).feed, sentences))
                costs[name] += time.process_time() - start
            n_sentences += sum(len(one) for _, one in batch)
            batch = []
    print(f"{len(rows):,} traces, {n_sentences:,} sentences; floor {floor * 1e3:.1f} ms")
    for name, cost in costs.items():
        print(
            f"{name}: {cost / n_sentences * 1e6:.1f} µs a sentence, {cost / floor:.1f}x the floor"
        )
    print(f"Ten times a hostile text: at most {max(map(growth, HOSTILE)):.1f}x the time")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
