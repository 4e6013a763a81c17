"""How often each kind of printed 95% interval holds the truth, on simulated studies.

    python scripts/interval_coverage.py [--runs 2000] [--only WORD] [--each]

For each number of problems it gives the lowest coverage among the kind's studies, of the intervals
that were printed. A study that prints under a tenth of its intervals is left out there.
"""

import argparse
import sys
from pathlib import Path

from satdyn.stats import resampling

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.stats.studies import STUDIES, coverage, truth_of

SIZES = (5, 10, 30, 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--only", default="", help="a word of the kinds to run")
    parser.add_argument("--each", action="store_true", help="also show every study")
    options = parser.parse_args()
    # A tenth of the bootstrap's draws, which if anything narrows its intervals.
    resampling.DRAWS //= 10
    print(f"{'problems':38}", *(f"{n:>8}" for n in SIZES))
    for kind in (kind for kind in STUDIES if options.only in kind):
        table = []
        for study in STUDIES[kind]:
            truth = truth_of(study)
            found = (coverage(study, n, options.runs, truth) for n in SIZES)
            table.append(
                [c.covered / c.printed if 10 * c.printed >= options.runs else None for c in found]
            )
            if options.each:
                print(_row(f"  {study.func.__name__}", table[-1]), study.keywords, flush=True)
        columns = zip(*table, strict=True)
        lowest = [min((s for s in column if s is not None), default=None) for column in columns]
        print(_row(kind, lowest), flush=True)


def _row(name: str, shares: list[float | None]) -> str:
    return f"{name:38} " + " ".join("withheld" if s is None else f"{s:8.1%}" for s in shares)


if __name__ == "__main__":
    main()
