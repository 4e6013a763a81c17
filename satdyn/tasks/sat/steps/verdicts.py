"""false_conflict and false_solution: claims about the whole formula under the values in force."""

from satdyn.tasks.sat.steps.clauses import negated
from satdyn.tasks.sat.steps.state import FALSE_CONFLICT, FALSE_SOLUTION, Exclusion, State

_ALL_HOLD = "the values here satisfy every clause"


def solved(state: State) -> None:
    clauses, sure = state.clauses, state.known
    state.claims_solution = True
    if clauses.are_satisfied(sure):
        state.solved = True
        state.confirm(FALSE_SOLUTION, _ALL_HOLD)
        return
    failed = clauses.falsified(sure)
    new = [clause for clause in failed if clause not in state.passed]
    if new:
        why = clauses.explain(new[0], negated(new[0]))
        state.accuse(FALSE_SOLUTION, "said that every clause is satisfied", why)
        state.passed.update(failed)
    elif not failed:
        state.undecided = True


def conflict(state: State, is_here: bool = True) -> None:
    """Not `is_here`: it may lie deeper in the branch than the trace shows."""
    clauses, was_in_trouble = state.clauses, state.in_trouble
    state.in_trouble = True
    if was_in_trouble or not state.values.trail:
        return
    if state.clashed:
        state.confirm(FALSE_CONFLICT, "a variable needs both values here")
    elif failed := clauses.falsified(state.known):
        state.confirm_clause(FALSE_CONFLICT, failed[0], negated(failed[0]))
    elif why := _no_conflict(state, is_here):
        state.accuse(FALSE_CONFLICT, "found a conflict", why)
        state.exclude(FALSE_CONFLICT, why=why)
    else:
        state.undecided = True
        state.exclude(FALSE_CONFLICT)


def _no_conflict(state: State, is_here: bool) -> str:
    clauses, known = state.clauses, state.known
    if state.misread or any(subject.slipped for subject in state.subjects):
        return ""
    if clauses.are_satisfied(known):
        return _ALL_HOLD
    if not is_here:
        return ""
    if len(state.subjects) == 1 and state.subjects_at == state.index:
        (subject,) = state.subjects
        true = [literal for literal in subject.literals if literal in known]
        if true and subject.certain and subject.settled_at is None:
            return clauses.explain(subject.literals, tuple(true))
    if state.is_clear and state.resolved_at is None:
        implied = clauses.propagate(state.values.possible)
        if not any(-literal in implied for literal in implied):
            return "no clause is false under the values here, or under any that they force"
    return ""


def unsatisfiable(state: State) -> None:
    """Only a solution that the trace itself found can show this verdict false."""
    state.in_trouble = True
    # A solution that a slip kept the trace from seeing makes its verdict no new slip.
    is_unseen = state.misread or (state.last_slip and not state.is_clear)
    is_solved = not is_unseen and state.known and state.clauses.are_satisfied(state.known)
    if state.solved or is_solved:
        why = "the values found earlier satisfy every clause"
        if state.last_slip is None or state.last_slip.why != why:
            state.accuse(FALSE_CONFLICT, "called the formula unsatisfiable", why)
            state.exclusions.append(Exclusion(FALSE_CONFLICT, state.index, (), why))
