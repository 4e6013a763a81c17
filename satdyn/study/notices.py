"""What a reader must know before trusting a number: the rows of the result `notices`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# These kinds put most numbers in doubt, so they come first, in this order.
_GRAVEST = (
    "subset",
    "unread_file",
    "damaged_line",
    "unreadable",
    "failed_requests",
    "provisional",
    "untagged",
)


@dataclass(frozen=True)
class Notice:
    # A short name that scripts can select by. docs/study.md lists them.
    kind: str
    # Its label in the tables. None: the notice is about no one model.
    model: str | None
    # Whole sentences that name the model too, and say what to do.
    message: str
    task: str | None = None


def ordered(notices: Iterable[Notice]) -> list[Notice]:
    """Each notice once, the gravest first."""
    ranks = {kind: rank for rank, kind in enumerate(_GRAVEST)}
    return sorted(dict.fromkeys(notices), key=lambda notice: ranks.get(notice.kind, len(ranks)))


def as_frame(notices: Iterable[Notice]) -> pd.DataFrame:
    import pandas as pd

    columns = [column.name for column in fields(Notice)]
    frame = pd.DataFrame(map(astuple, ordered(notices)), columns=columns, dtype="str")
    return frame[["task", "kind", "model", "message"]]
