"""What a part of the report is given and returns: `build(analysed) -> Section | None`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from satdyn.analysis.contract import Corpus, Findings, Options

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Analysed:
    """One task, with all that the analyses found in it."""

    corpus: Corpus
    findings: Findings
    options: Options


@dataclass(frozen=True)
class Plot:
    # Its file name under figures/, without the task or a suffix.
    name: str
    figure: Figure
    caption: str


@dataclass(frozen=True)
class Table:
    # Ready to show: headings in words, and cells already formatted.
    frame: pd.DataFrame
    caption: str
    # Shown closed, for detail that few readers want.
    folded: bool = False


@dataclass(frozen=True)
class Section:
    """Every string is plain text; the page escapes it."""

    name: str
    question: str
    # One or two sentences for the top of the report, with their n and intervals.
    headlines: list[str] = field(default_factory=list)
    # A string is a paragraph.
    blocks: list[str | Plot | Table] = field(default_factory=list)
    # The results whose gaps the page lists under this section.
    results: tuple[str, ...] = ()
