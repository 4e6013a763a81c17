"""Run a command from the terminal: its jobs, their errors, the summary and the exit status."""

import argparse
import gc
import logging
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf

from satdyn.cli.arguments import parse_arguments, show_help
from satdyn.cli.composer import Composer, parse_config, user_errors
from satdyn.errors import UserError, is_interrupt
from satdyn.study.publishing import refuse_foreign_folder
from satdyn.study.runs.queue import enqueue
from satdyn.study.store import Store
from satdyn.workflows.common.closing import analyze_now
from satdyn.workflows.config import CONFIGS, AppendConfig, StudyConfig

_ERRORS = "errors.log"


class _JobResult(NamedTuple):
    ok: bool
    # The closing analysis, if the job asks for one.
    analyses: list[StudyConfig]


def run_command(command: str, summary: str | None) -> bool:
    """Returns whether all that was asked for is done."""
    arguments = parse_arguments(command)
    if arguments.help:
        show_help(command, summary)
        return True
    logging.basicConfig(format="%(message)s")
    # We hold many small objects and few cycles, so frequent collections would find nothing.
    gc.set_threshold(200_000)
    return _succeeds(partial(_run_jobs, command, arguments))


def _run_jobs(command: str, arguments: argparse.Namespace) -> None:
    composer = Composer(command, arguments.overrides, arguments.multirun, arguments.config_dir)
    if arguments.cfg:
        print(OmegaConf.to_yaml(composer.job_config()), end="")
        return
    # Before Hydra writes its logs there: a study of a newer format must stay untouched.
    Store(composer.first_study())
    # Imported only now, so that `--help` does not wait for the command's libraries.
    workflow = resolve_name(f"satdyn.workflows.{command}:{command}")
    if composer.logs is not None:
        _enqueue_jobs(command, composer)
    jobs: list[_JobResult] = composer.launch(partial(_job, command, workflow, composer.logs))
    analysed = [
        _succeeds(partial(_analyse, config), composer.logs, "The closing analysis")
        for config in {config.study: config for job in jobs for config in job.analyses}.values()
    ]
    failed = sum(not job.ok for job in jobs)
    if failed and len(jobs) > 1:
        where = f", and in {composer.logs / _ERRORS}" if composer.logs else ""
        raise UserError(f"{failed} of {len(jobs)} jobs failed; each one's error is above{where}.")
    if failed or not all(analysed):
        sys.exit(1)


def _enqueue_jobs(command: str, composer: Composer) -> None:
    """So that `status` knows of the jobs that a killed sweep never started."""
    if not issubclass(CONFIGS[command], AppendConfig) or command == "retract":
        return
    # First all of them, since Hydra launches none if one cannot be composed.
    for composed in list(composer.sweep_configs()):
        # The job itself will report its mistake.
        with suppress(UserError), user_errors():
            config = parse_config(command, composed)
            if not (composed.get("dry_run") or composed.get("prefetch")):
                refuse_foreign_folder(Store(config.study).folder)
                enqueue(config.study, config.as_run())


def _analyse(config: StudyConfig) -> None:
    _show(analyze_now(config))


def _job(
    command: str, workflow: Callable[..., Any], logs: Path | None, composed: DictConfig
) -> _JobResult:
    """Never raises, since Hydra would hold an error back until the sweep's end."""
    analyses: list[StudyConfig] = []

    def work() -> None:
        config = parse_config(command, composed)
        if isinstance(config, AppendConfig):
            workflow(config, analyze=analyses.append)
        else:
            _show(workflow(config))

    job = HydraConfig.get() if logs else None
    title = f"Job {job.job.num} ({' '.join(job.overrides.task)})" if job else ""
    return _JobResult(_succeeds(work, logs, title), analyses)


def _show(result: Any) -> None:
    """A workflow returns text, an analysis or nothing."""
    if isinstance(result, str):
        print(result)
    elif result is not None:
        from satdyn.cli.summary import print_summary

        print_summary(result)


def _succeeds(work: Callable[[], None], logs: Path | None = None, title: str = "") -> bool:
    """Prints the error, if any, and logs it for a sweep. Only a fault in code has a traceback."""
    try:
        with user_errors():
            work()
        return True
    except Exception as error:
        if is_interrupt(error):
            raise KeyboardInterrupt from None
        mendable = isinstance(error, UserError | OSError)
        message = f"Error: {error}" if mendable else traceback.format_exc().rstrip()
    print(message, file=sys.stderr, flush=True)
    if logs is not None:
        # The error may be that the disk is full.
        with suppress(OSError), (logs / _ERRORS).open("a", encoding="utf-8") as file:
            file.write(f"{title}\n{message}\n\n")
    return False
