"""How wrong traces differ from correct ones on the same problem and prompt."""

from collections.abc import Iterator

import pandas as pd

from satdyn.analysis import frames
from satdyn.report import charts, heatmaps, style, tables, wording
from satdyn.report.charts import Mark, Panel, Scale
from satdyn.report.contract import Analysed, Block, Finding, Headline, Plot, Section, Weight
from satdyn.report.tables import table, where
from satdyn.report.wording import DELTA, words
from satdyn.stats import ALPHA
from satdyn.tasks.contract import Decision, Outcome

_MOST_PAIRS = 25
_MOST_FEATURES = 16
_MOST_LEVELS = 16
_STYLE_DELTA = ("style_delta", "style_low", "style_high")
_UNITS = {
    "divergent": Mark("divergent", style.PURPLE),
    "all_correct": Mark("all correct", style.CORRECT),
    "all_wrong": Mark("all wrong", style.WRONG),
}
_METHOD = (
    "A unit is one problem under one prompt, on which one model has a wrong trace and another, or "
    "the same, has a correct one. Stars follow the Holm-corrected p of a t-test over problems: one "
    "below 0.05, two below 0.01 and three below 0.001."
)


def build(analysed: Analysed) -> Section | None:
    if "pairs" not in analysed.results:
        return None
    question = "How do wrong traces differ from correct ones on the same problem?"
    return Section.of(
        "matched_comparisons", question, _parts(analysed), "pairs", "pairs_unsat_claims"
    )


def _parts(analysed: Analysed) -> Iterator[Block]:
    results, decision = analysed.results, analysed.corpus.family.decision
    if len(pairs := _named(results["pairs"])):
        yield from _comparisons(pairs, results["transitions"])
    if decision:
        yield from _unsolvable_claims(analysed, decision, lead=pairs.empty)
    # It shows where the pairs come from, so it says nothing without them.
    if len(pairs) and len(levels := results["divergent_units"].query("n_matched > 0")):
        yield _divergence(levels)
    about = f"with a wrong or correct answer on {frames.solvable_problems(analysed.corpus)}"
    if decision:
        about += f" that claim {decision.solvable}"
    yield from tables.traces_used(results["pairs_used"], about)


def _named(result: pd.DataFrame) -> pd.DataFrame:
    """The rows with a difference, each with the name of its `pair`."""
    pairs = result.dropna(subset="delta")
    if len(pairs):
        across = pairs["kind"] != "within_model"
        other = pairs["correct_model"].where(across, "itself")
        pairs["pair"] = pairs["wrong_model"] + " vs " + other
        pairs["style_delta"] = pairs["style_delta"].where(across)
    return pairs


def _unsolvable_claims(analysed: Analysed, decision: Decision, *, lead: bool) -> Iterator[Block]:
    """Wrong claims that there is no solution. Their finding leads where there is no other."""
    rollouts = frames.solvable(analysed.corpus)
    n = (frames.complete(rollouts)["claim"] == decision.unsolvable).sum()
    pairs = _named(analysed.results["pairs_unsat_claims"])
    if not n or (lead and pairs.empty):
        return
    claims = f"wrong {decision.unsolvable} claims"
    yield (
        f"{wording.count(n, 'rollout')} wrongly claimed {decision.unsolvable}. Such an answer "
        "lists no values, which alone would set it apart from a correct one, so these are compared "
        "separately and only on the text before the answer, where they have five sentences of it."
    )
    if len(pairs):
        finding = f"On the text before {claims}: {_headline(pairs, _clearest(pairs))}"
        yield Headline(finding) if lead else finding
        if lead:
            yield _finding(pairs, _clearest(pairs), f"traces that claim {decision.unsolvable}")
        headings = {"Wrong vs correct": "pair", **_headings(pairs)}
        caption = f"The text before {claims}, against that before correct answers."
        yield table(pairs, headings, caption, folded=True)


def _clearest(pairs: pd.DataFrame) -> pd.Series:
    """The lowest p, and within one model if any is significant, since style cannot explain that."""
    within = pairs[(pairs["kind"] == "within_model") & (pairs["p_holm"] < ALPHA)]
    return (within if len(within) else pairs).sort_values("p", kind="stable").iloc[0]


def _finding(pairs: pd.DataFrame, row: pd.Series, traces: str) -> Finding:
    """`row` is the clearest difference, which must also survive the number of pairs tested."""
    n_pairs = pairs["pair"].nunique()
    if not (pairs["p_holm"] < ALPHA).any():
        text = (
            f"On the same problem, no feature clearly sets wrong {traces} apart from correct ones."
        )
        return Finding(text, Weight.NOT_SHOWN)
    is_own, is_lucky = row["kind"] == "within_model", not row["p_holm"] * n_pairs < ALPHA
    whose = "its" if is_own else f"{row['correct_model']}'s"
    text = (
        f"On the same {wording.count(row['n_problems'], 'problem')}, the clearest difference is in "
        f"{words(row['feature'])}: {wording.number(row['wrong_mean'])} in {row['wrong_model']}'s "
        f"wrong {traces} and {wording.number(row['correct_mean'])} in {whose} correct ones."
    )
    if not is_own:
        text += " Between two models that may be style."
    if is_lucky:
        text += f" With {n_pairs} pairs of models tested, it could be chance."
    return Finding(text, Weight.NOT_SHOWN if is_lucky else Weight.CLEAR if is_own else Weight.MINOR)


def _headline(pairs: pd.DataFrame, row: pd.Series) -> str:
    differs = pairs.groupby(["pair", "kind"])["p_holm"].min() < ALPHA
    whom = "its own" if row["kind"] == "within_model" else f"{row['correct_model']}'s"
    finding = (
        f"{words(row['feature'])} in {row['wrong_model']}'s wrong traces against {whom} "
        f"correct ones: {wording.number(row['wrong_mean'])} against "
        f"{wording.number(row['correct_mean'])}, a difference of "
        f"{wording.interval(row, DELTA, None)} over "
        f"{wording.count(row['n_problems'], 'problem')} "
        f"(corrected {wording.p_phrase(row['p_holm'])})."
    )
    among = f" in {wording.out_of(differs.sum(), len(differs))} pairs of models"
    if not differs.any():
        among = f", in any of {len(differs)} pairs of models" if len(differs) > 1 else ""
        return (
            f"No feature differs significantly between wrong and correct traces{among}. "
            f"The nearest is {finding}"
        )
    text = f"Wrong traces differ from correct ones{among if len(differs) > 1 else ''}. "
    text += f"The clearest is {finding}"
    if row["kind"] != "within_model":
        text += f" {_style_caveat(row)}"
        if "within_model" in set(pairs["kind"]):
            text += " Within one model, no feature differs significantly."
    elif set(differs[differs].index.get_level_values("kind")) != {"within_model"}:
        text += " Between two models, a difference may be style rather than failure."
    if pairs["p_holm"].min() * len(differs) >= ALPHA:
        text += f" With {len(differs)} pairs tested, this much could be chance."
    return text


def _style_caveat(row: pd.Series) -> str:
    if pd.isna(row["style_delta"]):
        return "The two are rarely both right, so this may be style rather than failure."
    style_delta = wording.interval(row, _STYLE_DELTA, None)
    return f"Where both are right, style alone makes a difference of {style_delta}."


def _comparisons(pairs: pd.DataFrame, transitions: pd.DataFrame) -> Iterator[Block]:
    clearest = _clearest(pairs)
    yield from (_finding(pairs, clearest, "traces"), Headline(_headline(pairs, clearest)))
    yield _METHOD
    if pairs["pair"].nunique() > 1:
        yield _overview(pairs)
    own = where(pairs, pair=clearest["pair"])
    wrong = Mark(f"wrong {clearest['wrong_model']}", style.WRONG)
    correct = Mark(f"correct {clearest['correct_model']}", style.CORRECT)
    units = wording.count(own["n_units"].max(), "unit")
    shown = own.head(_MOST_FEATURES)
    shown["name"] = shown["feature"].map(words) + " " + shown["p_holm"].map(wording.stars)
    yield _effects(shown, f"{wrong.name} minus {correct.name}", units)
    marks = {"wrong": wrong, "correct": correct}
    figure = charts.mean_bars(shown, "name", marks, "mean over units")
    yield Plot("pair_means", figure, f"The same pair's means over those {units}.")

    sides = {
        wrong: where(transitions, model=clearest["wrong_model"], outcome=Outcome.WRONG.value),
        correct: where(transitions, model=clearest["correct_model"], outcome=Outcome.CORRECT.value),
    }
    caption = "How often, in percent, each role is followed by each, in traces matched or not."
    yield Plot("pair_transitions", heatmaps.transitions(sides), caption)
    yield table(own, _headings(own), f"Traces of {wrong.name} against {correct.name}.")
    if len(pairs) > len(own):
        keys: tables.Headings = {"Wrong vs correct": "pair", "Kind": tables.cell(words, "kind")}
        yield table(pairs, {**keys, **_headings(pairs)}, "Every pair of models.", folded=True)


def _overview(pairs: pd.DataFrame) -> Plot:
    sizes = pairs.groupby("pair", sort=False).agg(kind=("kind", "first"), n=("n_units", "max"))
    # In reverse alphabetical order the kinds run from the tightest control to the loosest.
    order = sizes.sort_values(["kind", "n"], ascending=False, kind="stable").index[:_MOST_PAIRS]
    labels = {pair: f"{pair} ({sizes['n'][pair]:,})" for pair in order}
    shown = pairs[pairs["feature"].isin(pairs["feature"].unique()[:_MOST_FEATURES])]
    caption = "The model that is wrong, the model that is correct, and their matched units."
    if len(sizes) > len(order):
        caption += (
            f" Shown are {len(order)} of {len(sizes)} pairs: those within one model first, then "
            "those within a family, each by their units."
        )
    return Plot("pairs", heatmaps.effects(shown, "pair", labels, "wrong minus correct"), caption)


def _effects(rows: pd.DataFrame, difference: str, units: str) -> Plot:
    caption = f"The pair with the clearest difference: wrong minus correct, over {units}."
    scaled = rows[[*DELTA, *_STYLE_DELTA]].div(rows["spread"].where(rows["spread"] > 0), axis=0)
    rows = rows.assign(**scaled)
    marks = {"failure": Mark(difference, style.WRONG)}
    if rows["style_delta"].notna().any():
        marks["style"] = Mark("both correct (style)", style.GREY, hollow=True)
        caption += " Hollow marks are the same difference where both models are right."
    long = charts.stack({"failure": (rows, DELTA), "style": (rows, _STYLE_DELTA)})
    scale = Scale("difference in standard deviations, with its 95% interval", reference=0)
    names = dict(zip(rows["feature"], rows["name"], strict=True))
    figure = charts.dots([Panel("", long, "value", scale)], "feature", "series", marks, order=names)
    return Plot("pair_effects", figure, caption)


def _headings(rows: pd.DataFrame) -> tables.Headings:
    has_style = rows["style_delta"].notna().any()
    return {
        "Feature": tables.cell(words, "feature"),
        "Units": "n_units",
        **tables.contrast("Wrong"),
        "Wilcoxon p": tables.p_value("p_wilcoxon"),
        "Difference where both are right": tables.number("style_delta") if has_style else None,
    }


def _divergence(levels: pd.DataFrame) -> Plot:
    caption = (
        f"Of {wording.count(levels['n_matched'].sum(), 'unit')} that two models or more answered, "
        f"{wording.number(levels['divergent'].sum(), 0)} are divergent: one model is right and "
        "another wrong."
    )
    shown = levels.nlargest(_MOST_LEVELS, "n_matched").sort_index()
    names = {level: wording.level(level) for level in shown["level"]}
    scale = charts.up_to(shown["n_matched"], "units")
    figure = charts.stacked_bars({"": shown.set_index("level")}, _UNITS, scale, names)
    return Plot("divergent_units", figure, caption)
