"""Reading a text file that the user named, and replacing a file in one step."""

import uuid
from collections.abc import Iterator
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
