"""Run a family's step checker over one finished trace."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from satdyn.tasks.contract import Grade, Outcome, Problem
from satdyn.tasks.steps import UNKNOWN, Answer, Cause, Checker, Claim, Failures, Step


@dataclass(frozen=True)
class Checked:
    # One for each sentence.
    steps: list[Step]
    # None unless the answer is wrong.
    cause: Cause | None
    # None where the answer offers no complete solution.
    failures: Failures | None

    @cached_property
    def claims(self) -> list[tuple[int, Claim]]:
        """Each with the index of its sentence."""
        return [(index, claim) for index, step in enumerate(self.steps) for claim in step.claims]

    @cached_property
    def slips(self) -> list[tuple[int, Claim]]:
        return [(index, claim) for index, claim in self.claims if not claim.holds]

    @property
    def first_slip(self) -> int | None:
        return self.slips[0][0] if self.slips else None


def failed_column(checker: type[Checker]) -> str:
    return f"n_failed_{checker.constraints}"


def check_trace(
    checker: type[Checker], problem: Problem, sentences: Sequence[str], grade: Grade, hidden: bool
) -> Checked:
    """`hidden` says that the model reasoned outside these sentences."""
    follower = checker(problem.data)
    steps = list(map(follower.feed, sentences))
    columns = grade.columns
    answer = Answer(grade.claim, columns.get("assignment"), columns.get(failed_column(checker)))
    cause = follower.cause(answer) if grade.outcome == Outcome.WRONG else None
    if hidden and cause is not None and cause.name in checker.omissions:
        cause = Cause(UNKNOWN, why=cause.why)
    answered = grade.claim is not None and grade.outcome != Outcome.TRUNCATED
    return Checked(steps, cause, follower.failures(answer) if answered else None)
