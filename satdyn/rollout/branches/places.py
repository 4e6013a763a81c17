"""Where `at=` cuts a trace, as the number of sentences kept."""

from fractions import Fraction

from satdyn.errors import UserError
from satdyn.study.parsing import OpenTrace
from satdyn.study.records import FIRST_SLIP, VERDICT
from satdyn.tasks.contract import Family, Outcome
from satdyn.traces.roles.tagger import Tagger


def check_places(family: Family, places: list[str]) -> None:
    if FIRST_SLIP in places and family.checker is None:
        raise UserError(
            f"The task {family.name} has no checker of steps, so it has no first slip. Give "
            f"shares, such as at=[0,0.5], or at={VERDICT}."
        )


def sentences_kept(at: str, family: Family, tagger: Tagger | None, trace: OpenTrace) -> int | None:
    """None for a trace that has no such place."""
    if at == FIRST_SLIP:
        first = trace.checked.first_slip if trace.checked else None
        return None if first is None else first + 1
    if at == VERDICT:
        return _before_verdict(family, tagger, trace)
    # Exactly, since 0.29 * 100 is below 29 in floating point.
    return int(Fraction(at) * len(trace.sentences))


def _before_verdict(family: Family, tagger: Tagger | None, trace: OpenTrace) -> int | None:
    """The first sentence that, read alone, makes the trace's final claim. It may be thinking."""
    if trace.grade.claim is None or trace.grade.outcome == Outcome.TRUNCATED:
        return None
    sentences = dict(enumerate(trace.sentences))
    if (decision := family.decision) and tagger:
        # Alone, any values that the search tries would read as a claim to have solved it.
        roles = (tagger.final, decision.commitment_role, decision.proof_role)
        sentences = {i: text for i, text in sentences.items() if trace.roles[i] in roles}
    for index, sentence in sentences.items():
        if family.grade(trace.rollout.problem, sentence).claim == trace.grade.claim:
            return index
    return None
