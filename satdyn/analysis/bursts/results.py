"""The columns of each result, which it has even when it has no rows."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import difficulty, frames

# Some rows of a result: for each column an array, or one value that they share.
Rows = dict[str, Any]

_KEYS = "model scorer population"
_CONTRAST = " ".join(("statistic", "n_correct", "n_wrong", *difficulty.CONTRAST))
_COLUMNS = {
    "burst_scorers": """model scorer used n_traces n_hidden n_unscored n_unreadable n_segments
        n_missing""",
    "burst_corpus": f"""{_KEYS} n_questions n_traces traces_per_question n_wrong n_cut accuracy low
        high mean_words median_words median_segments median_words_correct median_words_wrong
        k2_20_correct k2_20_wrong k2_50_correct k2_50_wrong""",
    "burst_scores": f"{_KEYS} class bucket n_segments share",
    "burst_timing": f"""{_KEYS} threshold class n n_with_event event_rate low high
        median_first_depth first_depth_q1 first_depth_q3""",
    "burst_profiles": f"""{_KEYS} threshold class bin n_segments n_events probability low high
        burst_starts starts_low starts_high""",
    "burst_statistics": f"{_KEYS} threshold gap {_CONTRAST}",
    "burst_timing_contrasts": f"{_KEYS} threshold {_CONTRAST}",
    "burst_tests": f"""{_KEYS} depth threshold n_questions n_traces lr df p_lr p p_holm p_same_level
        p_holm_same_level p_within p_holm_within""",
    "filters": f"""{_KEYS} filter depth n_questions n_traces n_scored n_dropped
        accuracy_per_question low high accuracy_pooled accuracy_random accuracy_random_within gain
        gain_low gain_high p p_holm drop words_saved {" ".join(difficulty.AUROCS)}
        within_low within_high {" ".join(frames.with_interval("gain_within", "over_cutoff"))}""",
    "filter_curves": f"""{_KEYS} filter depth drop accuracy_per_question accuracy_pooled
        pooled_low pooled_high accuracy_random words_saved""",
}
RESULTS = {name: tuple(columns.split()) for name, columns in _COLUMNS.items()}
_TEXT = ("model", "scorer", "population", "class", "statistic", "filter")


def with_holm(rows: list[Rows], form: str = "") -> list[Rows]:
    """`form` is the suffix of a form of `p`."""
    adjusted = stats.holm([row[f"p{form}"] for row in rows])
    return [row | {f"p_holm{form}": p} for row, p in zip(rows, adjusted, strict=True)]


def frame(name: str, parts: Iterable[Rows]) -> pd.DataFrame:
    """The result `name`. A column that a part leaves out is missing there."""
    sized = [(part, np.broadcast(*part.values()).size) for part in parts]
    columns = {}
    for column in RESULTS[name]:
        pieces = [np.full(n, part.get(column, np.nan)) for part, n in sized]
        columns[column] = np.concatenate(pieces) if pieces else np.empty(0)
    types = dict.fromkeys(_TEXT, "str") | {"depth": "Int64", "used": "bool"}
    typed = {k: pd.Series(columns[k]).astype(v) for k, v in types.items() if k in columns}
    return pd.DataFrame(columns | typed)
