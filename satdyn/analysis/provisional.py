"""Which rows of a result rest on the rollouts of an unfinished run."""

import numpy as np
import pandas as pd

from satdyn.analysis.contract import MODEL_COLUMNS, Findings

# By the rollouts' column: the columns in which a result's row can name one of its values.
_NAMED_IN = {
    "model": MODEL_COLUMNS,
    "stratum": ("level",),
    "condition": ("condition", "first", "second"),
}


def mark(findings: Findings, rollouts: pd.DataFrame, *, by_cell: bool = False) -> Findings:
    """Add `provisional` to the results that were made from these rollouts.

    With `by_cell`, a row that names a level or condition rests on that one alone.
    """
    keys = list(_NAMED_IN) if by_cell else ["model"]
    cells = rollouts.loc[rollouts["provisional"], keys].drop_duplicates()
    for name, frame in findings.results.items():
        touched = np.ones((len(frame), len(cells)), dtype=bool)
        for key in keys if len(cells) else ():
            named = frame[[column for column in _NAMED_IN[key] if column in frame]].astype("str")
            # A row that names none of them rests on them all.
            is_pooled = ~named.isin(set(rollouts[key].astype("str"))).any(axis=1)
            if key == "model" and len(named.columns):
                is_pooled = named.isna().all(axis=1)
            values = cells[key].astype("str")
            rests_on = {v: is_pooled | (named == v).any(axis=1) for v in values.unique()}
            touched &= np.column_stack([rests_on[value] for value in values])
        findings.results[name] = frame.assign(provisional=touched.any(axis=1))
    return findings
