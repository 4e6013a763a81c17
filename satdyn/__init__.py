"""Find out how a language model's reasoning fails, see it coming, and test a repair."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pathlib import Path

    from satdyn.notebook.study import Study

__all__ = ["Study", "load"]


def load(study: str | Path) -> Study:
    """An analysed study: `.rollouts`, `.sentences`, `.steps`, `.segments` and `.results[NAME]`."""
    from satdyn.notebook.study import Study

    return Study.analysed(study)


def __getattr__(name: str) -> Any:
    # Imported here so that `--help` does not wait for pandas.
    if name == "Study":
        from satdyn.notebook.study import Study

        return Study
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
