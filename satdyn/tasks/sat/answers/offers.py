"""Values that are offered as the solution claim SAT, though the answer has no word for it."""

from satdyn.tasks.sat.answers import phrases
from satdyn.tasks.sat.answers.assignment import (
    Assignment,
    assignment_of,
    declared_solution,
    mentions_from,
    read_assignment,
    with_changes,
)
from satdyn.tasks.sat.answers.listings import Listing, find_listings, is_replaced
from satdyn.tasks.sat.answers.verdict import Strength, Verdict
from satdyn.tasks.sat.formula import SAT, Formula
from satdyn.tasks.sat.text.patterns import Lazy

# How near the end of the answer its closing words are, and how near a verdict what goes with it.
_NEAR = 300

_EVERY_CLAUSE_HOLDS = (
    r"\b(?:all|every|each) (?:(?!other|remaining|such|these|those)\w+ ){0,3}clauses? "
    r"(?:are |is |evaluates? to )?(?:now |then )?(?:satisfied|holds?|true|met)\b"
)
_WORKS = Lazy(
    rf"(?<!not )(?<!if )(?<!whether )(?<!that )(?<!until ){_EVERY_CLAUSE_HOLDS}(?! except| but|\?)|"
    r"\b(?:this|that|which|it|assignment) works\b(?!\?)"
)
_CLOSES_ON_SUCCESS = Lazy(
    rf"(?:^|\. )[^a-z\n]{{0,4}}(?:(?:so|thus|therefore|hence|now),? )?{_EVERY_CLAUSE_HOLDS}"
    r"(?: (?:by|with|under) (?:this|these) \w+)?[.!]?\s*+\Z"
)
_GIVES_UP = Lazy(
    r"\b(?:not sure|give up|"
    r"(?:cannot|can't|could not|couldn't|unable to) (?:determine|decide|tell|find))\b"
)
_GOES_ON = Lazy(r"\d(?!\))|\b(?:let|now|next|try|check\w*|verif\w+|clauses?|need)\b")
_NEAR_MISS = Lazy(r"\b(?:placeholder|closest|best|near(?:ly|est)?|arbitrary|dummy|default)\b")


def find_offer(text: str, formula: Formula) -> Assignment | None:
    """What an answer with no verdict offers as the solution."""
    listings = _listings(text, 0, formula)
    offer = declared_solution(text, listings) or _implied_solution(text, listings)
    if offer is None:
        # "All clauses are satisfied" as the last word is of whatever values came before it.
        closing = _CLOSES_ON_SUCCESS.search(text, max(0, len(text) - _NEAR))
        if closing is None:
            return None
        return read_assignment(text, Verdict(SAT, Strength.LOOSE, *closing.span()), formula)
    if amended := with_changes(text, listings, offer):
        return assignment_of(amended, formula.variables)
    withdrawn = offer.failed and phrases.CORRECTS.search(text, offer.end)
    if withdrawn or gives_up(text, offer.end):
        return None
    return assignment_of(offer, formula.variables)


def find_offer_after(text: str, unsat: Verdict, formula: Formula) -> Assignment | None:
    """A solution that overturns an UNSAT verdict. Values that go with one are only a near miss."""
    corrected = phrases.CORRECTS.search(text, unsat.end)
    may_follow = unsat.strength < Strength.LABELLED and "solution" in text[unsat.end :]
    if not (corrected or may_follow):
        return None
    offer = declared_solution(text, _listings(text, unsat.end, formula))
    if offer is None or offer.failed or _NEAR_MISS.search(text, unsat.end, offer.start):
        return None
    goes_with_it = unsat.strength > Strength.LOOSE and offer.start - unsat.end < _NEAR
    return None if goes_with_it and not corrected else assignment_of(offer, formula.variables)


def gives_up(text: str, start: int = 0) -> bool:
    return _GIVES_UP.search(text, start) is not None


def _listings(text: str, start: int, formula: Formula) -> list[Listing]:
    # As if the verdict came last.
    end = len(text.rstrip())
    verdict = Verdict(SAT, Strength.LOOSE, end, end)
    found = find_listings(text, mentions_from(text, start, formula), formula.variables, verdict)
    return [listing for listing in found if not listing.aside]


def _implied_solution(text: str, listings: list[Listing]) -> Listing | None:
    """The last listing that closes the answer or is said to work, or a partial "solution"."""
    last = next((x for x in reversed(listings) if x.complete or x.called_solution), None)
    if last is None or last.failed or is_replaced(last, listings) or text.startswith("?", last.end):
        return None
    if not last.complete:
        return last if len(text) - last.end < _NEAR else None
    closes = len(text) - last.end < _NEAR and not (last.attempt or _GOES_ON.search(text, last.end))
    return last if closes or _WORKS.search(text, max(last.end, len(text) - _NEAR)) else None
