"""The chance that each analysis will have its data, from simulated ends of the run."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import requirements
from satdyn.analysis.bursts import suite as bursts
from satdyn.analysis.early_warning import scoring
from satdyn.analysis.early_warning import suite as early_warning
from satdyn.analysis.planning.cells import matched
from satdyn.analysis.roles import diagnosis
from satdyn.tasks.contract import Family, Outcome

# All that the minimums ask of a rollout. Rollouts that agree in these are of one kind.
KIND = ["outcome", "denies", "has_dynamics", "hidden_reasoning"]
# A small pilot may lack these, so each counts as half a problem more (Jeffreys' prior).
_UNSEEN = (Outcome.CORRECT, Outcome.WRONG)
_DRAWS = 100
# The correlation of one problem's rollouts, where the pilot has no repeats to show it.
_CORRELATION = 0.5

Columns = dict[str, np.ndarray]


class Need(NamedTuple):
    # The result that it is for.
    result: str
    minimum: str
    met: Callable[[Columns], bool]


def chances(
    rollouts: pd.DataFrame, family: Family, has_roles: bool, seed: int
) -> list[tuple[Need, float]]:
    """`rollouts` are all that one model will have, with no `outcome` where it is not known yet."""
    rollouts = rollouts.reset_index(drop=True)
    known = rollouts["outcome"].notna()
    rollouts["kind"] = rollouts[known].groupby(KIND, dropna=False).ngroup()
    kinds = rollouts[known].drop_duplicates("kind").sort_values("kind")
    usual = kinds[kinds["kind"] == rollouts["kind"].mode()[0]]
    kinds = pd.concat([kinds, *(usual.assign(outcome=x.value, denies=False) for x in _UNSEEN)])
    of_kind = _of_kind(kinds)
    fixed = _of_problem(rollouts, family, seed)
    needs = list(_needs(family, has_roles))
    met = [
        [need.met(fixed | {name: x[kind] for name, x in of_kind.items()}) for need in needs]
        for kind in _draws(rollouts, len(kinds), stats.rng_for(seed, "needs"))
    ]
    return list(zip(needs, map(float, np.mean(met, axis=0)), strict=True))


def _of_kind(kinds: pd.DataFrame) -> Columns:
    return {
        "correct": (kinds["outcome"] == Outcome.CORRECT.value).to_numpy(),
        "wrong": (kinds["outcome"] == Outcome.WRONG.value).to_numpy(),
        "denies": kinds["denies"].to_numpy(dtype=bool),
        "has_dynamics": kinds["has_dynamics"].to_numpy(dtype=bool),
        "hidden": kinds["hidden_reasoning"].to_numpy(dtype=bool),
    }


def _of_problem(rollouts: pd.DataFrame, family: Family, seed: int) -> Columns:
    group, names = pd.factorize(rollouts["group"])
    parts = np.array([early_warning.part_of(name, seed) for name in names])[group]
    unsolvable = [family.decision.unsolvable] if family.decision else []
    prompts = rollouts.groupby(["problem_id", "condition"])
    repeated = (prompts.size() > 1).groupby("condition").mean()
    return {
        "group": group,
        "prompt": prompts.ngroup().to_numpy(),
        # The share of its condition's problems that have several samples.
        "repeated": rollouts["condition"].map(repeated).to_numpy(dtype=float),
        "unsolvable": rollouts["label"].isin(unsolvable).to_numpy(),
        "fit": parts == "fit",
        "held_out": parts == "held_out",
    }


def _draws(rollouts: pd.DataFrame, n_kinds: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Every rollout's kind, the unknown ones drawn from a Dirichlet-multinomial.

    A cell's rates are drawn from what its pilot makes likely. A problem's rates scatter around
    them, and follow what it has shown already.
    """
    known = rollouts["kind"].notna()
    kind = rollouts["kind"].fillna(0).to_numpy(dtype=int, copy=True)
    if known.all():
        yield kind
        return
    problem = stats.codes(rollouts["problem_id"])
    seen = np.zeros((problem.max() + 1, n_kinds))
    np.add.at(seen, (problem[known], kind[known]), 1)
    cells = [
        (rows.index, *np.unique(problem[rows.index], return_inverse=True), *_rates(alike, n_kinds))
        for rows, alike in matched(rollouts[known], rollouts[~known], "label")
    ]
    for _ in range(_DRAWS):
        for rows, problems, of_row, counts, concentration in cells:
            rates = rng.gamma(counts)
            own = rng.gamma(concentration * rates / rates.sum() + seen[problems]).cumsum(axis=1)
            chosen = rng.random((len(rows), 1)) * own[of_row, -1:]
            kind[rows] = (own[of_row] < chosen).sum(axis=1)
        yield kind


def _rates(pilot: pd.DataFrame, n_kinds: int) -> tuple[np.ndarray, float]:
    """The problems of each kind, and the Dirichlet's concentration 1 / ρ − 1."""
    size = pilot.groupby("problem_id")["kind"].transform("size")
    counts = np.bincount(pilot["kind"].astype(int), 1 / size, minlength=n_kinds)
    counts[-len(_UNSEEN) :] = 0.5
    correct = (pilot["outcome"] == Outcome.CORRECT.value).astype(float)
    within, correlation = correct.groupby(pilot["problem_id"]).var(), _CORRELATION
    if within.count() >= stats.MIN_PROBLEMS and correct.var() > 0:
        correlation = float(np.clip(1 - within.mean() / correct.var(), 0.01, 0.9))
    return counts, 1 / correlation - 1


def _needs(family: Family, has_roles: bool) -> Iterator[Need]:
    n, decision = stats.MIN_PROBLEMS, family.decision
    if family.checker is not None:
        yield Need("slips", str(requirements.Requirement("an AUROC of slips")), _slips)
    if has_roles:
        problems = f"{decision.solvable} problems" if decision else "problems"
        minimum = f"{n} {problems} with a wrong and a correct trace under one condition"
        yield Need("pairs", f"a comparison within the model needs {minimum}", _pairs)
        yield Need("early_warning", early_warning.DETECTOR_NEEDS, _early_warning)
    if has_roles and decision:
        minimum = f"of the {decision.unsolvable} problems, {diagnosis.NEEDS}"
        yield Need("unsat_diagnosis", minimum, _diagnosis)
    for result, needs in bursts.NEEDS.items():
        yield Need(result, str(needs), _bursts(needs))
    yield Need(
        "voting", "a vote needs samples=2 or more, on half the problems of a condition", _voting
    )


def _traces(rows: Columns) -> np.ndarray:
    """The answered rollouts that show their reasoning."""
    return (rows["wrong"] | rows["correct"]) & rows["has_dynamics"]


def _has(needs: requirements.Requirement, rows: Columns, used: np.ndarray) -> bool:
    return needs.met(~rows["correct"][used], rows["group"][used])


def _slips(rows: Columns) -> bool:
    return _has(requirements.Requirement(""), rows, _traces(rows))


def _pairs(rows: Columns) -> bool:
    used = _traces(rows) & ~rows["unsolvable"] & ~rows["denies"]
    mixed = stats.in_mixed_strata(rows["prompt"][used], rows["wrong"][used])
    return len(np.unique(rows["group"][used][mixed])) >= stats.MIN_PROBLEMS


def _early_warning(rows: Columns) -> bool:
    fitted = _traces(rows) & rows["fit"]
    return (
        scoring.is_enough(rows["group"][fitted & rows["correct"]])
        and bool(rows["wrong"][fitted].any())
        and _has(early_warning.HELD_OUT, rows, _traces(rows) & rows["held_out"])
    )


def _diagnosis(rows: Columns) -> bool:
    return _has(diagnosis.NEEDS, rows, _traces(rows) & rows["unsolvable"])


def _bursts(needs: requirements.Requirement) -> Callable[[Columns], bool]:
    return lambda rows: _has(needs, rows, ~rows["hidden"])


def _voting(rows: Columns) -> bool:
    return bool(rows["repeated"].max() >= 0.5)
