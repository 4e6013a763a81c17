"""Finding a family's class, ours or a third party's."""

import inspect
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import entry_points
from importlib.resources import files
from pkgutil import resolve_name
from typing import Any

from satdyn.errors import UserError
from satdyn.tasks.contract import Family
from satdyn.tasks.trust import dotted, is_trusted, refuse, trust

ENTRY_POINTS = "satdyn.tasks"


def plugins() -> dict[str, str]:
    """The import path of each installed family, by task name. None is imported."""
    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS)}


def import_object(path: str, what: str, fix: str) -> Any:
    """A user's class or function. Importing runs their code, which may fail in any way."""
    try:
        return resolve_name(path)
    except Exception as error:
        raise UserError(f"{what} failed to load: {type(error).__name__}: {error}. {fix}") from None


def family_class(name: str, target: str) -> type[Family]:
    what = f"The family of the task {name}, {target},"
    found = import_object(target, what, "Install or mend its package.")
    if not (isinstance(found, type) and issubclass(found, Family)):
        raise UserError(f"{target}, named by the task {name}, is not a subclass of Family.")
    if inspect.isabstract(found):
        raise UserError(f"{target} lacks {', '.join(sorted(found.__abstractmethods__))}.")
    if not hasattr(found, "prompts"):
        raise UserError(f"{target} lacks prompts.")
    return found


def make_family(config: Mapping[str, Any]) -> Family:
    """A family from the `task` config: `_target_`, `name` and its own fields."""
    fields = dict(config)
    target = fields.pop("_target_", None)
    if not isinstance(target, str):
        raise UserError("Name the family's class: task._target_=my_package.MyFamily.")
    fields["name"] = fields.get("name") or dotted(target).rpartition(".")[2].lower()
    found = family_class(fields["name"], target)
    # Records name the class where it is defined, which may not be where the user found it.
    if not _is_installed(path_of(found)):
        trust([path_of(found)])
    return found.parse(fields, "task.")


def path_of(family: type[Family]) -> str:
    return f"{family.__module__}.{family.__qualname__}"


def stored_family(name: str, target: str) -> Family:
    """The instance that grades stored rollouts, which needs none of the config that made them."""
    if not (is_trusted(target) or target in _defined(Family) or _is_installed(target)):
        refuse(target, f"the family of the task {name!r}")
    return family_class(name, target).model_construct(name=name)


def _defined(base: Any) -> set[str]:
    """The families that this program has loaded already, as a notebook has its own."""
    return {path for each in base.__subclasses__() for path in (path_of(each), *_defined(each))}


def _is_installed(target: str) -> bool:
    return config_of(target) is not None


def config_of(target: str) -> str | None:
    """The value of `task=` that gives a class which is built in or a plugin's."""
    for config in (files("satdyn.conf") / "task").iterdir() if target.startswith("satdyn.") else ():
        if f"_target_: {target}\n" in config.read_text("utf-8"):
            return config.name.removesuffix(".yaml")
    for name, path in plugins().items():
        with suppress(Exception):
            if dotted(path) == target or path_of(resolve_name(path)) == target:
                return name
    return None
