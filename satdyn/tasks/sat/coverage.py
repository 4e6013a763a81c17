"""Which of a formula's clauses a trace mentions, by number or by their literals."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate

from satdyn.tasks.sat.formula import Formula

_ORDINALS = (  # noqa: SIM905
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
).split()

# Replacements, applied in order, that bring every notation to `(x1∨¬x2)`.
_LATEX = {
    **dict.fromkeys([r"\lor", r"\vee"], "∨"),
    **dict.fromkeys([r"\neg", r"\lnot", r"\overline", r"\bar", r"\sim"], "¬"),
    **dict.fromkeys([r"\text", r"\mathrm", r"\left", r"\right", r"\(", r"\)"], ""),
    **dict.fromkeys([r"\,", r"\;"], " "),
    "\\": "",
}
_SYMBOLS = {
    **dict.fromkeys("_$*`", ""),
    **{chr(ord("₀") + digit): str(digit) for digit in range(10)},
    **dict.fromkeys(["not ", "~", "!"], "¬"),
    "not(": "¬(",
    "−": "-",
    "-x": "¬x",
    **dict.fromkeys([" or ", " v ", "||", "|", " + "], "∨"),
}
_SPACES = {" ∨": "∨", "∨ ": "∨", "¬ ": "¬"}
_AS_INTEGERS = {"x": "", "¬": "-", "∨": " ", ",": " "}


class _Patterns:
    def __init__(self) -> None:
        self.grouping_braces = re.compile(r"\{([^{},]{0,20})\}")
        self.spaces = re.compile("  +")
        self.bracketed_negation = re.compile(r"¬\((x\d+)\)|\((?:(?<=∨\()|(?=¬x\d+\)∨))¬(x\d+)\)")

        literal = r"[-¬]?x?\d{1,6}"
        self.disjunction = re.compile(
            r"(?:¬x|x(?<!¬x))(?<!∨x)(?<!∨¬x)\d{1,6}(?:∨¬?x\d{1,6})+\b(?!∨)"
        )
        self.in_brackets = re.compile(
            rf"[(\[{{](?<!variables .) ?(¬?x\d{{1,6}}|{literal}(?:(?:, ?|[∨ ]){literal})+) ?[)\]}}]"
        )
        self.dimacs = re.compile(r"[\n:] ?((?:-?[1-9]\d{0,5} )+)0(?=\n)")

        number = r"(?:\d{1,6}(?!\.?\d)|\(\d{1,6}\))"
        to = r" ?(?:[-–—]|to|through|thru|(?:, ?)?(?:\.\.\.?|…),?) ?(?:clause |c|#)?"
        also = r"(?:, ?(?:and )?| and | ?[&/] ?)(?:clause |c|#)?"
        more = rf"(?:(?:{to}|{also}){number}(?! ?(?:clau|lit)))"
        self.numbered = re.compile(
            rf"c(?<![a-z]c)(?:(?:lauses? ?(?:#|no\. |number )?)?({number}{more}*)"
            rf"|lauses[^:\n]{{0,40}}: ({number}{more}+))"
        )
        self.span = re.compile(rf"(\d+)(?:\)?{to}\(?(\d+))?")
        ordinal = rf"(?:\d{{1,6}}(?:st|nd|rd|th)|{'|'.join(_ORDINALS)})"
        self.ordinals = re.compile(rf"\b{ordinal}(?:(?:,|,? and) {ordinal}){{0,9}}(?= clause)")


_patterns = cache(_Patterns)


def clause_coverage(formula: Formula, sentences: Sequence[str]) -> float | None:
    """The share of the formula's clauses that are mentioned; None if either side is empty.

    A clause is mentioned by its number, counted from 1 ("C3", "clauses 2, 5 and 7-9", "the third
    clause"), or by exactly its literals in any order ("x1 OR NOT x2", "¬x₂ ∨ x₁", "[1, -2]").
    """
    if not formula.clauses or not sentences:
        return None
    text = _plain("\n".join(["", *dict.fromkeys(sentences), ""]).lower())
    times_numbered = _times_numbered(text, len(formula.clauses))
    written = _written(text)
    if not written and not any(times_numbered):
        return 0.0
    mentioned = sum(
        times > 0 or frozenset(clause) in written
        for clause, times in zip(formula.clauses, times_numbered, strict=True)
    )
    return mentioned / len(formula.clauses)


def _replace(text: str, replacements: Mapping[str, str]) -> str:
    for old, new in replacements.items():
        # Looking for one character is several times faster than a replacement that finds nothing.
        if old[0] in text:
            text = text.replace(old, new)
    return text


def _plain(text: str) -> str:
    patterns = _patterns()
    if "\\" in text:
        text = _replace(text, _LATEX)
    if "{" in text:
        # Twice, for a subscript inside a negation.
        text = patterns.grouping_braces.sub(r"\1", patterns.grouping_braces.sub(r"\1", text))
    text = _replace(patterns.spaces.sub(" ", _replace(text, _SYMBOLS)), _SPACES)
    return patterns.bracketed_negation.sub(r"¬\1\2", text) if "¬" in text else text


def _times_numbered(text: str, n_clauses: int) -> list[int]:
    """How often each clause is named. A range marks its two ends, so its length costs nothing."""
    patterns = _patterns()
    lists = {named or listed for named, listed in patterns.numbered.findall(text)}
    if any(f"{ending} clause" in text for ending in ("st", "ond", "2nd", "rd", "th")):
        words = " ".join(patterns.ordinals.findall(text)).replace(",", "").split()
        lists.update(str(_ORDINALS.index(w) + 1) if w in _ORDINALS else w for w in words)
    steps = [0] * (n_clauses + 1)
    for first, last in patterns.span.findall(";".join(lists)):
        low, high = max(int(first), 1), min(int(last or first), n_clauses)
        if low <= high:
            steps[low - 1] += 1
            steps[high] -= 1
    return list(accumulate(steps[:-1]))


def _written(text: str) -> set[frozenset[int]]:
    """The literals of everything that is written as a clause."""
    patterns = _patterns()
    runs = {*patterns.disjunction.findall(text), *patterns.in_brackets.findall(text)}
    if " 0\n" in text:
        runs.update(patterns.dimacs.findall(text))
    lines = _replace("\n".join(runs), _AS_INTEGERS).splitlines()
    return {frozenset(map(int, line.split())) for line in lines}
