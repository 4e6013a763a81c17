"""How often each model is right, how it fails, and where its frontier lies."""

from collections.abc import Iterator

import pandas as pd

from satdyn.analysis import agreement, frames
from satdyn.analysis.contract import Corpus
from satdyn.analysis.outcomes import FRONTIER, TALLY, limits_reached, tally
from satdyn.report import charts, levels, style, tables, wording
from satdyn.report.charts import Mark
from satdyn.report.contract import Analysed, Block, Finding, Headline, Plot, Section, Table, Weight
from satdyn.report.findings import ranking
from satdyn.report.tables import table
from satdyn.report.wording import ACCURACY

# With more levels than this, a cell has no room for its count.
_MOST_COUNTED = 6
_MOST_LABELS = 4
_OPEN_ROWS = 20
_BAND = f"{FRONTIER[0]:.0%} to {FRONTIER[1]:.0%}"
_LIMITS = {
    "sampling.max_tokens": "The token limit",
    "model.context": "The end of the context",
    "": "A length limit that the study does not record, such as a host's own,",
}
_OUTLINES = {
    "frontier": Mark("frontier", style.INK),
    "budget_limited": Mark("budget limited", style.ORANGE),
}
_REGIMES: tables.Headings = {
    "Model": "model",
    "Level": "level",
    "Rollouts": "n",
    "Accuracy": tables.share_interval(ACCURACY),
    "If every cut rollout were right": tables.share("accuracy_if_uncut"),
    "Regime": tables.cell(wording.words, "regime"),
    "Whole interval in it": lambda row: "yes" if row["settled"] else "no",
}


def build(analysed: Analysed) -> Section | None:
    if analysed.corpus.originals.empty:
        return None
    question = "How often is each model right, and where is its frontier?"
    return Section.of("outcomes", question, _parts(analysed), "outcomes", "frontier")


def _parts(analysed: Analysed) -> Iterator[Block]:
    corpus = analysed.corpus
    frontier, by_level = analysed.results["frontier"], analysed.results["outcomes"]
    totals = _tallies(analysed, "model")
    yield from _findings(corpus, totals)
    yield Headline(_headline(corpus, totals))
    if len(frontier):
        yield Headline(_frontier(corpus, frontier))
    # With one level, the figure of outcomes shows the same.
    if frontier["level"].nunique() > 1:
        yield from _frontier_plots(analysed, frontier)
    if "agreement" in analysed.results:
        yield " ".join(agreement.lines(analysed.results["agreement"]))
    yield _outcome_plot(_tallies(analysed, "model", "label"))
    rows = _tallies(analysed, "model", "label", "condition")
    yield _outcome_table(corpus, rows, _outcome_caption(corpus.originals), len(rows) > _OPEN_ROWS)
    if len(by_level) > len(rows):
        yield _outcome_table(corpus, by_level, "The same for each level.", folded=True)
    if len(frontier):
        caption = f"Each level's regime, from accuracy{_on(corpus)}."
        yield table(frontier, _REGIMES, caption, folded=True)


def _outcome_caption(rollouts: pd.DataFrame) -> str:
    caption = "Accuracy is over all rollouts."
    if rollouts["cut"].any():
        caption += " Those cut by a length limit count as failures, so read the two together."
    if unknown := rollouts["finish_reason"].isna().sum():
        caption += (
            f" With no finish reason for {wording.count(unknown, 'rollout')}, one that breaks off "
            "in mid-sentence counts as unfinished, whatever stopped it."
        )
    elif not rollouts["cut"].any():
        caption += " No length limit cut any."
    return caption


def _tallies(analysed: Analysed, *by: str) -> pd.DataFrame:
    rows = (key | tally(cell) for key, cell in frames.cells(analysed.corpus.originals, *by))
    return analysed.mark_unfinished(frames.table(rows, (*by, *TALLY)))


def _findings(corpus: Corpus, totals: pd.DataFrame) -> Iterator[Finding]:
    text = _accuracy(corpus, totals, brief=True)
    if cut := totals["cut"].sum():
        text += f" A length limit cut {wording.out_of(cut, totals['n'].sum())} rollouts."
    yield Finding(text, Weight.ESSENTIAL)
    if claims := _wrong_claims(corpus, totals):
        yield Finding(claims, Weight.MINOR)


def _headline(corpus: Corpus, totals: pd.DataFrame) -> str:
    text = _accuracy(corpus, totals, brief=False)
    for limit, cut in limits_reached(corpus).fillna("").value_counts().items():
        text += f" {_LIMITS[limit]} cut {wording.out_of(cut, totals['n'].sum())} rollouts."
    return f"{text} {_wrong_claims(corpus, totals)}".rstrip()


def _wrong_claims(corpus: Corpus, totals: pd.DataFrame) -> str:
    decision, wrong = corpus.family.decision, totals["wrong_sat"].sum()
    if decision is None or not wrong:
        return ""
    n = (corpus.originals["label"] == decision.unsolvable).sum()
    return (
        f"On {decision.unsolvable} problems, {wording.out_of(wrong, n)} rollouts wrongly claim "
        f"{decision.solvable}."
    )


def _accuracy(corpus: Corpus, totals: pd.DataFrame, *, brief: bool) -> str:
    def measured(row: pd.Series) -> str:
        return f"{wording.share_interval(row, ACCURACY)} of {wording.count(row['n'], 'rollout')}"

    def extreme(row: pd.Series) -> str:
        return f"{wording.share(row['accuracy']) if brief else measured(row)} for {row['model']}"

    ranked = ranking.by_accuracy(totals)
    if len(ranked) > 2:
        which = f" with {ranking.SIZEABLE} rollouts or more" if len(ranked) < len(totals) else ""
        text = (
            f"Accuracy runs from {extreme(ranked.iloc[0])} to {extreme(ranked.iloc[-1])}, among "
            f"the {len(ranked)} models{which}."
        )
    else:
        each = (f"{row['model']} is right in {measured(row)}" for _, row in ranked.iterrows())
        text = f"{', and '.join(each)}."
    if (ranked["n_problems"] < corpus.originals["problem_id"].nunique()).any():
        text += " They did not all meet the same problems."
    return text


def _frontier(corpus: Corpus, frontier: pd.DataFrame) -> str:
    meaning = f"{_BAND} right{_on(corpus)}"
    placed = frontier[frontier["regime"] == "frontier"]
    levelled = set(frontier["level"]) != {"all"}
    cells = "pairs of model and level" if levelled else "models"

    def part(k: int, n: int) -> str:
        return f" for {wording.out_of(k, n)} {cells}" if k < n else ""

    if placed.empty:
        text = f"No model is on its frontier ({meaning}) here."
    else:
        places = [
            model + (f" at {_levels(rows['level'])}" if levelled else "")
            for model, rows in placed.groupby("model", sort=False)
        ]
        whom = "; ".join(places) if levelled else wording.listed(places)
        if len(places) > 3:
            whom = f"{wording.out_of(len(places), frontier['model'].nunique())} models"
            whom += ", at one level or more" if levelled else ""
        text = f"On the frontier ({meaning}): {whom}."
        if unsure := int((~placed["settled"]).sum()):
            text += f" The interval reaches outside that band{part(unsure, len(placed))}."
    if limited := int((frontier["regime"] == "budget_limited").sum()):
        text += f" Rollouts cut by a length limit leave this open{part(limited, len(frontier))}"
        text += f": {_more_room(corpus)}."
    n_models = corpus.originals["model"].nunique()
    if unplaced := n_models - frontier["model"].nunique():
        text += (
            f" {wording.out_of(unplaced, n_models)} models cannot be placed, for lack of "
            f"rollouts{_on(corpus)}."
        )
    return text


def _more_room(corpus: Corpus) -> str:
    """What would let the cut rollouts finish. A setting is named only where it was reached."""
    limits = limits_reached(corpus)
    remedies = [f"raise `{setting}`" for setting in sorted(limits.dropna().unique())]
    if limits.isna().any():
        remedies.append("allow longer replies where they were generated")
    return wording.listed(remedies)


def _on(corpus: Corpus) -> str:
    """Which problems place a frontier, where that is not all of them."""
    decision = corpus.family.decision
    return f" on {decision.solvable} problems" if decision else ""


def _levels(names: pd.Series) -> str:
    """A level that is a size, such as 25 vars, needs no noun."""
    if all(" " in level for level in names):
        return wording.listed(names)
    noun = "level" if len(names) == 1 else "levels"
    return f"{noun} {wording.listed(names)}"


def _frontier_plots(analysed: Analysed, frontier: pd.DataFrame) -> Iterator[Plot]:
    text = frontier["accuracy"].map("{:.0%}".format)
    if frontier["level"].nunique() <= _MOST_COUNTED:
        text += frontier["n"].map(" of {:,}".format)
    scale = charts.shares("accuracy, with its 95% interval", band=FRONTIER)
    caption = f"Accuracy{_on(analysed.corpus)}. The frontier is {_BAND}."
    drawing = levels.Drawing("frontier", ACCURACY, scale, caption, _OUTLINES)
    return levels.plots(analysed, frontier.assign(text=text, outline=frontier["regime"]), drawing)


def _outcome_plot(rows: pd.DataFrame) -> Plot:
    if rows["label"].nunique(dropna=False) > _MOST_LABELS:
        rows = rows.groupby("model", as_index=False).sum(numeric_only=True).assign(label="")
    figure = charts.outcome_bars(tables.by_label(rows), style.OUTCOMES)
    return Plot("outcomes", figure, "Outcomes at all levels; small numbers count rollouts.")


def _outcome_table(corpus: Corpus, rows: pd.DataFrame, caption: str, folded: bool) -> Table:
    headings: dict[str, str | tables.Cell | None] = {
        "Model": "model",
        "Level": "level" if "level" in rows else None,
        "Label": "label",
        "Condition": "condition" if rows["condition"].nunique() > 1 else None,
        "Rollouts": "n",
        "Problems": "n_problems" if (rows["n_problems"] != rows["n"]).any() else None,
        "Accuracy": tables.share_interval(ACCURACY),
        "Cut by limit": tables.share("share_cut") if rows["cut"].any() else None,
        **{mark.name.capitalize(): outcome for outcome, mark in style.OUTCOMES.items()},
    }
    rows = rows.assign(share_cut=rows["cut"] / rows["n"])
    if decision := corpus.family.decision:
        applies = rows["label"] == decision.unsolvable
        rows["wrong_sat"] = rows["wrong_sat"].astype(str).where(applies, wording.MISSING)
        headings[f"Wrongly {decision.solvable}"] = "wrong_sat"
    return table(rows, headings, caption, folded=folded)
