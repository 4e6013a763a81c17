"""The report's tables and figures as LaTeX floats. A table needs no package."""

import math
from collections.abc import Iterator, Sequence

from satdyn.report import wording
from satdyn.report.contract import Table
from satdyn.report.export.escaping import LONG_WORD, escape, width

# In letters. A table that is wider still is scaled down, where graphicx is loaded.
_TABLE_WIDTH = 125
# Room for a figure with its interval on one line.
_NARROWEST = 22
_EM_A_LETTER = 0.52
# A float cannot break over pages, so a longer table is continued in another.
_MOST_LINES = 48
# Between rows, in lines.
_GAP = 0.3


def table(block: Table, label: str) -> list[str]:
    """One float, or several for a table that is longer than a page."""
    cells = block.cells()
    headings, rows = list(map(str, cells.columns)), cells.to_numpy().tolist()
    columns = list(zip(headings, *rows, strict=True))
    widths = _widths(columns)
    right = [wording.are_numbers(column[1:]) for column in columns]
    wrapped = [max(map(width, column)) > most for column, most in zip(columns, widths, strict=True)]
    kinds = "".join(
        f"p{{{(most + 1) * _EM_A_LETTER:.1f}em}}" if wraps else "r" if number else "l"
        for most, wraps, number in zip(widths, wrapped, right, strict=True)
    )
    starts = [
        (r"\raggedleft " if number else r"\raggedright ") if wraps else ""
        for wraps, number in zip(wrapped, right, strict=True)
    ]

    # Rows of several lines need a gap to be told apart.
    gap = r"\noalign{\smallskip}" if any(_n_lines(row, widths) > 1 for row in rows) else ""

    def line(row: Sequence[str]) -> str:
        written = (start + escape(cell) for start, cell in zip(starts, row, strict=True))
        return " & ".join(written) + r" \tabularnewline" + gap

    floats: list[str] = []
    for part in _pages(rows, widths):
        caption = f"\\caption{{{escape(block.caption)}}}\\label{{tab:{label}}}"
        lines = [
            r"\begin{table}[!htbp]",
            rf"Table~\ref{{tab:{label}}}, continued.\par" if floats else caption,
            r"\smallskip\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\sbox0{{\begin{{tabular}}{{{kinds}}}",
            *(r"\hline" + gap, line(headings), r"\hline" + gap, *map(line, part), r"\hline"),
            r"\end{tabular}}",
            r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi",
            r"\usebox0",
            r"\end{table}",
        ]
        floats.append("\n".join(lines) + "\n")
    return floats


def figure(stem: str, caption: str, inches: float) -> str:
    """It keeps its own width where the line has room."""
    size = rf"width=\ifdim\linewidth<{inches:.2f}in\linewidth\else{inches:.2f}in\fi"
    lines = [
        r"\begin{figure}[!htbp]\centering",
        rf"\includegraphics[{size},height=0.8\textheight,keepaspectratio]{{figures/{stem}.pdf}}",
        f"\\caption{{{escape(caption)}}}\\label{{fig:{stem}}}",
        r"\end{figure}",
    ]
    return "\n".join(lines) + "\n"


def _widths(columns: Sequence[Sequence[str]]) -> list[int]:
    """Each column's width in letters. A heading wraps first, and then the widest cells do."""
    least = [
        min(LONG_WORD, max((width(word) for cell in column for word in cell.split()), default=1))
        for column in columns
    ]
    wanted = [max(map(width, column)) for column in columns]
    if sum(wanted) > _TABLE_WIDTH * 2 / 3:
        wanted = [max(map(width, column[1:]), default=0) for column in columns]
    for most in range(_TABLE_WIDTH, _NARROWEST - 1, -1):
        widths = [max(a, min(b, most)) for a, b in zip(least, wanted, strict=True)]
        if sum(widths) + 2 * len(widths) <= _TABLE_WIDTH:
            break
    return widths


def _n_lines(row: Sequence[str], widths: Sequence[int]) -> int:
    """Lines break between words, which wastes some of each."""
    sizes = (width(cell) / most for cell, most in zip(row, widths, strict=True))
    return max(1 if size <= 1 else math.ceil(1.15 * size) for size in sizes)


def _pages(rows: list[list[str]], widths: Sequence[int]) -> Iterator[list[list[str]]]:
    part: list[list[str]] = []
    used = 0.0
    for row in rows:
        lines = _n_lines(row, widths) + _GAP
        if part and used + lines > _MOST_LINES:
            yield part
            part, used = [], 0
        part.append(row)
        used += lines
    yield part
