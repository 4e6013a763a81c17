"""false_conflict and false_solution: claims about the whole formula under the values in force."""

from satdyn.tasks.sat.steps.clauses import here
from satdyn.tasks.sat.steps.state import FALSE_CONFLICT, FALSE_SOLUTION, MISEVAL, Exclusion, State

_ALL_HOLD = "the values here satisfy every clause"


def solved(state: State) -> None:
    clauses, sure = state.clauses, state.known
    if clauses.are_satisfied(sure):
        state.solved = True
        state.confirm(FALSE_SOLUTION, _ALL_HOLD)
        return
    failed = clauses.falsified(sure)
    new = [clause for clause in failed if clause not in state.passed]
    if new and new[0]:
        why = f"{clauses.describe(new[0])}, and {here(*(-literal for literal in new[0]))}"
        state.accuse(FALSE_SOLUTION, "said that every clause is satisfied", why)
        state.passed.update(failed)
    elif not failed:
        state.undecided = True


def conflict(state: State) -> None:
    """A conflict may lie deeper in the branch than the trace shows, so few are called false."""
    clauses, values = state.clauses, state.values
    if state.in_trouble or not values.trail:
        return
    if state.clashed:
        state.confirm(FALSE_CONFLICT, "a variable needs both values here")
    elif (failed := clauses.falsified(state.known)) and failed[0]:
        false = (-literal for literal in failed[0])
        state.confirm(FALSE_CONFLICT, f"{clauses.describe(failed[0])}, and {here(*false)}")
    elif why := _no_conflict(state):
        state.accuse(FALSE_CONFLICT, "found a conflict", why)
        state.exclude(FALSE_CONFLICT, why=why)
    else:
        state.undecided = True
        state.exclude(FALSE_CONFLICT)


def _no_conflict(state: State) -> str:
    clauses, known = state.clauses, state.known
    if state.misread or any(subject.slipped for subject in state.subjects):
        return ""
    if clauses.are_satisfied(known):
        return _ALL_HOLD
    if len(state.subjects) == 1 and state.subjects_at == state.index:
        (subject,) = state.subjects
        true = [literal for literal in subject.literals if literal in known]
        if true and subject.certain and subject.settled_at is None:
            return f"{clauses.describe(subject.literals)}, and {here(*true)}"
    return ""


def unsatisfiable(state: State) -> None:
    """Only a solution that the trace itself found can show this verdict false."""
    if state.solved or (state.known and state.clauses.are_satisfied(state.known)):
        why = "the values found earlier satisfy every clause"
        if state.last_slip is None or state.last_slip[1] != why:
            state.accuse(FALSE_CONFLICT, "called the formula unsatisfiable", why)
            state.exclusions.append(Exclusion(FALSE_CONFLICT, state.index, (), why))


def no_units(state: State) -> None:
    """ "There are no unit clauses"."""
    known, possible = state.known, state.values.possible
    for clause in state.clauses.formula.clauses:
        left = [literal for literal in clause if -literal not in known]
        if len(left) == 1 and left[0] not in possible and len(clause) > 1:
            false = (-literal for literal in clause if literal != left[0])
            why = f"{state.clauses.describe(clause)}, and {here(*false)}"
            state.accuse(MISEVAL, "said that there is no unit clause", why)
            return
