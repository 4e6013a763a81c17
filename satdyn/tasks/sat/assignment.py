"""The assignment that an answer offers. All text here has been through `plain`.

Mentions of values with nothing but punctuation between them form a listing. The words before and
after a listing say whether it is offered as the answer, or is an aside or an abandoned attempt.
"""

from collections.abc import Set
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from satdyn.tasks.sat.notations import REST, Mention, find_mentions
from satdyn.tasks.sat.plain import BOX, Lazy
from satdyn.tasks.sat.verdict import Force, Verdict

# How far from a listing the words about it are looked for.
_REACH = 300


class Assignment(NamedTuple):
    # Signed variables in order. One that is declared free, or has two values, is left out.
    literals: list[int]
    # Why it cannot be graded: assignment_missing, _incomplete, _contradictory or _abandoned.
    fault: str | None = None


@dataclass(slots=True)
class _Listing:
    start: int
    end: int
    values: dict[int, bool | None]
    twice: set[int]
    complete: bool
    ambiguous: bool
    offered: bool = False
    aside: bool = False
    failed: bool = False

    def agrees_with(self, other: "_Listing") -> bool:
        return all(
            value is None or other.values.get(variable) in (value, None)
            for variable, value in self.values.items()
        )


_GLUE = Lazy(
    rf"(?:[^a-z(✗?]|\((?:[^()\n]{{0,100}}\))?|\b(?:and|set|let|with|while|also|choose|take|assign|"
    r"make|leave|keep|we|the|for|of|to|values?|variables?|name|var|respectively|but|whereas|v|"
    r"(?:true|false)(?! ?∨)|or|can|be)\b)*+"
)
_COMMENTED_ITEM = Lazy(r"[^\n]{0,160}\n[^a-z\n]{0,10}")
_ITEM_START = Lazy(r"(?:\A|\n)[^a-z\n]{0,10}\Z")
_LEAD = Lazy(r"(?s:.*)(?:\n|[.!?]\)? )(?=[^\n]*?[a-z▣])")
_TABLE_HEAD = Lazy(r"\n[ |]*(?:variables?|var|literal)[ |][^\n]*\n[^a-z]*\Z")

_OFFER = Lazy(
    rf"\b(?:answer|final|satisfying|solution|model|witness|result|conclusion|correct\w*|actually|"
    rf"revised|updated|fix\w*|satisfied (?:by|with|when))\b|{BOX}"
)
_TENTATIVE = Lazy(
    r"\b(?:try|trying|attempt|suppose|assume|assuming|if|case|branch|candidate|guess|partial|"
    r"current|so far|check\w*|verif\w+|test\w*|substitut\w+|clause|c\d+|note|since|because)\b"
)
_ASIDE = Lazy(
    r"\b(?:another|alternativ\w+|earlier|previous\w*|initially|tried|rejected|discarded|abandoned|"
    r"unlike|rather than|instead of|contrast|comparison|whereas|would|failed|failing|wrong|"
    r"(?:other|second) (?:\w+ )?(?:solution|assignment|model)|not)\b[^,;:.]*[,:]?[^a-z]*\Z"
)
_SUCCESS = Lazy(
    r"[^a-z]{0,12}(?:(?:which|this|that|it|assignment|indeed|does) ){0,3}"
    r"(?:works?\b|satisf(?:ies|y) (?:all|every|the formula)|is (?:a|the|our) (?:\w+ )?"
    r"(?:solution|model|answer|satisfying)|(?:all|every) (?:\w+ )?clauses? (?:are |is )?"
    r"(?:satisfied|holds?|true))"
)
_FAILURE = Lazy(
    r"fail(?:s|ed|ure|ing)?\b|conflict(?:\b|s with|ing)|contradict|violat|falsif|backtrack\b|"
    r"✗|unsatisfied|unsat\b|unsatisfiable|(?:not|n't) (?:work|satisf|hold|valid|right|a solution)|"
    r"break(?:s|ing)?\b|broke|wrong|incorrect|invalid|mistake|dead end|no good|no luck|nope|"
    r"oops|reject|abandon|discard|scratch that|no[.,!]|(?:clause ?\d*+|c\d++) (?:is|becomes) false"
)
_NO_FAILURE = Lazy(
    r"(?:\b(?:no|not|without|none|never|nothing|zero|avoids?|if|would|any|of)\b|n't)[^,.;:\n]{0,25}\Z|[a-z]\Z"
)
_RESTART = Lazy(
    r"\b(?:attempt|instead|again|start over|another|alternativ\w+|otherwise|case|option|candidate)\b"
)
_PROSE = Lazy(r"[a-z]++ [a-z]++ [a-z]++ [a-z]++[^:\n]*+(?:\n|\. )")


def read_assignment(text: str, verdict: Verdict, variables: Set[int], n_vars: int) -> Assignment:
    """The listing offered as the answer, else the last complete one."""
    if not variables:
        return Assignment([])
    # Most answers list their values after the verdict, and then the working need not be read.
    for start in dict.fromkeys((verdict.start, 0)):
        mentions = list(find_mentions(text, start, n_vars))
        listings = _listings(text, mentions, variables, verdict)
        last = next((x for x in reversed(listings) if x.offered and not x.failed), None)
        if last and last.complete:
            return _assignment(last, variables)
    return _without_complete_offer(text, mentions, listings, last, variables)


def _without_complete_offer(
    text: str,
    mentions: list[Mention],
    listings: list[_Listing],
    offer: _Listing | None,
    variables: Set[int],
) -> Assignment:
    complete = [x for x in listings if x.complete and not x.aside]
    standing = next((x for x in reversed(complete) if not x.failed), None)
    derived = _derivation(text, mentions, variables)
    if derived and (standing is None or standing.end <= derived.start):
        standing = derived
    # A partial offer may repeat or explain a complete listing, or come before one.
    if standing and (not offer or offer.start < standing.start or offer.agrees_with(standing)):
        return _assignment(standing, variables)
    if offer:
        return _assignment(offer, variables)
    if complete:
        last = complete[-1]
        later = (x for x in listings if x.start > last.start and not (x.failed or x.aside))
        if all(x.agrees_with(last) for x in later):
            return _assignment(last, variables)
        return Assignment([], "assignment_abandoned")
    return Assignment([], "assignment_incomplete" if listings else "assignment_missing")


def _assignment(listing: _Listing, variables: Set[int]) -> Assignment:
    rest = listing.values.get(REST)
    values = ((v, listing.values.get(v, rest)) for v in sorted(variables - listing.twice))
    literals = [variable if value else -variable for variable, value in values if value is not None]
    if listing.twice:
        return Assignment(literals, "assignment_contradictory")
    return Assignment(literals, None if listing.complete else "assignment_incomplete")


def _merge(mentions: list[Mention], variables: Set[int]) -> _Listing:
    values: dict[int, bool | None] = {}
    twice = set()
    for mention in mentions:
        for variable, value in mention.values:
            if variable in variables or variable == REST:
                # A free variable may go on to get a value: "x2 is free, so take x2 = true".
                if (known := values.get(variable)) is None:
                    values[variable] = value
                elif value is not None and value != known:
                    twice.add(variable)
    complete = REST in values or len(values) == len(variables)
    ambiguous = all(mention.ambiguous for mention in mentions)
    return _Listing(mentions[0].start, mentions[-1].end, values, twice, complete, ambiguous)


def _derivation(text: str, mentions: list[Mention], variables: Set[int]) -> _Listing | None:
    """Values found one by one since the search last turned back, if they are a whole."""
    steps = [mention for mention in mentions if not mention.ambiguous]
    first = len(steps) - 1
    if first < 0 or _fails(text, steps[-1].end, len(text)):
        return None
    while first:
        gap = steps[first - 1].end, steps[first].start
        if _fails(text, *gap) or _RESTART.search(text, *gap):
            break
        first -= 1
    listing = _merge(steps[first:], variables)
    return listing if listing.complete and not listing.twice else None


def _listings(
    text: str, mentions: list[Mention], variables: Set[int], verdict: Verdict
) -> list[_Listing]:
    listings = [
        x for run in _runs(text, mentions) for x in _split(text, run, variables) if x.values
    ]
    for at, listing in enumerate(listings):
        _read_lead(text, listing, listings[at - 1].end if at else 0, verdict)
    listings = [x for x in listings if x.offered or not x.ambiguous]
    # A failure tells against the nearest listing before it, and against the complete listing
    # that this one only quotes from.
    whole = None
    for at, listing in enumerate(listings):
        after = listings[at + 1].start if at + 1 < len(listings) else len(text)
        if listing.complete:
            whole = listing
        elif whole and not listing.agrees_with(whole):
            whole = None
        if listing.end <= verdict.start < after and verdict.force > Force.LOOSE:
            after, whole_after = verdict.start, None
        else:
            whole_after = whole
        if _fails(text, listing.end, after) and not _ASIDE.search(text[listing.end : after][-80:]):
            listing.failed = True
            if whole:
                whole.failed = True
        whole = whole_after
    return listings


def _runs(text: str, mentions: list[Mention]) -> list[list[Mention]]:
    runs: list[list[Mention]] = []
    for mention in mentions:
        last = runs[-1][-1] if runs else None
        if last and last.ambiguous == mention.ambiguous and _is_glue(text, last, mention):
            runs[-1].append(mention)
        elif not (last and _is_comment(text, last, mention)):
            runs.append([mention])
    return runs


def _is_glue(text: str, one: Mention, other: Mention) -> bool:
    gap = text[one.end : other.start]
    if gap in (", ", "\n", " \n", "\n- "):
        return True
    if _GLUE.fullmatch(gap):
        return not _fails(text, one.end, other.start)
    # The items of a list may each carry a remark.
    return bool(
        _COMMENTED_ITEM.fullmatch(gap)
        and _ITEM_START.search(text[max(0, one.start - 11) : one.start])
        and "sat" not in gap.replace("satisf", "")
        and not _fails(text, one.end, other.start)
    )


def _is_comment(text: str, one: Mention, other: Mention) -> bool:
    """Whether `other` lies in a bracket that follows `one`: x3 = true (forced by x1 = true)."""
    gap = text[one.end : min(other.start, one.end + 100)]
    return gap.startswith(" (") and len(gap) < 100 and ")" not in gap and "\n" not in gap


def _split(text: str, run: list[Mention], variables: Set[int]) -> list[_Listing]:
    """A run that gives a variable two values is several listings, if its layout says so."""
    listing = _merge(run, variables)
    if not listing.twice:
        return [listing]
    widths = [_width(text[one.end : other.start]) for one, other in pairwise(run)]
    if any(len(mention.values) >= len(variables) > 1 for mention in run) and len(run) > 1:
        cuts = list(range(1, len(run)))
    elif len(set(widths)) > 1:
        widest = max(widths)
        cuts = [at for at, width in enumerate(widths, 1) if width == widest]
    else:
        return [listing]
    pieces = (run[a:b] for a, b in pairwise([0, *cuts, len(run)]))
    return [listing for piece in pieces for listing in _split(text, piece, variables)]


def _width(gap: str) -> int:
    if "\n" in gap:
        return min(gap.count("\n"), 2) + 1
    return int(any(mark in gap for mark in (".", ";", "→", "or", "),")))


def _read_lead(text: str, listing: _Listing, earliest: int, verdict: Verdict) -> None:
    """Decide from the words that lead to a listing, and those just after, how it is meant."""
    lead = _TABLE_HEAD.sub("\n", text[max(earliest, listing.start - _REACH) : listing.start])
    sentence = _LEAD.match(lead)
    lead = lead[sentence.end() :] if sentence else lead
    if _ASIDE.search(lead) and not lead.rstrip(" :\n").endswith(("answer", "instead")):
        listing.aside = True
        return
    cues = [match.end() for match in _OFFER.finditer(lead)]
    tentative = _TENTATIVE.search(lead, cues[-1] if cues else 0)
    follows = earliest <= verdict.end <= listing.start and verdict.force > Force.LOOSE
    within = verdict.start <= listing.start < verdict.end
    if follows and listing.ambiguous:
        follows = not _PROSE.search(text, verdict.end, listing.start)
    precedes = listing.end <= verdict.start <= listing.end + 8
    listing.offered = bool(
        (not tentative and (cues or follows))
        or (listing.complete and (_SUCCESS.match(text, listing.end) or within))
        or (listing.complete and precedes and not tentative)
    )


def _fails(text: str, start: int, end: int) -> bool:
    """Whether text[start:end] says that something did not work."""
    return any(
        not _NO_FAILURE.search(text[max(start, cue.start() - 35) : cue.start()])
        for cue in _FAILURE.finditer(text, start, end)
    )
