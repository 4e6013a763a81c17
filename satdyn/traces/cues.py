"""The `cues` scorer: backtrack severity from the wording of one line, with no model.

The scale follows the description in The Shape of Overthinking (4.1 and appendix A), but the cues
are our own. A line scores its strongest cue. Each other cue beyond mere hesitation adds to that,
more so in the opening words, since the whole line then turns back. The rest of its wording then
moves the score a little: up where it looks for a new way on, down where it only checks or asks.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache

from satdyn.hashing import digest
from satdyn.traces.memo import remembered

_WAY = r" (?:\w+ )?(?:approach|way|method|strategy|idea|thought|possibility|angle|route|assignment)"
_HOLD = r" (?:\w+ly |quite |seem to |going to )?(?:work|fit|match|help|add up|make sense|hold)"
_RIGHT = r" (?:\w+ly |quite |be |seem |look )?(?:right|correct|possible|valid|the case)\b"

# By severity: the words that open a cue, and a pattern for what must follow them.
_CUES: dict[int, dict[str, str]] = {
    # Hesitating, or checking what is still believed.
    10: {
        "hmm hmmm however verify": "",
        "let": r"(?: me|.s| us) (?:just |also )?(?:check|confirm|make sure)",
        "double": r".check",
        "not": r" (?:\w+ly |quite |so )?(?:sure|certain)",
    },
    # Proposing something.
    15: {
        "maybe perhaps instead actually": "",
        "let": r"(?: me|.s| us) try",
        "think": r" (?:of|about)\b",
    },
    # Doubting or repeating a step.
    20: {
        "wait": r"(?! (?:for|until|time|a (?:few|long|while)|\d))",
        "hold hang": r" (?:on|up)\b",
        "second": r" thoughts?\b",
        "recheck recalculate recompute recount reread confused confusing": "",
        "re": r"-(?:check|calculate|compute|count|read)",
        "think try check look": r"(?: \w+){0,3} again",
        "seems": r" (?:too|odd|off|strange|complicated|messy|unlikely)",
        "what": r" if\b",
        "or": r" (?:maybe|perhaps|rather)\b",
    },
    # Turning to an alternative.
    25: {
        "alternatively differently": "",
        "wait": r"[,.!—]+ ?(?:but|maybe|perhaps|actually|another|what)",
        "another different alternative better easier simpler new": _WAY,
        "change switch": r" (?:my |the |of )?(?:approach|tack|strategy|gears)",
        "try": r" (?:another|a different|something (?:else|diff)|the other|[^.]{1,40} instead)",
        "maybe perhaps": r" (?:i should|i need to|it.s (?:better|easier|not)|there.s a)",
        "violates violated falsified fails": "",
        "flip": r" x",
    },
    # Finding that a step does not hold.
    35: {
        "doesn don didn won isn": rf".t{_HOLD}",
        "not": _HOLD,
        "isn doesn can wasn": rf".t{_RIGHT}",
        "not cannot": _RIGHT,
        "that this": r" can(?:.t|not) be(?:[.,!]|$)",
        "wait": r"[,.!—]+ ?no\b",
        "no": r" wait\b|[,.!—]+ ?(?:wait|actually|that)\b",
        "reconsider rethink revisit reevaluate reexamine overcomplicating stuck": "",
        "re": r"-(?:think|evaluate|examine|consider)",
        "conflict conflicts conflicting inconsistent inconsistency discrepancy": r"(?![:*\s]+\d)",
    },
    # Admitting an error, or meeting a contradiction.
    55: {
        "oops whoops mistake mistaken miscalculated miscounted misread misunderstood": "",
        "misinterpreted misapplied misunderstanding misinterpreting overlooked flawed": "",
        "messed mixed mixing": r"(?: \w+)? up\b",
        "i": r"(?: must have| might have| may have)? (?:forgot|missed|erred)",
        "an": r" error (?:in|here|somewhere)|(?<=made an) error",
        "is was s be m went something": r"(?: \w+ly)? (?:wrong|incorrect)\b(?! (?:way|direction))",
        "contradiction contradicts contradicting contradictory": "",
        "correction": r"[*]*:",
        "let": r"(?: me|.s| us) (?:correct|fix)\b",
    },
    # Withdrawing work and redoing it.
    65: {
        "redo rederive undo retract": "",
        "re": r"-(?:do|derive)\b",
        "go going step": r" back\b(?! (?:and forth|to the (?:original )?(?:problem|question)))",
        "scratch disregard": r" that",
        "let": r"(?: me|.s| us) back up",
        "never": r" mind",
        "backtrack backtracking": r"(?![:*\s]+\d| (?:search|algorithm|approach|solver))",
    },
    # Giving up a line of attack.
    75: {
        "start starting": r" (?:over|again|afresh|from scratch)",
        "abandon scrap restart": r" (?:this|that|the|my|from)",
        "dead": r".end",
        "approach method strategy": (
            r" (?:is (?:wrong|flawed|incorrect|not work|not help)|isn.t (?:work|help)|fails|failed"
            r"|(?:does|did)(?:n.t| not) work)"
        ),
    },
}
# "No conflict" and "by contradiction" take nothing back. The t is that of "doesn't".
_DENIALS = ("no", "not", "any", "t", "without", "by", "for", "avoid", "no need to")
# These cues open with very common words, so they are tried only beside a word that they need.
_NEEDED = {
    "is was s be m went something": "wrong incorrect",
    "that this": "be",
    "or": "maybe perhaps rather",
}

_HESITATION = 10
_PER_FURTHER_CUE = 5
_PER_OPENING_CUE = 6
_OPENING_CHARS = 16
# What that opening adds to a line with cues: it interrupts or turns, or asks, concludes or plans.
_FORMS = {
    r".{0,7}\bwait": 5,
    r"alternatively|wait, another": 6,
    r"wait, (?:is|are|do|does|can|how|why|what(?! if))\b": -6,
    r"(?:so|therefore|thus|hence|okay|alright|first|next|now)\b": -10,
}
# What a word of each kind adds to a line with cues, wherever it stands.
_LEANINGS = {
    "approach method strategy way": 6,
    "instead": 6,
    "another different other else": 4,
    "again": 4,
    "think": 3,
    "maybe perhaps": 3,
    "check verify confirm": -4,
    "answer": -5,
}
# A line that ends in a colon announces new work.
_COLON = 3
# Points past this count less, so that a few mild cues do not outweigh an admitted error.
_KNEE, _PAST_KNEE = 35, 0.6

# Lines up to this length often recur, as formulas and headings do.
_SHORT_LINE = 80
_Search = Callable[[str], re.Match[str] | None]
_LETTERS_ONLY = bytes(byte if 97 <= byte <= 122 else 32 for byte in range(256))


def cue_score(line: str) -> int:
    """Severity from 0 to 100. Only the line itself is read, so scores never change later."""
    line = line.lower()
    # A regex tried at every position costs several times more than looking the words up, so
    # only the cues whose first word occurs are tried.
    words = line.encode("ascii", "replace").translate(_LETTERS_ONLY).split()
    colon = _COLON if line.endswith(":") else 0
    if not (known := _vocabulary().intersection(words)):
        return colon
    cues, leaning = _implied_by(known)
    strongest = n_cues = n_opening = 0
    for severity, search in cues:
        if found := search(line):
            strongest = max(strongest, severity)
            if severity > _HESITATION:
                n_cues += 1
                n_opening += found.start() < _OPENING_CHARS
    if not strongest:
        return colon
    score = strongest + _PER_FURTHER_CUE * max(n_cues - 1, 0) + _PER_OPENING_CUE * n_opening
    score += leaning + _points_of_form(line[:_OPENING_CHARS])
    knee = max(strongest, _KNEE)
    score = max(_HESITATION, min(score, knee + round(_PAST_KNEE * (score - knee))))
    return min(100, score + colon)


def cue_scores(texts: Iterable[str]) -> list[int]:
    return [cue_score(line) if len(line) > _SHORT_LINE else _short_score(line) for line in texts]


_short_score = remembered(cue_score)


def cues_fingerprint() -> str:
    """Changes with the cues, so that a detector fitted on other scores can be refused."""
    weights = (_HESITATION, _PER_FURTHER_CUE, _PER_OPENING_CUE, _OPENING_CHARS, _FORMS, _COLON)
    return digest(list(_CUES.items()), _DENIALS, _LEANINGS, weights, _KNEE, _PAST_KNEE)


@remembered
def _points_of_form(opening: str) -> int:
    return sum(points for form, points in _forms() if form.match(opening))


@remembered
def _implied_by(words: frozenset[bytes]) -> tuple[list[tuple[int, _Search]], int]:
    """The cues that a line with these words may have, and the points of its leanings."""
    patterns, kind_of = _patterns(), _kinds()
    cues = [
        (severity, search)
        for word in words
        for severity, search, needed in patterns.get(word, ())
        if not needed or not words.isdisjoint(needed)
    ]
    return cues, sum(_LEANINGS[kind] for kind in set(map(kind_of.get, words)) if kind)


@cache
def _vocabulary() -> frozenset[bytes]:
    return frozenset([*_patterns(), *_kinds(), *" ".join(_NEEDED.values()).encode().split()])


@cache
def _forms() -> list[tuple[re.Pattern[str], int]]:
    return [(re.compile(form), points) for form, points in _FORMS.items()]


@cache
def _kinds() -> dict[bytes, str]:
    return {word.encode(): kind for kind in _LEANINGS for word in kind.split()}


@cache
def _patterns() -> dict[bytes, list[tuple[int, _Search, list[bytes]]]]:
    patterns: dict[bytes, list[tuple[int, _Search, list[bytes]]]] = defaultdict(list)
    for severity, cues in _CUES.items():
        for words, rest in cues.items():
            needed = _NEEDED.get(words, "").encode().split()
            for word in words.split():
                # The word comes first and its context after, so the search skips ahead to it.
                whole = rf"{word}(?<![a-z]{word})(?![a-z])"
                undenied = "".join(rf"(?<!\b{denial} {word})" for denial in _DENIALS)
                pattern = re.compile(rf"{whole}{undenied}(?:{rest})")
                patterns[word.encode()].append((severity, pattern.search, needed))
    return dict(patterns)
