"""How often each model is right, how it fails, and where its frontier lies."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus
from satdyn.analysis.outcomes import FRONTIER, TALLY, tally
from satdyn.report import style, wording
from satdyn.report.contract import Analysed, Plot, Section, Table
from satdyn.tasks.contract import Outcome

# Past this many models, lines tangle and a grid of cells reads better.
_MOST_LINES = 5
_MOST_LEVELS = 12
_OPEN_ROWS = 20
_BAND = f"{FRONTIER[0]:.0%} to {FRONTIER[1]:.0%}"


def build(analysed: Analysed) -> Section | None:
    corpus, results = analysed.corpus, analysed.findings.results
    if corpus.originals.empty:
        return None
    names, frontier = wording.model_names(corpus.rollouts), results["frontier"]
    totals, by_label = _tallies(corpus, "model"), _tallies(corpus, "model", "label")
    by_condition = _tallies(corpus, "model", "label", "condition")

    blocks: list[str | Plot | Table] = []
    if len(frontier):
        blocks.append(_frontier_plot(corpus, frontier, names))
    caption = _outcome_caption(corpus.originals)
    blocks += [
        Plot(
            "outcomes",
            _mix(by_label, names),
            "Outcomes at all levels; small numbers count rollouts.",
        ),
        Table(_outcome_table(corpus, by_condition, names), caption, len(by_condition) > _OPEN_ROWS),
    ]
    if len(results["outcomes"]) > len(by_condition):
        table = _outcome_table(corpus, results["outcomes"], names)
        blocks.append(Table(table, "The same for each level.", folded=True))
    if len(frontier):
        caption = f"Each level's regime, from accuracy{_on(corpus)}."
        blocks.append(Table(_frontier_table(frontier, names), caption, folded=True))
    return Section(
        name="outcomes",
        question="How often is each model right, and where is its frontier?",
        headlines=[_accuracy(corpus, totals, names), *_frontier(corpus, frontier, names)],
        blocks=blocks,
        results=("outcomes", "frontier"),
    )


def _outcome_caption(rollouts: pd.DataFrame) -> str:
    caption = "Accuracy is over all rollouts."
    if rollouts["cut"].any():
        caption += " Those cut by the token limit count as failures, so read the two together."
    if unknown := rollouts["finish_reason"].isna().sum():
        caption += (
            f" With no finish reason for {wording.count(unknown, 'rollout')}, one that a token "
            "limit cut may be counted as a format failure."
        )
    elif not rollouts["cut"].any():
        caption += " The token limit cut none."
    return caption


def _tallies(corpus: Corpus, *by: str) -> pd.DataFrame:
    rows = (key | tally(cell) for key, cell in frames.cells(corpus.originals, *by))
    return frames.table(rows, (*by, *TALLY))


def _accuracy(corpus: Corpus, totals: pd.DataFrame, names: dict[str, str]) -> str:
    def told(row: pd.Series) -> str:
        accuracy = wording.share_interval(row["accuracy"], row["low"], row["high"])
        return f"{accuracy} for {names[row['model']]}, over {wording.count(row['n'], 'rollout')}"

    ranked = totals.sort_values("accuracy", kind="stable")
    if len(ranked) > 2:
        text = f"Accuracy runs from {told(ranked.iloc[0])}, to {told(ranked.iloc[-1])}."
    else:
        text = f"Accuracy is {', and '.join(told(row) for _, row in ranked.iterrows())}."
    if (totals["n_problems"] < corpus.originals["problem_id"].nunique()).any():
        text += " The models did not all meet the same problems."
    n, cut = totals["n"].sum(), totals["cut"].sum()
    if cut:
        text += f" The token limit cut {wording.out_of(cut, n)} rollouts."
    decision = corpus.family.decision
    if decision and (wrong_sat := totals["wrong_sat"].sum()):
        n = (corpus.originals["label"] == decision.unsolvable).sum()
        text += (
            f" On {decision.unsolvable} problems, {wording.out_of(wrong_sat, n)} rollouts "
            f"wrongly claim {decision.solvable}."
        )
    return text


def _frontier(corpus: Corpus, frontier: pd.DataFrame, names: dict[str, str]) -> list[str]:
    if frontier.empty:
        return []
    meaning = f"{_BAND} right{_on(corpus)}"
    placed = frontier[frontier["regime"] == "frontier"]
    levelled = set(frontier["level"]) != {"all"}
    cells = "pairs of model and level" if levelled else "models"

    def part(k: int, n: int) -> str:
        return f" for {wording.out_of(k, n)} {cells}" if k < n else ""

    if placed.empty:
        text = f"No model is on its frontier ({meaning}) here."
    else:
        where = [
            names[model] + (f" at {_levels(rows['level'])}" if levelled else "")
            for model, rows in placed.groupby("model", sort=False)
        ]
        whom = "; ".join(where) if levelled else wording.listed(where)
        if len(where) > 3:
            whom = f"{wording.out_of(len(where), frontier['model'].nunique())} models"
            whom += ", at one level or more" if levelled else ""
        text = f"On the frontier ({meaning}): {whom}."
        if unsure := int((~placed["settled"]).sum()):
            text += f" The interval reaches outside that band{part(unsure, len(placed))}."
    if limited := int((frontier["regime"] == "budget_limited").sum()):
        text += (
            f" Rollouts cut by the token limit leave this open{part(limited, len(frontier))}"
            ": raise `sampling.max_tokens`."
        )
    n_models = corpus.originals["model"].nunique()
    if unplaced := n_models - frontier["model"].nunique():
        text += (
            f" {wording.out_of(unplaced, n_models)} models cannot be placed, for lack of "
            f"rollouts{_on(corpus)}."
        )
    return [text]


def _on(corpus: Corpus) -> str:
    """Which problems place a frontier, where that is not all of them."""
    decision = corpus.family.decision
    return f" on {decision.solvable} problems" if decision else ""


def _levels(levels: pd.Series) -> str:
    """A level that is a size, such as 25 vars, needs no noun."""
    if all(" " in level for level in levels):
        return wording.listed(levels)
    noun = "level" if len(levels) == 1 else "levels"
    return f"{noun} {wording.listed(levels)}"


def _frontier_plot(corpus: Corpus, frontier: pd.DataFrame, names: dict[str, str]) -> Plot:
    sizes = frontier.groupby("level")["n"].sum().sort_values(ascending=False, kind="stable")
    levels = wording.in_order(sizes.index[:_MOST_LEVELS])
    shown = frontier[frontier["level"].isin(levels)]
    models = {model: name for model, name in names.items() if model in set(shown["model"])}
    caption = f"Accuracy{_on(corpus)}"
    if len(sizes) > len(levels):
        caption += f", at the {len(levels)} levels with the most rollouts"
    elif len(levels) == 1 and levels != ["all"]:
        caption += f" at level {levels[0]}"
    if len(levels) > 1 and len(models) > _MOST_LINES:
        caption += f". Outlined cells are on the frontier, {_BAND}."
        return Plot("frontier", _cells(shown, models, levels), caption)
    figure = _lines(shown, models, levels) if len(levels) > 1 else _dots(shown, models)
    return Plot("frontier", figure, f"{caption}. The band is the frontier, {_BAND}.")


def _errors(rows: pd.DataFrame) -> np.ndarray:
    return np.abs(rows[["low", "high"]].to_numpy().T - rows["accuracy"].to_numpy())


def _dots(frontier: pd.DataFrame, models: dict[str, str]) -> Figure:
    figure, (axes,) = style.rows(list(models.values()), xlabel="accuracy, with its 95% interval")
    rows = frontier.set_index("model").loc[list(models)]
    axes.axvspan(*FRONTIER, color=style.FAINT, alpha=0.6, linewidth=0)
    axes.errorbar(rows["accuracy"], range(len(rows)), xerr=_errors(rows), fmt="o")
    axes.set_xlim(-0.02, 1.02)
    style.as_percent(axes.xaxis)
    return figure


def _lines(frontier: pd.DataFrame, models: dict[str, str], levels: list[str]) -> Figure:
    figure, axes = style.new_figure(xlabel="level", ylabel="accuracy, with its 95% interval")
    axes.axhspan(*FRONTIER, color=style.FAINT, alpha=0.6, linewidth=0)
    key = {}
    for index, (model, name) in enumerate(models.items()):
        rows = frontier[frontier["model"] == model].set_index("level").reindex(levels)
        x = np.arange(len(levels)) + 0.05 * (index - (len(models) - 1) / 2)
        colour, marker = style.PALETTE[index], style.MARKERS[index]
        axes.errorbar(x, rows["accuracy"], _errors(rows), c=colour, marker=marker, elinewidth=0.7)
        key[name] = Line2D([], [], color=colour, marker=marker)
    axes.set_xticks(range(len(levels)), _ticks(levels))
    axes.set(ylim=(-0.03, 1.03), xlim=(-0.4, len(levels) - 0.6))
    style.as_percent(axes.yaxis)
    style.legend(figure, key)
    return figure


def _cells(frontier: pd.DataFrame, models: dict[str, str], levels: list[str]) -> Figure:
    figure, (axes,) = style.rows(list(models.values()), xlabel="level")
    shades = style.shades(style.CORRECT)
    edges = {"frontier": style.INK, "budget_limited": style.ORANGE}
    for row in frontier.itertuples():
        x, y = levels.index(row.level), list(models).index(row.model)
        fill, edge = shades(float(row.accuracy)), edges.get(row.regime, "none")
        axes.add_artist(Rectangle((x - 0.46, y - 0.42), 0.92, 0.84, fc=fill, ec=edge))
        text = f"{row.accuracy:.0%}" + (f" of {row.n:,}" if len(levels) <= 6 else "")
        axes.text(x, y, text, ha="center", va="center", size=6.5, in_layout=False)
    axes.set_xticks(range(len(levels)), _ticks(levels))
    axes.set_xlim(-0.5, len(levels) - 0.5)
    axes.grid(False)
    present = {regime: edge for regime, edge in edges.items() if regime in set(frontier["regime"])}
    key = {_words(regime): Patch(facecolor="none", edgecolor=e) for regime, e in present.items()}
    if key:
        style.legend(figure, key)
    return figure


def _ticks(levels: list[str]) -> list[str]:
    return [style.literal(level, 80 // len(levels)) for level in levels]


def _mix(by_label: pd.DataFrame, names: dict[str, str]) -> Figure:
    by_label = by_label.astype({"label": "str"}).fillna({"label": ""})
    if by_label["label"].nunique() > 4:
        by_label = by_label.groupby("model", as_index=False).sum(numeric_only=True).assign(label="")
    labels = wording.in_order(by_label["label"])
    models = [model for model in names if model in set(by_label["model"])]
    titles = [label and f"{label} problems" for label in labels]
    figure, panels = style.rows([names[m] for m in models], titles, xlabel="share of rollouts")
    for axes, label in zip(panels, labels, strict=True):
        rows = by_label[by_label["label"] == label]
        places = [models.index(model) for model in rows["model"]]
        style.stacked_shares(axes, places, rows, style.OUTCOME_COLOURS)
    style.legend(figure, {wording.OUTCOME_NAMES[o]: c for o, c in style.OUTCOME_COLOURS.items()})
    return figure


def _accuracies(rows: pd.DataFrame) -> list[str]:
    return list(map(wording.share_interval, rows["accuracy"], rows["low"], rows["high"]))


def _outcome_table(corpus: Corpus, rows: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    table = pd.DataFrame({"Model": rows["model"].map(names)})
    for key in ("level", "label", "condition"):
        if key in rows and rows[key].nunique() > (key == "condition"):
            table[key.capitalize()] = rows[key]
    table["Rollouts"] = rows["n"]
    if (rows["n_problems"] != rows["n"]).any():
        table["Problems"] = rows["n_problems"]
    table["Accuracy"] = _accuracies(rows)
    if rows["cut"].any():
        table["Cut by limit"] = (rows["cut"] / rows["n"]).map(wording.share)
    for outcome in Outcome:
        table[wording.OUTCOME_NAMES[outcome].capitalize()] = rows[outcome.value]
    if decision := corpus.family.decision:
        applies = rows["label"] == decision.unsolvable
        table[f"Wrongly {decision.solvable}"] = rows["wrong_sat"].astype(str).where(applies)
    return table


def _frontier_table(frontier: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": frontier["model"].map(names),
            "Level": frontier["level"],
            "Rollouts": frontier["n"],
            "Accuracy": _accuracies(frontier),
            "If every cut rollout were right": frontier["accuracy_if_uncut"].map(wording.share),
            "Regime": frontier["regime"].map(_words),
            "Whole interval in it": frontier["settled"].map({True: "yes", False: "no"}),
        }
    )


def _words(name: str) -> str:
    return name.replace("_", " ")
