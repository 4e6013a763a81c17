"""Naming an export's files, and putting them in a folder that may hold the user's own."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from satdyn.errors import UserError
from satdyn.files import replacing, take_name

# The hash and name of each file that an export wrote here.
_LISTING = ".exported"
_MOST_NAMED = 5


class FileNames:
    """Safe for LaTeX and on every file system, and distinct even where case is ignored."""

    def __init__(self) -> None:
        self._stems: set[str] = set()

    def stem(self, name: str) -> str:
        base = re.sub(r"[^a-z0-9]+", "-", name.lower())[:120].strip("-") or "unnamed"
        return take_name(base, self._stems)


def publish(staged: Path, output: Path) -> list[str]:
    """Copy the staged files, all or none, and delete what the last export wrote and this one lacks.

    A file that differs from what an export wrote is the user's. Returns the names of those that
    would otherwise have been deleted.
    """
    new = {
        path.relative_to(staged).as_posix(): _hash(path)
        for path in sorted(staged.rglob("*"))
        if path.is_file()
    }
    listed = _listed(output)
    ours = {*listed, *new.items()}
    if foreign := [name for name in new if not _is_free(output, name, ours)]:
        more = f" and {len(foreign) - _MOST_NAMED} more" if foreign[_MOST_NAMED:] else ""
        raise UserError(
            f"The export would replace {', '.join(foreign[:_MOST_NAMED])}{more} in {output}, which "
            "it did not write or you have changed. Nothing was written. Move that away, or give "
            "another output=."
        )
    # Both versions first, so that the next export knows its files if this one is killed.
    _list(output, ours)
    for name in new:
        with replacing(output / name) as partial:
            shutil.copyfile(staged / name, partial)
    stale = sorted({name for name, _ in listed if name not in new and (output / name).exists()})
    kept = [name for name in stale if not _is_free(output, name, listed)]
    for name in set(stale) - set(kept):
        (output / name).unlink()
    _list(output, new.items())
    return kept


def _is_free(output: Path, name: str, ours: set[tuple[str, str]]) -> bool:
    """Nothing is there, or a file of ours. No link or edited listing may lead out of the folder."""
    path = output / name
    if os.path.realpath(path) != os.path.realpath(output) + os.sep + os.path.join(*name.split("/")):
        return False
    if not path.exists():
        return path.parent.is_dir() or not path.parent.exists()
    return path.is_file() and (name, _hash(path)) in ours


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _listed(output: Path) -> set[tuple[str, str]]:
    listing = output / _LISTING
    lines = listing.read_text("utf-8", "replace").splitlines() if listing.is_file() else []
    return {(name, digest) for digest, _, name in (line.partition("  ") for line in lines) if name}


def _list(output: Path, files: Iterable[tuple[str, str]]) -> None:
    with replacing(output / _LISTING) as partial:
        partial.write_text(
            "".join(f"{digest}  {name}\n" for name, digest in sorted(files)), "utf-8"
        )
