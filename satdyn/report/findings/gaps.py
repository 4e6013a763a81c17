"""Say what the data lack, once for all the models that lack the same."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from satdyn.analysis.contract import Gap
from satdyn.analysis.requirements import select
from satdyn.report import wording

# More names than this would bury the point of a sentence that opens with them.
_FEW = 3


@dataclass(frozen=True)
class Need:
    # One sentence for each thing that is lacking.
    lacks: list[str]
    remedy: str


def needs(gaps: Iterable[Gap], models: Sequence[str]) -> list[Need]:
    """The gaps by remedy. `models` are all of the task's, so that "every model" can be said."""
    by_remedy: dict[str, list[Gap]] = {}
    for gap in gaps:
        by_remedy.setdefault(_for_any_model(gap), []).append(gap)
    found = []
    for general, alike in by_remedy.items():
        who: dict[str, dict[str | None, None]] = {}
        for gap in alike:
            who.setdefault(gap.lacks, {})[gap.model] = None
        lacks = [_sentence(list(whose), what, models) for what, whose in who.items()]
        specific = {gap.remedy for gap in alike}
        found.append(Need(lacks, specific.pop() if len(specific) == 1 else general))
    return found


def _for_any_model(gap: Gap) -> str:
    if gap.model is None:
        return gap.remedy
    return gap.remedy.replace(select(gap.model), "select=LABEL")


def _sentence(whose: Sequence[str | None], what: str, models: Sequence[str]) -> str:
    what = what.rstrip(".")
    if None in whose:
        return f"The study lacks {what}."
    others = wording.in_order(set(models) - set(whose))
    if len(whose) > 1 and not others:
        return f"Every model lacks {what}."
    names = wording.listed(wording.in_order(whose), None)
    if len(whose) <= _FEW:
        return f"{names} {'lacks' if len(whose) == 1 else 'lack'} {what}."
    if len(others) <= _FEW:
        return f"Every model but {wording.listed(others)} lacks {what}."
    return f"{len(whose)} models lack {what}. They are {names}."
