"""How wrong traces differ from correct ones on the same problem and prompt."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from satdyn.analysis import frames
from satdyn.report import style, wording
from satdyn.report.contract import Analysed, Plot, Section, Table
from satdyn.report.sections import dynamics
from satdyn.report.sections.dynamics import words
from satdyn.tasks.contract import Outcome

_PAIR = ["wrong_model", "correct_model"]
_MOST_PAIRS = 25
_MOST_FEATURES = 16
_MOST_LEVELS = 16
_STARS = (
    "Stars follow the Holm-corrected p of a t-test over problems: one below 0.05, two below 0.01 "
    "and three below 0.001."
)


def build(analysed: Analysed) -> Section | None:
    corpus, results = analysed.corpus, analysed.findings.results
    if "pairs" not in results:
        return None
    names = wording.model_names(corpus.rollouts)
    pairs = results["pairs"].dropna(subset="delta")
    about = f"with a wrong or correct answer on {frames.solvable_problems(corpus)}"
    headlines, blocks = [], []
    if len(pairs):
        pairs = pairs.assign(
            effect=pairs["delta"] / pairs["spread"].where(pairs["spread"] > 0),
            pair=[_pair_name(a, b, names) for a, b in pairs[_PAIR].to_numpy()],
        )
        clearest = _clearest(pairs)
        headlines = [_headline(pairs, clearest, names)]
        blocks = _comparisons(pairs, clearest, results["transitions"], names)
    blocks += _divergence(results["divergent_units"])
    return Section(
        name="matched_comparisons",
        question="How do wrong traces differ from correct ones on the same problem?",
        headlines=headlines,
        blocks=[*blocks, *dynamics.usage(results["pairs_used"], names, about)],
        results=("pairs",),
    )


def _pair_name(wrong: str, correct: str, names: dict[str, str]) -> str:
    return f"{names[wrong]} vs {'itself' if wrong == correct else names[correct]}"


def _clearest(pairs: pd.DataFrame) -> pd.Series:
    """The lowest p, and within one model if any is significant, since style cannot explain that."""
    within = pairs[(pairs["kind"] == "within_model") & (pairs["p_holm"] < wording.ALPHA)]
    return (within if len(within) else pairs).sort_values("p", kind="stable").iloc[0]


def _headline(pairs: pd.DataFrame, row: pd.Series, names: dict[str, str]) -> str:
    differs = pairs.groupby([*_PAIR, "kind"])["p_holm"].min() < wording.ALPHA
    whom = "its own" if row["kind"] == "within_model" else f"{names[row['correct_model']]}'s"
    finding = (
        f"{words(row['feature'])} in {names[row['wrong_model']]}'s wrong traces against {whom} "
        f"correct ones: {wording.number(row['wrong_mean'])} against "
        f"{wording.number(row['correct_mean'])}, a difference of "
        f"{wording.interval(row['delta'], row['low'], row['high'])} over "
        f"{wording.count(row['n_problems'], 'problem')} "
        f"(corrected {wording.p_phrase(row['p_holm'])})."
    )
    where = f" in {wording.out_of(differs.sum(), len(differs))} pairs of models"
    if not differs.any():
        where = f", in any of {len(differs)} pairs of models" if len(differs) > 1 else ""
        return (
            f"No feature differs significantly between wrong and correct traces{where}. "
            f"The nearest is {finding}"
        )
    text = f"Wrong traces differ from correct ones{where if len(differs) > 1 else ''}. "
    text += f"The clearest is {finding}"
    if row["kind"] != "within_model":
        text += f" {_style_caveat(row)}"
        if "within_model" in set(pairs["kind"]):
            text += " Within one model, no feature differs significantly."
    elif set(differs[differs].index.get_level_values("kind")) != {"within_model"}:
        text += " Between two models, a difference may be style rather than failure."
    if pairs["p_holm"].min() * len(differs) >= wording.ALPHA:
        text += f" With {len(differs)} pairs tested, this much could be chance."
    return text


def _style_caveat(row: pd.Series) -> str:
    if pd.isna(row["style_delta"]):
        return "The two are rarely both right, so this may be style rather than failure."
    style_delta = wording.interval(row["style_delta"], row["style_low"], row["style_high"])
    return f"Where both are right, style alone makes a difference of {style_delta}."


def _comparisons(
    pairs: pd.DataFrame, clearest: pd.Series, transitions: pd.DataFrame, names: dict[str, str]
) -> list[str | Plot | Table]:
    wrong, correct = clearest[_PAIR]
    own = pairs[(pairs["wrong_model"] == wrong) & (pairs["correct_model"] == correct)]
    shown = own.head(_MOST_FEATURES)
    sides = (f"wrong {names[wrong]}", f"correct {names[correct]}")
    units = wording.count(own["n_units"].max(), "unit")
    blocks: list[str | Plot | Table] = [
        "A unit is one problem under one prompt, on which one model has a wrong trace and another, "
        f"or the same, has a correct one. {_STARS}"
    ]
    if pairs["pair"].nunique() > 1:
        blocks.append(_overview(pairs))
    caption = f"The pair with the clearest difference: wrong minus correct, over {units}."
    if _has_style(shown):
        caption += " Hollow marks are the same difference where both models are right."
    blocks += [
        Plot("pair_effects", _effects(shown, sides), caption),
        Plot("pair_means", _means(shown, sides), f"The same pair's means over those {units}."),
    ]
    classes = ((wrong, Outcome.WRONG.value), (correct, Outcome.CORRECT.value))
    matrices = dict(list(transitions.groupby(["model", "outcome"])))
    caption = "How often, in percent, each role is followed by each, in traces matched or not."
    figure = dynamics.matrices(
        {side: matrices[key] for side, key in zip(sides, classes, strict=True)}
    )
    blocks.append(Plot("pair_transitions", figure, caption))
    blocks.append(Table(_table(own), f"Traces of {' against '.join(sides)}."))
    if len(pairs) > len(own):
        table = _table(pairs)
        table.insert(0, "Wrong vs correct", pairs["pair"])
        table.insert(1, "Kind", pairs["kind"].map(words))
        blocks.append(Table(table, "Every pair of models.", folded=True))
    return blocks


def _has_style(rows: pd.DataFrame) -> bool:
    return rows["style_delta"][rows["kind"] != "within_model"].notna().any()


def _overview(pairs: pd.DataFrame) -> Plot:
    sizes = pairs.groupby("pair", sort=False).agg(kind=("kind", "first"), n=("n_units", "max"))
    # In reverse alphabetical order the kinds run from the tightest control to the loosest.
    order = sizes.sort_values(["kind", "n"], ascending=False, kind="stable").index[:_MOST_PAIRS]
    features = list(dict.fromkeys(pairs["feature"]))[:_MOST_FEATURES]
    cells = pairs.assign(text=dynamics.effect_texts(pairs["effect"], pairs["p_holm"]))
    cells = cells.set_index(["pair", "feature"])
    effects, texts = (
        cells[column].unstack().reindex(index=order, columns=features)
        for column in ("effect", "text")
    )
    effects.index = [f"{pair} ({sizes['n'][pair]:,})" for pair in order]
    label = "wrong minus correct, in standard deviations"
    caption = "The model that is wrong, the model that is correct, and their matched units."
    if len(sizes) > len(order):
        caption += (
            f" Shown are {len(order)} of {len(sizes)} pairs: those within one model first, then "
            "those within a family, each by their units."
        )
    figure = dynamics.heat(effects.rename(columns=words), texts, label, reach=2)
    return Plot("pairs", figure, caption)


def _effects(rows: pd.DataFrame, sides: tuple[str, str]) -> Figure:
    labels = [f"{words(row.feature)} {wording.stars(row.p_holm)}" for row in rows.itertuples()]
    xlabel = "difference in standard deviations, with its 95% interval"
    figure, (axes,) = style.rows(labels, xlabel=xlabel)
    axes.axvline(0, color=style.GREY, linewidth=0.8, linestyle="--")
    scale, key = rows["spread"].where(rows["spread"] > 0), {}
    series = {" minus ".join(sides): ("", style.WRONG, style.WRONG)}
    if _has_style(rows):
        series["both correct (style)"] = ("style_", style.GREY, "white")
    for index, (label, (prefix, colour, face)) in enumerate(series.items()):
        y = np.arange(len(rows)) + 0.3 * (index - (len(series) - 1) / 2)
        delta, low, high = (rows[prefix + name] / scale for name in ("delta", "low", "high"))
        axes.hlines(y, low, high, color=colour, linewidth=1)
        axes.plot(delta, y, "o", color=colour, markerfacecolor=face)
        key[label] = Line2D([], [], color=colour, marker="o", markerfacecolor=face)
    style.legend(figure, key)
    return figure


def _means(rows: pd.DataFrame, sides: tuple[str, str]) -> Figure:
    titles = [f"{words(row.feature)} {wording.stars(row.p_holm)}" for row in rows.itertuples()]
    figure, panels = style.panels(titles, ylabel="mean over units", height=1.2, sharey=False)
    colours = (style.WRONG, style.CORRECT)
    for axes, means in zip(panels, rows[["wrong_mean", "correct_mean"]].to_numpy(), strict=True):
        bars = axes.bar([0, 1], means, 0.7, color=colours)
        axes.bar_label(bars, [wording.number(mean) for mean in means], size=7)
        axes.set_xticks([0, 1], ["wrong", "correct"])
        axes.margins(y=0.2)
    style.legend(figure, dict(zip(sides, colours, strict=True)))
    return figure


def _table(rows: pd.DataFrame) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "Feature": rows["feature"].map(words),
            "Units": rows["n_units"],
            "Wrong": rows["wrong_mean"].map(wording.number),
            "Correct": rows["correct_mean"].map(wording.number),
            "Difference": dynamics.intervals(rows, "delta", None),
            "Corrected p": dynamics.starred(rows["p_holm"]),
            "Wilcoxon p": rows["p_wilcoxon"].map(wording.p_value),
        }
    )
    if _has_style(rows):
        across = rows["kind"] != "within_model"
        table["Difference where both are right"] = (
            rows["style_delta"].where(across).map(wording.number)
        )
    return table


def _divergence(levels: pd.DataFrame) -> list[str | Plot | Table]:
    levels = levels[levels["n_matched"] > 0]
    if levels.empty:
        return []
    caption = (
        f"Of {wording.count(levels['n_matched'].sum(), 'unit')} that two models or more answered, "
        f"{wording.number(levels['divergent'].sum(), 0)} are divergent: one model is right and "
        "another wrong."
    )
    shown = levels[levels.index.isin(levels["n_matched"].nlargest(_MOST_LEVELS).index)]
    figure, (axes,) = style.rows(list(shown["level"]), xlabel="units")
    axes.set_ylabel("level")
    colours = {"divergent": style.PURPLE, "all_correct": style.CORRECT, "all_wrong": style.WRONG}
    left = np.zeros(len(shown))
    for column, colour in colours.items():
        axes.barh(range(len(shown)), shown[column], 0.7, left, color=colour)
        left = left + shown[column].to_numpy()
    axes.locator_params(axis="x", integer=True)
    style.legend(figure, {words(column): colour for column, colour in colours.items()})
    return [Plot("divergent_units", figure, caption)]
