"""Make each finding say so where it rests on answers or roles that could not be read."""

import re
from collections.abc import Collection
from dataclasses import replace

from satdyn.analysis.contract import MODEL_COLUMNS
from satdyn.report import wording
from satdyn.report.contract import Analysed, Finding, Section
from satdyn.study.tables.readability import unread_models, untagged_models

_UNREAD = "Take care: over a fifth of the finished answers of {} could not be read."
_UNTAGGED = "Take care: the role rules could not read over a fifth of the traces of {}."
# A section that shows one of these rests on sentence roles.
_ON_ROLES = {"pairs", "early_warning", "unsat_diagnosis"}
# A finding with one of these words is also on models that it does not name.
_COUNTS_MODELS = re.compile(r"\b(?:models?|pairs|runs from)\b")


def with_cautions(section: Section, analysed: Analysed) -> Section:
    """Each finding and headline gains its cautions. Those on other models open the body."""
    rollouts = analysed.corpus.rollouts
    models = set(rollouts["model"].unique())
    shown = _models_in(section, analysed) or models
    doubted = {_UNREAD: unread_models(rollouts) & shown}
    if _ON_ROLES & set(section.results):
        doubted[_UNTAGGED] = untagged_models(rollouts) & shown

    def cautions(among: set[str]) -> list[str]:
        whose = {text: wording.in_order(own & among) for text, own in doubted.items()}
        return [text.format(wording.listed(own)) for text, own in whose.items() if own]

    def about(text: str) -> set[str]:
        named = _named(text, models)
        return shown if not named or _COUNTS_MODELS.search(text) else named

    def cautioned(text: str) -> str:
        return " ".join([text, *cautions(about(text))])

    left = shown.difference(*map(about, section.headlines))
    return replace(
        section,
        findings=[Finding(cautioned(each), each.weight, each.traces) for each in section.findings],
        headlines=list(map(cautioned, section.headlines)),
        blocks=[*(cautions(left) if section.blocks else ()), *section.blocks],
    )


def _models_in(section: Section, analysed: Analysed) -> set[str]:
    results = (rows for name, rows in analysed.findings.results.items() if name in section.results)
    columns = (rows[column] for rows in results for column in MODEL_COLUMNS if column in rows)
    return {model for column in columns for model in column.dropna().unique()}


def _named(text: str, models: Collection[str]) -> set[str]:
    """The longest name first, since one may open another."""
    names = "|".join(map(re.escape, sorted(models, key=len, reverse=True)))
    return set(re.findall(rf"(?<!\w)(?:{names})(?!\w)", text))
