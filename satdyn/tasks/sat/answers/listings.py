"""Group mentions of values into listings, and tell how each is meant.

Mentions with little but punctuation between them form a listing. The words before and after it
say whether it is offered as the answer, or is an aside or an attempt that failed.
"""

from collections.abc import Set
from dataclasses import dataclass
from itertools import pairwise

from satdyn.tasks.sat.answers.mentions import ALL, REST, Mention
from satdyn.tasks.sat.answers.verdict import Strength, Verdict
from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.tasks.sat.text.symbols import BOX

# How far before a listing the words about it are looked for.
_REACH = 300

_GLUE = Lazy(
    r"(?:[^a-z(✗?]|\((?:[^()\n]{0,100}\))?|\b(?:and|set|let|with|while|also|choose|take|assign|"
    r"make|leave|keep|so|pick|we|the|for|of|to|values?|variables?|name|var|respectively|but|"
    r"whereas|v|(?:true|false)(?! ?∨)|can|be|except)\b)*+"
)
# Values within a remark on another are not listed: x3 = true (forced by x1 = true).
_COMMENT = Lazy(r" \((?!no\b|wait|sorry|oops|i mean)[^)\n]{0,100}")
_COMMENTED_ITEM = Lazy(r"[^\n]{0,160}\n[^a-z\n]{0,10}")
_ITEM_START = Lazy(r"(?:\A|\n)[^a-z\n]{0,10}\Z")
_LEAD = Lazy(r"(?s:.*)(?:\n|[.!?][),]? )(?=[^\n]*?[a-z▣])")
_TABLE_HEAD = Lazy(r"\n[ |]*(?:variables?|var|literal)[ |][^\n]*\n[^a-z]*\Z")

_OFFER = Lazy(
    rf"\b(?:answer|final|satisfying|solution|model|witness|result|conclusion|correct\w*|actually|"
    rf"revised|updated|fix\w*|satisfied (?:by|with|when)|output|string|certificate)\b|{BOX}"
)
_SOLUTION = Lazy(
    r"\b(?:answer|solution|witness|model|output|string|certificate|"
    rf"(?:satisfying|final) (?:\w+ )?assignment)\b|{BOX}"
)
_NO_SOLUTION = Lazy(r"\b(?:no|not|partial|format|such as|e\.g\.|like|template|if|would|might)\b")
_TENTATIVE = Lazy(
    r"\b(?:try|trying|attempt|suppose|assume|assuming|if|case|branch|candidate|guess|partial|about|"
    r"current|so far|check\w*|verif\w+|test\w*|substitut\w+|clause|c\d+|note|since|because)\b"
)
_ASIDE = Lazy(
    r"\b(?:(?:another|alternativ\w+|earlier|previous\w*|initially|tried|rejected|discarded|"
    r"abandoned|unlike|rather than|instead of|contrast|comparison|whereas|would|"
    r"(?:other|second) (?:\w+ )?(?:solution|assignment|model))\b[^,;:.]*+"
    # A sentence or line that has ended on one of these is about what went before it.
    r"|(?:failed|failing|wrong|not)\b[^,;:.\n]*+)(?:[,:][^a-z]*+|(?<=\d)\.[^a-z]*+)?\Z"
)
_NO_ASIDE = Lazy(r"\b(?:try|another attempt|would (?:be|work))\b|(?:answer|instead)\W*\Z")
_SUCCESS = Lazy(
    r"[^a-z]{0,12}(?:(?:which|this|that|it|assignment|indeed|does) ){0,3}"
    r"(?:works?\b|satisf(?:ies|y) (?:all|every|the formula)|is (?:a|the|our) (?:\w+ )?"
    r"(?:solution|model|answer|satisfying)|(?:all|every) (?:\w+ )?clauses? (?:are |is )?"
    r"(?:satisfied|holds?|true))"
)
_FAILURE = Lazy(
    r"fail(?:s|ed|ure|ing)?\b|conflict(?:\b|s with|ing)|contradict|violat|falsif|backtrack\b|"
    r"✗|unsatisfied|unsat\b|unsatisfiable|(?:not|n't) (?:work|satisf|hold|valid|right|a solution)|"
    r"(?:would|wo)(?: not|n't)|break(?:s|ing)?\b|broke|wrong|incorrect|invalid|mistake|dead end|"
    r"no good|no luck|nope|oops|reject|abandon|discard|scratch that|no[.,!]|"
    r"(?:clause ?\d*+|c\d++|(?:∨|or) \w{1,5}\)) ?(?:is|becomes|evaluates to|[=:→])? ?"
    r"(?:false|f)\b(?! ?(?:∨|or\b|,))"
)
_NO_FAILURE = Lazy(
    r"(?:\b(?:no|not|without|none|never|nothing|zero|avoids?|if|would|any|of)\b|n't)"
    r"[^,.;:\n]{0,25}\Z|[a-z]\Z"
)
_ATTEMPT = Lazy(r"\b(?:try|trying|attempt|suppose|assume|if|case|branch|candidate|about)\b")
_PROSE = Lazy(r"\b(?:[a-z]{1,20} ){4}[^:\n]{0,100}(?:\n|\. )")
_PARAGRAPH = Lazy(r"[.!✓] ?\n\n[^a-z]*+\Z")
_THE_END = Lazy(r"[\s).|]*+\Z")
_REST_OF_SENTENCE = Lazy(r"[^\n.!]*+")


@dataclass(slots=True)
class Listing:
    start: int
    end: int
    values: dict[int, bool | None]
    # The variables that it gives both values.
    twice: set[int]
    complete: bool
    # True where it counts only if offered, as its notation could be a clause's.
    ambiguous: bool
    offered: bool = False
    # Offered in words that claim SAT even with no verdict: "the solution is ...".
    called_solution: bool = False
    # Spoken of as another than the answer: "earlier I had ...".
    aside: bool = False
    # Introduced as something to try.
    attempt: bool = False
    failed: bool = False

    def agrees_with(self, other: "Listing") -> bool:
        return all(
            value is None or other.values.get(variable) in (value, None)
            for variable, value in self.values.items()
        )


def find_listings(
    text: str, mentions: list[Mention], variables: Set[int], verdict: Verdict
) -> list[Listing]:
    runs = _runs(text, mentions)
    listings = [x for run in runs for x in _split(text, run, variables) if x.values]
    for at, listing in enumerate(listings):
        _read_lead(text, listing, listings[at - 1].end if at else 0, verdict)
    listings = [x for x in listings if x.offered or not x.ambiguous]
    _mark_failures(text, listings, verdict)
    return listings


def merge(mentions: list[Mention], variables: Set[int]) -> Listing:
    values: dict[int, bool | None] = {}
    twice = set()
    for mention in mentions:
        for variable, value in mention.values:
            if variable in variables or variable in (REST, ALL):
                # A free variable may go on to get a value: "x2 is free, so take x2 = true".
                if (known := values.get(variable)) is None:
                    values[variable] = value
                elif value is not None and value != known:
                    twice.add(variable)
    covered = ALL in values or len(values) >= (2 if REST in values else len(variables))
    complete = covered and any(value is not None for value in values.values())
    ambiguous = all(mention.ambiguous for mention in mentions)
    return Listing(mentions[0].start, mentions[-1].end, values, twice, complete, ambiguous)


def is_replaced(listing: Listing, listings: list[Listing]) -> bool:
    """Whether values that stand come after it and differ from it."""
    later = (x for x in listings if x.start > listing.start and not (x.failed or x.aside))
    return not all(x.agrees_with(listing) for x in later)


def says_failure(text: str, start: int, end: int) -> bool:
    """Whether text[start:end] says that something did not work."""
    return any(
        not _NO_FAILURE.search(text[max(start, cue.start() - 35) : cue.start()])
        for cue in _FAILURE.finditer(text, start, end)
    )


def _runs(text: str, mentions: list[Mention]) -> list[list[Mention]]:
    runs = [[mention] for mention in mentions[:1]]
    for mention in mentions[1:]:
        last = runs[-1][-1]
        gap = text[last.end : mention.start]
        # The rest of {x1, x3} may be given in any notation.
        completes = last.ambiguous and [variable for variable, _ in mention.values] == [REST]
        if gap.startswith(" (") and _COMMENT.fullmatch(gap):
            continue
        if (completes or last.ambiguous == mention.ambiguous) and _is_glue(text, last, gap):
            runs[-1].append(mention)
        else:
            runs.append([mention])
    return runs


def _is_glue(text: str, one: Mention, gap: str) -> bool:
    if gap in (", ", "\n", " \n", "\n- "):
        return True
    if _GLUE.fullmatch(gap):
        return not says_failure(gap, 0, len(gap)) or (gap[:2] == " (" and "\n\n" not in gap)
    # The items of a list may each carry a remark.
    return bool(
        _COMMENTED_ITEM.fullmatch(gap)
        and _ITEM_START.search(text[max(0, one.start - 11) : one.start])
        and "sat" not in gap.replace("satisf", "")
        and not says_failure(gap, 0, len(gap))
    )


def _split(text: str, run: list[Mention], variables: Set[int]) -> list[Listing]:
    """A run that gives a variable two values is several listings, if its layout says so."""
    listing = merge(run, variables)
    if not listing.twice:
        return [listing]
    widths = [_width(text[one.end : other.start]) for one, other in pairwise(run)]
    whole = [len(mention.values) >= len(variables) for mention in run]
    if widths and (all(whole) or (whole[-1] and widths[-1] > 1)):
        cuts = [at for at in range(1, len(run)) if whole[at - 1] or whole[at]]
    elif len(set(widths)) > 1:
        widest = max(widths)
        cuts = [at for at, width in enumerate(widths, 1) if width == widest]
    else:
        return [listing]
    pieces = (run[a:b] for a, b in pairwise([0, *cuts, len(run)]))
    parts = [part for piece in pieces for part in _split(text, piece, variables)]
    # A few more values that begin no sentence are no new listing.
    dangling = not (parts[-1].complete or _REST_OF_SENTENCE.match(text, listing.end)[0].strip())
    return [listing] if dangling and "\n\n" not in text[listing.start : listing.end] else parts


def _width(gap: str) -> int:
    if "\n" in gap:
        return min(gap.count("\n"), 2) + 1
    return int(any(mark in gap for mark in (".", ";", "→", "or", "),")))


def _read_lead(text: str, listing: Listing, earliest: int, verdict: Verdict) -> None:
    """Decide from the words that lead to a listing, and those just after, how it is meant."""
    lead = _TABLE_HEAD.sub("\n", text[max(earliest, listing.start - _REACH) : listing.start])
    sentence = _LEAD.match(lead)
    lead = lead[sentence.end() :] if sentence else lead
    # A last paragraph of values alone is the answer, whatever the sentence before it was about.
    closes = listing.complete and _THE_END.match(text, listing.end) and _PARAGRAPH.search(lead)
    if _ASIDE.search(lead) and not _NO_ASIDE.search(lead):
        listing.aside = True
        return
    listing.attempt = bool(_ATTEMPT.search(lead)) and not closes
    cues = [match.end() for match in _OFFER.finditer(lead)]
    tentative = _TENTATIVE.search(lead, cues[-1] if cues else 0)
    follows = earliest <= verdict.end <= listing.start and (
        verdict.strength > Strength.LOOSE or (listing.complete and listing.start <= verdict.end + 8)
    )
    within = verdict.start <= listing.start < verdict.end
    if follows and listing.ambiguous:
        follows = not _PROSE.search(text, verdict.end, listing.start)
    precedes = listing.end <= verdict.start <= listing.end + 8
    listing.offered = bool(
        closes
        or (not tentative and (cues or follows))
        or (listing.complete and (_SUCCESS.match(text, listing.end) or within))
        or (listing.complete and precedes and not tentative)
    )
    named = _SOLUTION.search(lead)
    listing.called_solution = bool(
        named and listing.offered and not _NO_SOLUTION.search(lead) and len(listing.values) > 1
    )


def _mark_failures(text: str, listings: list[Listing], verdict: Verdict) -> None:
    """A failure tells against the listing before it, and the complete one which that quotes."""
    whole = None
    for at, listing in enumerate(listings):
        until = listings[at + 1].start if at + 1 < len(listings) else len(text)
        if listing.complete:
            whole = listing
        elif whole and (listing.attempt or not listing.agrees_with(whole)):
            whole = None
        concluded = listing.end <= verdict.start < until and verdict.strength > Strength.LOOSE
        until = verdict.start if concluded else until
        # What leads up to the next listing may be about that one: "it would fail under ...".
        if not (concluded or listing is listings[-1]):
            aside = _ASIDE.search(text, max(listing.end, until - 80), until)
            until = aside.start() if aside else until
        if says_failure(text, listing.end, until):
            listing.failed = (whole or listing).failed = True
        whole = None if concluded else whole
    # The values given with the verdict stand until others replace them.
    given = next((x for x in listings if x.offered and x.start >= verdict.start), None)
    if given and given.failed:
        same_sentence = _REST_OF_SENTENCE.match(text, given.end).end()
        given.failed = says_failure(text, given.end, same_sentence) or is_replaced(given, listings)
