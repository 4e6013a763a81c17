"""What is known of a trace so far, and the record that `causes` looks back on."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import neg
from typing import NamedTuple

from satdyn.tasks.sat.formula import Clause
from satdyn.tasks.sat.steps.clauses import Clauses
from satdyn.tasks.sat.steps.parsing.acts import Parsed
from satdyn.tasks.sat.steps.values import Values
from satdyn.tasks.sat.text.pieces import Piece
from satdyn.tasks.steps import Claim

MISREAD = "misread"
MISEVAL = "miseval"
UNFORCED = "unforced"
FALSE_CONFLICT = "false_conflict"
FALSE_SOLUTION = "false_solution"
# What a trace may find a clause to be, if it makes no slip.
SATISFIED = "satisfied"
FALSE = "false"

_NEVER = -100
# In sentences.
_RESOLUTION_REACH = 6


@dataclass(slots=True)
class Subject:
    """A clause under discussion."""

    # As the trace has it, which may be reduced or misread.
    literals: Clause
    # The formula's clause that it stands for.
    original: Clause | None
    # False where the trace may mean another clause, so that no slip can rest on this one.
    certain: bool = True
    is_misread: bool = False
    # Whether the sentence gives its literals, and not only its number.
    is_written: bool = False
    # What follows from a slip on it is no new slip.
    slipped: bool = False
    # The sentence that last drew a conclusion from it.
    settled_at: int | None = None


class Finding(NamedTuple):
    """The last thing that the trace said of a clause."""

    # MISREAD, MISEVAL, SATISFIED or FALSE.
    what: str
    sentence: int
    # The values that a satisfied clause rested on.
    support: tuple[int, ...] = ()


class Slip(NamedTuple):
    sentence: int
    # It completes "I made a mistake when I ...".
    did: str
    why: str


class Exclusion(NamedTuple):
    """A step that rules out the assignments that have all these values."""

    kind: str
    sentence: int
    values: tuple[int, ...]
    # Empty for a step that was not found to be a slip.
    why: str = ""


@dataclass(slots=True)
class State:
    clauses: Clauses
    values: Values = field(default_factory=Values)

    # The sentence that is being read.
    index: int = -1
    parsed: Parsed = field(default_factory=Parsed)
    pieces: tuple[Piece, ...] = ()
    claims: list[Claim] = field(default_factory=list)
    # Whether it made a claim that could not be decided.
    undecided: bool = False
    # The values on which a slip in it may rest. In a supposition, only its own.
    known: set[int] = field(default_factory=set)
    # The values of this sentence or listing, which a change within it does not take back.
    fresh: set[int] = field(default_factory=set)
    # The values that are in force for this sentence only.
    tentative: list[int] = field(default_factory=list)
    # Values that were only wondered about, of variables that had none. A choice ends them.
    wondered: list[int] = field(default_factory=list)

    # What "this clause" means, the sentence that said so, and the values given since.
    subjects: list[Subject] = field(default_factory=list)
    subjects_at: int = _NEVER
    cited: tuple[int, ...] = ()
    # The truth values, if they are all that was left of the subject.
    worked_out: tuple[bool, ...] = ()
    # How many sentences in a row have only quoted a clause.
    n_quoted: int = 0
    # The last values chosen, the last variable named, and the last talk of resolution.
    chosen: tuple[int, ...] = ()
    chosen_at: int = _NEVER
    named: int | None = None
    named_at: int = _NEVER
    resolved_at: int | None = None

    # The trace's own numbers for clauses. Above 0: they have lately differed from the formula's.
    numbered: dict[int, Subject] = field(default_factory=dict)
    renumbered: int = 0
    # Each misread copy, and the clause of which it is one.
    misread: dict[frozenset[int], Clause | None] = field(default_factory=dict)
    # The formula's clauses that a slip has passed.
    passed: set[Clause] = field(default_factory=set)

    # The branch has met a conflict; it has derived both values of a variable.
    in_trouble: bool = False
    clashed: bool = False
    # Every sentence of the branch was followed, and none was a slip.
    is_clear: bool = True
    # Values are being taken back, and it is not yet known which.
    retreating: bool = False
    # What is derived now may rest on a supposition.
    supposing: bool = False
    # The values that are being listed are alternatives.
    offering: bool = False
    # The values in force were given as one complete assignment; some values once were.
    complete: bool = False
    was_complete: bool = False
    # Whether the trace has said that all clauses hold, and whether it was ever right.
    claims_solution: bool = False
    solved: bool = False

    last_slip: Slip | None = None
    findings: dict[Clause, Finding] = field(default_factory=dict)
    exclusions: list[Exclusion] = field(default_factory=list)
    # The first sentence of each listing of values.
    listings: list[int] = field(default_factory=list)

    @property
    def is_resolving(self) -> bool:
        """Whether a clause or a value may just have been derived from several clauses."""
        return self.resolved_at is not None and self.index - self.resolved_at <= _RESOLUTION_REACH

    def are_false(self, literals: Iterable[int]) -> bool:
        return self.known.issuperset(map(neg, literals))

    def confirm(self, kind: str, why: str) -> None:
        self.claims.append(Claim(kind, True, why))

    def confirm_clause(self, kind: str, clause: Clause, values: Clause) -> None:
        self.claims.append(self.clauses.true_claim(kind, clause, values))

    def accuse(self, kind: str, did: str, why: str) -> None:
        self.claims.append(Claim(kind, False, why))
        self.last_slip, self.is_clear = Slip(self.index, did, why), False

    def exclude(self, kind: str, *also: int, why: str = "") -> None:
        """Note that the trace gives up this branch, or its part that has the values `also`."""
        branch = self.values.trail | {abs(value): value for value in also}
        self.exclusions.append(Exclusion(kind, self.index, tuple(branch.values()), why))

    def find(self, subject: Subject, what: str, support: tuple[int, ...] = ()) -> None:
        if subject.original is not None:
            what = MISREAD if subject.is_misread else what
            self.findings[subject.original] = Finding(what, self.index, support)
            if what in (MISREAD, MISEVAL):
                self.passed.add(subject.original)
