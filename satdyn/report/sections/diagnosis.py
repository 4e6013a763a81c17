"""Why a model claims a solution where there is none."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.lines import Line2D

from satdyn.analysis.frames import BASELINE
from satdyn.analysis.roles.diagnosis import VERSIONS
from satdyn.report import style, wording
from satdyn.report.contract import Analysed, Plot, Section, Table
from satdyn.report.sections import dynamics
from satdyn.report.sections.dynamics import figures, words
from satdyn.tasks.contract import Decision, Outcome

_VERSION_NAMES = dict(
    zip(VERSIONS, ("whole trace", "without the answer", "only before the answer"), strict=True)
)
_CLASSES = {Outcome.WRONG.value: style.WRONG, Outcome.CORRECT.value: style.CORRECT}
_MOST_TRAJECTORIES = 3
_ROLES_SHOWN = 4
_MOST_PANELS = 6
Block = str | Plot | Table


def build(analysed: Analysed) -> Section | None:
    results, decision = analysed.findings.results, analysed.corpus.family.decision
    tagger = analysed.corpus.tagger
    if decision is None or tagger is None:
        return None
    names = wording.model_names(analysed.corpus.rollouts)
    rows, contrasts = results["unsat_diagnosis"], results["unsat_contrasts"]
    blocks: list[Block] = [*_by_level(results["unsat_by_level"], names, decision)]
    blocks += _by_condition(results["unsat_by_condition"], names, decision)
    blocks += _on_the_frontier(results["sat_vs_unsat"], names, decision)
    if len(rows):
        blocks += _separation(rows, names, decision)
    if len(contrasts):
        blocks += _contrasts(contrasts, names, decision)
        blocks += _roles(results, names, decision, tagger.final)
    about = f"on {decision.unsolvable} problems that are right or claim {decision.solvable}"
    return Section(
        name="diagnosis",
        question=f"Why does a model call {decision.unsolvable} problems {decision.solvable}?",
        headlines=[_headline(rows, contrasts, names, decision)] if len(rows) else [],
        blocks=[*blocks, *dynamics.usage(results["unsat_used"], names, about)],
        results=("unsat_diagnosis", "sat_vs_unsat"),
    )


def _headline(
    rows: pd.DataFrame, contrasts: pd.DataFrame, names: dict[str, str], decision: Decision
) -> str:
    claims = f"false {decision.solvable} claims"
    control = rows[rows["features"] == "dynamics_only"].set_index("model")
    if control.empty:
        return (
            f"Too little reasoning is left without the answer to say whether {claims} differ from "
            "correct traces in more than what they answer."
        )
    best, separated = control["low"].idxmax(), control["low"] > 0.5
    row = control.loc[best]
    text = (
        f"With the answer removed, {names[best]}'s {claims} "
        f"{'can still' if separated[best] else 'cannot'} be told from its correct traces: AUROC "
        f"{wording.interval(*figures(row, 'auroc'), 2)} on {row['n_wrong']:,} wrong and "
        f"{row['n_correct']:,} correct traces."
    )
    if separated[best] and not row["auroc_same_level_low"] > 0.5:
        same_level = wording.interval(*figures(row, "auroc_same_level"), 2)
        text += " Difficulty may explain that: " + (
            "too few levels hold both."
            if pd.isna(row["auroc_same_level"])
            else f"within a level it is {same_level}."
        )
    own = contrasts[(contrasts["model"] == best) & (contrasts["features"] == "dynamics_only")]
    # Concluding a proof is all but giving the answer, so it is no finding.
    own = own[own["feature"] != f"fine_density_{decision.proof_role}"]
    clearest = own.sort_values("p", kind="stable").iloc[0]
    if clearest["p_holm"] < wording.ALPHA:
        text += (
            f" The clearest difference is {words(clearest['feature'])}: "
            f"{wording.number(clearest['wrong_mean'])} against "
            f"{wording.number(clearest['correct_mean'])} (corrected "
            f"{wording.p_phrase(clearest['p_holm'])})."
        )
    for _, early in rows[(rows["model"] == best) & (rows["features"] == VERSIONS[-1])].iterrows():
        text += (
            f" What precedes the answer gives {wording.interval(*figures(early, 'auroc'), 2)}"
            f"{'' if early['low'] > 0.5 else ', no better than chance'}."
        )
    if len(control) > 1:
        whom = dynamics.among(control["auroc"] - 0.5, control["low"] - 0.5)
        text += f" Where there are enough traces to test, the difference shows for {whom}."
    return text


def _by_level(rows: pd.DataFrame, names: dict[str, str], decision: Decision) -> Iterator[Block]:
    if rows.empty:
        return
    sizes = rows.groupby("level")["n"].sum()
    levels, models = (
        wording.in_order(sizes.nlargest(_MOST_PANELS).index),
        dynamics.models_in(rows, names),
    )
    titles = [f"level {level}" if level.isdigit() else level for level in levels]
    figure, panels = style.rows(list(models.values()), titles, xlabel="share of rollouts")
    counts = rows.assign(other=rows[Outcome.WRONG.value] - rows["wrong_sat"])
    parts = {
        Outcome.CORRECT.value: (wording.OUTCOME_NAMES[Outcome.CORRECT], style.CORRECT),
        "wrong_sat": (f"claims {decision.solvable}", style.WRONG),
        "other": ("otherwise wrong", style.WINE),
        **{
            outcome.value: (wording.OUTCOME_NAMES[outcome], style.OUTCOME_COLOURS[outcome])
            for outcome in (Outcome.TRUNCATED, Outcome.FORMAT)
        },
    }
    parts = {column: part for column, part in parts.items() if counts[column].any()}
    for axes, level in zip(panels, levels, strict=True):
        here = counts[counts["level"] == level]
        places = [list(models).index(model) for model in here["model"]]
        style.stacked_shares(axes, places, here, {name: part[1] for name, part in parts.items()})
    style.legend(figure, dict(parts.values()))
    caption = f"Outcomes on {decision.unsolvable} problems; small numbers count rollouts."
    if len(sizes) > len(levels):
        caption += f" Shown are the {len(levels)} levels with the most."
    yield Plot("unsat_outcomes", figure, caption)


def _by_condition(rows: pd.DataFrame, names: dict[str, str], decision: Decision) -> Iterator[Block]:
    sizes = rows.groupby("condition")["n"].sum()
    if len(sizes) < 2:
        return
    conditions = wording.in_order(sizes.nlargest(_MOST_PANELS).index)
    conditions.sort(key=lambda condition: condition != BASELINE)
    series = {condition: rows[rows["condition"] == condition] for condition in conditions}
    models = dynamics.models_in(rows, names)
    xlabel = f"rollouts that claim {decision.solvable}, with the 95% interval"
    figure, (axes,) = dynamics.dot_rows(models, [""], len(series), xlabel)
    style.legend(figure, dynamics.dots(axes, models, series, "wrong_sat_rate"))
    dynamics.percent(axes)
    yield Plot("unsat_conditions", figure, f"{decision.unsolvable} problems, by prompt condition.")
    table = _rates(rows, names, "condition", decision)
    yield Table(table, f"{decision.unsolvable} problems, by prompt condition.", folded=True)


def _on_the_frontier(
    rows: pd.DataFrame, names: dict[str, str], decision: Decision
) -> Iterator[Block]:
    if rows.empty:
        return
    models = dynamics.models_in(rows, names)
    yes, no = (rows[rows["label"] == label] for label in (decision.solvable, decision.unsolvable))
    rate, low, high = figures(no, "wrong_sat_rate")
    series = {
        f"right on {decision.solvable}": yes,
        f"claims {decision.solvable} on {decision.unsolvable}": no.assign(
            accuracy=rate, low=low, high=high
        ),
        f"right on {decision.unsolvable}": no,
    }
    xlabel = "share of rollouts, with its 95% interval"
    figure, (axes,) = dynamics.dot_rows(models, [""], len(series), xlabel)
    style.legend(figure, dynamics.dots(axes, models, series, "accuracy"))
    dynamics.percent(axes)
    yield Plot("sat_vs_unsat", figure, "Both kinds of problem, at each model's frontier levels.")
    table = _rates(rows, names, "label", decision)
    table.insert(1, "Levels", rows["levels"])
    yield Table(table, "The same as a table.", folded=True)


def _rates(rows: pd.DataFrame, names: dict[str, str], by: str, decision: Decision) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": rows["model"].map(names),
            by.capitalize(): rows[by],
            "Rollouts": rows["n"],
            "Accuracy": dynamics.share_intervals(rows, "accuracy"),
            f"Wrongly {decision.solvable}": dynamics.share_intervals(rows, "wrong_sat_rate"),
        }
    )


def _separation(rows: pd.DataFrame, names: dict[str, str], decision: Decision) -> Iterator[Block]:
    yield (
        f"A logistic model on role features tries to tell false {decision.solvable} claims from "
        "correct traces, on problems that it was not fitted on. The whole trace gives the answer "
        "away, so the two controls are the test. One drops the answer, the values listed next to "
        f"it and the sentences that lean to {decision.solvable}. The stricter keeps only what "
        f"precedes the answer, and also drops the sentences that conclude {decision.unsolvable}."
    )
    models = dynamics.models_in(rows, names)
    series = {name: rows[rows["features"] == version] for version, name in _VERSION_NAMES.items()}
    figure, (axes,) = dynamics.dot_rows(models, [""], len(series), "AUROC, with its 95% interval")
    style.legend(figure, dynamics.dots(axes, models, series, "auroc"))
    dynamics.chance(axes)
    yield Plot("unsat_auroc", figure, "Cross-validated AUROC; 0.5 is guessing.")
    table = pd.DataFrame(
        {
            "Model": rows["model"].map(names),
            "Version": rows["features"].map(_VERSION_NAMES),
            f"Claim {decision.solvable}": rows["n_wrong"],
            "Correct": rows["n_correct"],
            "Left out": rows["n_left_out"],
            "AUROC": dynamics.intervals(rows, "auroc"),
            "Within a level": dynamics.intervals(rows, "auroc_same_level"),
            "Within a problem": dynamics.intervals(rows, "auroc_within"),
        }
    )
    if rows["auroc_within"].isna().all():
        del table["Within a problem"]
    caption = "Left out are traces that hide their reasoning, or keep fewer than five sentences."
    yield Table(table, caption, folded=len(table) > dynamics.OPEN_ROWS)


def _contrasts(rows: pd.DataFrame, names: dict[str, str], decision: Decision) -> Iterator[Block]:
    control = rows[rows["features"] == "dynamics_only"]
    if len(control):
        effect = control["delta"] / control["spread"].where(control["spread"] > 0)
        cells = control.assign(effect=effect, text=dynamics.effect_texts(effect, control["p_holm"]))
        models, features = dynamics.models_in(control, names), control["feature"].unique()
        effects, texts = (
            cells.pivot(index="model", columns="feature", values=column).loc[list(models), features]
            for column in ("effect", "text")
        )
        label = f"claims {decision.solvable} minus correct, in standard deviations"
        sized = {
            row.model: f"{names[row.model]} ({row.n_wrong:,} / {row.n_correct:,})"
            for row in control.itertuples()
        }
        figure = dynamics.heat(effects.rename(index=sized, columns=words), texts, label, reach=2)
        caption = (
            "Features of the traces without their answer, over all levels, with the number of "
            "wrong / correct traces. Only a starred cell is significant, by the Holm-corrected p; "
            "a grey cell's feature does not vary."
        )
        yield Plot("unsat_contrasts", figure, caption)
    table = pd.DataFrame(
        {
            "Model": rows["model"].map(names),
            "Version": rows["features"].map(_VERSION_NAMES),
            "Feature": rows["feature"].map(words),
            f"Claim {decision.solvable}": rows["wrong_mean"].map(wording.number),
            "Correct": rows["correct_mean"].map(wording.number),
            "Difference": dynamics.intervals(rows, "delta", None),
            "Corrected p": dynamics.starred(rows["p_holm"]),
        }
    )
    yield Table(table, "Every feature in every version.", folded=True)


def _roles(
    results: dict[str, pd.DataFrame], names: dict[str, str], decision: Decision, final: str
) -> Iterator[Block]:
    """Trajectories for the models whose smaller class is largest, and the first one's matrices."""
    contrasted = results["unsat_contrasts"].groupby("model", sort=False)
    smaller = contrasted[["n_wrong", "n_correct"]].max().min(axis="columns")
    models = smaller.nlargest(_MOST_TRAJECTORIES).index
    sides = dict(zip(_CLASSES, (f"claims {decision.solvable}", "correct"), strict=True))
    trajectories, transitions = results["unsat_trajectories"], results["unsat_transitions"]
    for model in models:
        rows = trajectories[(trajectories["model"] == model) & (trajectories["role"] != final)]
        if rows["outcome"].nunique() == len(sides):
            yield _trajectories(rows, model, names[model], sides)
    rows = transitions[transitions["model"] == models[0]]
    figure = dynamics.matrices({side: rows[rows["outcome"] == o] for o, side in sides.items()})
    caption = f"{names[models[0]]}: how often, in percent, each role is followed by each."
    yield Plot("unsat_transitions", figure, caption)


def _trajectories(rows: pd.DataFrame, model: str, name: str, sides: dict[str, str]) -> Plot:
    shares = rows.pivot(index=["role", "position"], columns="outcome", values="share")
    apart = shares.diff(axis="columns").iloc[:, -1].abs().fillna(0).groupby("role").mean()
    roles = apart.nlargest(_ROLES_SHOWN).index
    figure, panels = style.panels(
        list(map(words, roles)),
        xlabel="position in the trace",
        ylabel="share of sentences",
        height=1.0,
    )
    for axes, role in zip(panels, roles, strict=True):
        for outcome, colour in _CLASSES.items():
            axes.plot(shares.loc[role, outcome].dropna(), color=colour, marker=".")
        axes.set(xlim=(0, 1), xticks=[0, 0.5, 1])
        style.as_percent(axes.xaxis)
        style.as_percent(axes.yaxis)
    panels[0].set_ylim(bottom=0)
    n = rows.groupby("outcome")["n"].max()
    key = {name: Line2D([], [], linestyle="")}
    key |= {f"{sides[o]} (n={n[o]:,})": Line2D([], [], color=c) for o, c in _CLASSES.items()}
    style.legend(figure, key)
    caption = f"{name}: the {len(roles)} roles whose course differs most, the answer aside."
    return Plot(f"unsat_trajectories-{model}", figure, caption)
