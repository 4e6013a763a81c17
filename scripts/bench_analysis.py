"""`ingest` and `analyze` without the report, at a paper's size and at a tenth of it.

    python scripts/bench_analysis.py sat|math TRACES.jsonl [COUNT]

TRACES.jsonl holds rows as `ingest` reads them. Its responses are dealt out to a paper's grid of
models, problems and samples. The floor is parsing the JSON, splitting lines and counting words.
"""

import json
import random
import sys
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarking import cost_of

# Traces, models, and traces of one model on one problem.
GRIDS = {"sat": (60_000, 5, 12), "math": (6_000, 1, 100)}


def write_grid(source: Path, target: Path, task: str, count: int) -> None:
    """A tenth has a tenth of the problems for SAT, and a tenth of the samples for math."""
    full, models, samples = GRIDS[task]
    samples = samples if task == "sat" else max(1, samples * count // full)
    by_problem = defaultdict(list)
    with source.open("rb") as file:
        for row in map(json.loads, file):
            by_problem[row.get("formula") or row["problem_id"]].append(row)
    rng = random.Random(0)
    with target.open("w") as file:
        for problem in range(count // (models * samples)):
            rows = rng.choice(list(by_problem.values()))
            for number in range(models * samples):
                names = {"problem_id": f"p{problem}", "model": f"m{number % models}"}
                row = rng.choice(rows) | names | {"id": f"{problem}-{number}"}
                file.write(json.dumps(row) + "\n")


def floor(path: Path) -> float:
    start = time.process_time()
    with path.open("rb") as file:
        for row in map(json.loads, file):
            sum(len(line.split()) for line in row["response"].split("\n"))
    return time.process_time() - start


def main(task: str, source: str, count: str | None = None) -> None:
    full = int(count or GRIDS[task][0])
    costs, floors = [], []
    with TemporaryDirectory() as scratch:
        for size in (full // 10, full):
            path, study = Path(scratch, f"{size}.jsonl"), Path(scratch, f"study{size}")
            write_grid(Path(source), path, task, size)
            floors.append(min(floor(path) for _ in range(3)))
            keys = [f"input={path}", f"task={task}", f"study={study}", "report=false"]
            costs.append(cost := cost_of("-m", "satdyn.ingest", *keys))
            print(
                f"{size:,} traces ({path.stat().st_size / 1e6:.0f} MB): {cost.cpu:.1f} CPU s, "
                f"{cost.wall:.1f} s, {cost.gigabytes:.2f} GB; floor {floors[-1]:.2f} CPU s"
            )
    added = (costs[1].cpu - costs[0].cpu) / (floors[1] - floors[0])
    print(f"CPU for each added trace: {added:.1f}x the floor")
    print(f"Ten times the traces: {costs[1].wall / costs[0].wall:.1f}x the time")


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in GRIDS:
        sys.exit(__doc__)
    main(*sys.argv[1:])
