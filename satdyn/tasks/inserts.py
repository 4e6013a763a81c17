"""The texts that can be put into a trace: a bare doubt, the family's feedback, or a user's own."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from satdyn.errors import UserError
from satdyn.files import read_text
from satdyn.hashing import digest
from satdyn.tasks.contract import Family, Problem

NONE, DOUBT, FEEDBACK = "none", "doubt", "feedback"
_BUILT_IN = {NONE: "", DOUBT: "Wait, let me check that again.", FEEDBACK: None}


@dataclass(frozen=True)
class Insert:
    """A value of `insert=`."""

    name: str
    # None for feedback, which depends on the trace.
    text: str | None

    @property
    def text_hash(self) -> str | None:
        return digest(self.text) if self.text else None


def find_inserts(family: Family, names: Sequence[str]) -> list[Insert]:
    inserts = [_find(family, name) for name in names]
    if len({insert.name for insert in inserts}) < len(inserts):
        raise UserError(f"Two of {', '.join(names)} have the same name. Rename one file.")
    return inserts


def _find(family: Family, name: str) -> Insert:
    if name == FEEDBACK and family.checker is None:
        raise UserError(
            f"The task {family.name} has no checker of steps, so it has no feedback. Give "
            "insert=doubt, or a text file."
        )
    if name in _BUILT_IN:
        return Insert(name, _BUILT_IN[name])
    path = Path(name).expanduser()
    if not path.is_file():
        raise UserError(f"insert={name} is neither one of {', '.join(_BUILT_IN)} nor a text file.")
    if path.stem in _BUILT_IN:
        raise UserError(f"{path} would be reported as our own {path.stem}. Rename it.")
    if not (text := read_text(path, "the insert").strip()):
        raise UserError(f"{path} is empty. To insert nothing, give insert=none.")
    return Insert(path.stem, text)


class Inserter:
    """Follows one trace, and gives an insert's text for the place that it has reached."""

    def __init__(self, insert: Insert, family: Family, problem: Problem) -> None:
        self._text = insert.text
        checker = family.checker if insert.text is None else None
        self._checker = None if checker is None else checker(problem.data)

    def feed(self, sentences: Sequence[str]) -> None:
        if self._checker is not None:
            for sentence in sentences:
                self._checker.feed(sentence)

    def text(self) -> str | None:
        """None where feedback has nothing to name."""
        return self._text if self._checker is None else self._checker.feedback()
