"""The LaTeX files of an export: the report's tables and figures, the methods, and a document."""

import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from satdyn.report import page, style, wording
from satdyn.report.contract import Analysed, Plot, Section, Table
from satdyn.report.export import latex
from satdyn.report.export.escaping import escape
from satdyn.report.export.files import FileNames
from satdyn.report.figures import Gallery
from satdyn.report.sections import bursts
from satdyn.study.tables.readability import unread_models

_CITATIONS = (
    r"The analyses follow \emph{The Tell-Tale Trace}~\cite{sourav-tell-tale-trace} and "
    r"\emph{The Shape of Overthinking}~\cite{rezazadeh-shape-of-overthinking}, and were run with "
)
_DOCUMENT = r"""% pdflatex main; bibtex main; pdflatex main; pdflatex main
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{graphicx}
\sloppy
\begin{document}
\section*{Methods}
\input{methods}
\input{results}
\bibliographystyle{plain}
\bibliography{references}
\end{document}
"""
_NAME_WORDS = 8
# LaTeX fails with too many floats waiting for a page.
_MOST_FLOATS = 12


def write_paper(
    folder: Path,
    analysed: Sequence[Analysed],
    results: Mapping[str, pd.DataFrame],
    methods: Iterable[str],
    notices: Sequence[str],
) -> None:
    """`methods` are paragraphs of plain text."""
    writer = _Writer(folder)
    parts = [r"\section*{Cautions}", *map(escape, notices)] if notices else []
    with style.house_style():
        for each in analysed:
            task, unread = each.corpus.task, unread_models(each.corpus.rollouts)
            parts.append(f"\\section{{Task {escape(task)}}}")
            for section, _ in page.sections_of(each):
                parts += writer.section(task, section, unread)
        if across := bursts.across_tasks(dict(results)):
            parts += [r"\section{All tasks}", *writer.section("all", across, set())]
    cited = f"{_CITATIONS}satdyn {escape(version('satdyn'))}."
    _write(folder / "methods.tex", "\n\n".join(map(escape, methods)) + f"\n{cited}\n")
    _write(folder / "results.tex", "\n\n".join(parts) + "\n")
    _write(folder / "main.tex", _DOCUMENT)
    shutil.copyfile(Path(__file__).with_name("references.txt"), folder / "references.bib")


class _Writer:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._gallery, self._names = Gallery(folder / "figures"), FileNames()

    def section(self, task: str, section: Section, unread: set[str]) -> Iterator[str]:
        """Writes its tables and figures, and yields its part of results.tex."""
        answers = section.headlines or section.findings
        if not answers and all(isinstance(block, str) for block in section.blocks):
            return
        yield f"\\subsection{{{escape(section.question)}}}"
        yield from map(escape, answers)
        n_floats = 0
        for block in section.blocks:
            if isinstance(block, str):
                yield escape(block)
                continue
            if isinstance(block, Plot):
                yield self._figure(task, block)
            else:
                yield self._table(task, wording.words(section.name), _with_caution(block, unread))
            n_floats += 1
            if n_floats % _MOST_FLOATS == 0:
                yield r"\clearpage"
        yield r"\clearpage" if n_floats else ""

    def _figure(self, task: str, plot: Plot) -> str:
        stem, _ = self._gallery.save(f"{task}-{plot.name}", plot.figure)
        inches = plot.figure.get_size_inches()[0]
        _write(self._folder / "figures" / f"{stem}.tex", latex.figure(stem, plot.caption, inches))
        return f"\\input{{figures/{stem}}}"

    def _table(self, task: str, section: str, table: Table) -> str:
        """Named by its caption's words, so that more data do not give a name to another table."""
        sentence = re.split(r"[.:;,] ", table.caption)[0]
        words = [word for word in sentence.split() if not re.fullmatch(r"[\d.,%]+", word)]
        stem = self._names.stem(" ".join([task, section, *words[:_NAME_WORDS]]))
        # It may be printed away from its section.
        caption = f"{section.capitalize()} ({task}). {table.caption}"
        floats = latex.table(replace(table, caption=caption), stem)
        _write(self._folder / "tables" / f"{stem}.tex", "\\clearpage\n".join(floats))
        included = f"\\input{{tables/{stem}}}"
        return f"% Pages of detail: {included}" if table.folded and floats[2:] else included


def _with_caution(table: Table, unread: set[str]) -> Table:
    """A table may be printed without the notices, so it carries the gravest itself."""
    shown = " ".join([table.caption, *map(str, table.frame.to_numpy().ravel())]) if unread else ""
    if named := wording.in_order(model for model in unread if model in shown):
        caution = (
            f"Over a fifth of the finished answers of {wording.listed(named)} could not be read."
        )
        return replace(table, caption=f"{table.caption} {caution}")
    return table


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="ascii")
