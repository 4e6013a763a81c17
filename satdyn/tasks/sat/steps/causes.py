"""Why a finished answer is wrong. This looks back over the trace, and may use the solver."""

from collections.abc import Sequence

from satdyn.tasks.sat.steps.clauses import here
from satdyn.tasks.sat.steps.state import FALSE, MISEVAL, MISREAD, UNFORCED, Exclusion, State
from satdyn.tasks.steps import UNKNOWN, Answer, Cause

# For each question to the solver. Counted work, so that every machine gives the same cause.
_CONFLICTS = 10_000


def of_sat_claim(state: State, answer: Answer, followed: bool) -> Cause:
    clauses, given = state.clauses, {abs(value): value for value in answer.assignment or ()}
    if state.claims_solution and answer.n_failed is None:
        # An answer that was asked only for its verdict leaves its values in the trace.
        given = state.values.latest | given
    if answer.n_failed is None and not clauses.variables <= given.keys():
        return Cause("no_witness")
    values = set(given.values())
    failed = next(filter(values.isdisjoint, clauses.formula.clauses), None)
    if failed is None:
        return Cause(UNKNOWN)
    why = clauses.describe(failed)
    if false := [-literal for literal in failed if -literal in values]:
        why += f", and {here(*false).removesuffix(' here')} in the answer"
    if (copied_at := _miscopied(state)) is not None:
        return Cause("miscopied", copied_at, why)
    finding = state.findings.get(failed)
    if finding is None:
        return Cause("unchecked" if followed else UNKNOWN, None, why)
    if finding.what == FALSE:
        return Cause("ignored", finding.sentence, why)
    if finding.what in (MISREAD, MISEVAL):
        return Cause(finding.what, finding.sentence, why)
    changes = [
        i for i, value in state.values.changes if i > finding.sentence and -value in finding.support
    ]
    return Cause("stale", changes[-1] if changes else state.index, why)


def _miscopied(state: State) -> int | None:
    """The answer's sentence, if the values before it satisfied the formula."""
    if state.clauses.are_satisfied(set(state.values.latest.values())):
        return state.index
    last_evaluation = max((finding.sentence for finding in state.findings.values()), default=-1)
    for start in [index for index in state.listings if index > last_evaluation][-3:]:
        before = {abs(value): value for index, value in state.values.changes if index < start}
        if state.clauses.are_satisfied(set(before.values())):
            return next(index for index, _ in state.values.changes if index >= start)
    return None


def of_unsat_claim(state: State, followed: bool) -> Cause:
    """The step that lost the last branch with a solution. One known to be a slip comes first."""
    slips = [exclusion for exclusion in state.exclusions if exclusion.why]
    # A verdict against a solution that the trace had found rules out everything.
    verdict = next((slip for slip in slips[-1:] if not slip.values), None)
    lost = verdict or _last_loss(state, slips) or _last_loss(state, state.exclusions)
    if lost is None:
        return Cause("unexplored" if followed and state.resolved_at is None else UNKNOWN)
    other = "the other value" if lost.kind == UNFORCED else "these values"
    return Cause(lost.kind, lost.sentence, lost.why or f"the formula has a solution with {other}")


def _last_loss(state: State, exclusions: Sequence[Exclusion]) -> Exclusion | None:
    if not exclusions:
        return None
    from pysat.solvers import Minisat22

    lost = None
    with Minisat22(bootstrap_with=state.clauses.formula.clauses) as solver:
        for exclusion in exclusions:
            solver.conf_budget(_CONFLICTS)
            if solver.solve_limited(exclusion.values, expect_interrupt=True):
                lost = exclusion
                solver.add_clause([-value for value in exclusion.values])
    return lost
