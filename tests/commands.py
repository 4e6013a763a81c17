"""Run satdyn's commands as a user would, in this process or in one of their own."""

import io
import logging
import runpy
import subprocess
import sys
import warnings
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest import mock

from tests.folders import write_rows


class Ran(NamedTuple):
    code: int
    # Both streams, in the order written.
    output: str


def satdyn(command, *arguments, ok=True):
    """`python -m satdyn.COMMAND` without its start-up. `ok=False` demands a clean failure."""
    output = io.StringIO()
    with (
        mock.patch.object(sys, "argv", ["satdyn", *map(str, arguments)]),
        mock.patch.object(logging.root, "handlers", []),
        redirect_stdout(output),
        redirect_stderr(output),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", message=".*found in sys.modules")
        try:
            runpy.run_module(f"satdyn.{command}", run_name="__main__")
        except SystemExit as end:
            ran = Ran(end.code, output.getvalue())
    assert "Traceback" not in ran.output, ran.output
    assert ok is None or (ran.code == 0) == ok, ran.output
    return ran


def ingest_rows(study, rows, *keys, file="rows.jsonl", ok=True):
    """Ingest them from a file beside the study. Unless a key says so, nothing is analysed."""
    path = write_rows(study.parent / file, rows)
    return satdyn("ingest", f"input={path}", f"study={study}", "analyze=false", *keys, ok=ok).output


def spawn(command, *arguments, **options):
    """The same command in a process of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", f"satdyn.{command}", *map(str, arguments)],
        **{"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options,
    )


def served(server, study, model="scripted"):
    """The keys that send a command to a scripted server."""
    return [
        f"study={study}",
        "model=custom",
        f"model.id={model}",
        "backend=openai",
        f"backend.base_url={server.url}",
    ]
