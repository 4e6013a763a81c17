"""The part of the intervention section that treats each trigger as a policy."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from satdyn.analysis.policies.cases import FREE_ARM
from satdyn.analysis.policies.repair import SAMPLED
from satdyn.report import style, wording
from satdyn.report.contract import Analysed, Plot, Table


def blocks(analysed: Analysed, drawn: Sequence[str]) -> Iterator[str | Plot | Table]:
    """`drawn` are the models that get a figure."""
    results, names = analysed.findings.results, wording.model_names(analysed.corpus.rollouts)
    repair, coverage = (
        results[name][~results[name]["trigger"].isin(SAMPLED)]
        for name in ("repair", "repair_coverage")
    )
    if len(repair):
        yield _introduction(analysed)
        for model, rows in repair[repair["model"].isin(drawn)].groupby("model", sort=False):
            yield _plot(rows, model, names[model])
        caption = "Each policy's accuracy, and the tokens that its reruns generated."
        yield Table(_table(repair, names), caption, folded=len(repair) > 20)
    short = coverage[coverage["n_missing"] > 0]
    if len(short):
        frame = pd.DataFrame(
            {
                "Model": short["model"].map(names),
                "Trigger": short["trigger"]
                + (" (" + short["monitor"].astype("str") + ")").fillna(""),
                "Arm": short["arm"],
                "Missing": list(map(wording.out_of, short["n_missing"], short["n_picked"])),
            }
        )
        caption = (
            "Policies that are not scored, as some of their picks have no rerun. "
            "`python -m satdyn.intervene trigger=…` adds those."
        )
        yield Table(frame, caption, folded=True)


def _introduction(analysed: Analysed) -> str:
    text = (
        "As a policy, a trigger replaces the rollouts that it picks with their reruns. One that "
        "picks by the ground truth shows what could be corrected, and hides an arm's harm; one "
        "that does not, such as witness or monitor, can be used on new problems."
    )
    if decision := analysed.corpus.family.decision:
        text += (
            f" The arm {FREE_ARM} answers {decision.unsolvable} for every pick and costs nothing, "
            "so a prompt is worth its tokens only where it does better than that."
        )
    return text


def _plot(repair: pd.DataFrame, model: str, name: str) -> Plot:
    repair = repair.astype({"label": "str"}).fillna({"label": ""})
    policies = list(dict.fromkeys(zip(repair["trigger"], repair["arm"], strict=True)))
    labels = wording.in_order(repair["label"])[:4]
    figure, panels = style.rows(
        [f"{trigger}: {arm}" for trigger, arm in policies],
        [label and f"{label} problems" for label in labels],
        xlabel="accuracy",
        row_height=0.17,
    )
    for axes, label in zip(panels, labels, strict=True):
        rows = repair[repair["label"] == label]
        y = np.array(
            [policies.index(key) for key in zip(rows["trigger"], rows["arm"], strict=True)]
        )
        colours = [style.ORANGE if arm == FREE_ARM else style.BLUE for arm in rows["arm"]]
        axes.hlines(y, rows["accuracy_before"], rows["accuracy_after"], colours, linewidth=1)
        axes.plot(rows["accuracy_before"], y, "o", color=style.GREY, markerfacecolor="white")
        axes.scatter(rows["accuracy_after"], y, color=colours, zorder=3)
        for place in range(1, len(policies)):
            if policies[place][0] != policies[place - 1][0]:
                axes.axhline(place - 0.5, color=style.FAINT, linewidth=0.8)
        axes.set_xlim(-0.03, 1.03)
        style.as_percent(axes.xaxis)
    key = {
        "before": Line2D([], [], color=style.GREY, marker="o", markerfacecolor="white", ls=""),
        "after": Line2D([], [], color=style.BLUE, marker="o", ls=""),
    }
    if FREE_ARM in set(repair["arm"]):
        key["after, without asking the model"] = Line2D(
            [], [], color=style.ORANGE, marker="o", ls=""
        )
    style.legend(figure, key)
    return Plot(f"repair-{model}", figure, f"Accuracy of {name} under each trigger and arm.")


def _table(repair: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    after = map(wording.share_interval, repair["accuracy_after"], repair["low"], repair["high"])
    frame = pd.DataFrame(
        {
            "Model": repair["model"].map(names),
            "Trigger": repair["trigger"],
            "Arm": repair["arm"],
            "Label": repair["label"],
            "Picked": list(map(wording.out_of, repair["n_picked"], repair["n"])),
            "Before": repair["accuracy_before"].map(wording.share),
            "After": list(after),
            "Broken": repair["broken"].map(wording.amount),
            "Tokens": [wording.number(n, 0) for n in repair["tokens"]],
            "Added cost": (repair["tokens"] / repair["tokens_before"]).map(wording.share),
        }
    )
    return frame.dropna(axis=1, how="all")
