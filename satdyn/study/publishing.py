"""Replacing a study's derived files all at once, and no file that is not ours.

An analysis writes into .staged/, and renaming that to .ready/ commits it. Its files then move into
place. After a kill, `load` reads through .ready/, and the next analysis finishes the move.
"""

import filecmp
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from satdyn.errors import UserError
from satdyn.files import refuse_link_out
from satdyn.study.header import read_header

_LISTING, _STAGED, _READY, _LOCK = ".derived", ".staged", ".ready", ".analysis.lock"
_SUFFIXES = {
    "tables": "parquet",
    "tables/results": "parquet",
    "results": "csv",
    "detectors": "json",
}
_ALWAYS_WRITTEN = ("tables/rollouts.parquet", "results/outcomes.csv", "report.html")


def refuse_foreign_folder(folder: Path) -> None:
    """Before a folder becomes a study, so that nothing is paid for that cannot be analysed."""
    if read_header(folder) is None and _listed(folder) is None:
        _refuse([folder / name for name in _ALWAYS_WRITTEN if (folder / name).exists()])


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One analysis at a time. Writers of rollouts never wait for it."""
    refuse_foreign_folder(folder)
    refuse_link_out(folder, *_SUFFIXES, "figures")
    for name in (_LOCK, _STAGED, _READY):
        if (folder / name).is_symlink():
            (folder / name).unlink()
    with FileLock(folder / _LOCK):
        # What a killed analysis left.
        _move_into_place(folder)
        shutil.rmtree(folder / _STAGED, ignore_errors=True)
        for place in (".", "figures", *_SUFFIXES):
            for path in (folder / place).glob(f".{'?' * 32}.partial"):
                path.unlink(missing_ok=True)
        yield


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """A folder whose files replace the last analysis if the block succeeds. Needs the lock."""
    staged = folder / _STAGED
    staged.mkdir()
    try:
        yield staged
        names, listed = _names(staged), _listed(folder)
        _refuse([folder / name for name in names if _is_foreign(folder, name, listed)])
        (staged / _LISTING).write_text("\n".join(names), encoding="utf-8")
        staged.rename(folder / _READY)
    finally:
        shutil.rmtree(staged, ignore_errors=True)
    _move_into_place(folder)


def remove_tables(folder: Path) -> None:
    """Delete the last analysis, but for the detectors, which a run may name. Needs the lock."""
    listed = _listed(folder)
    for name in _names(folder):
        is_ours = not _is_foreign(folder, name, None) if listed is None else name in listed
        if is_ours and not name.startswith("detectors/"):
            (folder / name).unlink()


def remove_if_unused(folder: Path) -> None:
    """So that a command that was refused leaves no folder behind."""
    with suppress(OSError):
        if set(folder.iterdir()) <= {folder / _LOCK}:
            (folder / _LOCK).unlink(missing_ok=True)
            folder.rmdir()


def current_files(folder: Path) -> dict[str, Path]:
    """Where each file of the last committed analysis is, by its name in the study."""
    ready = folder / _READY
    names = _listed(ready)
    if names is None:
        return {name: folder / name for name in _names(folder)}
    placed = {name: place / name for place in (folder, ready) for name in _names(place)}
    return {name: placed[name] for name in sorted(names & placed.keys())}


def version(folder: Path) -> tuple[int, int] | None:
    """Changes when an analysis is committed."""
    for listing in (folder / _READY / _LISTING, folder / _LISTING):
        with suppress(OSError):
            status = listing.stat()
            return status.st_ino, status.st_mtime_ns
    return None


def _move_into_place(folder: Path) -> None:
    ready = folder / _READY
    names = _listed(ready)
    if names is not None:
        refuse_link_out(folder, *(f"{_READY}/{place}" for place in _SUFFIXES))
        for name in _names(ready):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (ready / name).replace(folder / name)
        # Only among the files that are there, so that an edited listing can reach no other.
        for name in (_listed(folder) or set()).intersection(_names(folder)) - names:
            (folder / name).unlink()
        (ready / _LISTING).replace(folder / _LISTING)
    shutil.rmtree(ready, ignore_errors=True)


def _names(folder: Path) -> list[str]:
    return sorted(
        f"{place}/{path.name}"
        for place, suffix in _SUFFIXES.items()
        for path in (folder / place).glob(f"*.{suffix}")
    )


def _listed(folder: Path) -> set[str] | None:
    """The files that the last analysis wrote, if it left a listing."""
    listing = folder / _LISTING
    if listing.is_symlink() or not listing.is_file():
        return None
    names = set(listing.read_text(encoding="utf-8", errors="replace").splitlines())
    return names if _ALWAYS_WRITTEN[0] in names else None


def _is_foreign(folder: Path, name: str, listed: set[str] | None) -> bool:
    path = folder / name
    if name in (listed or ()) or not path.exists():
        return False
    if not path.is_file():
        return True
    if listed is not None:
        return not filecmp.cmp(path, folder / _STAGED / name, shallow=False)
    # A copy of a study often lacks its hidden files. Each of our results starts with this column.
    with path.open("rb") as file:
        return path.suffix == ".csv" and file.read(5) != b"task,"


def _refuse(paths: list[Path]) -> None:
    if paths:
        raise UserError(
            f"satdyn would overwrite {', '.join(map(str, paths))}, which it did not write. Move "
            "that away, or give satdyn a folder of its own."
        )
