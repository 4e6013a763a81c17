"""How the branches of a trace end: by where they leave it, and by what was inserted there.

A case is one parent at one place under one insert, with its samples averaged. Parents were picked
by their outcome, so a branch is compared only with other branches of its parent, never with the
parent itself.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from satdyn import stats
from satdyn.analysis import frames, requirements
from satdyn.analysis.contract import Corpus, Findings, Gap, Options
from satdyn.analysis.frames import Row
from satdyn.analysis.policies.cases import CORRECT
from satdyn.study.records import FIRST_SLIP, VERDICT
from satdyn.tasks.contract import Origin, Outcome
from satdyn.tasks.inserts import DOUBT, FEEDBACK, NONE

# An ingested parent may have been continued by several models. A monitored one may have been
# stopped or inserted into, or else repeats an original. None of these are pooled.
_SOURCE = ["model", "continued_by", "monitor"]
_PARENTS = [*_SOURCE, "label", "parent_outcome"]
_PLACE = ["parent_id", "at", "branch_at"]
_COLUMNS = (
    *("model", "label", "parent_outcome", "at", "insert", "n", "n_parents", "n_problems"),
    *("accuracy", "low", "high", "claims_unsat", "unfinished", "n_paired"),
    *frames.with_interval("gain"),
    *("p", "p_holm", *frames.with_interval("since_start"), "tokens", "continued_by", "monitor"),
)
_INSERT_COLUMNS = (
    *("model", "label", "parent_outcome", "insert", "versus", "n_paired", "n_problems"),
    *("accuracy", "versus_accuracy", *frames.with_interval("gain", "more_unsat")),
    *("tokens", "versus_tokens", "continued_by", "monitor"),
)


def analyse(corpus: Corpus, options: Options) -> Findings:
    places: list[Row] = []
    inserts: list[Row] = []
    if len(corpus.of_origin(Origin.BRANCH)):
        for key, branches in frames.cells(_branches(corpus), *_PARENTS):
            by = [*_PLACE, "insert", "group"]
            cases = branches.groupby(by)[["right", "unsat", "tokens"]].mean(skipna=False)
            places += [key | row for row in _by_place(branches, cases.reset_index())]
            inserts += [key | row for row in _by_insert(cases.reset_index())]
    result = frames.table(places, _COLUMNS)
    # The report names the steepest of a model's steps, so those are corrected together.
    is_step = (result["insert"] == NONE) & result["p"].notna()
    for _, steps in frames.cells(result[is_step], *_SOURCE):
        result.loc[steps.index, "p_holm"] = stats.holm(steps["p"])
    by_insert = frames.table(inserts, _INSERT_COLUMNS)
    return Findings(
        results={"branches": result, "branch_inserts": by_insert},
        gaps=list(_gaps(corpus, result, by_insert)),
    )


def in_order(places: pd.Series) -> list[str]:
    """The shares from the smallest, and then the named places."""
    named = [at for at in (FIRST_SLIP, VERDICT) if at in set(places)]
    return [*shares(places), *named]


def shares(places: pd.Series) -> list[str]:
    return sorted(set(places) - {FIRST_SLIP, VERDICT}, key=float)


def _branches(corpus: Corpus) -> pd.DataFrame:
    rows, decision = corpus.of_origin(Origin.BRANCH), corpus.family.decision
    parents = corpus.rollouts.set_index("rollout_id")
    return rows[["model", "label", "group", "insert", *_PLACE]].assign(
        continued_by=rows["rerun_model"],
        monitor=rows["parent_id"].map(parents["monitor"]),
        parent_outcome=rows["parent_id"].map(parents["outcome"]),
        right=(rows["outcome"] == CORRECT).astype(float),
        unsat=(frames.claims(rows) == decision.unsolvable).astype(float) if decision else np.nan,
        unfinished=rows["outcome"] == Outcome.TRUNCATED.value,
        tokens=rows["n_tokens"],
    )


def _by_place(branches: pd.DataFrame, cases: pd.DataFrame) -> Iterator[Row]:
    plain = cases[cases["insert"] == NONE]
    for at in in_order(branches["at"]):
        for key, rows in frames.cells(branches[branches["at"] == at], "insert"):
            own = cases[(cases["at"] == at) & (cases["insert"] == key["insert"])]
            row = key | {
                "at": at,
                "n": len(rows),
                "n_parents": rows["parent_id"].nunique(),
                "n_problems": rows["group"].nunique(),
                **stats.share(rows["right"], rows["group"]).named("accuracy"),
                "claims_unsat": rows["unsat"].mean(),
                "unfinished": rows["unfinished"].mean(),
                "tokens": rows["tokens"].mean(skipna=False),
            }
            if key["insert"] != NONE:
                yield row | _gain(_paired(own, plain, _PLACE))
                continue
            first = plain[plain["at"].isin(shares(plain["at"])[:1]) & (plain["at"] != at)]
            since_start = _difference(_paired(own, first, ["parent_id"]), "right")
            yield row | _gain(_with_place_before(own, plain)) | since_start.prefixed("since_start")


def _with_place_before(own: pd.DataFrame, plain: pd.DataFrame) -> pd.DataFrame:
    """Before a share comes the next smaller one; before a named place, the parent's nearest cut."""
    at, order = own["at"].iloc[0], shares(plain["at"])
    if at in order:
        before = order[: order.index(at)][-1:]
        return _paired(own, plain[plain["at"].isin(before)], ["parent_id"])
    pairs = _paired(own, plain, ["parent_id"])
    pairs = pairs[pairs["branch_at_versus"] < pairs["branch_at"]]
    return pairs.sort_values("branch_at_versus", kind="stable").groupby(_PLACE).tail(1)


def _by_insert(cases: pd.DataFrame) -> Iterator[Row]:
    """Each insert against the controls, over all the places that both have."""
    arms = {key["insert"]: rows for key, rows in frames.cells(cases, "insert")}
    for insert, own in arms.items():
        for versus in (NONE, DOUBT):
            if versus not in arms or insert in (NONE, versus):
                continue
            if len(pairs := _paired(own, arms[versus], _PLACE)):
                yield {
                    "insert": insert,
                    "versus": versus,
                    "n_paired": len(pairs),
                    "n_problems": pairs["group"].nunique(),
                    "accuracy": pairs["right"].mean(),
                    "versus_accuracy": pairs["right_versus"].mean(),
                    **_difference(pairs, "right").prefixed("gain"),
                    **_difference(pairs, "unsat").prefixed("more_unsat"),
                    "tokens": pairs["tokens"].mean(skipna=False),
                    "versus_tokens": pairs["tokens_versus"].mean(skipna=False),
                }


def _paired(own: pd.DataFrame, others: pd.DataFrame, on: list[str]) -> pd.DataFrame:
    return own.merge(others, on=on, suffixes=("", "_versus"))


def _difference(pairs: pd.DataFrame, column: str) -> stats.Estimate:
    differences = pairs[column] - pairs[f"{column}_versus"]
    return stats.mean_interval(differences, pairs["group"], stats.DIFFERENCE_OF_SHARES)


def _gain(pairs: pd.DataFrame) -> Row:
    """`p` is the exact sign test on each problem's net gain."""
    if pairs.empty:
        return {"n_paired": 0}
    net = (pairs["right"] - pairs["right_versus"]).groupby(pairs["group"]).sum().round(9)
    p = stats.sign_test(int((net > 0).sum()), int((net < 0).sum()))
    return {"n_paired": len(pairs), "p": p} | _difference(pairs, "right").prefixed("gain")


def _gaps(corpus: Corpus, result: pd.DataFrame, by_insert: pd.DataFrame) -> Iterator[Gap]:
    if result.empty:
        yield Gap("branches", None, "branches", "Run `python -m satdyn.branch model=MODEL`.")
    for model, rows in result.groupby("model", sort=False):
        command = f"python -m satdyn.branch model=MODEL {requirements.select(model)}"
        plain = rows[(rows["insert"] == NONE) & rows["monitor"].isna()]
        for outcome, parents in ((Outcome.WRONG.value, "wrong"), (CORRECT, "right")):
            if len(shares(plain.loc[plain["parent_outcome"] == outcome, "at"])) < 2:
                lacks = f"branches with no insert at two or more shares of {parents} traces"
                yield Gap("branches", model, lacks, f"Run `{command}`.")
        compared = by_insert[(by_insert["model"] == model) & (by_insert["versus"] == DOUBT)]
        if corpus.family.checker and FEEDBACK not in set(compared["insert"]):
            keys = f"at={FIRST_SLIP} insert=[{NONE},{DOUBT},{FEEDBACK}]"
            lacks = "branches with feedback and with doubt at the same places"
            yield Gap("branches", model, lacks, f"Run `{command} {keys}`.")
