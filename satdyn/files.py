"""Reading a text file that the user named, and replacing or removing the files that we derive."""

import errno
import os
import uuid
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path

from satdyn.errors import UserError


def read_text(path: Path, what: str) -> str:
    """`what` names the file's purpose in an error, as in "the tagger rules"."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise UserError(f"Cannot read {what} in {path}: {error.strerror}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that replaces `path` in one step if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def writing_to(study: Path) -> Iterator[None]:
    """Put a disk's refusal into words."""
    try:
        yield
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if not full and error.errno not in (errno.EROFS, errno.EACCES):
            raise
        fix = "Make room on its disk" if full else "Copy it to a folder that you may write to"
        raise UserError(
            f"Cannot write to the study {study}: {os.strerror(error.errno or 0)}. What it holds is "
            f"safe. {fix}, and repeat the command."
        ) from None


def refuse_link_out(folder: Path, *names: str) -> None:
    """A study may come from someone else, so its links must not lead our writes out of it."""
    for name in names:
        target = Path(os.path.realpath(folder / name))
        if not target.is_relative_to(os.path.realpath(folder)):
            raise UserError(
                f"{folder / name} is a link to {target}, and satdyn replaces nothing outside a "
                "study. Remove the link, or put a real folder in its place. The study as a whole "
                "may be a link, and so may its raw/."
            )


def remove_stale(listing: Path, written: Set[str], present: Mapping[Path, str]) -> None:
    """Delete the files that were written last time and not this time, and none of the user's.

    `listing` keeps the names in `written` for next time. `present` holds the files that may be
    deleted, each with its name, so that an edited listing cannot reach any other.
    """
    before = listing.read_text("utf-8", "replace").splitlines() if listing.is_file() else []
    for path, name in present.items():
        if name in before and name not in written:
            path.unlink()
    with replacing(listing) as partial:
        partial.write_text("\n".join(sorted(written)), encoding="utf-8")


def take_name(base: str, taken: set[str]) -> str:
    """The first of `base`, `base-2`, ... that is not in `taken`, to which it is added."""
    name, copies = base, 1
    while name in taken:
        copies += 1
        name = f"{base}-{copies}"
    taken.add(name)
    return name
