"""Whether a live monitor buys more accuracy for its tokens than cheaper policies do."""

from collections.abc import Iterator, Mapping
from itertools import cycle
from typing import Any

import pandas as pd

from satdyn.analysis.policies.watched import CAP, MONITOR, NONE, RANDOM, RESTART
from satdyn.report import charts, style, tables, wording
from satdyn.report.charts import Mark, Panel
from satdyn.report.contract import Analysed, Block, Finding, Headline, Plot, Section, Weight
from satdyn.report.wording import ACCURACY
from satdyn.tasks.contract import Origin
from satdyn.tasks.inserts import DOUBT

_POLICIES = {
    MONITOR: Mark("monitor", style.BLUE, "o", line=""),
    NONE: Mark("no monitor", style.INK, "s", line=""),
    CAP: Mark("token cap", style.ORANGE, "^", line=""),
    RANDOM: Mark("random stopping", style.GREY, "v", line=""),
    DOUBT: Mark("a bare “check again”", style.VERMILION, "P", line=""),
    RESTART: Mark("starting again", style.OLIVE, "X", line=""),
}
_HEADINGS: tables.Headings = {
    "Model and monitor": "title",
    "Reruns": lambda row: row["arm"] if pd.notna(row["arm"]) else wording.MISSING,
    "Policy": lambda row: _POLICIES[row["policy"]].name,
    "Rollouts": tables.amount("n"),
    "Accuracy": tables.share_interval(ACCURACY),
    "Cost per rollout": lambda row: f"{wording.number(row['tokens'])} {row['unit']}",
    "Saved": tables.share_interval("saved"),
    "Gain": tables.points_interval("gain"),
}
_ARM_COLOURS = (style.GREEN, style.PURPLE, style.SKY, style.WINE, style.INDIGO, style.OLIVE)
_MOST_PANELS = 16
_METHOD = (
    "Each monitor is scored only on problems that did not fit it. A stopped rollout counts as "
    "wrong unless a rerun replaces it, and the rerun's tokens count too. The token cap and random "
    "stopping get the monitor's budget, or all that they can spend, and no reruns: so a gain with "
    "reruns is that of detection and repair together. With on_flag=log the stop is replayed on the "
    "same rollouts; with on_flag=stop the comparison is with unmonitored rollouts of the same "
    "requests."
)
_INSERT_METHOD = (
    "With on_flag=insert, all the tokens of a rollout count, those dropped after a flag too. "
    "Starting again gives the rollout up at its first insert, for another sample of the problem or "
    "for a rerun. At equal tokens, the dearer of two policies drops rollouts at random until it "
    "spends as little as the other."
)


def build(analysed: Analysed) -> Section | None:
    if analysed.corpus.of_origin(Origin.MONITORED).empty:
        return None
    result = analysed.results["monitors"]
    question = "Does acting on flagged traces beat spending the same tokens blindly?"
    return Section.of("Live monitor", question, _parts(result) if len(result) else (), "monitors")


def _parts(result: pd.DataFrame) -> Iterator[Block]:
    result = result.assign(title=result["model"] + ", " + result["monitor"])
    inserting = result["on_flag"] == "insert"
    repairs, stops = list(_repairs(result[inserting])), list(_findings(result[~inserting]))
    yield from (Finding(text, Weight.ESSENTIAL) for text in (*stops[:1], *repairs[:1]))
    yield from map(Headline, [*stops[:1], *repairs[:1]])
    if stops:
        yield from (_METHOD, *stops[1:])
    if repairs:
        yield from (_INSERT_METHOD, *repairs[1:])
    yield _plot(result)
    caption = "The gain is the monitor's accuracy less that of the row's policy."
    equal = {"At equal tokens": tables.points_interval("equal_gain") if repairs else None}
    yield tables.table(result, {**_HEADINGS, **equal}, caption, folded=len(result) > 24)


def _findings(result: pd.DataFrame) -> Iterator[str]:
    """Each monitor alone and with its most accurate arm, those with most rollouts first."""
    largest_first = result.sort_values("n", ascending=False, kind="stable")
    for _, rows in largest_first.groupby("title", sort=False):
        alone = rows[rows["arm"].isna()].set_index("policy")
        yield f"{_what_it_did(alone, '')} {_verdict(alone)}"
        arms = rows[(rows["policy"] == MONITOR) & rows["arm"].notna()]
        if len(arms):
            best = arms.loc[arms["accuracy"].idxmax(), "arm"]
            chosen = f", the best of {len(arms)} arms in hindsight" if len(arms) > 1 else ""
            policies = rows[rows["arm"] == best].set_index("policy")
            repaired = f" with reruns under {best}{chosen}"
            yield f"{_what_it_did(policies, repaired)} {_verdict(policies)}"


def _repairs(result: pd.DataFrame) -> Iterator[str]:
    """Each monitor that inserts, against each rival. A mere doubt is a control, and comes last."""
    result = result.assign(control=result["insert"] == DOUBT)
    for _, rows in result.sort_values("control", kind="stable").groupby("title", sort=False):
        alone = rows[rows["arm"].isna()].set_index("policy")
        own, rivals = alone.loc[MONITOR], rows[rows["policy"] != MONITOR]
        named = "insert=" in own["monitor"]
        did = _what_it_did(alone, "" if named else f", inserting {own['insert']}")
        if not own["n_inserts"]:
            yield f"{did} It inserted nothing."
        elif rivals.empty:
            yield f"{did} With nothing to compare it with, its worth is unknown."
        else:
            verdicts = "; ".join(map(_at_equal_tokens, rivals.to_dict("records")))
            yield f"{did} At equal {own['unit']} it is {verdicts}."


def _at_equal_tokens(rival: Mapping[str, Any]) -> str:
    how = wording.versus(rival["equal_gain_low"], rival["equal_gain_high"])
    arm = f" under {rival['arm']}" if pd.notna(rival["arm"]) else ""
    gain = wording.points_interval(rival, "equal_gain")
    return f"{how} {_POLICIES[rival['policy']].name}{arm}, at {gain}"


def _what_it_did(policies: pd.DataFrame, repaired: str) -> str:
    row = policies.loc[MONITOR]
    sound = wording.share_interval(row, "false_alarm")
    alarms = f", {sound} of those that would end right" if pd.notna(row["false_alarm"]) else ""
    text = (
        f"{row['title']}{repaired}: {wording.out_of(row['n_flagged'], row['n'])} rollouts flagged"
        f"{alarms}; accuracy {wording.share_interval(row, ACCURACY)}"
    )
    if NONE not in policies.index:
        return f"{text}."
    change = "fewer" if row["saved"] >= 0 else "more"
    return (
        f"{text} against {wording.share(policies.loc[NONE, 'accuracy'])} with no monitor, for "
        f"{wording.share(abs(row['saved']))} {change} {row['unit']}."
    )


def _verdict(policies: pd.DataFrame) -> str:
    row = policies.loc[MONITOR]
    if NONE not in policies.index:
        return "Without unmonitored rollouts of the same requests, its worth is unknown."
    if not row["n_flagged"]:
        return "It flagged nothing, so it is no better than no monitor."
    if policies["gain_low"].isna().all():
        return f"{wording.count(row['n_problems'], 'problem')} cannot show that it is any better."
    # A budget that lets every rollout finish makes all three baselines the same.
    verdicts = []
    for policy, rival in policies.loc[[CAP, RANDOM] if row["saved"] > 0 else [NONE]].iterrows():
        how = wording.versus(rival["gain_low"], rival["gain_high"])
        name = "a token cap" if policy == CAP else _POLICIES[policy].name
        verdicts.append(f"{how} {name}, at {wording.points_interval(rival, 'gain')}")
    return f"For its budget, the monitor is {', and '.join(verdicts)}."


def _plot(result: pd.DataFrame) -> Plot:
    repaired = (result["policy"] == MONITOR) & result["arm"].notna()
    rows = result.assign(series=result["policy"].mask(repaired, "then " + result["arm"].map(str)))
    arms = zip(wording.in_order(rows.loc[repaired, "series"]), cycle(_ARM_COLOURS))
    marks = _POLICIES | {arm: Mark(f"monitor, {arm}", colour, "D", line="") for arm, colour in arms}
    y, label = charts.shares("accuracy"), f"{' or '.join(rows['unit'].unique())} per rollout"
    panels = [
        Panel(title, own, ACCURACY, y, charts.up_to(own["tokens"], label))
        for title, own in rows.groupby("title", sort=False)
    ][:_MOST_PANELS]
    # In reverse, so that the monitor is drawn over its baselines.
    drawn = dict(reversed(marks.items()))
    legend = [mark for name, mark in marks.items() if name in set(rows["series"])]
    figure = charts.lines(panels, "tokens", "series", drawn, legend=legend, columns=3)
    caption = "Accuracy against cost, follow-ups included, with 95% intervals."
    return Plot("monitors", figure, caption)
