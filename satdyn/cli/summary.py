"""What a command prints of its analysis. It fits one screen, however large the study."""

import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from rich.cells import cell_len, set_cell_size

from satdyn.report.commands import study_key, with_study
from satdyn.report.findings import ranking
from satdyn.tasks.contract import Outcome
from satdyn.tasks.inserts import DOUBT, FEEDBACK
from satdyn.workflows.analyze import Analysis
from satdyn.workflows.common.studies import printable

# Of each kind of notice the first is shown: whole while this many characters last, then in brief.
_NOTICE_CHARS = 800
_MOST_KINDS = 5
_MOST_OUTCOMES, _MOST_ARMS, _MOST_BRANCHES, _MOST_AGREEMENTS = 12, 4, 4, 2
_CELL = ("model", "level", "label", "condition")
_COUNTS = {
    "n": "n",
    "correct": Outcome.CORRECT.value,
    "wrong": Outcome.WRONG.value,
    "wrong SAT": "wrong_sat",
    "format": Outcome.FORMAT.value,
    "truncated": Outcome.TRUNCATED.value,
}
_PARENTS = {outcome: heading for heading, outcome in _COUNTS.items()}
_EXAMPLE = Path("outputs/example")
_MISSING = "-"

Row = Mapping[Any, Any]


def print_summary(analysis: Analysis) -> None:
    results, study = analysis.results, analysis.study
    # So that the lines stand in order where both streams go to one file.
    sys.stdout.flush()
    for notice in _notices(results["notices"]):
        print(
            printable(f"Note: {with_study(notice, analysis.source or study)}"),
            file=sys.stderr,
            flush=True,
        )
    lines = list(_outcomes(results["outcomes"]))
    if "intervention" in results and len(results["intervention"]):
        lines += _arms(results["intervention"])
    if "branches" in results and len(results["branches"]):
        lines += _branches(results["branches"], results["branch_inserts"])
    if "agreement" in results:
        # Imported here, as in `_arms`, so that an unchanged study seldom waits for SciPy.
        from satdyn.analysis import agreement

        rows = results["agreement"]
        rows = rows.loc[(rows["agree"] - rows["n"]).sort_values(kind="stable").index]
        lines += _first(agreement.lines(rows), _MOST_AGREEMENTS, "agreement")
    print(*map(printable, lines), sep="\n")
    print(f"Tables and results: {study}")
    if analysis.report is not None:
        print(f"Report: {analysis.report}")
    elif (study / "report.html").exists():
        print("report.html was not rebuilt, and still shows an earlier analysis.")
    if "toy_model" in set(results["notices"]["kind"]) and study.resolve() != _EXAMPLE.resolve():
        place = "" if _EXAMPLE.is_dir() else ", in a clone of satdyn's repository"
        print(f"For a fuller study{place}: python -m satdyn.analyze {study_key(_EXAMPLE)}")


def _notices(notices: pd.DataFrame) -> Iterator[str]:
    """The gravest come first."""
    room, is_whole = _NOTICE_CHARS, True
    kinds = [list(rows["message"]) for _, rows in notices.groupby("kind", sort=False)]
    if sum(map(len, notices["message"])) <= room:
        kinds = [[message] for message in notices["message"]]
    for first, *alike in kinds[:_MOST_KINDS]:
        fits = len(first) <= room or room == _NOTICE_CHARS
        text = first if fits else re.split(r"(?<=\.) (?=[A-Z])", first)[0]
        room, is_whole = room - len(text), is_whole and fits and not alike
        yield f"{text} ({len(alike):,} more like this.)" if alike else text
    if not is_whole or kinds[_MOST_KINDS:]:
        yield f"Read all {len(notices):,} notices in full in results/notices.csv."


def _outcomes(cells: pd.DataFrame) -> Iterator[str]:
    """As finely as fits: by condition, label, level, model or only by task."""
    cells = _marked(cells)
    # Each further task's table also takes a title and headings.
    room = _MOST_OUTCOMES - 2 * (cells["task"].nunique() - 1)
    for n_keys in range(len(_CELL), 0, -1):
        keys = list(_CELL[:n_keys])
        rows = cells if n_keys == len(_CELL) else _totals(cells, keys)
        if len(rows) <= room:
            for task, own in rows.groupby("task"):
                yield f"Outcomes on {task}"
                yield from _outcome_table(own, keys)
            return
    tasks = _totals(cells, ["model"]).groupby("task")
    lines = [
        f"Outcomes on {task}: {own['n'].sum():,} rollouts; {_range(own)}." for task, own in tasks
    ]
    yield from _first(lines, _MOST_OUTCOMES // 2, "outcomes")


def _totals(cells: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    by = cells.groupby(["task", *keys], sort=False, dropna=False, as_index=False)
    totals = by[list(_COUNTS.values())].sum()
    return totals.assign(accuracy=totals[Outcome.CORRECT.value] / totals["n"])


def _range(models: pd.DataFrame) -> str:
    ranked = ranking.by_accuracy(models).to_dict("records")
    worst, best = (f"{_share(row['accuracy'])} ({row['model']})" for row in (ranked[0], ranked[-1]))
    if len(models) == 1:
        return f"accuracy {best}"
    which = f" with n of {ranking.SIZEABLE} or more" if len(ranked) < len(models) else ""
    return f"{len(ranked)} models{which}, from {worst} to {best}"


def _outcome_table(rows: pd.DataFrame, keys: Sequence[str]) -> Iterator[str]:
    columns = {key: key for key in keys if rows[key].notna().any()} | _COUNTS
    if not rows["wrong_sat"].any():
        del columns["wrong SAT"]
    cells = (
        [*_texts(row, columns.values()), _with_interval(row, "accuracy")]
        for row in rows.to_dict("records")
    )
    return _table([*columns, "accuracy [95%]" if "low" in rows else "accuracy"], cells)


def _arms(rows: pd.DataFrame) -> Iterator[str]:
    """Those with the most cases first. No gain is shown, as even a retry gains on wrong answers."""
    from satdyn.analysis.policies.cases import ORIGINAL

    rows = _marked(rows[rows["versus"] == ORIGINAL])
    rows = rows.sort_values("n", ascending=False, kind="stable")
    tasks = list(rows["task"].unique())
    keys = ["task", "model", "arm", "n"] if tasks[1:] else ["model", "arm", "n"]
    cells = (
        [
            *_texts(row, keys),
            _share(row["accuracy"]),
            _count(row["corrected"], row["n_wrong_sat"]),
            _count(row["broken"], row["n_right_sat"]),
        ]
        for row in rows.to_dict("records")
    )
    yield f"Intervention on {', '.join(tasks)}"
    lines = _table([*keys, "accuracy", "corrected", "broken"], cells)
    yield from _first(list(lines), 1 + _MOST_ARMS, "intervention")


def _branches(places: pd.DataFrame, inserts: pd.DataFrame) -> Iterator[str]:
    """What the inserts gain or, without any, how branches end by place. Wrong parents first."""
    rows = _marked(inserts if len(inserts) else places)
    rows = rows.assign(parent=rows["parent_outcome"].map(_PARENTS))
    # Each is true of the rows that matter less.
    later = {"_parent": rows["parent_outcome"] != Outcome.WRONG.value}
    if len(inserts):
        result, columns, over = "branch_inserts", ["insert", "versus", "n"], ""
        rows = rows.assign(n=rows["n_paired"]).sort_values("n", ascending=False, kind="stable")
        later |= {"_insert": rows["insert"] != FEEDBACK, "_versus": rows["versus"] != DOUBT}
    else:
        result, columns = "branches", ["at", "insert", "n"]
        over = "; a gain is over the place before"
    rows = rows.assign(**later).sort_values(list(later), kind="stable")
    tasks = list(rows["task"].unique())
    keys = ["task"] * (len(tasks) > 1) + ["model", "monitor", "label", "parent", *columns]
    keys = [key for key in keys if rows[key].notna().any()]
    cells = (
        [*_texts(row, keys), _share(row["accuracy"]), _with_interval(row, "gain", "gain_")]
        for row in rows.to_dict("records")
    )
    yield f"Branches on {', '.join(tasks)}{over}"
    lines = _table([*keys, "accuracy", "gain [95%]"], cells)
    yield from _first(list(lines), 1 + _MOST_BRANCHES, result)


def _first(lines: Sequence[str], most: int, result: str) -> Sequence[str]:
    if len(lines) <= most + 1:
        return lines
    return [*lines[:most], f"and {len(lines) - most:,} more in results/{result}.csv"]


def _marked(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(
        model=rows["model"].mask(rows["provisional"], rows["model"] + " (provisional)")
    )


def _texts(row: Row, columns: Iterable[str]) -> list[str]:
    return [_MISSING if pd.isna(row[name]) else str(row[name]) for name in columns]


def _share(value: float) -> str:
    return _MISSING if pd.isna(value) else f"{value:z.0%}"


def _with_interval(row: Row, column: str, prefix: str = "") -> str:
    low, high = row.get(f"{prefix}low", math.nan), row.get(f"{prefix}high", math.nan)
    if pd.isna(low):
        return _share(row[column])
    return f"{_share(row[column])} [{low * 100:z.0f}, {high * 100:z.0f}]"


def _count(part: float, whole: float) -> str:
    return _MISSING if pd.isna(part) else f"{round(part, 1):.10g} of {whole:.0f}"


def _table(headings: Sequence[str], cells: Iterable[list[str]]) -> Iterator[str]:
    rows = [list(headings), *cells]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return ("  " + "  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows)
