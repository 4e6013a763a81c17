"""Whether a live monitor buys more accuracy for its tokens than stopping blindly does."""

from collections.abc import Callable, Iterator
from itertools import cycle

import pandas as pd
from matplotlib.lines import Line2D

from satdyn.analysis.policies.monitors import CAP, MONITOR, NONE, RANDOM
from satdyn.report import style, wording
from satdyn.report.contract import Analysed, Plot, Section, Table

_NAMES = {MONITOR: "monitor", NONE: "no monitor", CAP: "token cap", RANDOM: "random stopping"}
_LOOKS = {
    MONITOR: (style.BLUE, "o"),
    NONE: (style.INK, "s"),
    CAP: (style.ORANGE, "^"),
    RANDOM: (style.GREY, "v"),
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


def build(analysed: Analysed) -> Section | None:
    if analysed.corpus.rollouts["monitor"].isna().all():
        return None
    result = analysed.findings.results["monitors"]
    names = wording.model_names(analysed.corpus.rollouts)
    result = result.assign(title=result["model"].map(names) + ", " + result["monitor"])
    findings = list(_findings(result))
    blocks: list[str | Plot | Table] = []
    if len(result):
        caption = "The gain is the monitor's accuracy less that of the row's policy."
        table = Table(_table(result), caption, folded=len(result) > 24)
        blocks = [_METHOD, *findings[1:], _plot(result), table]
    return Section(
        "Live monitor",
        "Does stopping flagged traces beat spending the same tokens blindly?",
        findings[:1],
        blocks,
        ("monitors",),
    )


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


def _what_it_did(policies: pd.DataFrame, repaired: str) -> str:
    row = policies.loc[MONITOR]
    text = (
        f"{row['title']}{repaired}: {wording.out_of(row['n_flagged'], row['n'])} rollouts flagged, "
        f"accuracy {wording.share_interval(row['accuracy'], row['low'], row['high'])}"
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
    rivals = policies.loc[[CAP, RANDOM] if row["saved"] > 0 else [NONE]]
    verdicts = [
        f"{'better' if rival.gain_low > 0 else 'worse' if rival.gain_high < 0 else 'no better'} "
        f"than {'a ' * (rival.Index == CAP)}{_NAMES[rival.Index]}, "
        f"at {wording.points_interval(rival.gain, rival.gain_low, rival.gain_high)}"
        for rival in rivals.itertuples()
    ]
    return f"For its budget, the monitor is {', and '.join(verdicts)}."


def _plot(result: pd.DataFrame) -> Plot:
    panels = list(result.groupby("title", sort=False))[:_MOST_PANELS]
    figure, axes = style.panels(
        [title for title, _ in panels],
        xlabel=f"{' or '.join(result['unit'].unique())} per rollout",
        ylabel="accuracy",
        columns=3,
        sharex=False,
    )
    arms = wording.in_order(result["arm"].dropna())
    looks = {_NAMES[policy]: look for policy, look in _LOOKS.items()}
    looks |= {f"monitor, then {arm}": (c, "D") for arm, c in zip(arms, cycle(_ARM_COLOURS))}
    for axis, (_, rows) in zip(axes, panels, strict=True):
        repaired = (rows["policy"] == MONITOR) & rows["arm"].notna()
        names = rows["policy"].map(_NAMES).mask(repaired, "monitor, then " + rows["arm"].map(str))
        for name, (colour, marker) in reversed(looks.items()):
            shown = rows[names == name]
            axis.vlines(shown["tokens"], shown["low"], shown["high"], colour, linewidth=0.7)
            axis.plot(shown["tokens"], shown["accuracy"], marker, color=colour)
        axis.set(xlim=(0, 1.1 * max(1, rows["tokens"].max())), ylim=(-0.03, 1.03))
        style.as_percent(axis.yaxis)
    key = {name: Line2D([], [], color=c, marker=m, ls="") for name, (c, m) in looks.items()}
    style.legend(figure, key)
    caption = "Accuracy against cost, follow-ups included, with 95% intervals."
    return Plot("monitors", figure, caption)


def _table(result: pd.DataFrame) -> pd.DataFrame:
    def intervals(form: Callable[..., str], *columns: str) -> list[str]:
        return [form(*values) for values in result[list(columns)].to_numpy(dtype=float)]

    return pd.DataFrame(
        {
            "Model and monitor": result["title"],
            "Reruns": result["arm"].fillna(wording.MISSING),
            "Policy": result["policy"].map(_NAMES),
            "Rollouts": result["n"].map(wording.amount),
            "Accuracy": intervals(wording.share_interval, "accuracy", "low", "high"),
            "Cost per rollout": result["tokens"].map(wording.number) + " " + result["unit"],
            "Saved": intervals(wording.share_interval, "saved", "saved_low", "saved_high"),
            "Gain": intervals(wording.points_interval, "gain", "gain_low", "gain_high"),
        }
    )
