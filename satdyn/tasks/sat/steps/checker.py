"""Follow a trace sentence by sentence: apply its acts to the state, and have its claims judged."""

from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from satdyn.tasks.sat.formula import UNSAT, Formula
from satdyn.tasks.sat.steps import causes, evaluation, forcing, quotes, verdicts
from satdyn.tasks.sat.steps.acts import (
    Evaluate,
    Give,
    GiveAll,
    How,
    Mention,
    Negate,
    Occur,
    Parsed,
    Reduce,
    Refer,
    Signal,
)
from satdyn.tasks.sat.steps.clauses import here, indexed
from satdyn.tasks.sat.steps.grammar import parse
from satdyn.tasks.sat.steps.state import State
from satdyn.tasks.sat.text.reader import Reader
from satdyn.tasks.steps import Answer, Cause, Checker, Failures, Step

# "This clause" reaches back no further than so many sentences.
_REACH = 4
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
        self._spell = Reader(formula).spell
        self._state = State(indexed(formula))
        self._parsed = Parsed()
        self._n_followed = self._n_lost = 0
        # The values of this sentence or listing, which a change within it does not take back.
        self._fresh: set[int] = set()
        self._just_chosen: tuple[int, ...] = ()
        self._chosen_at = self._named_at = -_REACH
        self._last_named: int | None = None
        # The values that are in force for this sentence only.
        self._tentative: list[int] = []
        # Whether values are being taken back, and it is not yet known which.
        self._retreating = False
        # Whether what is derived now may rest on a supposition.
        self._supposing = False
        # Whether the values that are being listed are alternatives.
        self._offering = False
        # Whether the values in force were given as one complete assignment.
        self._complete = False
        self._listed_at: list[int] = []

    def feed(self, sentence: str) -> Step:
        state, parsed = self._state, parse(self._spell(sentence))
        state.index += 1
        if not parsed.acts:
            self._offering = parsed.offers
            return _NO_CLAIM[parsed.followed]
        self._begin(parsed)
        for act in parsed.acts:
            _HANDLERS[type(act)](self, act)
        self._end(parsed)
        followed = parsed.followed and not state.undecided
        if followed:
            self._n_followed += 1
        elif followed is not None:
            self._n_lost += 1
        if not state.claims:
            return _NO_CLAIM[followed]
        step = Step(tuple(dict.fromkeys(state.claims)), followed)
        state.claims.clear()
        return step

    def _begin(self, parsed: Parsed) -> None:
        state = self._state
        if not (parsed.lists and self._parsed.lists):
            self._fresh = set()
            if parsed.lists:
                self._listed_at.append(state.index)
        self._parsed = parsed
        state.undecided = False
        state.known = set() if parsed.supposes or self._retreating else state.values.sure
        if state.index - state.subjects_at > _REACH:
            state.subjects = []

    def _end(self, parsed: Parsed) -> None:
        values = self._state.values
        if self._tentative:
            values.sure.difference_update(self._tentative)
            values.allow(self._tentative)
            self._tentative.clear()
        if parsed.lists and len(self._fresh) >= len(self._state.clauses.variables):
            self._complete = not self._offering
        self._offering = parsed.offers or (self._offering and parsed.lists)

    def _give(self, act: Give) -> None:
        state, how, supposes = self._state, act.how, self._parsed.supposes
        values = state.values
        drawn = how is How.FORCED or how is How.DERIVED
        for literal in act.literals:
            if literal not in values.sure:
                if abs(literal) > state.clauses.formula.n_vars:
                    continue
                if drawn:
                    forcing.force(state, literal, how is How.FORCED)
                elif -literal in state.known and self._is_false_reason(how):
                    evaluation.cite(state, literal)
                    for subject in state.subjects:
                        subject.slipped = True
                    if self._complete:
                        continue
                self._change(literal, how, drawn)
            self._fresh.add(literal)
            state.known.discard(-literal)
            if literal in values.sure:
                state.known.add(literal)
        if state.subjects:
            state.cited = [*state.cited[-20:], *act.literals]
        if how is How.CHOSEN:
            self._just_chosen = (
                act.literals
                if self._chosen_at < state.index
                else (*self._just_chosen[-200:], *act.literals)
            )
            self._chosen_at = state.index
            self._supposing = supposes

    def _is_false_reason(self, how: How) -> bool:
        """Whether a value that is not in force is cited, where it might also be newly chosen."""
        state = self._state
        if self._parsed.supposes or state.in_trouble or not state.subjects:
            return False
        return how is How.CITED or (
            how is How.STATED
            and self._complete
            and state.subjects_at == state.index
            and state.subjects[0].certain
        )

    def _change(self, literal: int, how: How, drawn: bool) -> None:
        state = self._state
        values, supposes = state.values, self._parsed.supposes
        replaces = values.give(literal, state.index, self._fresh)
        self._complete = False
        clashes = replaces and drawn and not (state.in_trouble or self._retreating)
        if clashes:
            state.clashed = True
            values.sure.discard(literal)
            values.allow((literal,))
        elif replaces or how is How.CHOSEN or self._retreating:
            if not replaces and (self._retreating or state.in_trouble):
                # A new line of search, which may keep any of the old values or none.
                values.take_back_all(self._fresh | {literal})
            state.in_trouble = state.clashed = self._retreating = False
            if not supposes:
                state.known = values.sure
        if supposes or self._offering or (drawn and self._supposing):
            self._tentative.append(literal)

    def _give_all(self, act: GiveAll) -> None:
        state = self._state
        n_vars = state.clauses.formula.n_vars
        is_evaluation = len(act.values) <= state.clauses.widest
        if is_evaluation and (state.subjects or len(act.values) < n_vars):
            return
        if len(act.values) < n_vars or is_evaluation:
            self._signal(Signal.RESET)
            state.undecided = True
            return
        self._listed_at.append(state.index)
        values = state.values
        values.take_back_all()
        for variable, value in zip(range(1, n_vars + 1), act.values, strict=False):
            values.give(variable if value else -variable, state.index, self._fresh)
        state.known, state.subjects = values.sure, []
        state.in_trouble = state.clashed = self._retreating = self._supposing = False
        self._complete = True

    def _mention(self, act: Mention) -> None:
        values = self._state.values
        if act.changes:
            for literal in act.literals:
                values.take_back(abs(literal))
            self._complete = False
        values.allow(act.literals)
        self._last_named, self._named_at = abs(act.literals[0]), self._state.index

    def _signal(self, signal: Signal) -> None:
        state = self._state
        if signal is Signal.CONFLICT:
            verdicts.conflict(state)
            state.in_trouble = True
        elif signal is Signal.TROUBLE:
            state.in_trouble = True
        elif signal is Signal.RETREAT:
            self._retreating, self._complete = True, False
            state.known, state.subjects = self._fresh & state.values.sure, []
        elif signal is Signal.RESET:
            state.values.take_back_all()
            state.values.allow(state.clauses.variables)
            self._complete = False
        elif signal is Signal.SOLVED:
            verdicts.solved(state)
        elif signal is Signal.UNSATISFIABLE:
            verdicts.unsatisfiable(state)
            state.in_trouble = True
        elif signal is Signal.NO_UNITS:
            verdicts.no_units(state)
        else:
            state.resolves = True

    def _evaluate(self, act: Evaluate) -> None:
        state = self._state
        evaluation.evaluate(
            state, act, self._just_chosen if state.index - self._chosen_at <= 1 else ()
        )

    def _occur(self, act: Occur) -> None:
        state = self._state
        quotes.occur(state, act, self._last_named if state.index - self._named_at <= 1 else None)

    def cause(self, answer: Answer) -> Cause:
        followed = self._n_followed >= _MIN_FOLLOWED * (self._n_followed + self._n_lost)
        if answer.claim == UNSAT:
            return causes.of_unsat_claim(self._state, followed)
        if answer.assignment is None or not self._is_complete(answer):
            return Cause("no_witness")
        return causes.of_assignment(self._state, answer.assignment, self._listed_at, followed)

    def _is_complete(self, answer: Answer) -> bool:
        given = answer.assignment
        return given is not None and self._state.clauses.variables <= set(map(abs, given))

    def failures(self, answer: Answer) -> Failures | None:
        if answer.assignment is None or not self._is_complete(answer):
            return None
        clauses = self._state.clauses
        n_failed = sum(map(set(answer.assignment).isdisjoint, clauses.formula.clauses))
        return Failures(n_failed, clauses.failed_at_random, len(clauses.by_number))

    def feedback(self) -> str | None:
        state = self._state
        if state.last_slip:
            did, why = state.last_slip
            return f"Wait, I made a mistake when I {did}: {why.replace(' here', ' there')}."
        if self._retreating:
            return None
        for clause in filter(None, state.clauses.falsified(state.values.sure)):
            false = here(*(-literal for literal in clause))
            return f"Wait, {state.clauses.describe(clause)}, and {false}, so that clause fails."
        return None


_HANDLERS: dict[type, Callable[[SatChecker, Any], None]] = {
    Give: SatChecker._give,
    GiveAll: SatChecker._give_all,
    Mention: SatChecker._mention,
    Negate: lambda checker, act: evaluation.negate(checker._state, act),
    Refer: lambda checker, act: quotes.refer(checker._state, act),
    Reduce: lambda checker, act: evaluation.reduce(checker._state, act),
    Evaluate: SatChecker._evaluate,
    Occur: SatChecker._occur,
    Signal: SatChecker._signal,
}
