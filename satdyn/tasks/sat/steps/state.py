"""What is known of a trace so far, and the record that `causes` looks back on."""

from dataclasses import dataclass
from typing import NamedTuple

from satdyn.tasks.sat.formula import Clause
from satdyn.tasks.sat.steps.clauses import Clauses
from satdyn.tasks.sat.steps.values import Values
from satdyn.tasks.steps import Claim

MISREAD = "misread"
MISEVAL = "miseval"
UNFORCED = "unforced"
FALSE_CONFLICT = "false_conflict"
FALSE_SOLUTION = "false_solution"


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
    # What follows from a slip on it is no new slip.
    slipped: bool = False
    # The sentence that last drew a conclusion from it.
    settled_at: int | None = None


class Finding(NamedTuple):
    """The last thing that the trace said of a clause."""

    # MISREAD, MISEVAL, "satisfied" or "false".
    what: str
    index: int
    # The values that a satisfied clause rested on.
    support: tuple[int, ...] = ()


class Exclusion(NamedTuple):
    """A step that rules out the assignments that have all these values."""

    kind: str
    index: int
    values: tuple[int, ...]
    # Empty for a step that was not found to be a slip.
    why: str = ""


class State:
    def __init__(self, clauses: Clauses) -> None:
        self.clauses = clauses
        self.values = Values()
        self.index = -1
        # The values on which a slip may rest now. In a supposition, only its own.
        self.known = self.values.sure

        self.subjects: list[Subject] = []
        # The last sentence that spoke of the subjects, and the values given since they came up.
        self.subjects_at = -1
        self.cited: list[int] = []
        # The truth values, if that is all that was left of the subject.
        self.worked_out: tuple[bool, ...] = ()
        # The trace's own numbers for clauses, and whether they differ from the formula's.
        self.numbered: dict[int, Subject] = {}
        self.renumbered = False
        self.misread: dict[frozenset[int], Clause | None] = {}
        self.resolves = False

        # Whether the branch has met a conflict, and whether it gave a variable both values.
        self.in_trouble = False
        self.clashed = False
        self.solved = False
        # The formula's clauses that a slip has passed.
        self.passed: set[Clause] = set()

        self.claims: list[Claim] = []
        # Whether this sentence made a claim that could not be decided.
        self.undecided = False
        # What the trace did in its last slip, and why that is one.
        self.last_slip: tuple[str, str] | None = None
        self.findings: dict[Clause, Finding] = {}
        self.exclusions: list[Exclusion] = []

    def confirm(self, kind: str, why: str) -> None:
        self.claims.append(Claim(kind, True, why))

    def accuse(self, kind: str, did: str, why: str) -> None:
        """`did` completes "I made a mistake when I ..."."""
        self.claims.append(Claim(kind, False, why))
        self.last_slip = (did, why)

    def exclude(self, kind: str, *also: int, why: str = "") -> None:
        """Note that the trace gives up this branch, or its part that has the values `also`."""
        variables = set(map(abs, also))
        branch = [value for v, value in self.values.trail.items() if v not in variables]
        self.exclusions.append(Exclusion(kind, self.index, (*branch, *also), why))

    def find(self, subject: Subject, what: str, support: tuple[int, ...] = ()) -> None:
        if subject.original is not None:
            what = MISREAD if subject.is_misread else what
            self.findings[subject.original] = Finding(what, self.index, support)
            if what in (MISREAD, MISEVAL):
                self.passed.add(subject.original)
