"""The scorecard of the whole study, small enough for the first screen."""

from typing import NamedTuple

import pandas as pd

from satdyn.report import wording

VERDICTS = ("replicates", "contradicted", "not_shown")
_MOST_CLAIMS = 16


class Scores(NamedTuple):
    # For each claim shown, its statement and how many tests gave each of `VERDICTS`.
    rows: list[tuple[str, list[int]]]
    caption: str


def overview(scorecard: pd.DataFrame) -> Scores:
    """Where not all tested claims fit, those that most tests decided, for or against."""
    tested = scorecard[scorecard["verdict"].isin(VERDICTS)]
    n_claims = scorecard["statement"].nunique()
    if tested.empty:
        return Scores([], f"None of the {n_claims} published claims can be tested here yet.")
    counts = pd.crosstab(tested["statement"], tested["verdict"])
    counts = counts.reindex(tested["statement"].unique(), columns=VERDICTS, fill_value=0)
    decided = (counts["replicates"] + counts["contradicted"]).nlargest(_MOST_CLAIMS)
    shown = counts[counts.index.isin(decided.index)]
    caption = f"{wording.out_of(len(counts), n_claims)} published claims could be tested"
    if len(shown) < len(counts):
        caption += f"; these {len(shown)} were most often decided"
    each = "model and task" if tested["task"].nunique() > 1 else "model"
    caption += f". Each {each} counts once."
    return Scores(list(zip(shown.index, shown.to_numpy().tolist(), strict=True)), caption)
