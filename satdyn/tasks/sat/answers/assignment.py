"""The assignment that an answer offers."""

from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple

from satdyn.tasks.sat.answers.listings import (
    Listing,
    find_listings,
    is_replaced,
    merge,
    says_failure,
)
from satdyn.tasks.sat.answers.mentions import ALL, REST, Mention
from satdyn.tasks.sat.answers.notations import find_mentions
from satdyn.tasks.sat.answers.phrases import DOUBT
from satdyn.tasks.sat.answers.verdict import Strength, Verdict
from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.text.patterns import Lazy

# Words between two values that put them in different lines of search.
_RESTART = Lazy(
    r"\b(?:attempt|instead|again|start over|another|alternativ\w+|otherwise|case|option|"
    r"candidate|if)\b"
)
# "Either x1 is true, x2 is false, or x3 is true" restates a clause, and gives no values.
_OR_BEFORE = Lazy(r"\b(?:either|or) \Z")
_OR_AFTER = Lazy(r"(?:, ¬?x\d+[ =a-z01]{1,16}){0,8}?,? (?:or|∨) ¬?x\d")
# Nor does "If x1 is true and x2 is false, then the clause is true."
_OF_ONE_CLAUSE = Lazy(
    r"(?:(?:,| and) ¬?x\d+ (?:is|=) \w+){0,8}+, then (?:the clause|this clause) is \w+\."
)

# "Change x2 to false" keeps the other values, where "try x2 = false" may start afresh.
_AMENDS = Lazy(
    r"(?<!can )(?<!could )(?<!also )(?<!if we )(?<!if you )(?<!not )(?<!n't )"
    r"\b(?:flip|change|switch|toggle|correction|typo|i meant?)\b[^.\n]{0,25}\Z"
)
_BARE_FLIP = Lazy(r"\b(?:flip|toggl|chang|switch)\w* x\d++(?! ?(?:to|from|=|→))")


class Assignment(NamedTuple):
    # Signed variables in order. One that is declared free, or has two values, is left out.
    literals: list[int]
    # Why it cannot be graded: assignment_missing, _incomplete, _contradictory or _abandoned.
    fault: str | None = None


def read_assignment(text: str, verdict: Verdict, formula: Formula) -> Assignment:
    """What goes with a SAT verdict: the listing offered as the answer, else the last complete."""
    variables = formula.variables
    if not variables:
        return Assignment([])
    # Most answers list their values after the verdict, and then the working need not be read.
    firm = verdict.strength > Strength.LOOSE
    for start in dict.fromkeys((verdict.start if firm else 0, 0)):
        mentions = mentions_from(text, start, formula)
        listings = find_listings(text, mentions, variables, verdict)
        last = next((x for x in reversed(listings) if x.offered and not x.failed), None)
        if not (last and firm and last.start >= verdict.start):
            last = declared_solution(text, listings) or last
        if amended := with_changes(text, listings, last):
            return assignment_of(amended, variables)
        if last and last.complete:
            return assignment_of(last, variables)
    return _without_complete_offer(text, mentions, listings, last, variables)


def declared_solution(text: str, listings: list[Listing]) -> Listing | None:
    """The last complete listing that is called the solution, unless it is given up for others.

    What follows it mostly explains or checks it, and may misquote it in doing so.
    """
    solution = next((x for x in reversed(listings) if x.complete and x.called_solution), None)
    if solution is None or (solution.failed and is_replaced(solution, listings)):
        return None
    later = (x for x in reversed(listings) if x.start > solution.start and not x.aside)
    rival = next((x for x in later if x.complete and not x.failed), None)
    if rival is None or rival.agrees_with(solution):
        return solution
    between = text, solution.end, rival.start
    moved_on = says_failure(*between) or _RESTART.search(*between) or DOUBT.search(*between)
    return None if moved_on else solution


def mentions_from(text: str, start: int, formula: Formula) -> list[Mention]:
    found = find_mentions(text, start, formula.n_vars)
    if ", then th" not in text:
        return list(found)
    return [mention for mention in found if not _OF_ONE_CLAUSE.match(text, mention.end)]


def with_changes(text: str, listings: list[Listing], offer: Listing | None) -> Listing | None:
    """The last complete listing with its later changes, if each is called one and they stand."""
    base = next((x for x in reversed(listings) if x.complete and not x.aside), None)
    if base is None or (offer and offer.complete and offer is not base):
        return None
    amended, changed, failed = replace(base, values=dict(base.values)), False, False
    for later in listings:
        if later.start <= base.start or later.aside:
            continue
        if not later.agrees_with(amended):
            if later.twice or not _AMENDS.search(text, max(0, later.start - 40), later.start):
                return None
            amended.values |= later.values
            changed, failed = True, False
        failed = failed or later.failed
    return amended if changed and not (failed or _BARE_FLIP.search(text, base.end)) else None


def _without_complete_offer(
    text: str,
    mentions: list[Mention],
    listings: list[Listing],
    offer: Listing | None,
    variables: Set[int],
) -> Assignment:
    complete = [x for x in listings if x.complete and not x.aside]
    standing = next((x for x in reversed(complete) if not x.failed), None)
    derived = _derivation(text, mentions, variables, offer)
    if derived and standing:
        asides = any(x.aside and derived.start <= x.start < derived.end for x in listings)
        derived = None if asides or derived.start < standing.end else derived
    standing = derived or standing
    # A partial offer may repeat or explain a complete listing, or come before one.
    if standing and (
        not offer
        or offer.start <= standing.start
        or (offer.agrees_with(standing) and (standing.offered or not standing.attempt))
    ):
        return assignment_of(standing, variables)
    if offer:
        return assignment_of(offer, variables)
    if complete:
        if is_replaced(complete[-1], listings):
            return Assignment([], "assignment_abandoned")
        return assignment_of(complete[-1], variables)
    return Assignment([], "assignment_incomplete" if listings else "assignment_missing")


def _derivation(
    text: str, mentions: list[Mention], variables: Set[int], offer: Listing | None
) -> Listing | None:
    """The last line of search that gives every variable one value, step by step, and stands."""
    steps = [
        mention
        for mention in mentions
        if not mention.ambiguous
        and not _OR_BEFORE.search(text, max(0, mention.start - 8), mention.start)
        and not _OR_AFTER.match(text, mention.end)
    ]
    found, first = None, 0
    for at, step in enumerate(steps, 1):
        until = steps[at].start if at < len(steps) else len(text)
        failed = says_failure(text, step.end, until)
        ends = at == len(steps) or (offer and step.end <= offer.start <= until)
        if failed or ends or _RESTART.search(text, step.end, until):
            listing, first = merge(steps[first:at], variables), at
            if listing.complete and not (failed or listing.twice):
                found = listing
    return found


def assignment_of(listing: Listing, variables: Set[int]) -> Assignment:
    rest = listing.values.get(REST, listing.values.get(ALL))
    values = ((v, listing.values.get(v, rest)) for v in sorted(variables - listing.twice))
    literals = [variable if value else -variable for variable, value in values if value is not None]
    if listing.twice:
        return Assignment(literals, "assignment_contradictory")
    return Assignment(literals, None if listing.complete else "assignment_incomplete")
