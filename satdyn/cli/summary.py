"""What a command prints of its analysis."""

from collections.abc import Iterable, Mapping, Sequence

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from satdyn.analysis import agreement
from satdyn.tasks.contract import Outcome
from satdyn.workflows.analyze import Analysis
from satdyn.workflows.common.studies import print_notices

_MAX_ROWS = 150
_MISSING = "-"


def print_summary(analysis: Analysis) -> None:
    print_notices(analysis.notices)
    _print_results(analysis.results)
    if "agreement" in analysis.results:
        print(*agreement.lines(analysis.results["agreement"]), sep="\n")
    print(f"Tables and results: {analysis.study}")
    if analysis.report is not None:
        print(f"Report: {analysis.report}")
    elif (analysis.study / "report.html").exists():
        print("report.html was not rebuilt, and still shows an earlier analysis.")


def _print_results(results: Mapping[str, pd.DataFrame]) -> None:
    for task, rows in results["outcomes"].groupby("task"):
        counts = [Outcome.CORRECT, Outcome.WRONG, "wrong_sat", Outcome.FORMAT]
        _print_table(
            f"Outcomes on {task}",
            "model,level,label,condition,n,correct,wrong,wrong SAT,format,accuracy [95%],truncated",
            (
                [
                    *_keys(row, ["level", "label", "condition", "n", *counts]),
                    f"{_share(row['accuracy'])} {_interval(row)}",
                    _share(row[Outcome.TRUNCATED] / row["n"]),
                ]
                for row in rows.to_dict("records")
            ),
        )
    for task, rows in results.get("intervention", pd.DataFrame({"task": []})).groupby("task"):
        _print_table(
            f"Intervention on {task}",
            "model,arm,versus,n,accuracy,corrected,broken,gain [95%]",
            (
                [
                    *_keys(row, ["arm", "versus", "n"]),
                    _share(row["accuracy"]),
                    _count(row["corrected"], row["n_wrong_sat"]),
                    _count(row["broken"], row["n_right_sat"]),
                    f"{_share(row['gain'])} {_interval(row)}",
                ]
                for row in rows.to_dict("records")
            ),
        )
    for task, rows in results["branches"].groupby("task"):
        _print_table(
            f"Branches on {task}",
            "model,label,parent,at,insert,n,accuracy [95%],gain [95%]",
            (
                [
                    *_keys(row, ["label", "parent_outcome", "at", "insert", "n"]),
                    f"{_share(row['accuracy'])} {_interval(row)}",
                    f"{_share(row['gain'])} {_interval(row, 'gain_')}",
                ]
                for row in rows.to_dict("records")
            ),
        )


def _keys(row: Mapping[str, object], columns: Sequence[str]) -> list[str]:
    model = f"{row['model']}{' (provisional)' if row['provisional'] else ''}"
    return [model, *(_MISSING if pd.isna(row[name]) else str(row[name]) for name in columns)]


def _share(value: float) -> str:
    return _MISSING if pd.isna(value) else f"{value:.0%}"


def _interval(row: Mapping[str, float], prefix: str = "") -> str:
    low, high = row[f"{prefix}low"], row[f"{prefix}high"]
    return "" if pd.isna(low) else f"[{low * 100:.0f}, {high * 100:.0f}]"


def _count(part: float, whole: float) -> str:
    return _MISSING if pd.isna(part) else f"{round(part, 1):.10g} of {whole:.0f}"


def _print_table(title: str, headings: str, cells: Iterable[list[str]]) -> None:
    rows = list(cells)
    table = Table(
        box=box.SIMPLE_HEAD, title=Text(title), title_justify="left", padding=(0, 1, 0, 0)
    )
    for heading in headings.split(","):
        table.add_column(Text(heading), no_wrap=True)
    for row in rows[:_MAX_ROWS]:
        # As Text, so that a name with brackets is not read as markup.
        table.add_row(*map(Text, row))
    if len(rows) > _MAX_ROWS:
        table.caption = f"and {len(rows) - _MAX_ROWS:,} more rows in results/"
    # Wide enough never to cut a number short; a narrow terminal wraps the line instead.
    Console(width=400, highlight=False).print(table)
