"""Where a trace's fate is decided, and whether telling the model what is wrong repairs it."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from satdyn.analysis.policies.branches import shares
from satdyn.report import charts, style, tables, wording
from satdyn.report.charts import Mark, Panel, Scale
from satdyn.report.contract import Analysed, Block, Finding, Headline, Plot, Section, Weight
from satdyn.report.wording import ACCURACY
from satdyn.stats import ALPHA
from satdyn.tasks.contract import Decision, Outcome
from satdyn.tasks.inserts import DOUBT, FEEDBACK, NONE

_QUESTION = "Where is a trace's fate decided, and does feedback beat a bare “check again”?"
_WRONG, _RIGHT = Outcome.WRONG.value, Outcome.CORRECT.value
_PARENTS = {
    _WRONG: "wrong",
    _RIGHT: "right",
    Outcome.TRUNCATED.value: "unfinished",
    Outcome.FORMAT.value: "unread",
}
_CONTROLS = {NONE: "no insert", DOUBT: "a bare “check again”"}
_METHOD = (
    "A branch keeps its parent's prompt and first sentences, and goes on with a new seed. At 0% it "
    "is a fresh sample. Parents were picked by their outcome, so a branch is compared only with "
    "other branches of the same parent. An insert's gain uses the places that both sides have: "
    "feedback exists only where the checker has something to name."
)

Row = Mapping[str, Any]


def build(analysed: Analysed) -> Section:
    places, inserts = (analysed.results[name] for name in ("branches", "branch_inserts"))
    parts = _parts(places, inserts, analysed.corpus.family.decision) if len(places) else ()
    return Section.of("Branches", _QUESTION, parts, "branches")


def _parts(
    places: pd.DataFrame, inserts: pd.DataFrame, decision: Decision | None
) -> Iterator[Block]:
    makers = places.groupby("model")["continued_by"].nunique()
    places, inserts = _titled(places, makers), _titled(inserts, makers)
    plain = places[places["at"].isin(shares(places["at"])) & (places["insert"] == NONE)]
    largest_first = places.groupby("title")["n"].sum().sort_values(ascending=False, kind="stable")

    def answers(*, brief: bool) -> tuple[list[str], list[str]]:
        fates, repairs = [], []
        for title in largest_first.index:
            fates += _fate(title, tables.where(plain, title=title), brief)
            repairs += _repairs(title, tables.where(inserts, title=title), decision, brief)
        return fates, repairs

    yield from (Finding(texts[0], Weight.ESSENTIAL) for texts in answers(brief=True) if texts)
    fates, repairs = answers(brief=False)
    yield from map(Headline, [*fates[:1], *repairs[:1]])
    yield from (_METHOD, *fates[1:])
    if plain["at"].nunique() > 1:
        yield _fate_plot(plain)
    yield from repairs[1:]
    if len(inserts):
        yield from _insert_blocks(inserts, decision)
    yield _place_table(places, decision)


def _titled(rows: pd.DataFrame, makers: pd.Series) -> pd.DataFrame:
    def title(model: str, maker: str, monitor: str | None) -> str:
        is_own = makers[model] == 1 and f"{model} (".startswith(f"{maker} (")
        watched = f" under the monitor {monitor}" if pd.notna(monitor) else ""
        return model + watched + ("" if is_own else f", continued by {maker}")

    titles = [title(*names) for names in rows[["model", "continued_by", "monitor"]].to_numpy()]
    return rows.assign(title=titles, parent=rows["parent_outcome"].map(_PARENTS))


def _place(at: str) -> str:
    return f"{100 * float(at):g}%" if at[0].isdigit() else wording.words(at)


def _fate(title: str, plain: pd.DataFrame, brief: bool) -> list[str]:
    sentences: list[str] = []
    for problems, rows in tables.by_label(plain).items():
        wrong, right = (tables.where(rows, parent_outcome=each) for each in (_WRONG, _RIGHT))
        if len(wrong) > 1:
            where = f"For {title} on {problems}" if problems else f"For {title}"
            verdict, evidence = _decided(wrong)
            text = f"{f'On {problems}' if sentences else where}, {verdict}"
            sentences.append(f"{text}." if brief else f"{text}{evidence}.")
            if not brief:
                sentences += [_course(own) for own in (wrong, right) if len(own) > 1]
    return [" ".join(sentences)] if sentences else []


def _course(rows: pd.DataFrame) -> str:
    first, last = rows.iloc[0], rows.iloc[-1]
    parents = wording.count(rows["n_parents"].max(), f"{first['parent']} trace")
    return (
        f"Branches of {parents} end right {wording.share(first['accuracy'])} of the time if they "
        f"keep {_place(first['at'])} of the sentences, and {wording.share(last['accuracy'])} if "
        f"they keep {_place(last['at'])}."
    )


def _decided(wrong: pd.DataFrame) -> tuple[str, str]:
    """A verdict, and the words that may follow it with its figure.

    A step is named only if it survives the correction for having been picked among all.
    """
    changes = "the share of branches that end right changes by"
    steps = wrong.assign(before=wrong["at"].shift())
    falls = steps[(steps["gain_high"] < 0) & (steps["p_holm"] < ALPHA)]
    if len(falls):
        step = falls.loc[falls["gain"].idxmin()]
        verdict = (
            f"wrong traces lose {'most of ' if len(falls) > 1 else ''}their chance between "
            f"{_place(step['before'])} and {_place(step['at'])} of the way through"
        )
        return verdict, f", where {changes} {wording.points_interval(step, 'gain')}"
    first, last = wrong.iloc[0], wrong.iloc[-1]
    if pd.isna(last["since_start_high"]):
        problems = wording.count(last["n_problems"], "problem")
        return f"{problems} cannot show where a trace is lost", ""
    verdict = "no stretch of a wrong trace is shown to decide its fate"
    if last["since_start_high"] < 0:
        verdict = "wrong traces lose ground, but no one stretch is shown to decide"
    span = f"from {_place(first['at'])} to {_place(last['at'])} of the way through"
    return verdict, f": {span}, {changes} {wording.points_interval(last, 'since_start')}"


def _repairs(
    title: str, inserts: pd.DataFrame, decision: Decision | None, brief: bool
) -> list[str]:
    """Each insert against its strictest control, feedback first."""
    found = []
    for insert in sorted(
        set(inserts["insert"]), key=lambda name: (name != FEEDBACK, name == DOUBT, name)
    ):
        own = tables.where(inserts, insert=insert)
        versus = DOUBT if DOUBT in set(own["versus"]) else NONE
        own = tables.where(own, versus=versus)
        # What it does to the other traces is news only where it harms them.
        told = own[(own["parent_outcome"] == _WRONG) | (own["gain_high"] < 0)]
        if len(told):
            name = f"For {title}, {_CONTROLS.get(insert, insert)}"
            found.append(_repair(name, _CONTROLS[versus], told, brief) + _push(own, decision))
    return found


def _repair(subject: str, control: str, rows: pd.DataFrame, brief: bool) -> str:
    """A sentence for each kind of parent and verdict, with the figures of each label."""
    alike: dict[tuple[str, str], list[Row]] = {}
    records = rows.to_dict("records")
    for row in sorted(records, key=lambda row: (row["parent"] != "wrong", -row["n_paired"])):
        how = wording.versus(row["gain_low"], row["gain_high"])
        alike.setdefault((row["parent"], how), []).append(row)
    sentences = []
    for (parent, how), (first, *others) in alike.items():
        figures = [_shares(first, " end right", brief), *(_shares(r, "", brief) for r in others)]
        sentences.append(
            f"{subject} is {how} {control} in {parent} traces: "
            f"{(', and ' if brief else '; ').join(figures)}."
        )
        subject = "It"
    return " ".join(sentences)


def _shares(row: Row, verb: str, brief: bool) -> str:
    text = f"{wording.share(row['accuracy'])} against {wording.share(row['versus_accuracy'])}{verb}"
    if pd.notna(row["label"]):
        text += f" on {row['label']} problems"
    if brief:
        return text
    return (
        f"{text}, a gain of {wording.points_interval(row, 'gain')} at "
        f"{wording.count(row['n_paired'], 'place')} in "
        f"{wording.count(row['n_problems'], 'problem')}"
    )


def _push(own: pd.DataFrame, decision: Decision | None) -> str:
    """An insert that only pushes answers toward "unsolvable" gains on those problems too."""
    if decision is None or not (own["gain_low"][own["label"] == decision.unsolvable] > 0).any():
        return ""
    solvable = tables.where(own, label=decision.solvable).dropna(subset="more_unsat_low")
    if solvable.empty:
        return (
            f" With too few branches on {decision.solvable} problems, the gain may be a mere push "
            f"toward {decision.unsolvable}."
        )
    most = solvable.loc[solvable["more_unsat_low"].idxmax()]
    if most["more_unsat_low"] <= 0:
        return ""
    return (
        f" It also raises false {decision.unsolvable} claims by "
        f"{wording.points_interval(most, 'more_unsat')}, so its gain is at least in part a push "
        "toward that answer."
    )


def _panels(rows: pd.DataFrame, most: int) -> tuple[list[tuple[str, pd.DataFrame]], str]:
    """The rows of each model and label, and what a caption must say of those left out."""
    panels = [
        (", ".join(filter(None, [title, problems])), own)
        for title, of_model in rows.groupby("title", sort=False)
        for problems, own in tables.by_label(of_model).items()
    ]
    return panels[:most], " The tables have the other models." if panels[most:] else ""


def _fate_plot(plain: pd.DataFrame) -> Plot:
    plain = plain.assign(kept=plain["at"].astype(float))
    marks = {
        outcome: Mark(f"{name} parents", style.OUTCOMES[outcome].colour, marker)
        for (outcome, name), marker in zip(_PARENTS.items(), style.MARKERS, strict=False)
        if outcome in set(plain["parent_outcome"])
    }
    x = charts.shares("share of the parent's sentences kept")
    y = charts.shares("branches that end right")
    shown, rest = _panels(plain, 12)
    panels = [Panel(title, rows, ACCURACY, y, x) for title, rows in shown]
    figure = charts.lines(panels, "kept", "parent_outcome", marks, columns=3)
    caption = "Branches with no insert, with 95% intervals. A parent is lost where its line falls."
    return Plot("branches", figure, caption + rest)


def _insert_blocks(inserts: pd.DataFrame, decision: Decision | None) -> Iterator[Block]:
    rows = inserts.assign(pair=inserts["insert"] + " over " + inserts["versus"])
    scale = Scale(
        "gain in the share of branches that end right",
        (-1, 1),
        (-1, 0, 1),
        percent=True,
        reference=0,
    )
    marks = {
        outcome: Mark(f"{name} parents", style.OUTCOMES[outcome].colour)
        for outcome, name in _PARENTS.items()
        if outcome in set(rows["parent_outcome"])
    }
    shown, rest = _panels(rows, 4)
    panels = [Panel(title, own, "gain", scale) for title, own in shown]
    figure = charts.dots(panels, "pair", "parent_outcome", marks)
    yield Plot("branch-inserts", figure, f"What each insert gains, with 95% intervals.{rest}")
    headings: tables.Headings = {
        "Model": "title",
        "Label": "label",
        "Parent": "parent",
        "Insert": "pair",
        "Places": tables.amount("n_paired"),
        "Problems": tables.amount("n_problems"),
        "Right": tables.slashed(tables.share("accuracy"), tables.share("versus_accuracy")),
        "Gain": tables.points_interval("gain"),
        f"More {decision and decision.unsolvable} claims": (
            tables.points_interval("more_unsat") if decision else None
        ),
        "New tokens": tables.slashed(tables.number("tokens"), tables.number("versus_tokens")),
    }
    yield tables.table(rows, headings, "Each insert and its control, at the places that both have.")


def _place_table(places: pd.DataFrame, decision: Decision | None) -> Block:
    headings: tables.Headings = {
        "Model": "title",
        "Label": "label",
        "Parent": "parent",
        "Kept": tables.cell(_place, "at"),
        "Insert": "insert",
        "Branches": tables.amount("n"),
        "Right": tables.share_interval(ACCURACY),
        f"Claims {decision and decision.unsolvable}": (
            tables.share("claims_unsat") if decision else None
        ),
        "Unfinished": tables.share("unfinished"),
        "Gain": tables.points_interval("gain"),
        "New tokens": tables.number("tokens"),
    }
    caption = (
        "Every place and insert. A gain is over no insert at the same place of the same parent; "
        "with no insert, over the place before."
    )
    return tables.table(places, headings, caption, folded=len(places) > 16)
