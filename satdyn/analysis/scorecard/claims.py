"""Claims are rows of data: those on any task lie beside this file, and a family may add its own."""

from functools import cache
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import ValidationError

from satdyn.errors import UserError
from satdyn.files import read_text
from satdyn.settings import Frozen
from satdyn.tasks.contract import Family

REPLICATES, CONTRADICTED, NOT_SHOWN, NOT_TESTED = VERDICTS = (
    "replicates",
    "contradicted",
    "not_shown",
    "not_tested",
)


class Claim(Frozen):
    claim: str
    # In a few words, and then exactly.
    name: str
    statement: str
    paper: str
    # Where the paper makes it.
    place: str
    # On the scale of our figure. None where the paper prints no such number.
    paper_value: float | None = None
    # What the paper reports, in a few words.
    paper_figure: str
    # Where the claim puts the figure: above `no_effect`, below it, or within `margin` of it.
    side: Literal["above", "below", "equal"]
    no_effect: float = 0
    margin: float = 0
    # `points` are a difference of shares.
    unit: Literal["number", "share", "points"] = "number"
    # A measure of `suite.MEASURES`, and its arguments.
    measure: str
    of: dict[str, Any] = {}

    def verdict(self, low: float, high: float) -> str:
        """For a claim that was tested. Missing bounds show nothing."""
        least, most = self.no_effect - self.margin, self.no_effect + self.margin
        above, below = low > most, high < least
        holds = {"above": above, "below": below, "equal": least <= low and high <= most}
        if holds[self.side]:
            return REPLICATES
        return CONTRADICTED if above or below else NOT_SHOWN


def claims_of(family: Family) -> list[Claim]:
    """Paper by paper."""
    paths = [Path(__file__).with_name("claims.yaml"), *filter(None, [family.claims])]
    claims = [claim for path in paths for claim in _read(path)]
    names, papers = [claim.claim for claim in claims], [claim.paper for claim in claims]
    if twice := sorted({name for name in names if names.count(name) > 1}):
        raise UserError(f"{family.claims} has a claim whose name is taken: {', '.join(twice)}.")
    return sorted(claims, key=lambda claim: papers.index(claim.paper))


@cache
def _read(path: Path) -> list[Claim]:
    """The file maps each paper's title to its claims, and each claim's name to its fields."""
    try:
        papers = yaml.safe_load(read_text(path, "the claims"))
        return [
            Claim(paper=paper, claim=name, **fields)
            for paper, claims in papers.items()
            for name, fields in claims.items()
        ]
    except (yaml.YAMLError, ValidationError, AttributeError, TypeError) as error:
        raise UserError(f"{path} is no file of claims: {error}") from None
