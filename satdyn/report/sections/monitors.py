"""Whether a live monitor buys more accuracy for its tokens than cheaper policies do."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle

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
    stopped, repaired = _by_monitor(result[~inserting]), _by_monitor(result[inserting])
    for rows in (*stopped[:1], *repaired[:1]):
        yield Finding(_in_brief(rows), Weight.ESSENTIAL)
    stops, repairs = (
        [text for rows in stopped for text in _stops(rows)],
        list(map(_repair, repaired)),
    )
    yield from map(Headline, [*stops[:1], *repairs[:1]])
    if stops:
        yield from (_METHOD, *stops[1:])
    if repairs:
        yield from (_INSERT_METHOD, *repairs[1:])
    yield _plot(result)
    caption = "The gain is the monitor's accuracy less that of the row's policy."
    equal = {"At equal tokens": tables.points_interval("equal_gain") if repairs else None}
    yield tables.table(result, {**_HEADINGS, **equal}, caption, folded=len(result) > 24)


def _by_monitor(result: pd.DataFrame) -> list[pd.DataFrame]:
    """Those with most rollouts first. A mere doubt is a control, and comes last."""
    every = [rows for _, rows in result.groupby("title", sort=False)]
    return sorted(every, key=lambda rows: ((rows["insert"] == DOUBT).all(), -rows["n"].max()))


def _alone(rows: pd.DataFrame) -> pd.DataFrame:
    """Each policy with no reruns."""
    return rows[rows["arm"].isna()].set_index("policy")


def _in_brief(rows: pd.DataFrame) -> str:
    alone = _alone(rows)
    own = alone.loc[MONITOR]
    inserts = own["on_flag"] == "insert"
    act = f"Inserting {own['insert']} there" if inserts else "Stopping them"
    text = (
        f"For {own['model']}, the monitor {own['monitor']} flags "
        f"{wording.out_of(own['n_flagged'], own['n'])} rollouts. "
        f"{act} gives an accuracy of {wording.share(own['accuracy'])}{_cost(alone)}."
    )
    return f"{text} {_worth(rows, figures=False) if inserts else _verdict(alone, figures=False)}"


def _stops(rows: pd.DataFrame) -> Iterator[str]:
    """A monitor that stops, alone and with its most accurate arm."""
    yield f"{_what_it_did(_alone(rows), '')} {_verdict(_alone(rows))}"
    arms = rows[(rows["policy"] == MONITOR) & rows["arm"].notna()]
    if len(arms):
        best = arms.loc[arms["accuracy"].idxmax(), "arm"]
        chosen = f", the best of {len(arms)} arms in hindsight" if len(arms) > 1 else ""
        policies = rows[rows["arm"] == best].set_index("policy")
        repaired = f" with reruns under {best}{chosen}"
        yield f"{_what_it_did(policies, repaired)} {_verdict(policies)}"


def _repair(rows: pd.DataFrame) -> str:
    """A monitor that inserts."""
    own = _alone(rows).loc[MONITOR]
    insert = "" if "insert=" in own["monitor"] else f", inserting {own['insert']}"
    return f"{_what_it_did(_alone(rows), insert)} {_worth(rows, figures=True)}"


def _worth(rows: pd.DataFrame, *, figures: bool) -> str:
    own, rivals = _alone(rows).loc[MONITOR], rows[rows["policy"] != MONITOR]
    if not own["n_inserts"]:
        return "It inserted nothing."
    if rivals.empty:
        return "With nothing to compare it with, its worth is unknown."
    return f"At equal {own['unit']} it is {_against(rivals, 'equal_gain', figures=figures)}."


def _against(rivals: pd.DataFrame, gain: str, *, figures: bool) -> str:
    """better than a and b, and worse than c. With `figures`, each rival has a clause of its own."""
    clauses, alike = [], defaultdict(list)
    for rival in rivals.to_dict("records"):
        how = wording.versus(rival[f"{gain}_low"], rival[f"{gain}_high"])
        name = "a token cap" if rival["policy"] == CAP else _POLICIES[rival["policy"]].name
        name += f" under {rival['arm']}" if gain != "gain" and pd.notna(rival["arm"]) else ""
        clauses.append(f"{how} {name}, at {wording.points_interval(rival, gain)}")
        alike[how].append(name)
    if figures:
        return (", and " if len(clauses) == 2 else "; ").join(clauses)
    return ", and ".join(f"{how} {wording.listed(names, None)}" for how, names in alike.items())


def _what_it_did(policies: pd.DataFrame, repaired: str) -> str:
    row = policies.loc[MONITOR]
    sound = wording.share_interval(row, "false_alarm")
    alarms = f", {sound} of those that would end right" if pd.notna(row["false_alarm"]) else ""
    return (
        f"{row['title']}{repaired}: {wording.out_of(row['n_flagged'], row['n'])} rollouts flagged"
        f"{alarms}; accuracy {wording.share_interval(row, ACCURACY)}{_cost(policies)}."
    )


def _cost(policies: pd.DataFrame) -> str:
    """Follows the monitor's accuracy, where there is something to set it against."""
    if NONE not in policies.index:
        return ""
    row = policies.loc[MONITOR]
    change = "fewer" if row["saved"] >= 0 else "more"
    return (
        f" against {wording.share(policies.loc[NONE, 'accuracy'])} with no monitor, for "
        f"{wording.share(abs(row['saved']))} {change} {row['unit']}"
    )


def _verdict(policies: pd.DataFrame, *, figures: bool = True) -> str:
    row = policies.loc[MONITOR]
    if NONE not in policies.index:
        return "Without unmonitored rollouts of the same requests, its worth is unknown."
    if not row["n_flagged"]:
        return "It flagged nothing, so it is no better than no monitor."
    if policies["gain_low"].isna().all():
        return f"{wording.count(row['n_problems'], 'problem')} cannot show that it is any better."
    # A budget that lets every rollout finish makes all three baselines the same.
    rivals = policies.loc[[CAP, RANDOM] if row["saved"] > 0 else [NONE]].reset_index()
    return f"For its budget, the monitor is {_against(rivals, 'gain', figures=figures)}."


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
    if (n := rows["title"].nunique()) > len(panels):
        caption += f" Shown are the first {len(panels)} of {n}."
    return Plot("monitors", figure, caption)
