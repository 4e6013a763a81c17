"""A sentence as the role rules read it: its words, and a capital for each typed piece.

Which variables a sentence names has no bearing on its role. Without them most sentences of a
trace are ones that the tagger has met before. docs/roles.md lists the capitals.
"""

from collections.abc import Callable

from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.text.pieces import Kind, Template, piece_of
from satdyn.tasks.sat.text.reader import Reader
from satdyn.traces.memo import remembered

# Without the formula, a reader has only the usual width to tell a clause from another list.
_ANY_FORMULA = Formula(n_vars=1000, clauses=((998, 999, 1000),))
_FORCING = {"must", "need", "needs", "forced", "cannot", "can't"}
_OBLIGING = ("has to", "have to", "had to")
_ALLOWING = {"can", "could", "may"}


def outliner(formula: Formula | None) -> Callable[[str], str]:
    """A function that takes the sentences of one trace in turn, and gives each one's outline."""
    read = Reader(formula or _ANY_FORMULA).read
    return lambda sentence: _outline(read(sentence).template)


@remembered
def _outline(template: Template) -> str:
    return template.marked(_mark)


@remembered
def _mark(text: str) -> str:
    piece = piece_of(text)
    match piece.kind:
        case Kind.VALUE:
            return "T" if piece.values[0] else "F"
        case Kind.CLAUSE if piece.values:
            return "E" if piece.literals or any(piece.values) else "Z"
        case Kind.CLAUSE if len(piece.literals) == 1:
            return "U"
        case Kind.LIST if piece.link:
            return "M"
        case Kind.ASSIGNMENT:
            link = set(piece.link.split())
            if link & _FORCING or any(words in piece.link for words in _OBLIGING):
                return "M"
            if link & _ALLOWING:
                return "O"
            return "W" if piece.terms[0][0] == "¬" else "A"
    return piece.kind.value
