"""Run a command from the terminal: its jobs, their errors, the summary and the exit status."""

import argparse
import gc
import logging
import sys
import traceback
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import Any, NamedTuple, NoReturn

from omegaconf import DictConfig, OmegaConf

from satdyn.cli.arguments import parse_arguments, show_help
from satdyn.cli.composer import Composer, parse_config, user_errors
from satdyn.errors import UserError
from satdyn.study.store import Store
from satdyn.workflows.common.closing import analyze_now
from satdyn.workflows.config import AppendConfig, StudyConfig


class _JobResult(NamedTuple):
    ok: bool
    # The closing analysis, if the job asks for one.
    analyses: list[StudyConfig]


def main(command: str, summary: str | None) -> NoReturn:
    arguments = parse_arguments(command)
    if arguments.help:
        show_help(command, summary)
        sys.exit(0)
    logging.basicConfig(format="%(message)s")
    # We hold many small objects and few cycles, so frequent collections would find nothing.
    gc.set_threshold(200_000)
    try:
        sys.exit(0 if _succeeds(partial(_run_jobs, command, arguments)) else 1)
    except KeyboardInterrupt:
        print("\nStopped. What had ended is stored; the same command goes on.", file=sys.stderr)
        sys.exit(130)


def _run_jobs(command: str, arguments: argparse.Namespace) -> None:
    composer = Composer(command, arguments.overrides, arguments.multirun, arguments.config_dir)
    if arguments.cfg:
        print(OmegaConf.to_yaml(composer.job_config()), end="")
        return
    # Before Hydra writes its logs there: a study of a newer format must stay untouched.
    Store(composer.first_study())
    # Imported only now, so that `--help` does not wait for the command's libraries.
    workflow = resolve_name(f"satdyn.workflows.{command}:{command}")
    jobs: list[_JobResult] = composer.launch(partial(_job, command, workflow))
    for config in {config.study: config for job in jobs for config in job.analyses}.values():
        _show(analyze_now(config))
    failed = sum(not job.ok for job in jobs)
    if failed and len(jobs) > 1:
        raise UserError(f"{failed} of {len(jobs)} jobs failed; each one's error is above.")
    if failed:
        sys.exit(1)


def _job(command: str, workflow: Callable[..., Any], composed: DictConfig) -> _JobResult:
    """Never raises, since Hydra would hold an error back until the sweep's end."""
    analyses: list[StudyConfig] = []

    def work() -> None:
        config = parse_config(command, composed)
        if isinstance(config, AppendConfig):
            workflow(config, analyze=analyses.append)
        else:
            _show(workflow(config))

    return _JobResult(_succeeds(work), analyses)


def _show(result: Any) -> None:
    """A workflow returns text, an analysis or nothing."""
    if isinstance(result, str):
        print(result)
    elif result is not None:
        from satdyn.cli.summary import print_summary

        print_summary(result)


def _succeeds(work: Callable[[], None]) -> bool:
    """Prints the error, if any. Only a fault in code is shown with a traceback."""
    try:
        with user_errors():
            work()
    except (UserError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr, flush=True)
    except Exception:
        traceback.print_exc()
    else:
        return True
    return False
