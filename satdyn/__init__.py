"""Find out how a language model's reasoning fails, see it coming, and test a repair."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from satdyn.study.derived import Derived


def load(study: str | Path) -> Derived:
    """An analysed study: `.rollouts`, `.sentences`, `.steps`, `.segments` and `.results[NAME]`."""
    # Imported here so that `--help` does not wait for pandas.
    from satdyn.study.derived import Derived

    return Derived.open(Path(study))
