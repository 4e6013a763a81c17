"""Whether a rerun's prompt repairs failures, what it breaks, and what it costs."""

from collections.abc import Iterator

import pandas as pd

from satdyn.analysis.policies.cases import FREE_ARM, ORIGINAL, first_reruns
from satdyn.analysis.policies.repair import SAMPLED
from satdyn.report import charts, style, tables, wording
from satdyn.report.charts import Mark, Panel, Scale
from satdyn.report.contract import Analysed, Block, Plot, Section, Table
from satdyn.report.findings.verdicts import GAIN, Verdicts
from satdyn.report.tables import table, where
from satdyn.tasks.contract import Decision

# How many models get figures of their own.
_MOST_DRAWN = 3
_MOST_LABELS = 4
_METHOD = (
    "Each arm reruns the same cases in a fresh conversation. The cases to correct were picked for "
    "being wrong, so even a plain retry corrects some: the evidence for an arm is its gain over "
    "the other arms."
)
_KEYS = {"Model": "model", "Arm": "arm"}
_OUTCOMES: tables.Headings = {
    **_KEYS,
    "Label": "label",
    "Parent was": lambda row: style.OUTCOMES[row["outcome_before"]].name,
    "Cases": "n",
    **{f"Now {mark.name}": tables.amount(outcome) for outcome, mark in style.OUTCOMES.items()},
}
_POLICY = {"Model": "model", "Trigger": "trigger", "Arm": "arm"}
_PAIRS: tables.Headings = {
    **_KEYS,
    "Other arm": "versus",
    "Cases": "n_paired",
    "Both": tables.amount("both"),
    "Arm only": tables.amount("only_arm"),
    "Other only": tables.amount("only_versus"),
    "Neither": tables.amount("neither"),
    "Gain": tables.points_interval(GAIN),
    "p": tables.p_value("p"),
}


def build(analysed: Analysed) -> Section | None:
    parts = _parts(analysed) if len(analysed.results["intervention"]) else ()
    question = "Does asking again repair the failures?"
    return Section.of("intervention", question, parts, "intervention", "repair")


def _parts(analysed: Analysed) -> Iterator[Block]:
    results, reruns = analysed.results, first_reruns(analysed.corpus)
    bases = dict(zip(reruns["arm"], reruns["base_condition"], strict=True))
    verdicts = Verdicts(analysed.corpus.family, bases)
    answers, others = verdicts.summarise(results["intervention"])
    yield from answers
    arms = where(results["intervention"], versus=ORIGINAL)
    drawn = list(arms.groupby("model")["n_cases"].sum().nlargest(_MOST_DRAWN).index)
    yield from (_METHOD, _effects(arms, verdicts), _arm_table(arms, verdicts))
    if len(others):
        yield Table(others, "The other arms, in words.", folded=True)
    yield from _pair_table(results["intervention"], verdicts)
    caption = "The outcome of each rerun, by that of its parent."
    yield table(results["intervention_outcomes"], _OUTCOMES, caption, folded=True)
    repair, coverage = results["repair"], results["repair_coverage"]
    if len(rows := repair[~repair["trigger"].isin(SAMPLED)]):
        yield from _policies(rows, analysed.corpus.family.decision, drawn)
    if len(rows := coverage[~coverage["trigger"].isin(SAMPLED) & (coverage["n_missing"] > 0)]):
        yield _unscored_policies(rows)
    for model in drawn:
        if len(rows := where(results["role_shifts"], model=model).query("n > 0")):
            yield _role_shifts(rows, model, verdicts)


def _effects(arms: pd.DataFrame, verdicts: Verdicts) -> Plot:
    several = arms["model"].nunique() > 1
    arms = arms.assign(
        name=arms["model"] + ": " + arms["arm"] if several else arms["arm"],
        corrected=arms["corrected"] / arms["n_wrong_sat"],
        broken=arms["broken"] / arms["n_right_sat"],
        share_flipped=arms["flipped"] / arms["n_right_sat"],
    )
    wrong, right = (
        arms.assign(note=["" if n else "none rerun" for n in arms[column]])
        for column in ("n_wrong_sat", "n_right_sat")
    )
    marks = {"corrected": Mark(colour=style.CORRECT), "broken": Mark(colour=style.WRONG)}
    caption = "What each arm corrects and breaks"
    caption += "." if several else f", for {arms.iloc[0]['model']}."
    if (decision := verdicts.family.decision) and arms["flipped"].notna().any():
        marks["flipped"] = Mark(f"now claims {decision.unsolvable}", style.INK, "x", line="")
        caption += (
            f" Where an arm merely pushes answers toward {decision.unsolvable}, its cross is at "
            "the same share as its blue dot."
        )
    corrected = charts.stack({"corrected": (wrong, "corrected")})
    broken = charts.stack({"broken": (right, "broken"), "flipped": (arms, "share_flipped")})
    scale = charts.shares("share of cases, with its 95% interval")
    panels = [
        Panel(f"{verdicts.wrong} corrected", corrected, "value", scale),
        Panel(f"{verdicts.right} broken", broken, "value", scale),
    ]
    figure = charts.dots(panels, "name", "series", marks, order=list(arms["name"]), dodge=False)
    return Plot("intervention", figure, caption)


def _arm_table(arms: pd.DataFrame, verdicts: Verdicts) -> Table:
    decision = verdicts.family.decision
    cases = f"{decision.unsolvable} cases" if decision else "cases"
    headings: dict[str, str | tables.Cell] = {
        **_KEYS,
        cases if decision else "Cases": "n",
        "Right before": tables.share("accuracy_before"),
        "Right after": tables.share_interval("accuracy"),
        "Corrected": tables.out_of("corrected", "n_wrong_sat"),
        "Broken": tables.out_of("broken", "n_right_sat"),
    }
    caption = (
        f"Accuracy on the {cases} that were rerun, {verdicts.wrong} corrected, and "
        f"{verdicts.right} broken."
    )
    if decision and arms["separation"].notna().any():
        headings["Separation"] = tables.points_interval("separation")
        caption += (
            f" Separation is how much more often the arm claims {decision.unsolvable} on the wrong "
            "answers than on the right ones: 0 for a prompt that is merely obeyed."
        )
    if arms["tokens_per_case"].notna().any():
        headings["Tokens a rerun"] = tables.number("tokens_per_case", digits=0)
    if arms["n_missing"].any():
        headings["Reruns missing"] = "n_missing"
    return table(arms, headings, caption)


def _pair_table(result: pd.DataFrame, verdicts: Verdicts) -> Iterator[Table]:
    """Each pair of arms once, the better one first."""
    rows = result[(result["versus"] != ORIGINAL) & (result["n_paired"] > 0)]
    rows = rows[(rows["gain"] > 0) | ((rows["gain"] == 0) & (rows["arm"] > rows["versus"]))]
    if len(rows):
        caption = (
            f"Which arm corrected each of the {verdicts.wrong} that both reran. p is an exact sign "
            "test over problems, not corrected for the number of pairs."
        )
        yield table(rows, _PAIRS, caption, folded=len(rows) > 12)


def _policies(rows: pd.DataFrame, decision: Decision | None, drawn: list[str]) -> Iterator[Block]:
    text = (
        "As a policy, a trigger replaces the rollouts that it picks with their reruns. One that "
        "picks by the ground truth shows what could be corrected, and hides an arm's harm; one "
        "that does not, such as witness or monitor, can be used on new problems."
    )
    if decision:
        text += (
            f" The arm {FREE_ARM} answers {decision.unsolvable} for every pick and costs nothing, "
            "so a prompt is worth its tokens only where it does better than that."
        )
    yield text
    for model, own in rows[rows["model"].isin(drawn)].groupby("model", sort=False):
        yield _policy_plot(own, model)
    headings: tables.Headings = {
        **_POLICY,
        "Label": "label",
        "Picked": tables.out_of("n_picked", "n"),
        "Before": tables.share("accuracy_before"),
        "After": tables.share_interval(("accuracy_after", "low", "high")),
        "Broken": tables.amount("broken"),
        "Tokens": tables.number("tokens", digits=0),
        "Added cost": tables.share("added_cost"),
    }
    rows = rows.assign(added_cost=rows["tokens"] / rows["tokens_before"])
    caption = "Each policy's accuracy, and the tokens that its reruns generated."
    yield table(rows, headings, caption, folded=len(rows) > 20)


def _policy_plot(rows: pd.DataFrame, model: str) -> Plot:
    rows = rows.assign(policy=rows["trigger"] + ": " + rows["arm"])
    free = rows["arm"] == FREE_ARM
    # In place of an interval, each dot has a line back to where it started.
    change = ("accuracy_after", "accuracy_before", "accuracy_after")
    series = {"after": (rows[~free], change), "free": (rows[free], change)}
    long = charts.stack({"before": (rows, "accuracy_before"), **series})
    marks = {"before": Mark("before", style.GREY, line="", hollow=True), "after": Mark("after")}
    if free.any():
        marks["free"] = Mark("after, without asking the model", style.ORANGE)
    by_label = list(tables.by_label(long).items())[:_MOST_LABELS]
    panels = [Panel(title, own, "value", charts.shares("accuracy")) for title, own in by_label]
    figure = charts.dots(panels, "policy", "series", marks, order=list(rows["policy"]), dodge=False)
    name = f"repair-{model.removesuffix(wording.PROVISIONAL)}"
    return Plot(name, figure, f"Accuracy of {model} under each trigger and arm.")


def _unscored_policies(rows: pd.DataFrame) -> Table:
    rows["trigger"] += (" (" + rows["monitor"].astype("str") + ")").fillna("")
    headings: tables.Headings = {**_POLICY, "Missing": tables.out_of("n_missing", "n_picked")}
    caption = (
        "Policies that are not scored, as some of their picks have no rerun. "
        "`python -m satdyn.intervene trigger=…` adds those."
    )
    return table(rows, headings, caption, folded=True)


def _role_shifts(rows: pd.DataFrame, model: str, verdicts: Verdicts) -> Plot:
    arms, columns = rows.drop_duplicates("arm"), ("shift", "low", "high")
    marks = charts.palette({row.arm: f"{row.arm} (n={row.n})" for row in arms.itertuples()})
    scale = Scale("change in the share of sentences, in points, with its 95% interval", reference=0)
    panel = Panel("", rows.assign(**100 * rows[list(columns)]), columns, scale)
    roles = {role: wording.words(role) for role in rows["role"]}
    figure = charts.dots([panel], "role", "arm", marks, order=roles)
    caption = f"How the reruns of {model} reason, against the {verdicts.wrong} that they replace."
    if n := arms["n_left_out"].sum():
        caption += f" Left out, with too little visible reasoning: {wording.count(n, 'case')}."
    return Plot(f"role-shifts-{model.removesuffix(wording.PROVISIONAL)}", figure, caption)
