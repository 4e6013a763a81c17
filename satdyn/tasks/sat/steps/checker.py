"""Follow a trace sentence by sentence: apply its acts to the state, and have its claims judged."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, ClassVar

from satdyn.tasks.sat.formula import UNSAT, Formula
from satdyn.tasks.sat.steps import causes, evaluation, forcing, quotes, search, verdicts
from satdyn.tasks.sat.steps.clauses import indexed, negated
from satdyn.tasks.sat.steps.parsing.acts import (
    Evaluate,
    Give,
    GiveAll,
    Mention,
    Negate,
    Occur,
    Reduce,
    Refer,
    Resolve,
    Signal,
)
from satdyn.tasks.sat.steps.parsing.grammar import parse
from satdyn.tasks.sat.steps.state import State
from satdyn.tasks.sat.text.reader import Reader
from satdyn.tasks.steps import Answer, Cause, Checker, Failures, Step

# Below this share of sentences followed, what a trace never said cannot be told.
_MIN_FOLLOWED = 0.5
_NO_CLAIM = {followed: Step((), followed) for followed in (None, False, True)}


class SatChecker(Checker):
    kinds: ClassVar = {
        "misread": "gives a clause that the formula does not hold",
        "miseval": "gives a literal or a clause a value that it does not have, or a false reason",
        "unforced": "calls a value forced that the clause cited does not force",
        "false_conflict": "finds a conflict where there is none",
        "false_solution": "says that every clause is satisfied while one fails",
    }
    causes: ClassVar = {
        "unchecked": "never evaluated the clause that its answer fails",
        "miseval": "evaluated a clause wrongly",
        "stale": "satisfied a clause, then changed the value that it rested on",
        "misread": "worked on a misread copy of a clause",
        "ignored": "found a clause false, and answered all the same",
        "miscopied": "found a solution, and gave other values in its answer",
        "no_witness": "claimed SAT with no complete assignment",
        "unforced": "lost the solutions by a value that was not forced",
        "false_conflict": "lost the solutions by a conflict that was none",
        "unexplored": "claimed UNSAT without going where the solutions are",
    }
    constraints = "clauses"

    def __init__(self, data: Mapping[str, Any]) -> None:
        formula = Formula.from_data(data)
        self._read = Reader(formula).read
        self._state = State(indexed(formula))
        self._n_followed = self._n_lost = 0

    def feed(self, sentence: str) -> Step:
        state, read = self._state, self._read(sentence)
        parsed = parse(read)
        state.index += 1
        if not parsed.acts:
            state.parsed, state.offering = parsed, parsed.offers
            return _NO_CLAIM[None]
        state.pieces = read.pieces
        search.begin(state, parsed)
        for act in parsed.acts:
            _HANDLERS[type(act)](state, act)
        search.end(state, parsed)

        followed = parsed.followed and not state.undecided
        if followed:
            self._n_followed += 1
        elif followed is not None:
            self._n_lost += 1
            state.is_clear = False
        if not (claims := state.claims):
            return _NO_CLAIM[followed]
        state.claims = []
        # "C1 → true ∨ x2 → satisfied" makes one claim.
        return Step(
            tuple(dict.fromkeys(claims) if len(claims) > 1 else claims), followed is not False
        )

    def cause(self, answer: Answer) -> Cause:
        followed = self._n_followed >= _MIN_FOLLOWED * (self._n_followed + self._n_lost)
        if answer.claim == UNSAT:
            return causes.of_unsat_claim(self._state, followed)
        return causes.of_sat_claim(self._state, answer, followed)

    def failures(self, answer: Answer) -> Failures | None:
        clauses, given = self._state.clauses, set(answer.assignment or ())
        if answer.n_failed is None and not (given and clauses.variables <= set(map(abs, given))):
            return None
        n_failed = sum(map(given.isdisjoint, clauses.formula.clauses))
        return Failures(n_failed, clauses.failed_at_random, len(clauses.by_number))

    def feedback(self) -> str | None:
        """A slip that was just made, else a clause that the values fail, else the last slip."""
        state, slip = self._state, self._state.last_slip
        failed = [] if state.retreating else state.clauses.falsified(state.values.sure)
        if failed and (slip is None or slip.sentence < state.index):
            why = state.clauses.explain(failed[0], negated(failed[0]))
            return f"Wait, {why}, so that clause fails."
        if slip is None:
            return None
        why = slip.why if slip.sentence == state.index else slip.why.replace(" here", " there")
        return f"Wait, I made a mistake when I {slip.did}: {why}."


_SIGNALS: dict[Signal, Callable[[State], None]] = {
    Signal.CONFLICT: verdicts.conflict,
    Signal.DEAD_END: partial(verdicts.conflict, is_here=False),
    Signal.TROUBLE: search.trouble,
    Signal.RETREAT: search.retreat,
    Signal.RESET: search.reset,
    Signal.SOLVED: verdicts.solved,
    Signal.UNSATISFIABLE: verdicts.unsatisfiable,
    Signal.NO_UNITS: evaluation.no_units,
    Signal.RESOLVES: forcing.resolves,
}
_HANDLERS: dict[type, Callable[[State, Any], None]] = {
    Give: search.give,
    GiveAll: search.give_all,
    Mention: search.mention,
    Refer: quotes.refer,
    Occur: quotes.occur,
    Negate: evaluation.negate,
    Reduce: evaluation.reduce,
    Evaluate: evaluation.evaluate,
    Resolve: forcing.resolve,
    Signal: lambda state, signal: _SIGNALS[signal](state),
}
