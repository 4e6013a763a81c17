"""The frame around every command: Hydra, sweeps, errors and the exit status."""

import gc
import logging
import re
import sys
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from satdyn.cli.composer import Composer, parse_arguments, show_help
from satdyn.errors import UserError
from satdyn.settings import Frozen
from satdyn.study.store import Store
from satdyn.workflows.config import StudyConfig


@dataclass(frozen=True)
class Command:
    name: str
    summary: str | None
    schema: type[Frozen]
    job: Callable[[Any], None]


@dataclass(frozen=True)
class _Ended:
    ok: bool
    # The config of the analysis that is due, if one is.
    analysis: StudyConfig | None = None


def main(command: Command) -> NoReturn:
    arguments = parse_arguments(command.name)
    if arguments.help:
        show_help(command.name, command.summary)
        sys.exit(0)
    logging.basicConfig(format="%(message)s")
    # We hold many small objects and few cycles, so frequent collections would find nothing.
    gc.set_threshold(200_000)
    try:
        sys.exit(0 if _reported(partial(_main, command, arguments)) else 1)
    except KeyboardInterrupt:
        print("\nStopped. What had ended is stored; the same command goes on.", file=sys.stderr)
        sys.exit(130)


def _main(command: Command, arguments: Any) -> None:
    composer = Composer(command.name, arguments)
    if arguments.cfg:
        print(OmegaConf.to_yaml(composer.job_config()), end="")
        return
    # Before Hydra writes its logs there: a study of a newer format must stay untouched.
    Store(composer.study)
    ended: list[_Ended] = composer.launch(partial(_job, command))
    failed = sum(not job.ok for job in ended)
    due = {job.analysis.study: job.analysis for job in ended if job.analysis is not None}
    for config in due.values():
        from satdyn.workflows.analyze import analyse_study

        analyse_study(config)
    if failed and len(ended) > 1:
        raise UserError(f"{failed} of {len(ended)} jobs failed; each one's error is above.")
    if failed:
        sys.exit(1)


def _job(command: Command, composed: DictConfig) -> _Ended:
    """Never raises, since Hydra would hold an error back until the sweep's end."""
    config = None
    files: list[Path] = []

    def work() -> None:
        nonlocal config, files
        values = OmegaConf.to_container(composed, resolve=True, throw_on_missing=True)
        parsed = command.schema.parse(values)
        if isinstance(parsed, StudyConfig):
            config, files = parsed, Store(parsed.study).files()
        command.job(parsed)

    ok = _reported(work)
    if config is None or not config.ends_in_analysis():
        return _Ended(ok)
    return _Ended(ok, config if ok or _stored_more(config, files) else None)


def _stored_more(config: StudyConfig, before: list[Path]) -> bool:
    """A job that failed part-way still has results to show."""
    added = set(Store(config.study).files()) - set(before)
    return any(record.kind == "rollout" for record, _ in Store(config.study).scan([], added))


def _reported(work: Callable[[], None]) -> bool:
    """Whether the work succeeded. Only a fault in code is shown with a traceback."""
    try:
        work()
    except (UserError, HydraException, OmegaConfBaseException, OSError) as error:
        print(f"Error: {_message(error)}", file=sys.stderr, flush=True)
    except Exception:
        traceback.print_exc()
    else:
        return True
    return False


def _message(error: Exception) -> str:
    """Hydra's own messages speak of search paths and interpolations, which users never wrote."""
    if isinstance(error, MissingConfigException) and error.options:
        typed = re.sub(r"^((hydra/)?\w+)/", r"\1=", str(error.missing_cfg_file))
        other = " Any other is model=custom model.id=ID." if typed.startswith("model=") else ""
        return f"{typed} is not one of {', '.join(error.options)}.{other}"
    if group := re.match(r"Could not override '(\w+)'. No match", str(error)):
        return f"Unknown key {group[1]}. --help lists the keys."
    if missing := re.search(r"Missing mandatory value: (\S+)", str(error)):
        key = error.full_key if isinstance(error, MissingMandatoryValue) else missing[1]
        return f"{key} is required: add {key}=..."
    if several := re.match(r"Ambiguous value for argument '\+*(.+?)=(.*)'", str(error)):
        return f"{several[1]} has several values. Sweep with -m, or give a list: [{several[2]}]."
    return str(error).partition("Config search path:")[0].strip()
