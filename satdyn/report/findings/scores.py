"""The scorecard of the whole study, small enough for the first screen."""

from typing import NamedTuple

import pandas as pd

from satdyn.analysis.scorecard.claims import CONTRADICTED, NOT_SHOWN, REPLICATES
from satdyn.report import wording

VERDICTS = (REPLICATES, CONTRADICTED, NOT_SHOWN)
_MOST_CLAIMS = 16


class Scores(NamedTuple):
    # For each claim shown, its statement and how many tests gave each of `VERDICTS`.
    rows: list[tuple[str, list[int]]]
    caption: str
    # All the tests are of one model on one task, so each row has one verdict.
    is_single: bool = False


def count(scorecard: pd.DataFrame, by: str) -> pd.DataFrame:
    """How many tests gave each of `VERDICTS`, for each claim that has any. `by` names a claim."""
    counts = pd.crosstab(scorecard[by], scorecard["verdict"])
    counts = counts.reindex(scorecard[by].unique(), columns=VERDICTS, fill_value=0)
    return counts[counts.any(axis="columns")]


def overview(scorecard: pd.DataFrame) -> Scores:
    """Where not all tested claims fit, those that most tests decided, for or against."""
    tested = scorecard[scorecard["verdict"].isin(VERDICTS)]
    n_claims = scorecard["statement"].nunique()
    if tested.empty:
        return Scores([], f"None of the {n_claims} published claims can be tested here yet.")
    shown = counts = count(scorecard, "statement")
    decided = counts[REPLICATES] + counts[CONTRADICTED]
    if len(counts) > _MOST_CLAIMS:
        leading = decided[decided > 0] if decided.any() else decided
        shown = counts[counts.index.isin(leading.nlargest(_MOST_CLAIMS).index)]
    caption = f"{wording.out_of(len(counts), n_claims)} published claims could be tested"
    if is_single := len(tested.drop_duplicates(["task", "model"])) == 1:
        caption += f" on {tested['model'].iloc[0]}"
    if len(shown) < len(counts):
        left = decided.drop(shown.index)
        caption += f"; {'fewer tests' if left.any() else 'no test'} decided the other {len(left)}"
    each = "model and task" if tested["task"].nunique() > 1 else "model"
    caption += "." if is_single else f". Each {each} counts once."
    caption += " “Not shown” is no evidence against a claim."
    rows = list(zip(shown.index, shown.to_numpy().tolist(), strict=True))
    return Scores(rows, caption, is_single)
