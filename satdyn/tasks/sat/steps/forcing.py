"""unforced: whether the clause under discussion forces the value that a sentence draws from it."""

from collections.abc import Iterable

from satdyn.tasks.sat.steps.clauses import here, negated, show
from satdyn.tasks.sat.steps.parsing.acts import Resolve
from satdyn.tasks.sat.steps.state import MISEVAL, UNFORCED, Exclusion, State, Subject


def force(state: State, literal: int, insists: bool) -> None:
    """Call it before the value is given. `insists`: the words are "must" or "forces", not "so"."""
    why = ""
    if subject := _source(state, literal):
        clause, clauses = subject.literals, state.clauses
        others = [other for other in clause if abs(other) != abs(literal)]
        subject.settled_at = state.index
        if literal in clause and state.are_false(others):
            state.confirm_clause(UNFORCED, clause, negated(others))
            return
        if subject.certain and not state.is_resolving:
            why = _objection(state, subject, literal, others, insists)
        if why:
            why = f"{clauses.describe(clause)}, {why}"
            state.accuse(
                UNFORCED, f"said that {clauses.name(clause)} forces {_to_be(literal)}", why
            )
            subject.slipped = True
            if literal not in clause:
                state.find(subject, MISEVAL)
        elif insists:
            state.undecided = True
    if why or (insists and not state.in_trouble):
        state.exclude(UNFORCED, -literal, why=why)


def _to_be(literal: int) -> str:
    return f"x{abs(literal)} to be {'true' if literal > 0 else 'false'}"


def _source(state: State, literal: int) -> Subject | None:
    """The one clause from which the value is drawn."""
    if len(state.subjects) != 1:
        return None
    (subject,) = state.subjects
    if subject.slipped or subject.settled_at not in (None, state.index):
        return None
    return subject if literal in subject.literals or -literal in subject.literals else None


def _objection(
    state: State, subject: Subject, literal: int, others: list[int], insists: bool
) -> str:
    """Why the clause surely does not force the value. Empty if it may."""
    possible = state.values.possible
    if literal not in subject.literals and (insists or state.are_false(others)):
        why = f"which could only force {_to_be(-literal)}"
    elif insists and (true := [other for other in others if other in state.known]):
        why = f"and {here(*true)}, which satisfies it already"
    elif insists and (unset := [x for x in others if x not in possible and -x not in possible]):
        why = f"and x{abs(unset[0])} has no value here, which leaves another way"
        return "" if _is_implied(state, literal, possible) else why
    else:
        return ""
    # Unless the sentence itself names the clause, it may be drawing on another.
    is_explicit = insists and state.subjects_at == state.index
    return (
        why if is_explicit or not _is_implied(state, literal, state.values.trail.values()) else ""
    )


def _is_implied(state: State, literal: int, values: Iterable[int]) -> bool:
    return literal in state.clauses.propagate(x for x in values if abs(x) != abs(literal))


def resolves(state: State) -> None:
    state.resolved_at = state.index


def resolve(state: State, act: Resolve) -> None:
    """As in "Resolving (x1 ∨ x2) with (¬x1 ∨ x3) gives (x2 ∨ x3)"."""
    parents = [subject.literals for subject in state.subjects if subject.is_written]
    is_resolution = state.resolved_at is not None and state.index - state.resolved_at <= 1
    if not (is_resolution and len(parents) == len(state.subjects) == 2):
        state.undecided = True
        return
    state.subjects, result = [], state.pieces[act.piece].literals
    # What is left of each parent where the result is false. Values of the branch count.
    in_force = set(state.values.trail.values())
    first, second = (
        {x for x in parent if x not in result and -x not in in_force} for parent in parents
    )
    both = " and ".join(map(show, parents))
    if not first or not second or (len(first) == 1 and second == {-x for x in first}):
        state.confirm(UNFORCED, f"{show(result)} follows from {both}")
        return
    why = f"{show(result)} does not follow from {both}"
    state.accuse(UNFORCED, "resolved two clauses", why)
    lost = negated(result)
    state.exclusions.append(Exclusion(UNFORCED, state.index, lost, why))
