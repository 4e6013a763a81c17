"""Reading a small text file that the user named."""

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
