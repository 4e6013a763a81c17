"""Checked steps: whether what a trace asserts is true of its problem, and why an answer is wrong.

A family that can tell sets `Family.checker` to a subclass of `Checker`.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

# The cause of a wrong answer whose trace the checker could follow too little to tell.
UNKNOWN = "unknown"


class Claim(NamedTuple):
    """An assertion that the problem and the text so far decide. A false one is a slip."""

    # The slip that it is, or would be: a key of `Checker.kinds`.
    kind: str
    holds: bool
    # In plain words: "C10 is (¬x20 ∨ ¬x19 ∨ ¬x6), and x20 is true here".
    why: str


class Step(NamedTuple):
    """What a checker made of one sentence."""

    claims: tuple[Claim, ...] = ()
    # None where there was nothing to follow: the sentence names no part of the problem.
    followed: bool | None = None


class Answer(NamedTuple):
    """What the grader read from a finished answer. Each is a column of the rollouts table."""

    claim: str | None
    assignment: Sequence[int] | None = None
    # The grader's own count, if it has one. It shows that a solution with gaps is complete.
    n_failed: int | None = None


class Cause(NamedTuple):
    # A key of `Checker.causes`, or UNKNOWN.
    name: str
    # The decisive sentence, counted from 0 among those that were fed.
    decisive: int | None = None
    why: str = ""


class Failures(NamedTuple):
    """How many of the problem's constraints the solution offered fails."""

    n_failed: int
    # The mean for a solution that is drawn at random.
    at_random: float
    n_constraints: int


class Checker(ABC):
    """Follows one trace. It sees no label and no later text, so live and replay agree."""

    # What each kind of slip and each cause means, in the order that the report shows them.
    kinds: ClassVar[Mapping[str, str]]
    causes: ClassVar[Mapping[str, str]]
    # What `failures` counts. It names the column: "clauses" gives `n_failed_clauses`.
    constraints: ClassVar[str] = "constraints"
    # The causes that rest on what a trace never said. Hidden reasoning makes them UNKNOWN.
    omissions: ClassVar[tuple[str, ...]] = ("unchecked", "unexplored")
    # Enters the ids of rollouts under `monitor=slips`. Raise it in a release that flags otherwise.
    version: ClassVar[int] = 1

    @abstractmethod
    def __init__(self, data: Mapping[str, Any]) -> None:
        """`data` is `Problem.data`."""

    @abstractmethod
    def feed(self, sentence: str) -> Step:
        """Check the next sentence. Where the state is unclear, make no claim."""

    def cause(self, answer: Answer) -> Cause:
        """Why the answer is wrong. Asked only of a wrong one, after its last sentence."""
        return Cause(UNKNOWN)

    def failures(self, answer: Answer) -> Failures | None:
        """None where the answer offers no complete solution."""
        return None

    def feedback(self) -> str | None:
        """A remark on the text so far, in the model's own voice. None: nothing to name."""
        return None
