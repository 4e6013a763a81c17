"""A hash of all the code that an analysis runs: ours, the families' and the libraries."""

import ast
import hashlib
import os
import platform
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import psutil

from satdyn.hashing import digest
from satdyn.tasks.contract import Family

_OURS = "satdyn"
# A larger file is known by its size and time.
_READ_BYTES = 1_000_000
# Of the plugins. Reading more would take longer than the cache saves.
_MAX_FILES = 500


def fingerprint(families: Sequence[Family]) -> str | None:
    """None where the files may not be the code that runs.

    That is so for a family that was typed into a notebook, and for a file that has changed since
    this process began.
    """
    classes = {base for family in families for base in type(family).__mro__}
    classes |= {family.checker for family in families if family.checker}
    own = {each.__module__.partition(".")[0] for each in classes if _is_a_plugins(each)}
    if "__main__" in own or not all(map(_places, own)):
        return None
    theirs = list(islice(_imported_by(own), _MAX_FILES))
    if len(theirs) == _MAX_FILES:
        return None
    files = {*_files_of(_OURS), *theirs, *(f.rules for f in families if f.rules)}
    statuses = {path: path.stat() for path in sorted({*files, *_distributions()})}
    began = psutil.Process().create_time()
    if any(status.st_mtime > began for status in statuses.values()):
        return None
    contents = [
        (path.name, hashlib.sha256(path.read_bytes()).hexdigest())
        if path in files and status.st_size <= _READ_BYTES
        else (path.name, status.st_size, status.st_mtime_ns)
        for path, status in statuses.items()
    ]
    return digest(sys.version, platform.machine(), contents)


def _is_a_plugins(base: type) -> bool:
    return base not in Family.__mro__ and base.__module__.partition(".")[0] != _OURS


def _imported_by(packages: set[str]) -> Iterator[Path]:
    """Their files, and those of all that they import anywhere and that is not a library."""
    waiting, seen = list(packages), {_OURS, *packages}
    while waiting:
        for path in _files_of(waiting.pop()):
            yield path
            if path.suffix == ".py":
                new = _imports(path.read_bytes()) - seen
                seen |= new
                waiting += [name for name in new if not _is_library(name)]


@lru_cache(maxsize=1 << 10)
def _imports(source: bytes) -> set[str]:
    names = []
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                names.append(node.module)
    return {name.partition(".")[0] for name in names}


def _is_library(package: str) -> bool:
    """Whether an installer put it where it is, so that `_distributions` shows any change."""
    return package in sys.stdlib_module_names or all(
        any(place.parent.glob("*.dist-info")) for place in _places(package)
    )


def _places(package: str) -> list[Path]:
    """A package's folders, or a lone module's file."""
    try:
        spec = find_spec(package)
    except ValueError:
        # It was made in memory.
        return []
    if spec is None:
        return []
    lone = [spec.origin] if spec.origin and spec.has_location else []
    return list(map(Path, spec.submodule_search_locations or lone))


def _files_of(package: str) -> Iterator[Path]:
    for place in _places(package):
        if not place.is_dir():
            yield place
        for folder, inner, names in os.walk(place):
            inner[:] = _visible(inner)
            yield from (Path(folder, name) for name in _visible(names))


def _visible(names: Iterable[str]) -> list[str]:
    return [name for name in names if name != "__pycache__" and not name.startswith(".")]


def _distributions() -> Iterator[Path]:
    """A folder for each installed library. Its name has the version, and its time the install."""
    for folder in sys.path:
        yield from Path(folder).glob("*.*-info")
