"""Ground truth, from python-sat."""

from satdyn.errors import UserError
from satdyn.tasks.sat.formula import SAT, UNSAT, Formula

# Counted work, not seconds, so that every machine refuses the same formulas.
_CONFLICTS = 100_000
_PROPAGATIONS = 20_000_000


def solve(formula: Formula) -> str:
    """SAT or UNSAT. A formula that outlasts the budget, a few seconds' worth, is refused."""
    from pysat.solvers import Minisat22

    with Minisat22(bootstrap_with=formula.clauses) as solver:
        solver.conf_budget(_CONFLICTS)
        solver.prop_budget(_PROPAGATIONS)
        # Otherwise python-sat installs its own handler for Ctrl-C.
        satisfiable = solver.solve_limited(expect_interrupt=True)
    if satisfiable is None:
        raise UserError(
            f"the formula is too hard: the solver gave up at its limit of {_CONFLICTS:,} conflicts "
            f"or {_PROPAGATIONS:,} propagations. Use a smaller one."
        )
    return SAT if satisfiable else UNSAT
