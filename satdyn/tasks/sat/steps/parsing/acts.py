"""What a sentence does, as far as its own words tell.

Acts are read from its template, so they name pieces by their places in the sentence.
"""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from satdyn.tasks.sat.text.pieces import Piece


class How(Enum):
    """How a sentence comes by a value."""

    # "Set x1 = true", "if x1 is true"
    CHOSEN = auto()
    # "x1 = true"
    STATED = auto()
    # "since x1 is true"
    CITED = auto()
    # "so x1 is true"
    DERIVED = auto()
    # "x1 must be true"
    FORCED = auto()


class Link(Enum):
    """How firmly the values beside an evaluation are offered as its reason."""

    # "With x1 = true, C2 is satisfied"
    BESIDE = auto()
    # "Set x1 = true. This satisfies C2"
    IMPLIED = auto()
    # "x1 = true satisfies C2"
    REASON = auto()


class Give(NamedTuple):
    piece: int
    how: How
    # As in "assign false to x3", where the piece is only the variable.
    negates: bool = False

    def literals(self, pieces: Sequence[Piece]) -> tuple[int, ...]:
        literals = pieces[self.piece].literals
        return (-literals[0],) if self.negates else literals


class GiveAll(NamedTuple):
    """A list of truth values, which may be one for each variable."""

    piece: int


class Mention(NamedTuple):
    """Variables that may have been given a value, in words that were not understood."""

    piece: int
    # Whether a value that they had may have changed.
    changes: bool


class Negate(NamedTuple):
    """One literal is worked out from another: "x3 is true, so ¬x3 is false"."""

    # The first of the two.
    piece: int


class Reference(NamedTuple):
    # The pieces with its number and its literals.
    numbered: int | None = None
    written: int | None = None
    # Whether the literals are presented as a clause of the formula.
    quoted: bool = False
    # Whether the number is only that of a list's item.
    is_item: bool = False
    # Which of a range's numbers it is.
    nth: int = 0


class Refer(NamedTuple):
    """Turns to these clauses. With none, it turns to clauses that cannot be identified."""

    references: tuple[Reference, ...]

    @property
    def has_literals(self) -> bool:
        return any(one.written is not None for one in self.references)


class Reduce(NamedTuple):
    """What the clause under discussion becomes: (false ∨ x2)."""

    piece: int


class Resolve(NamedTuple):
    """The clause that is said to follow from the two under discussion."""

    piece: int


class Evaluate(NamedTuple):
    """Calls the clauses under discussion satisfied, or not."""

    satisfied: bool
    reasons: tuple[Give, ...] = ()
    link: Link = Link.BESIDE
    # Whether it speaks of several clauses, where it does not name them.
    plural: bool | None = None


class Occur(NamedTuple):
    """Says that a variable occurs in the clauses under discussion. None: the last one named."""

    piece: int | None


class Signal(Enum):
    CONFLICT = auto()
    # A conflict that may lie further down the branch: "this leads to a contradiction".
    DEAD_END = auto()
    # A conflict that is only spoken of, or a failure of some other sort.
    TROUBLE = auto()
    # Takes back values, without saying which.
    RETREAT = auto()
    # May have given any variable any value.
    RESET = auto()
    SOLVED = auto()
    UNSATISFIABLE = auto()
    NO_UNITS = auto()
    # From here on, a clause that the formula lacks may be a derived one.
    RESOLVES = auto()


Act = Give | GiveAll | Mention | Negate | Refer | Reduce | Resolve | Evaluate | Occur | Signal


class Parsed(NamedTuple):
    acts: tuple[Act, ...] = ()
    # Its values hold only within it: "If x1 is true, then ..."
    supposes: bool = False
    # Nor does it go on from them: "What if x1 is true?"
    wonders: bool = False
    # It gives values and does nothing else, so it may be one line of a listing.
    lists: bool = False
    # It quotes a clause and does nothing else.
    quotes: bool = False
    # It opens a list of alternatives: "One of these must hold:"
    offers: bool = False
    # As in `Step`.
    followed: bool | None = None
