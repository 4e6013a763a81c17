"""Cut a sentence, in its one spelling, into typed pieces and the words between them."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from satdyn.tasks.sat.text.patterns import LINK_WORD, LITERAL, VALUE, Lazy
from satdyn.traces.memo import remembered


class Kind(StrEnum):
    """Each value is the capital that stands for such a piece in an outline."""

    # ¬x3
    LITERAL = "L"
    # true, ¬false, ✓, ✗
    VALUE = "V"
    # x3 = true; ¬x3 is false; x1 and x2 must be true; (x1, x2) = (true, false)
    ASSIGNMENT = "A"
    # (x1 ∨ ¬x2); false ∨ x3; (¬x4)
    CLAUSE = "C"
    # Not known to be a clause or an assignment: (x1, ¬x2, x3, x4); (true, false)
    LIST = "S"
    # c3; c3-c5
    CLAUSE_NUMBER = "N"
    # The "3." or "(3)" that begins an item of a list. It is often a clause's number.
    ITEM = "I"


class Piece(NamedTuple):
    kind: Kind
    text: str
    # As DIMACS writes them. For an assignment, those that it makes true.
    literals: tuple[int, ...] = ()
    # The truth values in it. ¬true is False.
    values: tuple[bool, ...] = ()
    # The literals and values of a clause or list, or an assignment's subjects, as written.
    terms: tuple[str, ...] = ()
    # What joins an assignment's subjects to its value: "=", "is", "to", "must be", "cannot be".
    link: str = ""
    # Of clauses, counted from 1, or of an item.
    numbers: range = range(0)


@dataclass(slots=True, eq=False)
class Template:
    """What sentences share that differ only in their variables, values and clause numbers.

    Most of a trace's sentences are new, but their templates are not. So what is costly to work
    out is worked out from the template, and remembered.
    """

    # Blanks: each variable is x1, each value given is true, and each single number is 1.
    pieces: tuple[Piece, ...]
    # words[i] stands before pieces[i], and the last after them all.
    words: tuple[str, ...]

    def marked(self, mark: Callable[[str], str]) -> str:
        """The text with each piece replaced by the mark of its text."""
        parts = [""] * (2 * len(self.words) - 1)
        parts[::2], parts[1::2] = self.words, map(mark, map(_TEXT, self.pieces))
        return "".join(parts)


@dataclass(slots=True, eq=False)
class Sentence:
    # The one spelling: "c3: (x1 ∨ ¬x2) holds, as x1 = true."
    text: str
    pieces: tuple[Piece, ...]
    template: Template


_TERM = rf"(?:{LITERAL}|¬?{VALUE})"
_DISJUNCTION = rf"{_TERM}(?: ∨ {_TERM})++"
_LIST = rf"\({_TERM}(?:, {_TERM})++\)"
_LINK = rf"(?: =| →| \||:?(?: (?:{LINK_WORD}|not\b|cannot\b|can't|isn't)){{0,6}}+(?: =)?) "
# "From x1, x2 is true" has one subject. A list of them needs an "and" or a plural.
_SUBJECTS = (
    rf"{LITERAL}(?:(?:, {LITERAL}){{0,99}}+,? and {LITERAL}(?! is| =)|"
    rf"(?:, {LITERAL}){{1,99}}+(?= are| to| all| both)|(?: = {LITERAL}){{1,99}}+)?"
)
_PIECE = Lazy(
    r"(?=[(¬xtfc✓✗\d])(?<![\w¬])("
    rf"\((?:{_DISJUNCTION}|{LITERAL})\)|{_DISJUNCTION}|"
    # In "a clause containing x4 is true", it is not x4 that is true.
    rf"(?:(?<!containing )(?<!involving )|(?={LITERAL} =))"
    rf"{_SUBJECTS}(?:{_LINK}{VALUE}(?! ∨| or {VALUE})| ?\({VALUE}\))|"
    rf"{_LIST}(?: = {_LIST})?|{_TERM}|c\d{{1,6}}+(?:-c\d{{1,6}}+)?\b|"
    r"(?:\A|(?<=\A[#-] ))(?:\d{1,6}[.)](?!\d)|\(\d{1,6}\))|[✓✗])"
)
_ONE_TERM = Lazy(_TERM)
_TEXT = attrgetter("text")
_DIGITS = Lazy(r"\d+")


def cut(text: str) -> Sentence:
    parts = _PIECE.split(text)
    texts = parts[1::2]
    parts[1::2] = map(_blank, texts)
    return Sentence(text, tuple(map(piece_of, texts)), _template(tuple(parts)))


@remembered
def _template(parts: tuple[str, ...]) -> Template:
    return Template(tuple(map(piece_of, parts[1::2])), parts[::2])


@remembered
def _blank(text: str) -> str:
    piece = piece_of(text)
    if piece.kind in (Kind.CLAUSE_NUMBER, Kind.ITEM):
        return _DIGITS.sub("1", text) if len(piece.numbers) == 1 else text
    text = _DIGITS.sub("1", text)
    return (
        text.replace("false", "true") if piece.kind is Kind.ASSIGNMENT else text.replace("¬x", "x")
    )


@remembered
def piece_of(text: str) -> Piece:
    if text[0] == "c" or text.lstrip("(")[0].isdigit():
        numbers = list(map(int, _DIGITS.findall(text)))
        kind = Kind.CLAUSE_NUMBER if text[0] == "c" else Kind.ITEM
        return Piece(kind, text, numbers=range(numbers[0], numbers[-1] + 1))
    if text in ("✓", "✗"):
        return Piece(Kind.VALUE, text, values=(text == "✓",))
    terms = tuple(_ONE_TERM.findall(text))
    literals = tuple(int(term.replace("¬", "-").replace("x", "")) for term in terms if "x" in term)
    values = tuple(term in ("true", "¬false") for term in terms if "x" not in term)
    if terms[0] == text:
        return Piece(Kind.LITERAL if literals else Kind.VALUE, text, literals, values, terms)
    if "∨" in text or len(terms) == 1:
        return Piece(Kind.CLAUSE, text, literals, values, terms)
    subjects = terms[: len(literals)]
    if text[0] == "(":
        if "=" not in text or len(literals) != len(values) or "x" in text.partition("=")[2]:
            return Piece(Kind.LIST, text, literals, values, terms)
        made_true = tuple(x if value else -x for x, value in zip(literals, values, strict=True))
        return Piece(Kind.ASSIGNMENT, text, made_true, values, subjects, "=")
    link = text[text.rindex(subjects[-1]) + len(subjects[-1]) : text.rindex(terms[-1])].strip()
    denied = "not" in link or "n't" in link
    if denied and len(subjects) > 1:
        # "x1 and x2 cannot both be true" gives neither a value.
        return Piece(Kind.LIST, text, literals, terms=subjects, link=link)
    value = values[0] != denied
    made_true = tuple(x if value else -x for x in literals)
    return Piece(Kind.ASSIGNMENT, text, made_true, (value,), subjects, link)
