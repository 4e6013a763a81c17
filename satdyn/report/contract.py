"""What a section is given and returns: `build(analysed) -> Section | None`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd
from matplotlib.figure import Figure

from satdyn.analysis.contract import MODEL_COLUMNS, Corpus, Findings, Options
from satdyn.report.wording import PROVISIONAL


@dataclass(frozen=True)
class Analysed:
    """One task, with all that the analyses found in it."""

    corpus: Corpus
    findings: Findings
    options: Options

    @cached_property
    def results(self) -> dict[str, pd.DataFrame]:
        """The results to show: a model whose run is unfinished has that in its name."""
        return {name: self.mark_unfinished(rows) for name, rows in self.findings.results.items()}

    def mark_unfinished(self, rows: pd.DataFrame) -> pd.DataFrame:
        rollouts = self.corpus.rollouts
        unfinished = rollouts.loc[rollouts["provisional"], "model"].unique()
        names = {model: model + PROVISIONAL for model in unfinished}
        return rows.replace(dict.fromkeys(MODEL_COLUMNS, names)) if names else rows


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


class Headline(str):
    """One or two sentences for the top of the report, with their n and intervals."""


# Any other string is a paragraph.
Block = str | Plot | Table


@dataclass(frozen=True)
class Section:
    """Every string is plain text; the page escapes it."""

    name: str
    question: str
    headlines: list[str] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    # The results whose gaps the page lists under this section.
    results: tuple[str, ...] = ()

    @classmethod
    def of(cls, name: str, question: str, parts: Iterable[Block], *results: str) -> "Section":
        """From headlines and blocks in one sequence."""
        every = list(parts)
        headlines: list[str] = [part for part in every if isinstance(part, Headline)]
        blocks = [part for part in every if not isinstance(part, Headline)]
        return cls(name, question, headlines, blocks, results)
