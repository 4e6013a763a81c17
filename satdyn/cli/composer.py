"""Hydra, driven directly: its decorator hides the results of jobs and writes outside the study."""

import argparse
import os
import re
import sys
import time
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import QuotedString
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from satdyn.cli.arguments import GROUPS, quote, to_override
from satdyn.errors import UserError
from satdyn.tasks.registry import family_class, plugins

_CONF = files("satdyn.conf")


def parse_arguments(command: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python -m satdyn.{command}", add_help=False)
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    parser.add_argument("-h", "--help", action="store_true")
    parser.add_argument("-m", "--multirun", action="store_true")
    parser.add_argument("-c", "--cfg", choices=["job"])
    parser.add_argument("-cd", "--config-dir", type=Path)
    return parser.parse_intermixed_args()


def show_help(command: str, summary: str | None) -> None:
    """The keys are documented once, by the comments in their config files."""
    defaults, keys = _read_root(command)
    print(f"usage: python -m satdyn.{command} [-m] [--cfg job] [--config-dir DIR] key=value ...\n")
    print(f"{summary}\n")
    for group in GROUPS:
        if default := re.search(rf"- {group}: (\S+)", defaults):
            options = _options(group) + (sorted(plugins()) if group == "task" else [])
            print(f"{group}={default[1]}\n    one of {', '.join(options)}")
    print(f"\n{keys}")
    print(
        "\n-m sweeps over values with commas between them. --cfg job shows every key, those under"
        "\nmodel, sampling, backend and task too. --config-dir adds your own options."
    )


def _read_root(name: str) -> tuple[str, str]:
    """A root config's defaults list and its keys, with those of the files that it includes."""
    defaults, _, keys = (_CONF / f"{name}.yaml").read_text(encoding="utf-8").partition("\n\n")
    for included in re.findall(r"^  - (\w+_keys)$", defaults, re.MULTILINE):
        more_defaults, more_keys = _read_root(included)
        defaults, keys = defaults + "\n" + more_defaults, f"{keys.strip()}\n\n{more_keys}"
    return defaults, keys.strip()


def _options(group: str) -> list[str]:
    return sorted(path.name.removesuffix(".yaml") for path in (_CONF / group).iterdir())


class Composer:
    def __init__(self, command: str, arguments: argparse.Namespace) -> None:
        self._command = command
        typed = dict(text.lstrip("+").partition("=")[::2] for text in arguments.overrides)
        # Only a sweep uses the launcher, and without it the job would run on the login node.
        sweep = arguments.multirun or "hydra/launcher" in typed
        self._overrides = [to_override(text, sweep) for text in arguments.overrides]
        if "task._target_" in typed and "task" not in typed:
            self._overrides.append("task=custom")
        for task in set(typed.get("task", "").split(",")) - {"", *_options("task")}:
            _register_plugin(task)
        version.setbase("1.3")
        search_path = create_config_search_path("pkg://satdyn.conf")
        if arguments.config_dir is not None:
            if not arguments.config_dir.is_dir():
                raise UserError(f"--config-dir {arguments.config_dir} is not a folder.")
            # First, or a built-in option of the same name would silently win.
            search_path.prepend("command-line", f"file://{arguments.config_dir.resolve()}")
        self._hydra = Hydra.create_main_hydra2(command, search_path)
        # An experiment may be a sweep, so commas can be judged only once its config is known.
        self._config = self._compose(sweep or "experiment" in typed)
        self._sweep = sweep or self._config.hydra.mode == RunMode.MULTIRUN
        if "experiment" in typed and not self._sweep:
            self._config = self._compose(sweep=False)
        self.study = Path(self._first_study()).expanduser()

    def _first_study(self) -> str:
        """A sweep's own config lacks the keys that are swept."""
        typed = [text for text in self._overrides if text.startswith("++study=")]
        if self._sweep and typed:
            override = OverridesParser.create().parse_override(typed[-1])
            if override.is_choice_sweep():
                return str(next(override.sweep_iterator(_unquoted)))
        return str(self._config.get("study", "outputs"))

    def _compose(self, sweep: bool) -> DictConfig:
        mode = RunMode.MULTIRUN if sweep else RunMode.RUN
        return self._hydra.compose_config(self._command, self._overrides, mode)

    def job_config(self) -> DictConfig:
        return OmegaConf.masked_copy(self._config, [str(k) for k in self._config if k != "hydra"])

    def launch(self, job: Callable[[DictConfig], Any]) -> list[Any]:
        """What each job returned."""
        if not self._sweep:
            return [job(self.job_config())]
        # The process id keeps apart the logs of sweeps that start in the same second.
        logs = self.study / "logs" / f"{time.strftime('%Y%m%dT%H%M%S')}-{os.getpid()}"
        if not self._config.get("dry_run"):
            return self._run_sweep(job, logs)
        with TemporaryDirectory() as scratch:
            return self._run_sweep(job, Path(scratch))

    def _run_sweep(self, job: Callable[[DictConfig], Any], logs: Path) -> list[Any]:
        overrides = [
            "hydra.mode=MULTIRUN",
            "hydra/job_logging=none",
            # Hydra would have every library log each of its requests.
            "++hydra.hydra_logging.root.level=WARNING",
            "++hydra.hydra_logging.loggers.hydra.level=INFO",
            f"hydra.sweep.dir={quote(str(logs))}",
            *self._overrides,
        ]
        batches = self._hydra.multirun(self._command, job, overrides)
        return [ended.return_value for batch in batches for ended in batch]


def _unquoted(value: Any) -> Any:
    return value.text.replace("\\${", "${") if isinstance(value, QuotedString) else value


def _register_plugin(task: str) -> None:
    """Make an installed family an option of `task`, with NAME.yaml beside its module as config."""
    target = plugins().get(task)
    if target is None:
        return
    module = sys.modules[family_class(task, target).__module__]
    path = Path(module.__file__ or "").with_name(f"{task}.yaml")
    config: Any = OmegaConf.load(path) if path.is_file() else {}
    node = OmegaConf.merge({"_target_": target, "name": task}, config)
    ConfigStore.instance().store(group="task", name=task, node=node)
