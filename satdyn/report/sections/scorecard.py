"""Which published claims hold for each model."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from satdyn.analysis.scorecard.claims import CONTRADICTED, NOT_SHOWN, NOT_TESTED, REPLICATES
from satdyn.report import wording
from satdyn.report.contract import Analysed, Block, Headline, Section, Table
from satdyn.report.findings import scores
from satdyn.report.tables import Headings, cell, table, where

_FORMS = {"problem": "within a problem", "level": "within a level", "pooled": "over all traces"}
_FIGURE = ("value", "low", "high")
_METHOD = (
    "Each claim is tested on one model's own traces, in the strictest form that they allow. The "
    "intervals have Bonferroni's correction over that model's tested claims, so they are wider "
    "than those of the other sections. A claim replicates where its interval lies on the paper's "
    "side of no effect, and is contradicted on the other side; the size need not match. “Not "
    "shown” is no evidence against a claim."
)
# What a claim does not show, even where it replicates. By a part of its name, or its result.
_LIMITS = {
    "over_cutoff": (
        "A hard cutoff scores 0 on each problem whose traces it drops, so even a policy that keeps "
        "everything can beat it. The section on filters compares the policy with chance."
    ),
    "intervention": (
        "An arm can correct wrong answers just by pushing every answer one way. The section on "
        "interventions also counts the right answers that it breaks."
    ),
}

Row = Mapping[str, Any]


def build(analysed: Analysed) -> Section | None:
    rows = analysed.results.get("scorecard")
    if rows is None or rows.empty:
        return None
    question = "Which of the papers' claims hold here?"
    return Section.of("scorecard", question, _parts(rows), "scorecard")


def _counts(rows: pd.DataFrame) -> Table:
    counts = scores.count(rows, "name").rename(columns=lambda v: wording.words(v).capitalize())
    frame = counts.rename_axis(index="Claim", columns=None).reset_index()
    return Table(frame, "The claims that were tested, and how many models have each verdict.")


def _figure(row: Row) -> str:
    """Our value, with its interval or its p."""
    if pd.notna(row["p"]):
        return f"{wording.number(row['value'], 1)} ({wording.p_phrase(row['p'])})"
    if row["unit"] == "number":
        return wording.interval(row, _FIGURE, 2 if row["no_effect"] else None)
    write = wording.share_interval if row["unit"] == "share" else wording.points_interval
    return write(row, _FIGURE)


def _paper_figure(row: Row) -> str:
    """The paper's value on our scale, and how it reports it."""
    value = row["paper_value"]
    if pd.isna(value) or pd.notna(row["p"]) or (row["unit"] == "number" and row["no_effect"]):
        return str(row["paper_figure"])
    scaled = {
        "number": wording.number(value, 0 if abs(value) >= 100 else 2),
        "share": wording.share(value),
        "points": f"{wording.points(value)} points",
    }
    return f"{scaled[row['unit']]}: {row['paper_figure']}"


def _parts(rows: pd.DataFrame) -> Iterator[Block]:
    models = list(rows["model"].unique())
    tested = rows[rows["verdict"] != NOT_TESTED]
    yield Headline(_headline(rows, tested))
    if len(tested):
        yield from (_counts(rows), _METHOD) if models[1:] else (_METHOD,)
    for model, own in tested.groupby("model", sort=False):
        yield _tested(own, str(model), folded=len(models) > 1)
    holding = where(rows, verdict=REPLICATES)
    for key, limit in _LIMITS.items():
        if (holding["claim"].str.contains(key) | (holding["result"] == key)).any():
            yield limit
    if len(tested) < len(rows):
        yield _untested(where(rows, verdict=NOT_TESTED), len(models))


def _headline(rows: pd.DataFrame, tested: pd.DataFrame) -> str:
    n_claims, n_models = rows["claim"].nunique(), rows["model"].nunique()
    if tested.empty:
        return f"None of the {n_claims} published claims can be tested on these rollouts yet."
    n = {verdict: int((tested["verdict"] == verdict).sum()) for verdict in scores.VERDICTS}
    counts = (
        f"{n[REPLICATES]} {'replicates' if n[REPLICATES] == 1 else 'replicate'}, "
        f"{n[CONTRADICTED]} {'is' if n[CONTRADICTED] == 1 else 'are'} contradicted and "
        f"{n[NOT_SHOWN]} {'is' if n[NOT_SHOWN] == 1 else 'are'} not shown"
    )
    scope = f"{tested['claim'].nunique()} of {n_claims} published claims can be tested"
    if n_models == 1:
        return f"For {rows['model'].iloc[0]}, {scope}: {counts}."
    n_tested = wording.count(tested["model"].nunique(), "model")
    return f"Here {scope}, in {wording.count(len(tested), 'test')} on {n_tested}: {counts}."


def _source(row: Row) -> str:
    return f"{row['paper'].removeprefix('The ')}, {row['place']}"


def _tested(rows: pd.DataFrame, model: str, folded: bool) -> Table:
    headings: Headings = {
        "Claim": "statement",
        "Source": _source,
        "In the paper": _paper_figure,
        "Here": _figure,
        "Compared": lambda row: f"{_FORMS[row['form']]}, on {row['n_problems']:,} problems",
        "Verdict": cell(wording.words, "verdict"),
    }
    caption = (
        f"The {wording.count(len(rows), 'claim')} tested on {model}, with "
        f"{wording.share(rows['confidence'].iloc[0], 2)} intervals."
    )
    if len(scorers := rows["scorer"].dropna()):
        caption += f" Backtracks are those of the {scorers.iloc[0]} scorer."
    return table(rows, headings, caption, folded=folded)


def _untested(rows: pd.DataFrame, n_models: int) -> Table:
    """One row for the claims and models that lack the same."""
    lacking = rows.groupby(["needs", "model"], sort=False)["name"].agg("; ".join).reset_index()
    grouped = lacking.groupby(["name", "needs"], sort=False)["model"].agg(wording.listed)
    headings: Headings = {
        "Claims": "name",
        "Models": "model" if n_models > 1 else None,
        "What would test them": lambda row: row["needs"].replace("`", ""),
    }
    return table(grouped.reset_index(), headings, "The claims that were not tested.", folded=True)
