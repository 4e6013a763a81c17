"""A hash of all the code that an analysis runs: ours, the families' and the libraries."""

import ast
import hashlib
import os
import platform
import re
import sys
import time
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
# Text that may name a file or a folder. "/" and "." seldom do.
_PATH = re.compile(r"(?=.*\w)[^\0\n\ud800-\udfff]{1,255}")


def fingerprint(families: Sequence[Family]) -> str | None:
    """None where the files may not be the code that runs.

    That is so for a family that was typed into a notebook, and for a file that has changed since
    this process began.
    """
    classes = {base for family in families for base in type(family).__mro__}
    classes |= {family.checker for family in families if family.checker}
    own = {each.__module__.partition(".")[0] for each in classes if _is_a_plugins(each)}
    if "__main__" in own or not all(any(_files_of(package)) for package in own):
        return None
    theirs = list(islice(_used_by(own), _MAX_FILES))
    if len(theirs) == _MAX_FILES:
        return None
    declared = (path for each in families for path in (each.rules, each.claims) if path)
    files = {*_files_of(_OURS), *theirs, *declared}
    statuses = {path: path.stat() for path in sorted({*files, *_distributions()}, key=str)}
    # A file that is copied or moved into place may keep an old mtime, but not its ctime.
    if max(max(each.st_mtime, each.st_ctime) for each in statuses.values()) > _began():
        return None
    contents = [
        (path.name, hashlib.sha256(path.read_bytes()).hexdigest())
        if path in files and status.st_size <= _READ_BYTES
        else (path.name, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        for path, status in statuses.items()
    ]
    return digest(sys.version, platform.machine(), contents)


def _began() -> float:
    began = psutil.Process().create_time()
    if sys.platform == "linux":
        # That counts from a time of boot that is cut to whole seconds.
        cut = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME) - psutil.boot_time()
        began += cut if 0 < cut < 1 else 0
    return began


def _is_a_plugins(base: type) -> bool:
    return base not in Family.__mro__ and base.__module__.partition(".")[0] != _OURS


def _used_by(packages: set[str]) -> Iterator[Path]:
    """Their files, the files that those name, and all that they import and that is no library."""
    waiting, seen = list(packages), {_OURS, *packages}
    while waiting:
        for path in _files_of(waiting.pop()):
            yield path
            if path.suffix == ".py":
                imported, texts = _names_in(path.read_bytes())
                waiting += [name for name in imported - seen if not _is_library(name)]
                seen |= imported
                yield from _named_files(path.parent, texts)


@lru_cache(maxsize=1 << 10)
def _names_in(source: bytes) -> tuple[set[str], set[str]]:
    """The packages that a module imports, and its strings that may be paths."""
    names, texts = [], set()
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        for node in ast.walk(ast.parse(source)):
            match node:
                case ast.Import():
                    names += [alias.name for alias in node.names]
                case ast.ImportFrom(module=str(name), level=0):
                    names.append(name)
                case ast.Call(args=[ast.Constant(str(name)), *_]):
                    if ast.unparse(node.func).endswith(("import_module", "__import__")):
                        names.append(name)
                case ast.Constant(str(text)) if _PATH.fullmatch(text):
                    texts.add(text)
    return {name.partition(".")[0] for name in names}, texts


def _named_files(folder: Path, texts: set[str]) -> Iterator[Path]:
    """A module finds its data beside itself, or from the working folder."""
    for text in map(os.path.expanduser, texts):
        yield from _files_at(folder / text)
        if os.path.isfile(text):
            yield Path(text).absolute()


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
        yield from _files_at(place)


def _files_at(place: Path) -> Iterator[Path]:
    if os.path.isfile(place):
        yield place
    for folder, inner, names in os.walk(place, followlinks=True):
        inner[:] = _visible(inner)
        yield from filter(Path.is_file, (Path(folder, name) for name in _visible(names)))


def _visible(names: Iterable[str]) -> list[str]:
    return [name for name in names if name != "__pycache__" and not name.startswith(".")]


def _distributions() -> Iterator[Path]:
    """A folder for each installed library. Its name has the version, and its time the install."""
    for folder in sys.path:
        yield from Path(folder).glob("*.*-info")
