"""Which of a formula's clauses a trace mentions, by number or by their literals."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from satdyn.tasks.sat.formula import Formula

_ORDINALS = (  # noqa: SIM905
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()
# Applied in order, to bring every notation to `(x1∨-x2)`. Each group is skipped where its first
# text is absent, as it is from most traces.
_NOTATION: tuple[tuple[str, tuple[tuple[str, str], ...]], ...] = (
    (
        "\\",
        (
            *((name, "∨") for name in ("\\lor", "\\vee")),
            *((name, "-") for name in ("\\neg", "\\lnot", "\\overline", "\\bar", "\\sim")),
            *((name, "") for name in ("\\text", "\\mathrm", "\\left", "\\right", "\\(", "\\)")),
            *((name, " ") for name in ("\\,", "\\;", "\\ ")),
        ),
    ),
    ("", tuple((mark, "") for mark in "{}_$*`")),
    ("", tuple((chr(ord("₀") + digit), str(digit)) for digit in range(10))),
    ("", (("¬ ", "-"), ("not ", "-"), ("not(", "-("), *((sign, "-") for sign in "¬~!−"))),
    ("", ((" or ", "∨"), (" v ", "∨"), ("||", "∨"), ("|", "∨"), (" + ", "∨"))),
)


class _Patterns(NamedTuple):
    wrapped: re.Pattern[str]
    disjunction: re.Pattern[str]
    bracketed: re.Pattern[str]
    dimacs: re.Pattern[str]
    numbered: re.Pattern[str]
    ordinal: re.Pattern[str]
    span: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    number = r"\d{1,6}(?!\d|\.\d)"
    literal = r"-?x?\d{1,6}"
    to = r" ?(?:-|–|—|to|through|thru|\.\.\.?|…|, ?(?:\.\.\.|…) ?,) ?"
    more = rf"(?:(?:{to}|, ?(?:and )?| and | ?[&/∨] ?)(?:clause |c|#)?{number}(?! ?(?:clau|lit)))"
    return _Patterns(
        wrapped=re.compile(r"-\((x\d+)\)"),
        # This one reads text without spaces.
        disjunction=re.compile(r"[-x]x?\d{1,6}(?:∨-?x\d{1,6})+(?![\d∨])(?<!∨)"),
        bracketed=re.compile(
            rf"[(\[] ?(-?x\d{{1,6}}|{literal}(?:(?: ?[,∨] ?| ){literal})+) ?[)\]]"
        ),
        dimacs=re.compile(r"[\n:] ?((?:-?[1-9]\d{0,5} )+)0(?=\n)"),
        numbered=re.compile(
            rf"c(?<![a-z]c)(?:lauses? ?(?:#|no\. |number |\((?=\d+\)))?|)({number}{more}*)(?! -?\d)"
            rf"|clauses[^:\n]{{0,40}}: ({number}{more}+)"
        ),
        ordinal=re.compile(rf"\b(\d{{1,6}}(?=st|nd|rd|th)|{'|'.join(_ORDINALS)})\w{{0,2}} clause"),
        span=re.compile(rf"(\d+)(?:{to}(?:clause |c|#)?(\d+))?"),
    )


def clause_coverage(formula: Formula, sentences: Sequence[str]) -> float | None:
    """The share of the formula's clauses that are mentioned; None if either side is empty.

    A clause is mentioned by its number, counted from 1 ("C3", "clauses 2, 5 and 7-9", "the third
    clause"), or by exactly its literals in any order ("x1 OR NOT x2", "¬x₂ ∨ x₁", "[1, -2]").
    """
    if not formula.clauses or not sentences:
        return None
    text = _plain("\n".join(["", *sentences, ""]).lower())
    numbered = _numbered(text, len(formula.clauses))
    written = set(_written(text))
    mentioned = sum(
        named > 0 or frozenset(clause) in written
        for clause, named in zip(formula.clauses, numbered, strict=True)
    )
    return mentioned / len(formula.clauses)


def _plain(text: str) -> str:
    for needed, replacements in _NOTATION:
        if needed in text:
            for old, new in replacements:
                text = text.replace(old, new)
    return _patterns().wrapped.sub(r"-\1", text)


def _numbered(text: str, n_clauses: int) -> list[int]:
    """How often each clause is named. A range marks its two ends, so its length costs nothing."""
    patterns = _patterns()
    lists = {named or listed for named, listed in patterns.numbered.findall(text)}
    if any(f"{ending} clause" in text for ending in ("st", "nd", "rd", "th")):
        for word in patterns.ordinal.findall(text):
            lists.add(word if word.isdigit() else str(_ORDINALS.index(word) + 1))
    steps = [0] * (n_clauses + 1)
    for first, last in patterns.span.findall(";".join(lists)):
        low, high = max(int(first), 1), min(int(last or first), n_clauses)
        if low <= high:
            steps[low - 1] += 1
            steps[high] -= 1
    return list(accumulate(steps[:-1]))


def _written(text: str) -> Iterator[frozenset[int]]:
    """The literals of everything that is written as a clause."""
    patterns = _patterns()
    runs = {*patterns.disjunction.findall(text.replace(" ", "")), *patterns.bracketed.findall(text)}
    if " 0\n" in text:
        runs.update(patterns.dimacs.findall(text))
    for run in ";".join(runs).replace("x", "").replace("∨", " ").replace(",", " ").split(";"):
        if run:
            yield frozenset(map(int, run.split()))
