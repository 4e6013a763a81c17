"""unforced: whether the clause under discussion forces the value that a sentence draws from it."""

from satdyn.tasks.sat.steps.clauses import here, negated, show
from satdyn.tasks.sat.steps.parsing.acts import Resolve
from satdyn.tasks.sat.steps.state import MISEVAL, UNFORCED, Exclusion, State, Subject


def force(state: State, literal: int, insists: bool) -> None:
    """Call it before the value is given. `insists`: the words are "must" or "forces", not "so"."""
    if literal in state.values.sure:
        return
    subject = _source(state, literal)
    if subject is None:
        if insists and not state.in_trouble:
            state.exclude(UNFORCED, -literal)
        return
    clause, clauses = subject.literals, state.clauses
    others = [other for other in clause if abs(other) != abs(literal)]
    subject.settled_at = state.index
    if literal in clause and state.are_false(others):
        state.confirm(UNFORCED, clauses.explain(clause, negated(others)))
        return

    why = _objection(state, subject, literal, others, insists)
    if not why:
        state.undecided = state.undecided or insists
        if insists and not state.in_trouble:
            state.exclude(UNFORCED, -literal)
        return
    why = f"{clauses.describe(clause)}, {why}"
    value = f"x{abs(literal)} to be {'true' if literal > 0 else 'false'}"
    state.accuse(UNFORCED, f"said that {clauses.name(clause)} forces {value}", why)
    state.exclude(UNFORCED, -literal, why=why)
    subject.slipped = True
    if literal not in clause:
        state.find(subject, MISEVAL)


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
    possible = state.values.possible
    if not subject.certain or state.is_resolving:
        return ""
    if literal not in subject.literals:
        is_unit = state.are_false(others)
        why = f"which needs x{abs(literal)} to be {'false' if literal > 0 else 'true'}"
        why = why if is_unit or insists else ""
    elif not insists:
        return ""
    elif true := [other for other in others if other in state.known]:
        why = f"and {here(*true)}, which satisfies it already"
    elif open_ := [other for other in others if -other not in possible and other not in possible]:
        why = f"and x{abs(open_[0])} has no value here, which leaves another way"
    else:
        return ""
    if not why:
        return ""
    # The value may be forced after all, by clauses that the sentence does not name.
    in_force = possible if "no value" in why else state.values.trail.values()
    before = [value for value in in_force if abs(value) != abs(literal)]
    is_loose = not insists or state.subjects_at < state.index or "no value" in why
    return "" if is_loose and literal in state.clauses.propagate(before) else why


def resolves(state: State) -> None:
    state.resolved_at = state.index


def resolve(state: State, act: Resolve) -> None:
    """As in "Resolving (x1 ∨ x2) with (¬x1 ∨ x3) gives (x2 ∨ x3)"."""
    parents = [subject.literals for subject in state.subjects if subject.is_written]
    is_resolution = state.resolved_at is not None and state.index - state.resolved_at <= 1
    if not (is_resolution and len(parents) == len(state.subjects) == 2):
        state.undecided = True
        return
    state.subjects = []
    # What is left of each parent where the result is false. Values that may be in force count.
    first, second = (
        {x for x in parent if x not in act.literals and -x not in state.values.possible}
        for parent in parents
    )
    both = " and ".join(map(show, parents))
    if not first or not second or (len(first) == 1 and second == {-x for x in first}):
        state.confirm(UNFORCED, f"{show(act.literals)} follows from {both}")
        return
    why = f"{show(act.literals)} does not follow from {both}"
    state.accuse(UNFORCED, "resolved two clauses", why)
    lost = tuple(-literal for literal in act.literals)
    state.exclusions.append(Exclusion(UNFORCED, state.index, lost, why))
