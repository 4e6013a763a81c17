"""How well a score tells wrong traces from correct ones, and what its flags cost and catch.

`traces` are held-out rows with `wrong`, `group`, `stratum`, `problem_id`, `score` (the highest),
and `length`, the sentences before the answer. A figure that rests on too few problems is left out.
"""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import difficulty, frames
from satdyn.analysis.early_warning.scoring import Scored
from satdyn.analysis.requirements import has_both

RATES = (*frames.with_interval("false_alarm", "flagged", "precision"), "median_lead")
SAME_LENGTH = frames.with_interval("auroc_same_length")
_LENGTH_BANDS = 20


def ranking(traces: pd.DataFrame) -> dict[str, float]:
    """The counts, and the AUROC in each form."""
    row = frames.class_counts(traces)
    if has_both(traces):
        row |= difficulty.aurocs(traces["score"], traces)
    return row


def same_length(traces: pd.DataFrame) -> dict[str, float]:
    """The AUROC among traces of about one length.

    A longer trace has more chances of a high score, so the highest score measures length even
    where the features say nothing.
    """
    wrong, found = traces["wrong"].to_numpy(), stats.Estimate()
    band = np.ceil(traces["length"].rank(pct=True).to_numpy() * _LENGTH_BANDS)
    if has_both(traces[stats.in_mixed_strata(band, wrong)]):
        found = stats.auroc(traces["score"], wrong, traces["group"], strata=band)
    return found.prefixed("auroc_same_length")


def with_leads(traces: pd.DataFrame, scored: Scored, threshold: float | None) -> pd.DataFrame:
    """Adds `lead`: the sentences from the first flag to the answer, NaN where there is no flag."""
    if threshold is None:
        return traces
    return traces.assign(lead=traces["length"] - scored.first_above(threshold)[traces.index])


def rates(traces: pd.DataFrame) -> dict[str, float]:
    """The columns `RATES`; none where `with_leads` had no threshold."""
    if "lead" not in traces:
        return {}
    flagged, wrong = traces["lead"].notna().to_numpy(), traces["wrong"].to_numpy()
    groups = traces["group"].to_numpy()
    row: dict[str, float] = {}
    for name, hits, among in (
        ("false_alarm", flagged, ~wrong),
        ("flagged", flagged, wrong),
        ("precision", wrong, flagged),
    ):
        if len(np.unique(groups[among])) >= (1 if name == "precision" else stats.MIN_PROBLEMS):
            row |= stats.share(hits[among], groups[among]).prefixed(name)
    if "flagged" in row and (flagged & wrong).any():
        row["median_lead"] = float(traces["lead"][flagged & wrong].median())
    return row


def by_position(
    traces: pd.DataFrame, scored: Scored, positions: Mapping[float, int]
) -> Iterator[tuple[float, dict[str, float]]]:
    """`ranking` by the score at each position, among the traces that have one there."""
    for position, reference_row in positions.items():
        here = (scored.checks.position == reference_row) & ~np.isnan(scored.scores)
        scores = pd.Series(scored.scores[here], index=scored.checks.trace[here], name="score")
        reached = traces.join(scores, how="inner")
        if has_both(reached):
            yield position, ranking(reached)
