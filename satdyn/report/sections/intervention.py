"""Whether a rerun's prompt repairs failures, what it breaks, and what it costs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from satdyn.analysis.policies.cases import ORIGINAL, first_reruns
from satdyn.report import style, wording
from satdyn.report.contract import Analysed, Plot, Section, Table
from satdyn.report.sections import policies
from satdyn.report.sections.verdicts import Verdicts, pushes

# The models that get figures of their own, and the verdicts that lead the report.
_MOST_DRAWN = 3
_MOST_HEADLINES = 2


def build(analysed: Analysed) -> Section | None:
    corpus, results = analysed.corpus, analysed.findings.results
    section = Section(
        name="intervention",
        question="Does asking again repair the failures?",
        results=("intervention", "repair"),
    )
    result = results["intervention"]
    if result.empty:
        return section
    names, reruns = wording.model_names(corpus.rollouts), first_reruns(corpus)
    verdicts = Verdicts(
        corpus.family, dict(zip(reruns["arm"], reruns["base_condition"], strict=True))
    )
    arms = result[result["versus"] == ORIGINAL]
    sizes = arms.groupby("model")["n_cases"].sum().sort_values(ascending=False, kind="stable")
    drawn = list(sizes.index[:_MOST_DRAWN])

    headlines, others = _summaries(result, verdicts, names)
    section.headlines.extend(headlines)
    blocks = section.blocks
    blocks.append(
        "Each arm reruns the same cases in a fresh conversation. The cases to correct were picked "
        "for being wrong, so even a plain retry corrects some: the evidence for an arm is its gain "
        "over the other arms."
    )
    blocks += [_effects(arms, verdicts, names), _arm_table(arms, verdicts, names)]
    if others:
        frame = pd.DataFrame(others, columns=["Model", "Verdict"])
        blocks.append(Table(frame, "The other arms, in words.", folded=True))
    blocks += _pair_table(result, verdicts, names)
    blocks.append(_outcome_table(results["intervention_outcomes"], names))
    blocks += policies.blocks(analysed, drawn)
    for model in drawn:
        blocks += _shifts(results["role_shifts"], model, verdicts, names[model])
    return section


def _summaries(
    result: pd.DataFrame, verdicts: Verdicts, names: dict[str, str]
) -> tuple[list[str], list[tuple[str, str]]]:
    """The headlines, for the arms under test with the most cases, and the other verdicts."""
    arms = [rows for _, rows in result.groupby(["model", "arm"], sort=False)]
    arms.sort(key=lambda rows: -rows.iloc[0]["n_wrong_sat"])
    tested = [i for i, rows in enumerate(arms) if not verdicts.is_control(rows.iloc[0]["arm"])]
    leading = (tested or list(range(len(arms))))[:_MOST_HEADLINES]
    leading += [i for i, rows in enumerate(arms) if i not in leading and pushes(rows.iloc[0])][:1]
    told = [(names[rows.iloc[0]["model"]], verdicts.of(rows)) for rows in arms]
    headlines = [f"For {told[i][0]}, {told[i][1]}" for i in leading]
    return headlines, [pair for i, pair in enumerate(told) if i not in leading]


def _effects(arms: pd.DataFrame, verdicts: Verdicts, names: dict[str, str]) -> Plot:
    several = arms["model"].nunique() > 1
    labels = [f"{names[row.model]}: {row.arm}" if several else row.arm for row in arms.itertuples()]
    titles = [f"{verdicts.wrong} corrected", f"{verdicts.right} broken"]
    figure, panels = style.rows(labels, titles, xlabel="share of cases, with its 95% interval")
    y = np.arange(len(arms))
    sides = (("corrected", "n_wrong_sat", style.CORRECT), ("broken", "n_right_sat", style.WRONG))
    for axes, (effect, n, colour) in zip(panels, sides, strict=True):
        axes.hlines(y, arms[f"{effect}_low"], arms[f"{effect}_high"], color=colour, linewidth=1)
        axes.plot(arms[effect] / arms[n], y, "o", color=colour)
        for place in y[arms[n] == 0]:
            axes.text(0.02, place, "none rerun", va="center", color=style.GREY)
        axes.set_xlim(-0.03, 1.03)
        style.as_percent(axes.xaxis)
    caption = "What each arm corrects and breaks"
    caption += "." if several else f", for {names[arms.iloc[0]['model']]}."
    if (decision := verdicts.family.decision) and arms["flipped"].notna().any():
        (cross,) = panels[1].plot(arms["flipped"] / arms["n_right_sat"], y, "x", color=style.INK)
        style.legend(figure, {f"now claims {decision.unsolvable}": cross})
        caption += (
            f" Where an arm merely pushes answers toward {decision.unsolvable}, its cross is at "
            "the same share as its blue dot."
        )
    return Plot("intervention", figure, caption)


def _arm_table(arms: pd.DataFrame, verdicts: Verdicts, names: dict[str, str]) -> Table:
    decision = verdicts.family.decision
    cases = f"{decision.unsolvable} cases" if decision else "Cases"
    after = map(
        wording.share_interval, arms["accuracy"], arms["accuracy_low"], arms["accuracy_high"]
    )
    frame = pd.DataFrame(
        {
            "Model": arms["model"].map(names),
            "Arm": arms["arm"],
            cases: arms["n"],
            "Right before": arms["accuracy_before"].map(wording.share),
            "Right after": list(after),
            "Corrected": list(map(wording.out_of, arms["corrected"], arms["n_wrong_sat"])),
            "Broken": list(map(wording.out_of, arms["broken"], arms["n_right_sat"])),
        }
    )
    caption = (
        f"Accuracy on the {cases if decision else cases.lower()} that were rerun, "
        f"{verdicts.wrong} corrected, and {verdicts.right} broken."
    )
    if decision and arms["separation"].notna().any():
        bounds = (arms[f"separation{end}"] for end in ("", "_low", "_high"))
        frame["Separation"] = list(map(wording.points_interval, *bounds))
        caption += (
            f" Separation is how much more often the arm claims {decision.unsolvable} on the wrong "
            "answers than on the right ones: 0 for a prompt that is merely obeyed."
        )
    if arms["tokens_per_case"].notna().any():
        frame["Tokens a rerun"] = [wording.number(n, 0) for n in arms["tokens_per_case"]]
    if arms["n_missing"].any():
        frame["Reruns missing"] = arms["n_missing"]
    return Table(frame, caption)


def _pair_table(result: pd.DataFrame, verdicts: Verdicts, names: dict[str, str]) -> Iterator[Table]:
    """Each pair of arms once, the better one first."""
    rows = result[(result["versus"] != ORIGINAL) & (result["n_paired"] > 0)]
    rows = rows[(rows["gain"] > 0) | ((rows["gain"] == 0) & (rows["arm"] > rows["versus"]))]
    if rows.empty:
        return
    counts = {"Both": "both", "Arm only": "only_arm", "Other only": "only_versus"}
    frame = pd.DataFrame(
        {
            "Model": rows["model"].map(names),
            "Arm": rows["arm"],
            "Other arm": rows["versus"],
            "Cases": rows["n_paired"],
            **{heading: rows[key].map(wording.amount) for heading, key in counts.items()},
            "Neither": rows["neither"].map(wording.amount),
            "Gain": list(map(wording.points_interval, rows["gain"], rows["low"], rows["high"])),
            "p": rows["p"].map(wording.p_value),
        }
    )
    caption = (
        f"Which arm corrected each of the {verdicts.wrong} that both reran. p is an exact sign "
        "test over problems, not corrected for the number of pairs."
    )
    yield Table(frame, caption, folded=len(frame) > 12)


def _outcome_table(rows: pd.DataFrame, names: dict[str, str]) -> Table:
    frame = pd.DataFrame(
        {
            "Model": rows["model"].map(names),
            "Arm": rows["arm"],
            "Label": rows["label"],
            "Parent was": rows["outcome_before"].map(wording.OUTCOME_NAMES),
            "Cases": rows["n"],
            **{
                f"Now {name}": rows[str(outcome)].map(wording.amount)
                for outcome, name in wording.OUTCOME_NAMES.items()
            },
        }
    )
    return Table(
        frame.dropna(axis=1, how="all"), "The outcome of each rerun, by that of its parent.", True
    )


def _shifts(shifts: pd.DataFrame, model: str, verdicts: Verdicts, name: str) -> Iterator[Plot]:
    shifts = shifts[(shifts["model"] == model) & (shifts["n"] > 0)]
    if shifts.empty:
        return
    roles, colours = list(shifts["role"].unique()), style.colours(shifts["arm"])
    figure, (axes,) = style.rows(
        [role.replace("_", " ") for role in roles],
        xlabel="change in the share of sentences, in points, with its 95% interval",
        row_height=0.1 + 0.06 * len(colours),
    )
    axes.axvline(0, color=style.GREY, linewidth=0.8)
    key = {}
    for index, (arm, rows) in enumerate(shifts.groupby("arm", sort=False)):
        y = np.arange(len(roles)) + 0.7 * ((index + 0.5) / len(colours) - 0.5)
        marker = style.MARKERS[index % len(style.MARKERS)]
        axes.hlines(y, 100 * rows["low"], 100 * rows["high"], color=colours[arm], linewidth=0.9)
        axes.plot(100 * rows["shift"], y, marker, color=colours[arm], markersize=3)
        key[f"{arm} (n={rows['n'].iloc[0]})"] = Line2D([], [], color=colours[arm], marker=marker)
    style.legend(figure, key)
    caption = f"How the reruns of {name} reason, against the {verdicts.wrong} that they replace."
    if left_out := shifts.drop_duplicates("arm")["n_left_out"].sum():
        caption += (
            f" Left out, with too little visible reasoning: {wording.count(left_out, 'case')}."
        )
    yield Plot(f"role-shifts-{model}", figure, caption)
