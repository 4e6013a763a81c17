"""Which import paths a study's records may name.

A study is data, and may come from anyone. So what it names is imported only if it is built in, is
installed as a plugin, or was named by this user on this machine.
"""

import errno
import logging
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from satdyn.errors import UserError

log = logging.getLogger(__name__)

# Also in memory, since a compute node's home may be read-only.
_named: set[str] = set()


def trust_file() -> Path:
    """Raises OSError for a user with no home, as in a container."""
    # Never a relative path, which would lead into whatever folder the user works in.
    for folder in (os.environ.get("XDG_CONFIG_HOME", ""), os.path.expanduser("~/.config")):
        if os.path.isabs(folder):
            return Path(folder, "satdyn/trusted")
    raise FileNotFoundError(errno.ENOENT, "there is no home folder", "~")


def dotted(path: str) -> str:
    return path.replace(":", ".")


def is_trusted(path: str) -> bool:
    return dotted(path) in _named or dotted(path) in _remembered()


def trust(paths: Iterable[str]) -> None:
    """Remember import paths that the user has named."""
    named = set(filter(_is_import_path, map(dotted, paths)))
    _named.update(named)
    if new := sorted(named - _remembered()):
        try:
            trust_file().parent.mkdir(parents=True, exist_ok=True)
            with trust_file().open("a", encoding="utf-8") as file:
                file.write("".join(f"\n{path}" for path in new))
        except OSError as error:
            where = error.filename or trust_file()
            log.warning(f"Note: cannot remember {', '.join(new)} in {where}: {error.strerror}.")


def trust_in_this_process(paths: Iterable[str]) -> None:
    """For a worker, whose parent has checked them."""
    _named.update(map(dotted, paths))


def refuse(path: str, what: str, otherwise: str = "") -> NoReturn:
    # The path is about to stand in a command that the user may paste.
    if not _is_import_path(dotted(path)):
        raise UserError(f"The study names {path!r} as {what}, which is no import path.{otherwise}")
    raise UserError(
        f"The study names {path} as {what}. Importing it would run its code, and you have not "
        f"named it on this machine. If it is yours, or you have read it, allow it once: add "
        f"trust={path} to this command.{otherwise}"
    )


def _is_import_path(path: str) -> bool:
    return all(part.isidentifier() for part in path.split("."))


def _remembered() -> set[str]:
    with suppress(OSError):
        return set(trust_file().read_text(encoding="utf-8", errors="replace").split())
    return set()
