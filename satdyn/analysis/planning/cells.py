"""Which of a pilot's rollouts stand for those that are not made yet."""

from collections.abc import Iterator

import pandas as pd

from satdyn.analysis import frames


def matched(
    pilot: pd.DataFrame, wanted: pd.DataFrame, *by: str
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Each cell of `wanted`, by level and the columns `by`, and the pilot's rows most like it."""
    levels = set(pilot["stratum"])
    for key, rows in frames.cells(wanted, "stratum", *by):
        alike = pilot[pilot["stratum"] == stand_in(key["level"], levels)]
        for column in by:
            if (same := alike[column] == key[column]).any():
                alike = alike[same]
        yield rows, alike


def stand_in(level: str, piloted: set[str]) -> str:
    """The level itself, or else the next easier one that has a pilot, or else the easiest."""
    ordered = sorted(piloted, key=frames.natural)
    easier = [each for each in ordered if frames.natural(each) <= frames.natural(level)]
    return easier[-1] if easier else ordered[0]
