"""Our grades beside those that came with ingested rows. Theirs enter no other result."""

import pandas as pd

from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus, Findings, Options
from satdyn.tasks.contract import Outcome

# What we found where only they say correct: the column that counts it, and its wording.
_ONLY_THEIRS = {
    Outcome.WRONG: ("theirs_correct_ours_wrong", "wrong"),
    Outcome.FORMAT: ("theirs_correct_ours_unreadable", "unreadable"),
    Outcome.TRUNCATED: ("theirs_correct_ours_unfinished", "unfinished"),
}
_ONLY_OURS = "ours_correct_theirs_wrong"
_COLUMNS = ("model", "n", "agree", _ONLY_OURS, *(column for column, _ in _ONLY_THEIRS.values()))


def analyse(corpus: Corpus, options: Options) -> Findings:
    graded = corpus.rollouts[corpus.rollouts["given_correct"].notna()]
    if graded.empty:
        return Findings()
    rows = ({"model": model} | _counts(rows) for model, rows in graded.groupby("model"))
    return Findings(results={"agreement": frames.table(rows, _COLUMNS)})


def _counts(rollouts: pd.DataFrame) -> frames.Row:
    """`agree` and the disagreements are counts, and add up to `n`."""
    theirs, outcome = rollouts["given_correct"].astype(bool), rollouts["outcome"]
    ours = outcome == Outcome.CORRECT.value
    return {
        "n": len(rollouts),
        "agree": int((ours == theirs).sum()),
        _ONLY_OURS: int((ours & ~theirs).sum()),
        **{
            column: int((theirs & (outcome == found.value)).sum())
            for found, (column, _) in _ONLY_THEIRS.items()
        },
    }


def lines(agreement: pd.DataFrame) -> list[str]:
    """A sentence or two for each row of the result."""
    found = []
    for row in agreement.to_dict("records"):
        differences = [
            f"{row[column]:,} given as correct we find {wording}"
            for column, wording in _ONLY_THEIRS.values()
            if row[column]
        ]
        if row[_ONLY_OURS]:
            differences.append(f"{row[_ONLY_OURS]:,} given as wrong we find correct")
        line = (
            f"Our grade agrees with the given one on {row['agree']:,} of {row['n']:,} rollouts of "
            f"{row['model']}"
        )
        found.append(f"{line}: {'; '.join(differences)}." if differences else f"{line}.")
    return found
