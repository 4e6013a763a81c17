"""Which model is more accurate on the same problems, and what each prompt condition changes."""

from collections.abc import Iterator

import pandas as pd

from satdyn.analysis.comparisons import ALL
from satdyn.report import charts, tables, wording
from satdyn.report.charts import Panel, Scale
from satdyn.report.contract import Analysed, Block, Finding, Headline, Plot, Section, Table, Weight
from satdyn.report.tables import table, where
from satdyn.report.wording import DELTA
from satdyn.stats import ALPHA

_MOST_SENTENCES = 3
_MOST_DRAWN = 24
_OPEN_ROWS = 12
_METHOD = (
    "Each comparison uses only the problems that both sides met, and for two models only under the "
    "conditions that both met. Every problem weighs the same. A difference is clear where its "
    "interval excludes 0 and its p, with Holm's correction over all comparisons of its kind, is "
    "below 0.05."
)


def build(analysed: Analysed) -> Section | None:
    if "comparisons" not in analysed.results:
        return None
    rows = analysed.results["comparisons"].dropna(subset="p")
    question = "On the same problems, which model and which prompt does better?"
    return Section.of("comparisons", question, _parts(rows) if len(rows) else (), "comparisons")


def _parts(rows: pd.DataFrame) -> Iterator[Block]:
    rows = rows.assign(clear=(rows["p_holm"] < ALPHA) & ((rows["low"] > 0) | (rows["high"] < 0)))
    models, conditions = where(rows, by="model"), where(rows, by="condition")
    if len(conditions):
        yield Finding(_conditions_in_brief(conditions), Weight.ESSENTIAL)
    if len(models):
        yield from (_models_in_brief(models), Headline(_models(models)))
    if len(conditions):
        yield Headline(_conditions(conditions))
    yield _METHOD
    for by, own in (("model", models), ("condition", conditions)):
        if len(own):
            yield from (_plot(by, own), _table(own))


def _leading(rows: pd.DataFrame) -> pd.Series:
    """Over all problems if that is clear; else the label with the clearest difference, if any."""
    overall = where(rows, label=ALL)
    choices = (overall[overall["clear"]], rows[rows["clear"]], overall)
    return next(each for each in choices if len(each)).sort_values("p", kind="stable").iloc[0]


def _difference(row: pd.Series) -> str:
    """D1 scores 50.0% against T0's 61.0% on 80 problems: ..."""
    left_out = f" ({row['n_left_out']:,} more are not shared)" if row["n_left_out"] else ""
    return (
        f"{row['first']} scores {wording.share(row['first_accuracy'])} and {row['second']} "
        f"{wording.share(row['second_accuracy'])} on {_problems(row)}"
        f"{left_out}: a difference of {wording.points_interval(row, DELTA)}, "
        f"{'with' if row['clear'] else 'which is not clear, at'} corrected "
        f"{wording.p_phrase(row['p_holm'])}"
    )


def _problems(row: pd.Series) -> str:
    noun = "problem" if row["label"] == ALL else f"{row['label']} problem"
    return wording.count(row["n_problems"], noun)


def _models_in_brief(rows: pd.DataFrame) -> Finding:
    clear, row = rows.groupby(["first", "second"])["clear"].any(), _leading(rows)
    if len(clear) > 1:
        text = (
            f"On the problems that they share, {wording.out_of(clear.sum(), len(clear))} pairs of "
            "models clearly differ in accuracy."
        )
    else:
        text = (
            f"On the same {_problems(row)}, {row['first']} scores "
            f"{wording.share(row['first_accuracy'])} and {row['second']} "
            f"{wording.share(row['second_accuracy'])}, which is "
            f"{'a' if row['clear'] else 'no'} clear difference."
        )
    # A count of pairs tells little by itself.
    return Finding(text, Weight.MINOR if clear.all() and len(clear) == 1 else Weight.NOT_SHOWN)


def _conditions_in_brief(rows: pd.DataFrame) -> str:
    """Every condition is named, whether or not it matters."""
    sentences, models = [], rows["within"].unique()
    for second, against in rows.groupby("second", sort=False):
        clauses, idle = [], []
        for first, own in against.groupby("first", sort=False):
            if own["clear"].any():
                clauses.append(f"{first} {_effect(own, several=len(models) > 1)}")
            else:
                idle.append(first if len(models) > 1 else f"{first} ({_change(_leading(own))})")
        if idle:
            verb = "makes" if len(idle) == 1 else "make"
            clauses.append(f"{wording.listed(idle, None)} {verb} no clear change to accuracy")
        n = against["within"].nunique()
        whom = f"For {against['within'].iloc[0]}" if n == 1 else f"Over {n} models"
        sentences.append(f"{whom}, against the prompt {second}: {'; '.join(clauses)}.")
    return " ".join(sentences)


def _change(row: pd.Series) -> str:
    before, after = (wording.share(row[f"{side}_accuracy"]) for side in ("second", "first"))
    return f"from {before} to {after} on {_problems(row)}"


def _effect(rows: pd.DataFrame, *, several: bool) -> str:
    """Of a condition with a clear difference. It may help on one label and harm on another."""
    clear, clauses = rows[rows["clear"]], []
    for verb, own in (("lowers", clear[clear["delta"] < 0]), ("raises", clear[clear["delta"] > 0])):
        if len(own) and several:
            labels = own["label"].unique()
            on = f" on {labels[0]} problems" if len(labels) == 1 and labels[0] != ALL else ""
            if (
                len(labels) > 1
                and where(own, label=ALL)["within"].nunique() < own["within"].nunique()
            ):
                on = " on some kind of problem"
            clauses.append(f"{verb} accuracy{on} for {wording.listed(own['within'].unique(), 2)}")
        elif len(own):
            overall = where(own, label=ALL)
            row = (overall if len(overall) else own).sort_values("p", kind="stable").iloc[0]
            clauses.append(f"{verb} accuracy {_change(row)}")
    return " and ".join(clauses)


def _models(rows: pd.DataFrame) -> str:
    clear = rows.groupby(["first", "second"])["clear"].any()
    if len(clear) == 1:
        return f"Where both met the same problems, {_difference(_leading(rows))}."
    return (
        f"On the problems that they share, {wording.out_of(clear.sum(), len(clear))} pairs of "
        f"models clearly differ in accuracy. In the {'clearest' if clear.any() else 'nearest'}, "
        f"{_difference(_leading(rows))}."
    )


def _conditions(rows: pd.DataFrame) -> str:
    """A sentence or two for each pair of conditions, those with a clear difference first."""
    pairs = [own for _, own in rows.groupby(["first", "second"], sort=False)]
    pairs.sort(key=lambda own: not own["clear"].any())
    sentences = []
    for own in pairs[:_MOST_SENTENCES]:
        row, n_models = _leading(own), own["within"].nunique()
        if n_models > 1:
            clear = own[own["clear"]]
            lower, higher = (
                clear["within"][sign * clear["delta"] > 0].nunique() for sign in (-1, 1)
            )
            sentences.append(
                f"Against {row['second']}, {row['first']} clearly lowers accuracy for "
                f"{wording.out_of(lower, n_models)} models and raises it for {higher}"
                f"{', over all problems or on one label' if own['label'].nunique() > 2 else ''}."
            )
        sentences.append(f"For {row['within']}, {_difference(row)}.")
    if more := len(pairs[_MOST_SENTENCES:]):
        sentences.append(f"The table has {wording.count(more, 'more pair')} of conditions.")
    return " ".join(sentences)


def _plot(by: str, rows: pd.DataFrame) -> Plot:
    names = rows["first"] + " − " + rows["second"]
    names = rows["within"] + ": " + names if by == "condition" else names
    rows = rows.assign(name=names, **100 * rows[list(DELTA)])
    clearest = rows.groupby("name", sort=False)["p"].min().nsmallest(_MOST_DRAWN).index
    order = [name for name in names.unique() if name in clearest]
    # With one label, its rows repeat those over all problems.
    labels = list(rows["label"].unique()) if rows["label"].nunique() > 2 else [ALL]
    marks = charts.palette({label: f"{label} problems" for label in labels})
    scale = Scale("difference in accuracy, in points, with its 95% interval", reference=0)
    panel = Panel("", rows[names.isin(order)], DELTA, scale)
    caption = f"Paired accuracy of {by}s."
    if len(order) < names.nunique():
        caption += f" Shown are the {len(order)} clearest of {names.nunique()} pairs."
    return Plot(
        f"compare_{by}s", charts.dots([panel], "name", "label", marks, order=order), caption
    )


def _table(rows: pd.DataFrame) -> Table:
    headings: tables.Headings = {
        "Model": "within",
        "First": "first",
        "Second": "second",
        "Label": "label",
        "Problems": "n_problems",
        "Not shared": "n_left_out",
        "Accuracy": tables.slashed(*map(tables.share, ("first_accuracy", "second_accuracy"))),
        "Difference": tables.points_interval(DELTA),
        "Corrected p": tables.p_value("p_holm"),
    }
    return table(rows, headings, "First minus second.", folded=len(rows) > _OPEN_ROWS)
