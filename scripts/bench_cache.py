"""`analyze` on a study that it has analysed before, against the first time.

    python scripts/bench_cache.py sat|math TRACES.jsonl COUNT [--deal HOW] [--words N] [KEY=VALUE]

The study is one of bench_analysis.py. The keys go to `analyze`, as in report=false.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from bench_analysis import parse_options, write_rows
from benchmarking import cost_of


def main(arguments: list[str]) -> None:
    keys = [argument for argument in arguments if "=" in argument]
    options = parse_options([argument for argument in arguments if argument not in keys])
    with TemporaryDirectory() as scratch:
        rows, study = Path(scratch, "rows.jsonl"), Path(scratch, "study")

        def ingest(count: int) -> None:
            write_rows(options, count, rows)
            given = [f"input={rows}", f"task={options.task}", f"study={study}", "analyze=false"]
            cost_of("-m", "satdyn.ingest", *given)

        def analyze() -> float:
            return cost_of("-m", "satdyn.analyze", f"study={study}", *keys).cpu

        ingest(options.count - options.count // 100)
        first, again = analyze(), analyze()
        print(f"First: {first:.1f} CPU s. Again: {again:.1f} CPU s, {again / first:.0%}")
        ingest(options.count)
        print(f"With 1% more traces: {analyze() / first:.0%}")
        cache, raw = (
            sum(path.stat().st_size for path in study.glob(pattern)) / 1e6
            for pattern in (".cache-*", "raw/*")
        )
        print(f"Cache: {cache:.1f} MB, for {raw:.1f} MB of raw records")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(sys.argv[1:])
