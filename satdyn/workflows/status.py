"""The `status` command."""

from collections.abc import Sequence
from pathlib import Path

from satdyn.errors import UserError
from satdyn.study.index import Index
from satdyn.study.runs.progress import NOT_STARTED, UNFINISHED, Progress, progress
from satdyn.study.store import Store
from satdyn.workflows.common.studies import print_notices, printable
from satdyn.workflows.config import StatusConfig

_HEADINGS = "run", "time (UTC)", "command", "model", "task", "done", "failures", "tokens", "state"
_NUMBERS = {"done", "failures", "tokens"}
_MOST_CHARS = 100


def status(config: StatusConfig) -> str:
    """List the study's runs, and write nothing."""
    rows = runs_of(config.study)
    if not rows:
        return f"The study {config.study} has no runs."
    lines = [as_table(rows)]
    if any(row.state in (UNFINISHED, NOT_STARTED) for row in rows):
        lines.append(
            "\nA job that is unfinished or not started may still be running or waiting. If not, "
            "repeat its command, or give it up: python -m satdyn.retract "
            f"study={config.study} run=ID"
        )
    return "\n".join(lines)


def runs_of(study: Path) -> list[Progress]:
    store = Store(study)
    index = Index.of(store)
    print_notices([notice.message for notice in index.damage])
    rows = progress(study, index)
    if not rows and store.header() is None:
        raise UserError(f"There is no study in {study}. Check study=.")
    return rows


def as_table(rows: Sequence[Progress]) -> str:
    cells = [_HEADINGS, *map(_cells, rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(
            cell.rjust(width) if heading in _NUMBERS else cell.ljust(width)
            for heading, cell, width in zip(_HEADINGS, row, widths, strict=True)
        )
        for row in cells
    )
    details = ["", *(printable(row.details) for row in rows)]
    return "\n".join(f"{line}  {more}".rstrip() for line, more in zip(lines, details, strict=True))


def _cells(row: Progress) -> tuple[str, ...]:
    model = row.model if len(row.model) <= _MOST_CHARS else f"{row.model[:_MOST_CHARS]}…"
    cells = (
        row.run_id,
        f"{row.time:%Y-%m-%d %H:%M}",
        row.command,
        model or "-",
        row.task or "-",
        f"{row.done:,}" if row.planned is None else f"{row.done:,} of {row.planned:,}",
        f"{row.failures:,}",
        "-" if row.tokens is None else f"{row.tokens:,}",
        row.state,
    )
    return tuple(map(printable, cells))
