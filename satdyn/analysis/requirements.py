"""How much data an analysis needs, and the wording of the gap where a model has less."""

import shlex
from dataclasses import dataclass

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis.contract import Corpus, Gap

# A class with less than this share of the traces is what a model lacks.
_RARE = 0.15


@dataclass(frozen=True)
class Requirement:
    """The fewest problems that will do: with a wrong trace, with a correct one, and in all."""

    # What needs them, such as "a learned filter".
    purpose: str
    per_class: int = stats.MIN_PROBLEMS
    total: int = 0

    def met(self, wrong: np.ndarray | pd.Series, groups: np.ndarray | pd.Series) -> bool:
        wrong, groups = np.asarray(wrong, dtype=bool), np.asarray(groups)
        fewest = stats.fewest_groups(groups, wrong)
        return fewest >= self.per_class and len(pd.unique(groups)) >= self.total

    def __str__(self) -> str:
        n = self.per_class
        problems = f"{self.total} problems, {n}" if self.total else f"{n} problems"
        return f"{self.purpose} needs {problems} with a wrong trace and {n} with a correct one"


def has_both(traces: pd.DataFrame) -> bool:
    """The usual requirement: enough problems have a wrong trace, and enough a correct one."""
    return Requirement("a figure").met(traces["wrong"], traces["group"])


def gap(
    corpus: Corpus,
    analysis: str,
    model: str,
    lacks: str,
    keys: str,
    traces: str = "such traces",
    *,
    needs: Requirement | str = "",
) -> Gap:
    """A gap that more traces fill: run with `keys`, or ingest `traces` for an ingested model."""
    if corpus.setups.get(model):
        remedy = f"Repeat its `python -m satdyn.run` command with {keys}."
    else:
        remedy = f"Add {traces} with `python -m satdyn.ingest input=FILE`."
    return Gap(analysis, model, f"{lacks}: {needs}" if needs else lacks, remedy)


def likeliest_cause(usable: pd.DataFrame, n_answered: int, problems: str) -> tuple[str, str]:
    """The `lacks` and `keys` of a gap, for a model with too few wrong and correct traces.

    `usable` are those of its `n_answered` traces that show the reasoning which the analysis reads.
    The words hold no count, so that the report can group the models that lack the same.
    """
    more = "more `problems=`"
    on = "" if problems == "problems" else f" on {problems}"
    if not n_answered:
        keys = f"{more}, and a higher `sampling.max_tokens` if its rollouts are cut"
        return f"finished answers{on}", keys
    if len(usable) < n_answered / 2:
        keys = "a prompt that asks for the reasoning first, in `task.templates=`"
        return f"traces{on} that show their reasoning before the verdict", keys
    # A handful of traces says nothing of whether the level is right.
    wrong = usable["wrong"].mean() if len(usable) >= stats.MIN_PROBLEMS else np.nan
    if wrong < _RARE:
        return f"wrong traces{on}", f"a harder `level=`, or {more}"
    if wrong > 1 - _RARE:
        return f"correct traces{on}", f"an easier `level=`, or {more}"
    return f"traces on more {problems}", f"{more} and `samples=`"


def select(model: str) -> str:
    """The key that picks a model's rollouts, in the command of a remedy."""
    return f"select={shlex.quote(model)}"
