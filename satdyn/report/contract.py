"""What a section is given and returns: `build(analysed) -> Section | None`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from typing import Self

import pandas as pd
from matplotlib.figure import Figure

from satdyn.analysis.contract import MODEL_COLUMNS, Corpus, Findings, Options
from satdyn.report.wording import MISSING, PROVISIONAL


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
        """Unfinished reruns or branches mark only the results that rest on them."""
        is_marked = "provisional" in rows and rows["provisional"].any()
        rollouts = self.corpus.rollouts if is_marked else self.corpus.originals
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

    def cells(self) -> pd.DataFrame:
        """All as text, with a dash for a missing one."""
        return self.frame.astype(object).where(self.frame.notna(), MISSING).map(str)


class Headline(str):
    """A section's full answer to its question, with n and intervals. It opens the section."""


class Weight(IntEnum):
    """The lower, the likelier a finding is to be on the first screen."""

    # Accuracy, and the result of an experiment that the user chose to run, whatever it is.
    ESSENTIAL = 0
    CLEAR = 1
    # Clear, but of little consequence, or open to a dull explanation.
    MINOR = 2
    NOT_SHOWN = 3


class Finding(str):
    """The answer in a plain sentence or two, which must be true without the headline."""

    weight: Weight
    # The viewer's filters for the traces that show it, such as `model` and `cause`.
    traces: Mapping[str, str]

    def __new__(
        cls, text: str, weight: Weight = Weight.CLEAR, traces: Mapping[str, str] | None = None
    ) -> Self:
        finding = super().__new__(cls, text)
        finding.weight, finding.traces = weight, traces or {}
        return finding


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
    findings: list[Finding] = field(default_factory=list)
    # Why more of the same data would not answer the question. It is shown in place of the gaps.
    obstacle: str = ""
    # The models that it does not apply to. Their gaps are not listed.
    left_out: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, name: str, question: str, parts: Iterable[Block], *results: str) -> "Section":
        """From findings, headlines and blocks in one sequence."""
        every = list(parts)
        headlines: list[str] = [part for part in every if isinstance(part, Headline)]
        findings = [part for part in every if isinstance(part, Finding)]
        blocks = [part for part in every if not isinstance(part, Headline | Finding)]
        return cls(name, question, headlines, blocks, results, findings)
