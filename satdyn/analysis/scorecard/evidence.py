"""What a measure is given and returns: `measure(evidence, model, **of) -> Test`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import difficulty, requirements
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.policies import cases
from satdyn.analysis.roles import diagnosis, pairs
from satdyn.analysis.roles.sequences import Sequences
from satdyn.study.tables.readability import untagged_models
from satdyn.tasks.contract import Decision
from satdyn.traces.roles.tagger import Tagger


class Test(NamedTuple):
    # The result that shows more of it.
    result: str
    # A suffix of `difficulty.FORMS`.
    form: str
    n_problems: int
    # Called once the level is known, which depends on how many claims can be tested.
    estimate: Callable[[], stats.Estimate]
    # For a figure that has no interval: the p of its test.
    p: float = np.nan
    scorer: str | None = None


class Untestable(Exception):
    """Its message says what would test the claim."""

    @classmethod
    def of(cls, gap: Gap) -> "Untestable":
        return cls(f"It lacks {gap.lacks}. {gap.remedy}")


@dataclass
class Evidence:
    """One task's data, with the parts that several claims share worked out once."""

    corpus: Corpus
    options: Options
    findings: Findings

    def lacks(self, model: str, what: str, keys: str, needs: object = "") -> Untestable:
        gap = requirements.gap(self.corpus, "scorecard", model, what, keys, needs=str(needs))
        return Untestable.of(gap)

    def gap_in(self, analysis: str, model: str) -> Untestable | None:
        """What another analysis found the model to lack."""
        gaps = (g for g in self.findings.gaps if (g.analysis, g.model) == (analysis, model))
        return next(map(Untestable.of, gaps), None)

    def tagger(self, trusted_on: str | None = None) -> Tagger:
        if self.corpus.tagger is None:
            raise Untestable("It needs a task whose sentences have roles.")
        if trusted_on in self._untagged:
            raise Untestable(
                "It needs roles, and the rules cannot read over a fifth of the traces. Write rules "
                "for them, and analyze with `tagger=FILE`."
            )
        return self.corpus.tagger

    def decision(self) -> Decision:
        if self.corpus.family.decision is None:
            raise Untestable("It needs a task that asks whether a solution exists.")
        return self.corpus.family.decision

    def originals(self, model: str, label: str | None = None) -> pd.DataFrame:
        rollouts = self.corpus.originals
        own = rollouts["model"] == model
        columns = ["problem_id", "group", "stratum", "label", "condition", "base_condition"]
        chosen = own if label is None else own & (rollouts["label"] == label)
        return rollouts.loc[chosen, [*columns, "outcome", "wrong_sat"]]

    @cached_property
    def _untagged(self) -> set[str]:
        return untagged_models(self.corpus.rollouts)

    @cached_property
    def like_answers(self) -> pd.DataFrame:
        answered, denies = pairs.answers(self.corpus)
        return answered[~denies]

    @cached_property
    def unsolvable(self) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
        """The traces of the diagnosis, and its versions of their features."""
        tagger, decision = self.tagger(), self.decision()
        answered = diagnosis.answers(self.corpus, decision)
        traces = answered[answered["has_dynamics"]].reset_index(drop=True)
        sequences = Sequences.of(self.corpus, tagger, traces["rollout_id"])
        return traces, diagnosis.versions_of(traces, sequences, tagger, decision)

    @cached_property
    def reruns(self) -> pd.DataFrame:
        """The reruns of wrong answers, with the `base_arm` of each."""
        found, reruns = cases.pair(self.corpus), cases.first_reruns(self.corpus)
        bases = reruns.drop_duplicates("arm").set_index("arm")["base_condition"]
        return found.assign(base_arm=found["arm"].map(bases))[found["to_correct"]]


def strictest(result: str, name: str, row: Callable[[], dict], traces: pd.DataFrame) -> Test:
    """The test of `auroc` or `delta`, in the strictest form that the `row` of `traces` has."""
    suffix = difficulty.strictest(row(), name).suffix

    def estimate() -> stats.Estimate:
        return stats.Estimate(*difficulty.form(row(), name, suffix)[1:])

    return Test(result, suffix, problems_behind(suffix, traces), estimate)


def contrast(result: str, values: np.ndarray, traces: pd.DataFrame) -> Test | None:
    """Wrong minus correct, among the traces that have a value. None where too few do."""
    known = np.isfinite(values)
    column, traces = values[known, None], traces[known]
    if not requirements.has_both(traces):
        return None

    def row() -> dict[str, float]:
        return {name: found[0] for name, found in difficulty.contrasts(column, traces).items()}

    return strictest(result, "delta", row, traces)


def problems_behind(form: str, traces: pd.DataFrame) -> int:
    """The problems, twins as one, that a form compares."""
    within = {difficulty.WITHIN: "problem_id", difficulty.SAME_LEVEL: "stratum"}.get(form)
    if within:
        traces = traces[stats.in_mixed_strata(traces[within], traces["wrong"].to_numpy())]
    return int(traces["group"].nunique())
