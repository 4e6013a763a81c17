"""From keys to a command's typed settings, through Hydra and the defaults in conf/.

`@hydra.main` hides what jobs return and writes outside the study, so we drive Hydra ourselves.
`Composer.sweep_configs` and `_run_sweep` hold all that rests on parts of Hydra that are not public.
"""

import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hydra import initialize_config_module
from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, QuotedString
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from hydra.plugins.search_path_plugin import SearchPathPlugin
from hydra.types import RunMode
from omegaconf import MISSING, DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from satdyn.backends.choose import backend_keys
from satdyn.cli.arguments import GROUPS, as_labels, groups_of, options_of, quote, to_override
from satdyn.cli.slurm import SlurmLauncher
from satdyn.credentials import leaves, refuse_secrets
from satdyn.errors import UserError
from satdyn.files import refuse_link_out, writing_to
from satdyn.tasks.registry import family_class, plugins
from satdyn.workflows.config import CONFIGS


def make_config(command: str, config_dir: str | Path | None = None, **keys: Any) -> Any:
    """A command's settings from its keys, as in `make_config("run", model="qwen3-8b", level=3)`.

    A dict sets the keys below its name, as `sampling={"top_p": 0.9}` does. So does a dotted name.
    """
    refuse_secrets(keys)
    groups = [name for name in GROUPS if name not in _plain_keys(command)]
    options = {name: keys.pop(name) for name in groups if isinstance(keys.get(name), str)}
    for name in groups_of(command).keys() & keys.keys():
        if isinstance(keys[name], dict) and (option := _option_meant(name, keys[name])):
            options[name] = option
    if "task._target_" in dict(leaves(keys)):
        options.setdefault("task", "custom")
    with user_errors():
        composer = Composer(command, [f"{k}={v}" for k, v in options.items()], False, config_dir)
        if composer.is_sweep:
            raise UserError("These keys make a sweep, which only the command line can run.")
        composed = composer.job_config()
        for name, value in keys.items():
            OmegaConf.update(composed, name, _escaped(value), force_add=True)
        return parse_config(command, composed)


def _option_meant(group: str, keys: dict[str, Any]) -> str | None:
    """Otherwise `model={"id": ...}` would run under the default model's name and settings."""
    if keys.get("name") in options_of(group):
        return str(keys["name"])
    return "custom" if group == "model" and "id" in keys else None


def _plain_keys(command: str) -> set[str]:
    """The command's own keys that have the name of a group, as `model` of `retract` has."""
    return (set(GROUPS) & CONFIGS[command].model_fields.keys()) - groups_of(command).keys()


def parse_config(command: str, composed: DictConfig) -> Any:
    for name, value in leaves(OmegaConf.to_container(composed)):
        if value == MISSING:
            raise UserError(f"{name} is required: add {name}=...")
    values: Any = OmegaConf.to_container(composed, resolve=True)
    # Again, for what a config file or `${oc.env:...}` brought in.
    refuse_secrets(values)
    return CONFIGS[command].parse(values)


@contextmanager
def user_errors() -> Iterator[None]:
    """Raise Hydra's errors as ours, in terms of what the user wrote."""
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        if not (isinstance(error, MissingConfigException) and error.options):
            raise UserError(str(error).partition("Config search path:")[0].strip()) from None
        typed = re.sub(r"^((hydra/)?\w+)/", r"\1=", str(error.missing_cfg_file))
        other = " Any other is model=custom model.id=ID." if typed.startswith("model=") else ""
        raise UserError(f"{typed} is not one of {', '.join(error.options)}.{other}") from None


class Composer:
    """One command line: a single job, or a sweep of them."""

    def __init__(
        self, command: str, arguments: Sequence[str], sweep: bool, config_dir: str | Path | None
    ) -> None:
        self._command = command
        typed = dict(text.lstrip("+").partition("=")[::2] for text in arguments)
        # Only a sweep uses the launcher, and without it the job would run on the login node.
        sweep = sweep or "hydra/launcher" in typed
        plain = {name: typed[name] for name in _plain_keys(command) & typed.keys()}
        arguments = [text for text in arguments if text.lstrip("+").partition("=")[0] not in plain]
        self._overrides = [to_override(text, sweep) for text in arguments]
        if "task._target_" in typed and "task" not in typed:
            self._overrides.append("task=custom")
        for name in (text.partition("=")[0] for text in self._overrides):
            if name in GROUPS and name not in groups_of(command):
                raise UserError(f"Unknown key {name}. --help lists the keys.")
        for task in set(typed.get("task", "").split(",")) - {"", *options_of("task")}:
            _register_family(task)
        self._hydra = _start_hydra(command, config_dir)
        # Composed as a sweep, since an experiment may turn out to be one.
        loader = self._hydra.config_loader
        self._config = loader.load_configuration(command, self._overrides, RunMode.MULTIRUN)
        self.is_sweep = sweep or self._config.hydra.mode == RunMode.MULTIRUN
        if plain and self.is_sweep:
            raise UserError(f"{command} takes no sweep. Give a list: {min(plain)}=[A,B].")
        for name, value in plain.items():
            self._config[name] = _escaped(as_labels(value))
        parsed = OverridesParser.create().parse_overrides(self._overrides)
        self._swept = [override for override in parsed if override.is_sweep_override()]
        if self._swept and not self.is_sweep:
            raise UserError(_several_values(self._swept[0]))
        # A sweep logs its config and its arguments, and a mistyped name may hold a key.
        unresolved: Any = OmegaConf.to_container(self.job_config())
        refuse_secrets(unresolved)
        for override in self._swept:
            if override.is_choice_sweep():
                refuse_secrets({override.key_or_group: list(override.sweep_iterator(_unquoted))})
        # Where a sweep's logs go. The process id keeps apart those that start in one second.
        self.logs: Path | None = None
        if self.is_sweep:
            _refuse_unknown(
                command, [override.key_or_group for override in parsed if not override.is_delete()]
            )
            if not self._config.get("dry_run"):
                name = f"{time.strftime('%Y%m%dT%H%M%S')}-{os.getpid()}"
                self.logs = self.first_study() / "logs" / name

    def first_study(self) -> Path:
        """The study that gets a sweep's logs."""
        study = self._config.get("study", "outputs")
        # A sweep's own config lacks the keys that are swept.
        for override in self._swept:
            if override.key_or_group == "study" and override.is_choice_sweep():
                study = next(override.sweep_iterator(_unquoted))
        return Path(str(study)).expanduser()

    def job_config(self) -> DictConfig:
        return _without_hydra(self._config)

    def sweep_configs(self) -> Iterator[DictConfig]:
        """The config of each job that a sweep will launch. Only a grid's are known beforehand."""
        sweeper, loader = self._config.hydra.sweeper, self._hydra.config_loader
        if not sweeper._target_.endswith(BasicSweeper.__name__):
            return
        params = [f"{key}={value}" for key, value in (sweeper.params or {}).items()]
        parsed = OverridesParser.create(loader).parse_overrides([*params, *self._overrides])
        for job in BasicSweeper.split_arguments(parsed, None)[0]:
            composed = loader.load_configuration(self._command, job, RunMode.RUN)
            yield _without_hydra(composed)

    def launch(self, job: Callable[[DictConfig], Any]) -> list[Any]:
        """What each job returned."""
        if not self.is_sweep:
            return [job(self.job_config())]
        if self.logs is None:
            with TemporaryDirectory() as scratch:
                return self._run_sweep(job, Path(scratch))
        refuse_link_out(self.first_study(), "logs")
        with writing_to(self.first_study()):
            self.logs.mkdir(parents=True, exist_ok=True)
        return self._run_sweep(job, self.logs)

    def _run_sweep(self, job: Callable[[DictConfig], Any], logs: Path) -> list[Any]:
        overrides = [
            "hydra.mode=MULTIRUN",
            "hydra/job_logging=none",
            # Hydra would save each job's config before we have checked it for keys.
            "hydra.output_subdir=null",
            # Hydra would have every library log each of its requests.
            "++hydra.hydra_logging.root.level=WARNING",
            "++hydra.hydra_logging.loggers.hydra.level=INFO",
            f"hydra.sweep.dir={quote(str(logs))}",
            *self._overrides,
        ]
        # Hydra takes a launcher only under a name in its own plugin package.
        Plugins.instance().class_name_to_class["hydra_plugins.satdyn.SlurmLauncher"] = SlurmLauncher
        # No public function runs a sweep and returns its results.
        batches = self._hydra.multirun(self._command, job, overrides)
        return [ended.return_value for batch in batches for ended in batch]


def _without_hydra(config: DictConfig) -> DictConfig:
    return OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])


class _ConfigDir(SearchPathPlugin):
    """Searches `--config-dir` first, or a built-in option of the same name would silently win."""

    folder: Path | None = None

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if self.folder is not None:
            search_path.prepend("command-line", f"file://{self.folder}")


def _start_hydra(command: str, config_dir: str | Path | None) -> Any:
    """A Hydra of our own. That of a program that calls us stays in place."""
    if config_dir is not None:
        config_dir = os.path.expanduser(config_dir)
        if not Path(config_dir).is_dir():
            raise UserError(f"--config-dir {config_dir} is not a folder.")
        _ConfigDir.folder = Path(config_dir).resolve()
        Plugins.instance().register(_ConfigDir)
    shared = GlobalHydra.instance()
    theirs = shared.hydra
    try:
        shared.clear()
        initialize_config_module("satdyn.conf", job_name=command, version_base="1.3")
        return shared.hydra
    finally:
        shared.hydra, _ConfigDir.folder = theirs, None


def _register_family(task: str) -> None:
    """Make an installed family an option of `task`, with NAME.yaml beside its module as config."""
    target = plugins().get(task)
    if target is None:
        return
    module = sys.modules[family_class(task, target).__module__]
    path = Path(module.__file__ or "").with_name(f"{task}.yaml")
    config: Any = OmegaConf.load(path) if path.is_file() else {}
    node = OmegaConf.merge({"_target_": target, "name": task}, config)
    ConfigStore.instance().store(group="task", name=task, node=node)


def _refuse_unknown(command: str, names: Iterable[str]) -> None:
    """As each job would. A family's keys are left to its job, which alone loads it."""
    fields = CONFIGS[command].model_fields
    for name in names:
        first, _, below = name.partition(".")
        if name in GROUPS or first.startswith("hydra"):
            continue
        known = first in fields
        if known and below:
            keys = getattr(fields[first].annotation, "model_fields", None)
            keys = backend_keys() if first == "backend" else keys
            known = keys is None or below.partition(".")[0] in keys
        if not known:
            raise UserError(f"Unknown key {name}. --help lists the keys.")


def _several_values(override: Override) -> str:
    values = str(override.input_line).partition("=")[2]
    as_list = "" if override.is_range_sweep() else f", or give a list: [{values}]"
    return f"{override.key_or_group} has several values. Sweep with -m{as_list}."


def _escaped(value: Any) -> Any:
    """Text from Python is literal, but OmegaConf would expand `${...}` in it."""
    if isinstance(value, dict):
        return {key: _escaped(item) for key, item in value.items()}
    # As a cell or a column of a DataFrame is.
    if hasattr(value, "tolist"):
        return _escaped(value.tolist())
    if isinstance(value, list | tuple | range):
        return [_escaped(item) for item in value]
    if isinstance(value, str | Path):
        return re.sub(r"(\\*)\$\{", r"\1\1\\${", str(value))
    return value


def _unquoted(value: Any) -> Any:
    return value.text.replace("\\${", "${") if isinstance(value, QuotedString) else value
