"""What the `intervention` result says of each arm, in plain words."""

import pandas as pd

from satdyn.report import wording
from satdyn.report.contract import Finding, Headline, Weight
from satdyn.stats import ALPHA
from satdyn.tasks.contract import Family

GAIN = ("gain", "low", "high")
_MOST_HEADLINES = 2
_UNDECIDED = "is not shown to beat"


class Verdicts:
    def __init__(self, family: Family, bases: dict[str, str]) -> None:
        """`bases` gives each arm's label without its variant."""
        self.family, self._bases = family, bases
        answers = f"{family.decision.solvable} answers" if family.decision else "answers"
        self.wrong, self.right = f"wrong {answers}", f"right {answers}"

    def summarise(self, result: pd.DataFrame) -> tuple[list[str], pd.DataFrame]:
        """A finding and headlines for the tested arms with most cases, and the other verdicts."""
        groups = [rows for _, rows in result.groupby(["model", "arm"], sort=False)]
        groups.sort(key=lambda rows: -rows.iloc[0]["n_wrong_sat"])
        arms = dict(enumerate(rows.iloc[0] for rows in groups))
        tested = [i for i, arm in arms.items() if not self._is_control(arm["arm"])]
        leading = (tested or list(arms))[:_MOST_HEADLINES]
        leading += [i for i, arm in arms.items() if i not in leading and _pushes(arm)][:1]
        verdicts = [(rows.iloc[0]["model"], self._verdict(rows)) for rows in groups]
        frame = pd.DataFrame(verdicts, columns=["Model", "Verdict"])
        headlines = [Headline(f"For {m}, {text}") for m, text in frame.loc[leading].to_numpy()]
        finding = Finding(self._in_brief(groups[leading[0]]), Weight.ESSENTIAL)
        return [finding, *headlines], frame.drop(leading)

    def _in_brief(self, rows: pd.DataFrame) -> str:
        arm = rows.iloc[0]
        if not arm["n_wrong_sat"] or (self.family.decision and _pushes(arm)):
            return f"For {arm['model']}, {self._verdict(rows)}"
        fixed = f"{wording.out_of(arm['corrected'], arm['n_wrong_sat'])} {self.wrong}"
        sentences = (self._harm(arm), self._controls(rows, figures=False))
        return f"For {arm['model']}, {arm['arm']} corrects {fixed}. {' '.join(sentences)}".strip()

    def _is_control(self, arm: str) -> bool:
        return self._bases[arm] in self.family.controls

    def _verdict(self, rows: pd.DataFrame) -> str:
        """The verdict on one model's arm, from its rows against each other arm."""
        arm = rows.iloc[0]
        if not arm["n_wrong_sat"]:
            solved = wording.out_of(arm["cases_right"], arm["n_cases"])
            text = f"{arm['arm']} gets {solved} cases right, but had no {self.wrong} to correct."
            return f"{text} {self._harm(arm)}"
        share = {**arm, "corrected": arm["corrected"] / arm["n_wrong_sat"]}
        rate = wording.share_interval(share, "corrected")
        fixed = f"{wording.out_of(arm['corrected'], arm['n_wrong_sat'])} {self.wrong}, {rate}"
        decision = self.family.decision
        if decision is None or not _pushes(arm):
            text = f"{arm['arm']} corrects {fixed}{self._accuracy(arm)}."
            sentences = (text, self._controls(rows), self._harm(arm))
            return " ".join(filter(None, sentences))
        gap = wording.points_interval(arm, "separation")
        how = "mostly" if arm["separation_low"] > 0 else "merely"
        return (
            f"{arm['arm']} {how} pushes answers toward {decision.unsolvable}. It corrects {fixed}, "
            f"but also turns {wording.out_of(arm['flipped'], arm['n_right_sat'])} {self.right} "
            f"into {decision.unsolvable}; the two rates differ by {gap}."
        )

    def _accuracy(self, arm: pd.Series) -> str:
        """Nothing where only wrong answers were rerun, as it would repeat the share corrected."""
        decision = self.family.decision
        if decision is None or arm["n"] == arm["n_wrong_sat"]:
            return ""
        return (
            f", and takes accuracy on {arm['n']:,} {decision.unsolvable} cases from "
            f"{wording.share(arm['accuracy_before'])} to {wording.share(arm['accuracy'])}"
        )

    def _controls(self, rows: pd.DataFrame, *, figures: bool = True) -> str:
        if self._is_control(rows.iloc[0]["arm"]):
            return ""
        rows = rows.assign(base=rows["versus"].map(self._bases))[rows["n_paired"] > 0]
        names = {arm: control.description for arm, control in self.family.controls.items()}
        strong = [arm for arm, control in self.family.controls.items() if not control.weak]
        compared = rows[rows["base"].isin(strong)]
        absent = [arm for arm in strong if arm not in set(rows["base"])]
        if absent or compared.empty:
            compared = rows[rows["base"].isin(list(names))]
        by_standing: dict[str, list[str]] = {}
        for _, row in compared.sort_values("gain", ascending=False, kind="stable").iterrows():
            name = names.get(row["versus"], row["versus"])
            gain = wording.points_interval(row, GAIN)
            evidence = f"{gain}, {wording.p_phrase(row['p'])}"
            if row["n_paired"] != row["n_wrong_sat"]:
                evidence += f", on {wording.count(row['n_paired'], 'shared case')}"
            rival = f"{name}, at {evidence}" if figures else name
            by_standing.setdefault(_standing(row), []).append(rival)
        sentences = [
            f"It {verb} {(', or ' if verb == _UNDECIDED else ', and ').join(whom)}."
            for verb, whom in by_standing.items()
        ]
        if absent:
            lacking = " or ".join(names[control] for control in absent)
            sentences.append(f"It was not compared with {lacking}.")
        return " ".join(sentences)

    def _harm(self, arm: pd.Series) -> str:
        if not arm["n_right_sat"]:
            return f"Its harm is unknown, as no {self.right} were rerun."
        text = f"It breaks {wording.out_of(arm['broken'], arm['n_right_sat'])} {self.right}"
        if self.family.decision and arm["flipped"] > 0:
            claim = self.family.decision.unsolvable
            text += f", {wording.amount(arm['flipped'])} of them by claiming {claim}"
        return f"{text}."


def _pushes(arm: pd.Series) -> bool:
    """Whether an arm calls solvable problems unsolvable at least half as often as the others.

    That must have happened three times or more, and surely to more than a tenth of them.
    """
    if not (arm["n_wrong_sat"] and arm["flipped"] >= 3 and arm["flipped_low"] > 0.1):
        return False
    return bool(arm["flipped"] / arm["n_right_sat"] >= arm["corrected"] / arm["n_wrong_sat"] / 2)


def _standing(row: pd.Series) -> str:
    """The sign test counts problems and the gain counts cases. A verdict needs them to agree."""
    lead = row["problems_won"] - row["problems_lost"]
    if row["p"] < ALPHA and lead * row["gain"] > 0:
        return "beats" if lead > 0 else "does worse than"
    return _UNDECIDED
