"""Why a model claims a solution where there is none."""

from collections.abc import Iterator, Mapping

import pandas as pd

from satdyn.analysis import difficulty
from satdyn.analysis.frames import BASELINE
from satdyn.analysis.roles.diagnosis import VERSIONS
from satdyn.report import charts, heatmaps, style, tables, wording
from satdyn.report.charts import Mark, Panel
from satdyn.report.contract import Analysed, Block, Finding, Headline, Plot, Section, Weight
from satdyn.report.findings import forms
from satdyn.report.tables import table, where
from satdyn.report.wording import ACCURACY, words
from satdyn.stats import ALPHA
from satdyn.tasks.contract import Decision, Outcome

_VERSION_NAMES = dict(
    zip(VERSIONS, ("whole trace", "without the answer", "only before the answer"), strict=True)
)
_KEYS: tables.Headings = {"Model": "model", "Version": lambda row: _VERSION_NAMES[row["features"]]}
_AUROC = ("auroc", "low", "high")
_MOST_TRAJECTORIES = 3
_MOST_ROLES = 4
_MOST_PANELS = 6
_OPEN_ROWS = 16


def build(analysed: Analysed) -> Section | None:
    decision, tagger = analysed.corpus.family.decision, analysed.corpus.tagger
    if decision is None or tagger is None:
        return None
    question = f"Why does a model call {decision.unsolvable} problems {decision.solvable}?"
    parts = _parts(analysed.results, decision, tagger.final)
    return Section.of("diagnosis", question, parts, "unsat_diagnosis", "sat_vs_unsat")


def _parts(results: Mapping[str, pd.DataFrame], decision: Decision, final: str) -> Iterator[Block]:
    # With one level, the section on outcomes has the same figure.
    if (rows := results["unsat_by_level"])["level"].nunique() > 1:
        yield _by_level(rows, decision)
    if results["unsat_by_condition"]["condition"].nunique() > 1:
        yield from _by_condition(results["unsat_by_condition"], decision)
    if len(rows := results["sat_vs_unsat"]):
        yield from _on_the_frontier(rows, decision)
    if len(rows := results["unsat_diagnosis"]):
        yield _finding(rows, decision)
        yield Headline(_headline(rows, results["unsat_contrasts"], decision))
        yield from _aurocs(rows, decision)
    if len(rows := results["unsat_contrasts"]):
        yield from _contrasts(rows, decision)
        yield from _roles(results, decision, final)
    about = f"on {decision.unsolvable} problems that are right or claim {decision.solvable}"
    yield from tables.traces_used(results["unsat_used"], about)


def _finding(rows: pd.DataFrame, decision: Decision) -> Finding:
    control = forms.with_strictest(where(rows, features="dynamics_only"), "auroc")
    if control.empty:
        return Finding("Too little reasoning is left without the answer to tell.", Weight.NOT_SHOWN)
    row = control.loc[control["strict_low"].idxmax()]
    is_clear = row["strict_low"] > 0.5
    text = (
        f"With the answer removed, {row['model']}'s false {decision.solvable} claims "
        f"{'still differ' if is_clear else 'are not shown to differ'} from its correct traces: "
        f"AUROC {forms.strictest(row, 'auroc')}."
    )
    if len(control) > 1:
        whom = wording.models_above_zero(control["strict"] - 0.5, control["strict_low"] - 0.5)
        text += f" A difference shows for {whom}."
    is_clear &= wording.LUCK not in text
    return Finding(text, Weight.CLEAR if is_clear else Weight.NOT_SHOWN)


def _headline(rows: pd.DataFrame, contrasts: pd.DataFrame, decision: Decision) -> str:
    claims = f"false {decision.solvable} claims"
    control = where(rows, features="dynamics_only").set_index("model")
    if control.empty:
        return (
            f"Too little reasoning is left without the answer to say whether {claims} differ from "
            "correct traces in more than what they answer."
        )
    control = forms.with_strictest(control, "auroc")
    best = control["strict_low"].idxmax()
    row = control.loc[best]
    told = "can still be told" if row["strict_low"] > 0.5 else "are not shown to differ"
    text = (
        f"With the answer removed, {best}'s {claims} {told} from its correct traces: AUROC "
        f"{forms.with_pooled(row, 'auroc')} ({row['n_wrong']:,} wrong and {row['n_correct']:,} "
        f"correct).{forms.only_pooled(row, 'auroc', 0.5)}"
    )
    own = where(contrasts, model=best, features="dynamics_only")
    # A sentence that concludes a proof gives the answer away, so its density is no finding.
    own = _strictest(own[own["feature"] != f"fine_density_{decision.proof_role}"])
    clearest = own.sort_values("p", kind="stable").iloc[0]
    if clearest["p_holm"] < ALPHA:
        text += (
            f" The clearest difference is in {words(clearest['feature'])}: "
            f"{wording.interval(clearest, 'strict', None)} {forms.NAMES[clearest['form']]} "
            f"(corrected {wording.p_phrase(clearest['p_holm'])})."
        )
    for early in where(rows, model=best, features=VERSIONS[-1]).to_dict("records"):
        found = difficulty.strictest(early, "auroc")
        text += (
            f" What precedes the answer gives {forms.strictest(early, 'auroc')}, which is "
            f"{wording.versus(found.low, found.high, 0.5)} chance."
        )
    if len(control) > 1:
        whom = wording.models_above_zero(control["strict"] - 0.5, control["strict_low"] - 0.5)
        text += f" Where there are enough traces to test, the difference shows for {whom}."
    return text


def _strictest(contrasts: pd.DataFrame) -> pd.DataFrame:
    """With the difference and the tests of each row's strictest form."""
    rows = forms.with_strictest(contrasts, "delta")
    tests = {name: forms.in_form(rows, name) for name in ("p", "p_holm")}
    return rows.assign(delta=rows["strict"], **tests)


def _by_level(rows: pd.DataFrame, decision: Decision) -> Plot:
    rows = rows.assign(other=rows[Outcome.WRONG.value] - rows["wrong_sat"])
    parts = {
        Outcome.CORRECT.value: style.OUTCOMES[Outcome.CORRECT],
        "wrong_sat": Mark(f"claims {decision.solvable}", style.WRONG),
        "other": Mark("otherwise wrong", style.WINE),
        **{str(key): style.OUTCOMES[key] for key in (Outcome.TRUNCATED, Outcome.FORMAT)},
    }
    parts = {column: mark for column, mark in parts.items() if rows[column].any()}
    levels = tables.fullest(rows, "level", _MOST_PANELS)
    panels = {wording.level(level): where(rows, level=level) for level in levels}
    caption = f"Outcomes on {decision.unsolvable} problems; small numbers count rollouts."
    if rows["level"].nunique() > len(levels):
        caption += f" Shown are the {len(levels)} levels with the most."
    return Plot("unsat_outcomes", charts.outcome_bars(panels, parts), caption)


def _by_condition(rows: pd.DataFrame, decision: Decision) -> Iterator[Block]:
    conditions = tables.fullest(rows, "condition", _MOST_PANELS)
    marks = charts.palette(sorted(conditions, key=lambda condition: condition != BASELINE))
    scale = charts.shares(f"rollouts that claim {decision.solvable}, with the 95% interval")
    figure = charts.dots([Panel("", rows, "wrong_sat_rate", scale)], "model", "condition", marks)
    caption = f"{decision.unsolvable} problems, by prompt condition."
    yield Plot("unsat_conditions", figure, caption)
    yield table(rows, _rates(decision, Condition="condition"), caption, folded=True)


def _on_the_frontier(rows: pd.DataFrame, decision: Decision) -> Iterator[Block]:
    yes, no = decision.solvable, decision.unsolvable
    series: dict[str, tuple[pd.DataFrame, wording.Columns]] = {
        f"right on {yes}": (where(rows, label=yes), ACCURACY),
        f"claims {yes} on {no}": (where(rows, label=no), "wrong_sat_rate"),
        f"right on {no}": (where(rows, label=no), ACCURACY),
    }
    scale = charts.shares("share of rollouts, with its 95% interval")
    panel = Panel("", charts.stack(series), "value", scale)
    figure = charts.dots([panel], "model", "series", charts.palette(list(series)))
    yield Plot("sat_vs_unsat", figure, "Both kinds of problem, at each model's frontier levels.")
    headings = _rates(decision, Levels="levels", Label="label")
    yield table(rows, headings, "The same as a table.", folded=True)


def _rates(decision: Decision, **keys: str) -> tables.Headings:
    return {
        "Model": "model",
        **keys,
        "Rollouts": "n",
        "Accuracy": tables.share_interval(ACCURACY),
        f"Wrongly {decision.solvable}": tables.share_interval("wrong_sat_rate"),
    }


def _aurocs(rows: pd.DataFrame, decision: Decision) -> Iterator[Block]:
    yield (
        f"A logistic model on role features tries to tell false {decision.solvable} claims from "
        "correct traces, on problems that it was not fitted on. The whole trace gives the answer "
        "away, so the two controls are the test. One drops the answer, the values listed next to "
        f"it and the sentences that lean to {decision.solvable}. The stricter keeps only what "
        f"precedes the answer, and also drops the sentences that conclude {decision.unsolvable}."
    )
    panel = Panel("", rows, _AUROC, charts.AUROC)
    figure = charts.dots([panel], "model", "features", charts.palette(_VERSION_NAMES))
    yield Plot("unsat_auroc", figure, "Cross-validated AUROC over all traces; 0.5 is guessing.")
    headings: tables.Headings = {
        **_KEYS,
        f"Claim {decision.solvable}": "n_wrong",
        "Correct": "n_correct",
        "Left out": "n_left_out",
        "AUROC": tables.interval(_AUROC),
        **tables.controlled("auroc"),
    }
    caption = "Left out are traces that hide their reasoning, or keep fewer than five sentences."
    yield table(rows, headings, caption, folded=len(rows) > _OPEN_ROWS)


def _contrasts(rows: pd.DataFrame, decision: Decision) -> Iterator[Block]:
    if len(control := where(rows, features="dynamics_only")):
        labels = {
            row.model: f"{row.model} ({row.n_wrong:,} / {row.n_correct:,})"
            for row in control.itertuples()
        }
        difference = f"claims {decision.solvable} minus correct"
        caption = (
            "Features of the traces without their answer, within a problem or else a level, with "
            "the number of wrong / correct traces. Only a starred cell is significant, by the "
            "Holm-corrected p; a grey cell's feature does not vary."
        )
        figure = heatmaps.effects(_strictest(control), "model", labels, difference)
        yield Plot("unsat_contrasts", figure, caption)
    means = dict(tables.contrast(f"Claim {decision.solvable}"))
    del means["Corrected p"]
    headings = {**_KEYS, "Feature": tables.cell(words, "feature"), **means}
    headings |= {**tables.controlled("delta", None), "Corrected p": tables.starred_p("p_holm")}
    caption = "Every feature in every version. p is that of a row's last difference."
    yield table(rows.assign(p_holm=_strictest(rows)["p_holm"]), headings, caption, folded=True)


def _roles(results: Mapping[str, pd.DataFrame], decision: Decision, final: str) -> Iterator[Plot]:
    """Trajectories and matrices for the model whose smaller class is largest.

    Trajectories have no intervals, so the next models get theirs only if some feature differs.
    """
    contrasts = results["unsat_contrasts"]
    sizes = contrasts.groupby("model", sort=False)[["n_wrong", "n_correct"]].max()
    first, *others = sizes.min(axis="columns").nlargest(_MOST_TRAJECTORIES).index
    control = where(contrasts, features="dynamics_only")
    differing = set(control.loc[_strictest(control)["p_holm"] < ALPHA, "model"])
    models = [first, *(model for model in others if model in differing)]
    marks = {
        Outcome.WRONG.value: Mark(f"claims {decision.solvable}", style.WRONG),
        Outcome.CORRECT.value: Mark("correct", style.CORRECT),
    }
    for model in models:
        rows = where(results["unsat_trajectories"], model=model)
        rows = rows[rows["role"] != final]
        if rows["outcome"].nunique() == len(marks):
            yield _trajectories(rows, model, marks)
    rows = where(results["unsat_transitions"], model=models[0])
    figure = heatmaps.transitions({mark: where(rows, outcome=o) for o, mark in marks.items()})
    caption = f"{models[0]}: how often, in percent, each role is followed by each."
    yield Plot("unsat_transitions", figure, caption)


def _trajectories(rows: pd.DataFrame, model: str, marks: Mapping[str, Mark]) -> Plot:
    shares = rows.pivot(index=["role", "position"], columns="outcome", values="share")
    apart = shares.diff(axis="columns").iloc[:, -1].abs().fillna(0).groupby("role").mean()
    roles = apart.nlargest(_MOST_ROLES).index
    n = rows.groupby("outcome")["n"].max()
    marks = {o: Mark(f"{mark.name} (n={n[o]:,})", mark.colour, ".") for o, mark in marks.items()}
    rows = rows[rows["role"].isin(roles)].dropna(subset="share")
    y = charts.up_to(rows["share"], "share of sentences", percent=True)
    x = charts.shares("position in the trace")
    panels = [Panel(words(role), where(rows, role=role), "share", y, x) for role in roles]
    legend = [Mark(model, marker="", line=""), *marks.values()]
    figure = charts.lines(panels, "position", "outcome", marks, legend=legend, height=1.0)
    caption = f"{model}: the {len(roles)} roles whose course differs most, the answer aside."
    return Plot(f"unsat_trajectories-{model.removesuffix(wording.PROVISIONAL)}", figure, caption)
