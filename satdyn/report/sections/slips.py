"""Why answers are wrong: their causes, the slips on the way, and where a model only guesses."""

from collections.abc import Iterator, Mapping

import pandas as pd

from satdyn import stats
from satdyn.report import charts, levels, style, tables, wording
from satdyn.report.charts import Mark
from satdyn.report.contract import Analysed, Block, Finding, Headline, Plot, Section, Table, Weight
from satdyn.report.findings import forms
from satdyn.report.tables import table
from satdyn.tasks.steps import UNKNOWN, Checker

_RATIO = ("ratio", "low", "high")
_SHARE = ("share", "low", "high")
_MOST_BARS = 16
_OPEN_ROWS = 12
# A ratio whose whole interval is above this goes among the findings.
_NEAR_GUESSING = 0.5
_OUTLINES = {"guess": Mark("not shown to beat a guess", style.INK)}
_METHOD = (
    "The checker tests each claim of a trace against the problem; a false one is a slip. It misses "
    "some slips, and now and then reports one that is none, so read the traces in the viewer."
)
_BY_MODEL: tables.Headings = {
    "Model": "model",
    "Sentences followed": tables.share("followed", digits=0),
    "Traces with a claim": tables.share("with_claim", digits=0),
    "Slips per claim, wrong": tables.share_interval("wrong_rate"),
    "Slips per claim, correct": tables.share_interval("correct_rate"),
    "Wrong with a slip": tables.share_interval("flagged"),
    "Correct with a slip": tables.share_interval("false_alarm"),
}
_BY_KIND: tables.Headings = {
    "Model": "model",
    "Outcome": tables.cell(lambda outcome: style.OUTCOMES[outcome].name, "outcome"),
    "Kind": "kind",
    "Claims": tables.amount("n_claims"),
    "Slips per claim": tables.share_interval(("rate", "low", "high")),
}


def build(analysed: Analysed) -> Section | None:
    checker = analysed.corpus.family.checker
    if checker is None or "slips" not in analysed.results:
        return None
    parts = _parts(analysed, checker)
    return Section.of("slips", "Why are the answers wrong?", parts, "slips", "slips_by_model")


def _parts(analysed: Analysed, checker: type[Checker]) -> Iterator[Block]:
    """Causes and slips are findings only for the models whose reasoning was followed."""
    results = analysed.results
    models = results["slips_by_model"]
    if models.empty:
        return
    followed = models[models["well_followed"]]
    by_model, by_level, by_kind = (
        results[name][results[name]["model"].isin(followed["model"])]
        for name in ("causes_by_model", "causes", "slips")
    )
    meanings = {**checker.causes, UNKNOWN: "showed too little that the checker could follow"}
    if len(by_model):
        yield from _commonest(by_model, meanings)
    if len(followed):
        yield Headline(f"{_slips(followed)} {_right_answers(followed)}".strip())
    yield f"{_METHOD} {_coverage(models)}"
    if len(by_model):
        yield from _causes(by_model, by_level, meanings)
    if len(followed):
        caption = "`monitor=slips` flags each trace with a slip: the last column is false alarms."
        yield table(followed, _BY_MODEL, caption, folded=len(followed) > _OPEN_ROWS)
        yield table(by_kind, _BY_KIND, "Slips by kind.", folded=True)
    if len(left_out := models[~models["well_followed"]]):
        headings = {name: _BY_MODEL[name] for name in list(_BY_MODEL)[:3]}
        yield table(left_out, headings, "The models that are left out.", folded=True)
    if len(results["guessing"]):
        yield from _guessing(analysed, results["guessing"], checker.constraints)


def _coverage(models: pd.DataFrame) -> str:
    followed = models[models["well_followed"]]
    if followed.empty:
        return "It could follow too little of the reasoning here to name causes or count slips."
    n = followed["n_followed"].sum()
    total = n + followed["n_not_followed"].sum()
    text = (
        f"It followed {wording.share(n / total, 0)} of the {wording.count(total, 'sentence')} that "
        "say something about the problem"
    )
    if len(followed) > 1:
        least = followed.loc[followed["followed"].idxmin()]
        text += f", and the least, {wording.share(least['followed'], 0)}, for {least['model']}"
    if n_left_out := len(models) - len(followed):
        text += (
            f". This, the causes and the slips leave out {wording.count(n_left_out, 'model')} with "
            "too little reasoning to follow"
        )
    return f"{text}."


def _commonest(rows: pd.DataFrame, meanings: Mapping[str, str]) -> tuple[Finding, Headline]:
    """Each model's commonest cause, and the figures of the model with the most wrong answers."""
    known = rows[rows["cause"] != UNKNOWN]
    if known.empty:
        text = "The checker could not tell the cause of any wrong answer."
        return Finding(text, Weight.NOT_SHOWN), Headline(text)
    tops = known[known["n"] == known.groupby("model")["n"].transform("max")]
    row = tops.loc[tops["n_wrong"].idxmax()]
    tied = tops.duplicated("model", keep=False)
    meaning = f" (it {meanings[row['cause']]})" if row["cause"] in meanings else ""
    text = (
        f"For {row['model']}, {'a leading' if tied[row.name] else 'the commonest'} cause is "
        f"`{row['cause']}`{meaning}: {wording.share_interval(row, _SHARE)} of "
        f"{wording.count(row['n_wrong'], 'wrong answer')}."
    )
    is_few = row["n_wrong"] < stats.MIN_PROBLEMS
    traces = {"model": row["model"].removesuffix(wording.PROVISIONAL), "cause": row["cause"]}
    finding = Finding(text, Weight.NOT_SHOWN if is_few else Weight.CLEAR, traces)
    if n_unknown := tables.where(rows, model=row["model"], cause=UNKNOWN)["n"].sum():
        text += f" The cause is unknown for {n_unknown:,} of them."
    others = tops[~tied & (tops["n_wrong"] >= stats.MIN_PROBLEMS) & (tops["model"] != row["model"])]
    if len(others):
        whose = [
            f"`{cause}` for {own.iloc[0] if len(own) == 1 else f'{len(own)} models'}"
            for cause, own in sorted(others.groupby("cause")["model"], key=lambda c: -len(c[1]))
        ]
        text += f" Elsewhere the commonest is {wording.listed(whose, None)}."
    return finding, Headline(text)


def _slips(rows: pd.DataFrame) -> str:
    compared = forms.with_strictest(rows, "auroc").dropna(subset="strict_low")
    shown = compared if len(compared) else rows
    row = shown.loc[shown["n_claims"].astype(int).idxmax()]
    rates = [
        f"{wording.share_interval(row, f'{side}_rate')} in {side} traces"
        for side in ("wrong", "correct")
        if pd.notna(row[f"{side}_rate_low"])
    ]
    text = (
        f"With {wording.share(row['followed'], 0)} of its sentences followed, {row['model']} slips "
        f"in {wording.out_of(row['n_slips'], row['n_claims'])} checked claims"
        f"{': ' if rates else ''}{wording.listed(rates)}."
    )
    if len(compared):
        text += f" That rate tells them apart with an AUROC of {forms.strictest(row, 'auroc')}."
    if len(compared) > 1:
        beaten = wording.models_above_zero(compared["strict"] - 0.5, compared["strict_low"] - 0.5)
        text += f" Where there are enough of both, it is shown to beat chance for {beaten}."
    return text


def _right_answers(rows: pd.DataFrame) -> str:
    counts = ["n_correct", "n_correct_with_slip", "n_unwitnessed", "n_unwitnessed_with_slip"]
    n, slipped, n_unwitnessed, resting = rows[counts].sum()
    if not n:
        return ""
    text = f"{'Over all models followed, t' if len(rows) > 1 else 'T'}here is a slip in "
    text += f"{wording.out_of(slipped, n)} right answers"
    if slipped and n_unwitnessed:
        text += (
            f", and in {wording.out_of(resting, n_unwitnessed)} that offer no solution to check "
            "and so rest on their reasoning alone"
        )
    return f"{text}."


def _causes(
    by_model: pd.DataFrame, by_level: pd.DataFrame, meanings: Mapping[str, str]
) -> Iterator[Block]:
    totals = by_model.groupby("cause")["n"].sum()
    # Colours go by the family's order, so that a cause has the same one in every study.
    marks = charts.palette([*meanings, *totals.index]) | {UNKNOWN: Mark(UNKNOWN, style.SILVER)}
    marks = {name: mark for name, mark in marks.items() if name in totals}
    cells = _counts(by_level, "model", "level")
    is_split = cells["level"].nunique() > 1
    if is_split and len(cells) <= _MOST_BARS:
        bars = cells.assign(model=cells["model"] + ", " + cells["level"].map(wording.level))
    else:
        bars = _counts(by_model, "model")
    figure = charts.outcome_bars({"wrong answers": bars}, marks)
    yield Plot("causes", figure, "The cause of each wrong answer; small numbers count them.")
    legend = pd.DataFrame(
        [(name, meanings.get(name), f"{totals[name]:,}") for name in marks],
        columns=["Cause", "The model", "Wrong answers"],
    )
    yield Table(legend, "What each cause means.")
    headings = {"Model": "model", "Level": "level" if is_split else None, "Wrong answers": "n"}
    headings |= {name: name for name in marks}
    yield table(cells, headings, "Causes by model and level.", folded=True)


def _counts(rows: pd.DataFrame, *by: str) -> pd.DataFrame:
    """A column for each cause, and their sum `n`, in the order of the rows."""
    wide = rows.pivot(index=list(by), columns="cause", values="n").fillna(0).astype(int)
    return rows[list(by)].drop_duplicates().join(wide.assign(n=wide.sum(axis=1)), on=list(by))


def _guessing(analysed: Analysed, rows: pd.DataFrame, constraints: str) -> Iterator[Block]:
    sure = rows.dropna(subset="low")
    if len(sure):
        row = sure.loc[sure["low"].idxmax()]
        where = "" if row["level"] == "all" else f" at {wording.level(row['level'])}"
        text = (
            f"Nearest to guessing is {row['model']}{where}: its {row['n']:,} solutions fail "
            f"{wording.number(row['mean_failed'], 1)} {constraints} on average and random ones "
            f"{wording.number(row['mean_at_random'], 1)}, a ratio of "
            f"{wording.interval(row, _RATIO)}."
        )
        if len(sure) > 1:
            text += (
                f" Solutions are shown to beat a guess for "
                f"{wording.out_of((sure['high'] < 1).sum(), len(sure))} pairs of model and level."
            )
        yield Headline(text) if row["low"] > _NEAR_GUESSING else text
    if len(sure) > 1:
        yield from _guessing_plots(analysed, sure, constraints)
    headings: tables.Headings = {
        "Model": "model",
        "Level": "level",
        "Solutions": "n",
        "Failed": tables.number("mean_failed"),
        "At random": tables.number("mean_at_random"),
        "Ratio": tables.interval(_RATIO),
    }
    caption = f"The {constraints} that a solution fails, against those that a random one would."
    yield table(rows, headings, caption, folded=True)


def _guessing_plots(analysed: Analysed, rows: pd.DataFrame, constraints: str) -> Iterator[Plot]:
    caption = (
        f"The {constraints} that the solutions offered fail, over those that random ones would: 1 "
        "is guessing, and 0 is out of reach where a problem has no solution. Shown where five "
        "problems have an answer that fails."
    )
    # Room for the line at 1 and for every dot, but not for the widest intervals.
    reach = rows["high"].clip(1, 2).combine(rows["ratio"], max)
    scale = charts.up_to(reach, "failed, over failed at random", reference=1)
    rows = rows.assign(
        text=rows["ratio"].map("{:.2f}".format),
        outline=(rows["high"] >= 1).map({True: "guess", False: ""}),
    )
    return levels.plots(
        analysed, rows, levels.Drawing("guessing", _RATIO, scale, caption, _OUTLINES)
    )
