"""Say which traces an analysis of dynamics could use, and why a model had too few.

`answered` holds the wrong and correct rollouts that the analysis is about, usable or not.
"""

import pandas as pd

from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus, Gap

# A class with less than this share of the traces is what a model lacks.
_RARE = 0.15


def usage(corpus: Corpus, answered: pd.DataFrame) -> pd.DataFrame:
    """For each model, the traces used and those left out for too little visible reasoning."""
    rows = []
    for model in frames.models(corpus):
        own = answered.loc[answered["model"] == model, ["wrong", "group", "has_dynamics"]]
        used = own[own["has_dynamics"]]
        rows.append(
            {"model": model, "n_left_out": len(own) - len(used)} | frames.class_counts(used)
        )
    return frames.table(rows, ("model", "n_wrong", "n_correct", "n_problems", "n_left_out"))


def gap(
    corpus: Corpus,
    analysis: str,
    model: str,
    usable: pd.DataFrame,
    n_answered: int,
    problems: str,
    needs: str,
) -> Gap:
    """The likeliest cause of a shortage, and its remedy.

    It holds no count of this model's, so that a report can name together all that lack the same.
    `usable` are those of its `n_answered` traces that have the reasoning which the analysis reads.
    """
    more = "more `problems=`"
    on = "" if problems == "problems" else f" on {problems}"
    if not n_answered:
        lacks = f"finished answers{on}"
        keys = f"{more}, and a higher `sampling.max_tokens` if its rollouts are cut"
    elif len(usable) < n_answered / 2:
        lacks = f"traces{on} that show their reasoning before the verdict"
        keys = "a prompt that asks for the reasoning first, in `task.templates=`"
    elif usable["wrong"].mean() < _RARE:
        lacks, keys = f"wrong traces{on}", f"a harder `level=`, or {more}"
    elif usable["wrong"].mean() > 1 - _RARE:
        lacks, keys = f"correct traces{on}", f"an easier `level=`, or {more}"
    else:
        lacks, keys = f"traces on more {problems}", f"{more} and `samples=`"
    return Gap(analysis, model, f"{lacks}: {needs}", frames.remedy(corpus, model, keys))
