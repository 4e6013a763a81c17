"""The assignment that an answer offers. All text here has been through `plain`."""

from collections.abc import Set
from dataclasses import replace
from typing import NamedTuple

from satdyn.tasks.sat.listings import Listing, find_listings, is_replaced, merge, says_failure
from satdyn.tasks.sat.notations import ALL, REST, Mention, find_mentions
from satdyn.tasks.sat.plain import Lazy
from satdyn.tasks.sat.verdict import Verdict

# Words between two values that put them in different lines of search.
_RESTART = Lazy(
    r"\b(?:attempt|instead|again|start over|another|alternativ\w+|otherwise|case|option|"
    r"candidate|if)\b"
)
# "Either x1 is true, x2 is false, or x3 is true" restates a clause, and gives no values.
_OR_BEFORE = Lazy(r"\b(?:either|or) \Z")
_OR_AFTER = Lazy(r"(?:, ¬?x\d+[ =a-z01]{1,16}){0,8}?,? or ¬?x\d")
# Nor does "If x1 is true and x2 is false, then the clause is true."
_OF_ONE_CLAUSE = Lazy(
    r"(?:(?:,| and) ¬?x\d+ (?:is|=) \w+){0,8}+, then (?:the clause|this clause) is \w+\."
)

# "Change x2 to false" keeps the other values, where "try x2 = false" may start afresh.
_AMENDS = Lazy(
    r"(?<!can )(?<!could )(?<!also )(?<!if we )(?<!if you )(?<!not )(?<!n't )"
    r"\b(?:flip|change|switch|toggle|correction|typo|i meant?)\b[^.\n]{0,25}\Z"
)
_BARE_FLIP = Lazy(r"\b(?:flip|toggl|chang|switch)\w* x\d++(?! ?(?:to|=|→))")


class Assignment(NamedTuple):
    # Signed variables in order. One that is declared free, or has two values, is left out.
    literals: list[int]
    # Why it cannot be graded: assignment_missing, _incomplete, _contradictory or _abandoned.
    fault: str | None = None


def read_assignment(text: str, verdict: Verdict, variables: Set[int], n_vars: int) -> Assignment:
    """The listing offered as the answer, else the last complete one."""
    if not variables:
        return Assignment([])
    # Most answers list their values after the verdict, and then the working need not be read.
    for start in dict.fromkeys((verdict.start, 0)):
        found = find_mentions(text, start, n_vars)
        mentions = [mention for mention in found if not _OF_ONE_CLAUSE.match(text, mention.end)]
        listings = find_listings(text, mentions, variables, verdict)
        last = next((x for x in reversed(listings) if x.offered and not x.failed), None)
        if amended := _amended(text, listings, last):
            return _assignment(amended, variables)
        if last and last.complete:
            return _assignment(last, variables)
    return _without_complete_offer(text, mentions, listings, last, variables)


def _amended(text: str, listings: list[Listing], offer: Listing | None) -> Listing | None:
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
        return _assignment(standing, variables)
    if offer:
        return _assignment(offer, variables)
    if complete:
        if is_replaced(complete[-1], listings):
            return Assignment([], "assignment_abandoned")
        return _assignment(complete[-1], variables)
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


def _assignment(listing: Listing, variables: Set[int]) -> Assignment:
    rest = listing.values.get(REST, listing.values.get(ALL))
    values = ((v, listing.values.get(v, rest)) for v in sorted(variables - listing.twice))
    literals = [variable if value else -variable for variable, value in values if value is not None]
    if listing.twice:
        return Assignment(literals, "assignment_contradictory")
    return Assignment(literals, None if listing.complete else "assignment_incomplete")
