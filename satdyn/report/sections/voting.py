"""Which way of picking one answer from several samples buys the most accuracy for its tokens."""

from collections.abc import Iterator

import pandas as pd

from satdyn.analysis.voting.methods import FILTERED, FREE_RULE, MAJORITY, PASS, SHORTEST, VERIFIED
from satdyn.report import charts, style, tables, wording
from satdyn.report.charts import Mark, Panel
from satdyn.report.contract import Analysed, Block, Finding, Headline, Plot, Section, Weight
from satdyn.report.tables import table, where
from satdyn.report.wording import ACCURACY

_METHODS = {
    PASS: Mark("any sample is right", style.GREY, "", "--"),
    MAJORITY: Mark("majority", style.INK, "s"),
    SHORTEST: Mark("shortest first", style.BLUE, "o"),
    FILTERED: Mark("filtered", style.VERMILION, "^"),
    VERIFIED: Mark("verified", style.GREEN, "D"),
    FREE_RULE: Mark("witness or else unsolvable", style.ORANGE, "v"),
}
_IN_WORDS = {
    MAJORITY: "That vote",
    SHORTEST: "Voting among the first to finish",
    FILTERED: "Voting among those that a filter keeps",
    VERIFIED: "Sampling until a solution checks out",
    FREE_RULE: "Answering that there is no solution unless one checks out",
}
_MOST_PANELS = 12
_METHOD = (
    "Each policy picks one answer from k samples of a problem. Majority takes the commonest. "
    "Shortest first runs them side by side, and votes once a third have finished. Filtered votes "
    "among those that a detector or filter lets finish, on problems that did not fit it. Verified "
    "samples until a solution checks out. A policy's gain is over the majority vote that spends as "
    "many tokens, on the same problems."
)
_HEADINGS: tables.Headings = {
    "Model": "model",
    "Condition": "condition",
    "Policy": lambda row: _METHODS[row["method"]].name,
    "Samples": "k",
    "Problems": "n_problems",
    "Accuracy": tables.share_interval(ACCURACY),
    "Cost per problem": lambda row: _cost(row),
    "Gain over majority": tables.points_interval("gain"),
}


def build(analysed: Analysed) -> Section | None:
    rows = analysed.results.get("voting")
    if rows is None or rows.empty:
        return None
    question = "Which policy buys the most accuracy for its tokens?"
    return Section.of("voting", question, _parts(rows), "voting")


def _parts(rows: pd.DataFrame) -> Iterator[Block]:
    several = rows["condition"].nunique() > 1
    rows = rows.assign(series=rows["model"] + (" under " + rows["condition"] if several else ""))
    if len(rivals := rows.dropna(subset="gain_low_corrected")):
        yield from _answers(rows, rivals)
    yield _METHOD
    for name, own in where(rows, method=FILTERED).groupby("filter"):
        yield f"The filter for {wording.listed(own['model'].unique())} is the {name}."
    yield _plot(rows)
    yield table(rows, _HEADINGS, "Every policy at every number of samples.", folded=True)


def _answers(rows: pd.DataFrame, rivals: pd.DataFrame) -> tuple[Finding, Headline]:
    """The best of many gains is flattered by luck, so a winner must clear a corrected interval."""
    winners = rivals[rivals["gain_low_corrected"] > 0]
    candidates = winners if len(winners) else rivals[rivals["k"] > 1]
    best = candidates.loc[candidates["gain"].idxmax()]
    votes = where(rows, series=best["series"], method=MAJORITY)
    one, most = votes.iloc[0], votes.iloc[-1]
    text = (
        f"For {best['series']}, on {wording.count(most['n_problems'], 'problem')}, one sample is "
        f"right {wording.share(one['accuracy'])} of the time and costs {_cost(one)}. The majority "
        f"of {most['k']} samples reaches {wording.share_interval(most, ACCURACY)} for "
        f"{_cost(most)}. "
    )
    held_out = f" on {best['n_problems']:,} held-out problems" if best["method"] == FILTERED else ""
    policy = (
        f"“{_METHODS[best['method']].name}” with {wording.count(best['k'], 'sample')}: "
        f"{wording.share(best['accuracy'])} for {_cost(best)}{held_out}, a gain of "
        f"{wording.points_interval(best, 'gain')} over a majority of that cost."
    )
    n_series = rivals["series"].nunique()
    brief = (
        f"For {best['series']}, one sample is right {wording.share(one['accuracy'])} of the time "
        f"and the majority vote of {most['k']} samples {wording.share(most['accuracy'])}. "
    )
    if winners.empty:
        where_else = ", for this or any other of the models and conditions" if n_series > 1 else ""
        brief += "No other policy is shown to beat the majority at equal cost."
        return Finding(brief, Weight.NOT_SHOWN), Headline(
            f"{text}Allowing for the {len(rivals)} tried, no policy is shown to beat majority "
            f"voting at equal cost{where_else}. The nearest is {policy}"
        )
    text += f"The policy that buys the most is {policy}"
    if n_series > 1:
        k = wording.out_of(winners["series"].nunique(), n_series)
        text += f" Some policy beats the majority for {k} pairs of model and condition."
    brief += (
        f"{_IN_WORDS[best['method']]} gains {wording.points_interval(best, 'gain')} over a "
        "majority of the same cost."
    )
    # That rule is right on every unsolvable problem, so its gain grows with their share.
    if is_free := best["method"] == FREE_RULE:
        brief += " That depends on how many of the problems have no solution."
    return Finding(brief, Weight.MINOR if is_free else Weight.CLEAR), Headline(text)


def _cost(row: pd.Series | dict) -> str:
    return f"{wording.number(row['tokens'], 0)} {row['unit']}"


def _plot(rows: pd.DataFrame) -> Plot:
    rows = rows[rows["tokens"] > 0]
    every = list(rows.groupby("series", sort=False))
    # Intervals on every line would hide the lines. The majority's shows their size.
    panels = [
        Panel(
            series,
            own.assign(**own[["low", "high"]].where(own["method"] == MAJORITY)),
            ACCURACY,
            charts.Scale("accuracy", percent=True),
            charts.Scale(f"{own['unit'].iloc[0]} per problem", log=True),
        )
        for series, own in every[:_MOST_PANELS]
    ]
    marks = {name: mark for name, mark in _METHODS.items() if name in set(rows["method"])}
    height = 2.4 if len(panels) < 3 else 1.6
    figure = charts.lines(panels, "tokens", "method", marks, columns=3, height=height)
    caption = "Accuracy against cost at 1, 2, 4 … samples, with the majority's 95% intervals."
    if FILTERED in marks:
        caption += " The filtered line may rest on fewer problems: go by its gain in the table."
    if len(every) > len(panels):
        caption += f" Shown are the first {len(panels)} of {len(every)}."
    return Plot("voting", figure, caption)
