"""What the pilot of one level says: whether to go on, to fill it, and to try a harder one."""

import pandas as pd

from satdyn.analysis import frames
from satdyn.analysis.outcomes import placement, regime
from satdyn.study.tables.readability import MAX_UNREAD
from satdyn.tasks.contract import Outcome


def judge(solvable: pd.DataFrame) -> frames.Row:
    """The level's `placement`, and whether that is `clear`, and the `last` level worth a pilot.

    The regime is `unread` where many answers could not be graded and it hangs on them. Below the
    frontier a level is the last whatever the cause, since harder ones are cut and unread no less.
    """
    row = placement(solvable)
    n_unread, n_finished = row[Outcome.FORMAT.value], row["n"] - row[Outcome.TRUNCATED.value]
    if_read = (row[Outcome.CORRECT.value] + n_unread) / row["n"]
    if n_unread > MAX_UNREAD * n_finished and regime(if_read) != regime(row["accuracy"]):
        row["regime"] = "unread"
    row["clear"] = row["settled"] or regime(row["high"]) == "too_hard"
    row["last"] = regime(row["accuracy"]) == "too_hard"
    return row
