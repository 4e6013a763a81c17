"""Whether wrong traces can be flagged before they answer, and at what cost."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from satdyn.analysis.early_warning.detectors import BASELINES, DETECTORS
from satdyn.report import style, wording
from satdyn.report.contract import Analysed, Plot, Section, Table
from satdyn.report.sections import dynamics
from satdyn.report.sections.dynamics import figures, words

_REGIMES = ("too_easy", "frontier", "too_hard", "budget_limited")
_MOST_LINES = 6
_AUROCS = {
    "auroc": "all held-out traces",
    "auroc_within": "within a problem",
    "auroc_same_length": "at about the same length",
}
_INTRODUCTION = (
    "Half of the problems fit each score and set its threshold; every figure here is from the "
    "other half. The causal detector reads only what has been written so far, so it can run live. "
    "The hindsight detector needs the trace's final length. Length, timing and densities are cheap "
    "baselines. AUROC is the chance that a wrong trace outscores a correct one: 0.5 is guessing."
)


def build(analysed: Analysed) -> Section | None:
    results, target = analysed.findings.results, analysed.options.false_alarm
    if "early_warning" not in results:
        return None
    names = wording.model_names(analysed.corpus.rollouts)
    rows = results["early_warning"]
    headlines: list[str] = []
    blocks: list[str | Plot | Table] = []
    if len(rows):
        chosen, gains = rows[rows["target"] == target], results["early_warning_baselines"]
        headlines = [_headline(chosen, gains, names)]
        blocks = [_INTRODUCTION, *_plots(chosen, results, dynamics.models_in(rows, names))]
        blocks += _tables(chosen, results, names)
    used = dynamics.usage(results["early_warning_used"], names, "with a wrong or correct answer")
    return Section(
        name="early_warning",
        question="Can a wrong trace be flagged before it answers?",
        headlines=headlines,
        blocks=[*blocks, *used],
        results=("early_warning",),
    )


def _headline(chosen: pd.DataFrame, gains: pd.DataFrame, names: dict[str, str]) -> str:
    causal = chosen[chosen["detector"] == "causal"].set_index("model")
    gain = gains[(gains["detector"] == "causal") & (gains["versus"] == "length")].set_index("model")
    above_chance = causal["auroc_low"] > 0.5
    # Beating a baseline that fell below chance is no feat.
    above_length = above_chance & (gain["low"] > 0)
    best = causal["auroc_low"].idxmax()
    row = causal.loc[best]
    ranking = (
        f"AUROC {wording.interval(*figures(row, 'auroc'), 2)} on {row['n_wrong']:,} wrong and "
        f"{row['n_correct']:,} correct held-out traces"
    )
    subject = "The live detector" if len(causal) == 1 else "At its best, it"
    text = f"{subject} is no better than chance for {names[best]}: {ranking}."
    if above_chance[best]:
        text = f"{subject} tells {names[best]}'s wrong traces from its correct ones: {ranking}."
    if above_chance[best] and pd.notna(row["flagged"]):
        text += (
            f" It flags {wording.share_interval(*figures(row, 'flagged'))} of the wrong ones and "
            f"{wording.share_interval(*figures(row, 'false_alarm'))} of the correct"
        )
        lead = row["median_lead"]
        text += (
            "." if pd.isna(lead) else f", with a median lead of {wording.amount(lead)} sentences."
        )
    verdict = "better" if above_length[best] else "no better"
    length = chosen[chosen["detector"] == "length"].set_index("model")["auroc"][best]
    text += (
        f" It is {verdict} than length alone, whose AUROC is {wording.number(length, 2)}: a "
        f"difference of {wording.interval(*figures(gain.loc[best], 'delta'), 2)}."
    )
    if len(causal) == 1:
        return text
    over_chance = dynamics.among(causal["auroc"] - 0.5, causal["auroc_low"] - 0.5)
    over_length = dynamics.among(gain["delta"], gain["low"].where(above_chance))
    return (
        f"Where there are enough traces to try it, the live detector beats chance for "
        f"{over_chance}, and length alone for {over_length}. {text}"
    )


def _by_detector(rows: pd.DataFrame, detectors: tuple[str, ...]) -> dict[str, pd.DataFrame]:
    return {name: rows[rows["detector"] == name] for name in detectors}


def _plots(
    chosen: pd.DataFrame, results: dict[str, pd.DataFrame], models: dict[str, str]
) -> list[Plot]:
    caption = "Held-out AUROC of each trace's highest score."
    if chosen["auroc_within"].notna().any():
        caption += " Within a problem, recognising hard problems earns nothing."
    if chosen["auroc_same_length"].notna().any():
        caption += " At the same length, a long trace gets no more chances to score high."
    plots = [Plot("warning_auroc", _aurocs(chosen, models), caption)]
    if chosen["flagged"].notna().any():
        caption = (
            f"At a target of {wording.share(chosen['target'].iloc[0])} false alarms (dashed). The "
            "target holds on average over studies; one study's rate scatters around it."
        )
        plots.append(Plot("warning_flags", _flags(chosen, models), caption))
    positions = results["early_warning_by_position"]
    if len(positions):
        caption = (
            "AUROC of the score at each point of the reasoning that precedes the answer. The "
            "causal detector's is among the traces that have not yet answered."
        )
        draw = _position_lines if len(models) <= _MOST_LINES else _position_cells
        plots.append(Plot("warning_position", draw(positions, models), caption))
    regimes = results["early_warning_by_regime"].dropna(subset="auroc")
    regimes = regimes[regimes["regime"].isin(_REGIMES)]
    if regimes["regime"].nunique() > 1:
        caption = (
            "Held-out AUROC by the regime of the level, where both classes have enough traces."
        )
        plots.append(Plot("warning_regime", _regimes(regimes, models), caption))
    return plots


def _aurocs(rows: pd.DataFrame, models: dict[str, str]) -> Figure:
    series = _by_detector(rows, (*DETECTORS, *BASELINES))
    views = {column: title for column, title in _AUROCS.items() if rows[column].notna().any()}
    xlabel = "AUROC, with its 95% interval"
    figure, panels = dynamics.dot_rows(models, list(views.values()), len(series), xlabel)
    for axes, column in zip(panels, views, strict=True):
        key = dynamics.dots(axes, models, series, column)
        dynamics.chance(axes)
    style.legend(figure, key)
    return figure


def _flags(rows: pd.DataFrame, models: dict[str, str]) -> Figure:
    series = _by_detector(rows, (*DETECTORS, "length"))
    views = {
        "false_alarm": "correct traces flagged",
        "flagged": "wrong traces flagged",
        "precision": "flags that are right",
        "median_lead": "sentences",
    }
    figure, panels = dynamics.dot_rows(models, [words(v) for v in views], len(series), sharex=False)
    for axes, (column, xlabel) in zip(panels, views.items(), strict=True):
        key = dynamics.dots(axes, models, series, column)
        axes.set_xlabel(xlabel, size=7)
        axes.tick_params(axis="x", labelsize=6)
        if column != "median_lead":
            dynamics.percent(axes)
    panels[0].set_xlim(right=0.52 if rows["false_alarm_high"].max() < 0.5 else 1.04)
    panels[0].axvline(rows["target"].iloc[0], color=style.GREY, linewidth=0.8, linestyle="--")
    longest = max(1.0, rows["median_lead"].fillna(0).max())
    panels[-1].set_xlim(-0.05 * longest, 1.1 * longest)
    style.legend(figure, key)
    return figure


def _position_name(detector: str, position: float) -> str:
    return f"{position:.0%}" if detector == "hindsight" else f"{position:,.0f}"


def _position_lines(rows: pd.DataFrame, models: dict[str, str]) -> Figure:
    xlabels = {"causal": "sentences written", "hindsight": "share of the reasoning written"}
    ylabel = "AUROC, with its 95% interval"
    figure, panels = style.panels(DETECTORS, ylabel=ylabel, sharex=False)
    key = {}
    for axes, (detector, own) in zip(panels, _by_detector(rows, DETECTORS).items(), strict=True):
        positions = sorted(set(own["position"]))
        for index, (model, name) in enumerate(models.items()):
            line = own[own["model"] == model]
            shift = 0.05 * (index - (len(models) - 1) / 2)
            x = [positions.index(position) + shift for position in line["position"]]
            colour, marker = style.PALETTE[index], style.MARKERS[index]
            axes.vlines(x, line["auroc_low"], line["auroc_high"], color=colour, linewidth=0.7)
            axes.plot(x, line["auroc"], color=colour, marker=marker)
            key[name] = Line2D([], [], color=colour, marker=marker)
        axes.axhline(0.5, color=style.GREY, linewidth=0.8, linestyle="--")
        axes.set_xticks(range(len(positions)), [_position_name(detector, p) for p in positions])
        axes.set(xlabel=xlabels[detector], ylim=(-0.03, 1.03))
    style.legend(figure, key)
    return figure


def _position_cells(rows: pd.DataFrame, models: dict[str, str]) -> Figure:
    cells = rows.pivot(index="model", columns=["detector", "position"], values="auroc")
    cells = cells.sort_index(axis="columns").reindex(list(models)).rename(index=models)
    cells.columns = [f"{name} at {_position_name(name, position)}" for name, position in cells]
    texts = cells.map(lambda value: wording.number(value, 2), na_action="ignore")
    return dynamics.heat(cells, texts, "AUROC", reach=0.5, centre=0.5)


def _regimes(rows: pd.DataFrame, models: dict[str, str]) -> Figure:
    regimes = [regime for regime in _REGIMES if regime in set(rows["regime"])]
    xlabel = "AUROC, with its 95% interval"
    figure, panels = dynamics.dot_rows(models, list(map(words, regimes)), len(DETECTORS), xlabel)
    for axes, regime in zip(panels, regimes, strict=True):
        series = _by_detector(rows[rows["regime"] == regime], DETECTORS)
        key = dynamics.dots(axes, models, series, "auroc")
        dynamics.chance(axes)
    style.legend(figure, key)
    return figure


def _tables(
    chosen: pd.DataFrame, results: dict[str, pd.DataFrame], names: dict[str, str]
) -> list[Table]:
    caption = f"At a target of {wording.share(chosen['target'].iloc[0])} false alarms."
    if chosen["threshold"].isna().all():
        caption += " There are too few correct traces to set that threshold, so none is flagged."
    tables = [Table(_table(chosen, names), caption, len(chosen) > dynamics.OPEN_ROWS)]
    every = results["early_warning"]
    every = every.assign(target=every["target"].map(wording.share))
    tables.append(Table(_table(every, names, "target"), "At every target.", folded=True))
    gains = results["early_warning_baselines"]
    table = pd.DataFrame(
        {
            "Model": gains["model"].map(names),
            "Detector": gains["detector"],
            "Baseline": gains["versus"],
            "Gain in AUROC": dynamics.intervals(gains, "delta"),
        }
    )
    tables.append(Table(table, "Each detector against each baseline, on the same traces.", True))
    for column in ("regime", "label", "condition"):
        rows = results[f"early_warning_by_{column}"]
        if rows[column].nunique() > 1:
            rows = rows[rows["detector"].isin(DETECTORS)]
            tables.append(Table(_table(rows, names, column), f"By {column}.", folded=True))
    return tables


def _table(rows: pd.DataFrame, names: dict[str, str], *by: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": rows["model"].map(names),
            "Detector": rows["detector"],
            **{column.capitalize(): rows[column] for column in by},
            "Wrong": rows["n_wrong"],
            "Correct": rows["n_correct"],
            "AUROC": dynamics.intervals(rows, "auroc"),
            "False alarms": dynamics.share_intervals(rows, "false_alarm"),
            "Wrong flagged": dynamics.share_intervals(rows, "flagged"),
            "Precision": rows["precision"].map(wording.share),
            "Median lead": rows["median_lead"].map(wording.amount),
        }
    )
