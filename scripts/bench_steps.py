"""The step checker's share of the analysis, against the floor of bench_analysis.py.

    python scripts/bench_steps.py TRACES.jsonl [WORDS]

TRACES.jsonl holds SAT rows as `ingest` reads them. With WORDS, the texts on each formula are
joined and repeated to make one trace of that length. The reader has already spelled each sentence,
as it has in the analysis. The first pass meets every trace as new; the second has seen them all.
"""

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


def main(source: str, words: str | None = None) -> None:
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
        print(f"{name}: {cost / n_sentences * 1e6:.1f} µs a sentence, {cost / floor:.1f}x the floor")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    main(*sys.argv[1:])
