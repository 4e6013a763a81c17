"""miseval: whether a literal or a clause has the value that a sentence gives it."""

from collections.abc import Sequence

from satdyn.tasks.sat.formula import Clause
from satdyn.tasks.sat.steps.clauses import here, negated, show
from satdyn.tasks.sat.steps.parsing.acts import Evaluate, Link, Negate, Reduce
from satdyn.tasks.sat.steps.state import FALSE, MISEVAL, SATISFIED, State, Subject
from satdyn.tasks.sat.text.pieces import Piece


def evaluate(state: State, act: Evaluate) -> None:
    subjects = state.subjects
    if act.plural is not None and act.plural != (len(subjects) > 1):
        subjects = []
    if not subjects:
        state.undecided = True
    if not act.satisfied:
        state.in_trouble = True
    reasons: tuple[int, ...] = ()
    for give in act.reasons:
        reasons += give.literals(state.pieces)
    if not reasons and act.link is Link.IMPLIED and state.index - state.chosen_at <= 1:
        reasons = state.chosen
    for subject in subjects:
        if subject.slipped:
            if act.satisfied:
                state.find(subject, MISEVAL)
        elif act.satisfied:
            _satisfied(state, subject, reasons, act.link)
        else:
            _not_satisfied(state, subject)
        subject.settled_at = state.index


def _satisfied(state: State, subject: Subject, reasons: Sequence[int], link: Link) -> None:
    clause = subject.literals
    support = tuple(filter(reasons.__contains__, clause))
    is_wrong_reason = bool(reasons) and not support and _is_offered(clause, reasons, link)
    if not support and not is_wrong_reason:
        support = tuple(filter(state.known.__contains__, clause))
    if support:
        state.confirm_clause(MISEVAL, clause, support)
        state.find(subject, SATISFIED, support)
    elif subject.certain and (why := _objection(state, clause, reasons, is_wrong_reason)):
        by = f" by x{abs(reasons[0])}" if is_wrong_reason and len(set(reasons)) == 1 else ""
        _slip(state, subject, f"called {state.clauses.name(clause)} satisfied{by}", why)
        true = tuple(filter(state.known.__contains__, clause))
        state.find(subject, SATISFIED if true else MISEVAL, true)
    else:
        state.undecided = True
        if subject.certain or state.worked_out or reasons:
            possible = tuple(filter(state.values.possible.__contains__, clause))
            state.find(subject, SATISFIED if possible else MISEVAL, possible)


def _is_offered(clause: Clause, reasons: Sequence[int], link: Link) -> bool:
    """Whether the values beside a clause are meant to be what satisfies it."""
    return link is Link.REASON or (link is Link.IMPLIED and any(-x in reasons for x in clause))


def _objection(state: State, clause: Clause, reasons: Sequence[int], is_wrong_reason: bool) -> str:
    """Why the clause is surely not satisfied as claimed. Empty if it may be."""
    could_hold = not state.values.possible.isdisjoint(clause)
    if state.are_false(clause):
        return f"and {here(*negated(clause))}"
    if is_wrong_reason or (reasons and not could_hold):
        opposed = [-literal for literal in clause if -literal in reasons]
        return f"and {here(*opposed)}" if opposed else f"which has no x{abs(reasons[-1])}"
    if not could_hold and (cited := [-literal for literal in clause if -literal in state.cited]):
        return f"and {here(*cited)}"
    is_all_false = len(state.worked_out) == len(clause) and not any(state.worked_out)
    # (false ∨ false) may also be the values of the variables in (¬x1 ∨ x2).
    if is_all_false and not any(x < 0 and x in state.values.possible for x in clause):
        return "and each of its literals was just found false"
    return ""


def _not_satisfied(state: State, subject: Subject) -> None:
    clause = subject.literals
    true = [literal for literal in clause if literal in state.known]
    if true and subject.certain and not state.clashed:
        did = f"said that {state.clauses.name(clause)} is not satisfied"
        _slip(state, subject, did, f"and {here(*true)}", lost=())
    elif state.are_false(clause):
        state.confirm_clause(MISEVAL, clause, negated(clause))
        state.find(subject, FALSE)
    else:
        state.undecided = True


def reduce(state: State, act: Reduce) -> None:
    """A trace may apply only some of its values, so what it leaves standing is never a slip."""
    left = state.pieces[act.piece]
    state.worked_out = () if left.literals else left.values
    if len(state.subjects) != 1:
        state.undecided = True
        return
    (subject,) = state.subjects
    clause, whole = subject.literals, subject.original or subject.literals
    if subject.slipped or len(left.literals) + len(left.values) > max(len(clause), len(whole)):
        return
    dropped = [literal for literal in clause if literal not in left.literals]
    if _gives_variables(state, dropped, left.values):
        return
    if foreign := [x for x in left.literals if x not in clause and x not in whole]:
        _reduce_to_other(state, subject, left, foreign[0])
    elif True in left.values:
        _reduce_to_true(state, subject, dropped)
    elif dropped:
        _reduce_to_rest(state, subject, left, dropped)


def _gives_variables(state: State, literals: list[int], values: tuple[bool, ...]) -> bool:
    """Whether (¬x1 ∨ x2) is written with the values of x1 and x2, and not those of its literals."""
    if len(literals) != len(values) or min(literals, default=1) > 0:
        return False
    pairs = zip(map(abs, literals), values, strict=True)
    return all((variable if value else -variable) in state.known for variable, value in pairs)


def _reduce_to_other(state: State, subject: Subject, left: Piece, foreign: int) -> None:
    # It may be what is left of another clause, under a wrong number.
    if subject.certain and not state.is_resolving and not state.clauses.containing(left.literals):
        did = f"simplified {state.clauses.name(subject.literals)} to {show(left.literals)}"
        _slip(state, subject, did, f"which has no {show((foreign,))[1:-1]}", left.literals)
    else:
        state.undecided, subject.certain = True, False


def _reduce_to_true(state: State, subject: Subject, dropped: list[int]) -> None:
    clause, known = subject.literals, state.known
    if true := tuple(filter(known.__contains__, dropped)):
        state.confirm_clause(MISEVAL, clause, true)
        state.find(subject, SATISFIED, true)
    elif subject.certain and dropped and known.isdisjoint(clause) and state.are_false(dropped):
        did = f"simplified {state.clauses.name(clause)} to true"
        _slip(state, subject, did, f"and {here(*negated(dropped))}")
        state.find(subject, MISEVAL)
    else:
        state.undecided = True


def _reduce_to_rest(state: State, subject: Subject, left: Piece, dropped: list[int]) -> None:
    clause, clauses, possible = subject.literals, state.clauses, state.values.possible
    if state.are_false(dropped):
        state.confirm_clause(MISEVAL, clause, negated(dropped))
        if not left.literals:
            state.find(subject, FALSE)
        return
    why = ""
    if true := [literal for literal in dropped if literal in state.known]:
        if state.known.isdisjoint(left.literals) and not state.clashed:
            why = f"and {here(*true)}, which satisfies it"
    elif not (left.values or state.is_resolving or clauses.containing(left.literals)[1:]):
        unset = [x for x in dropped if x not in possible and -x not in possible]
        if unset and -unset[0] not in clauses.propagate(possible):
            why = f"and x{abs(unset[0])} has no value here"
    if why and subject.certain:
        result = show(left.literals) if left.literals else "false"
        _slip(state, subject, f"simplified {clauses.name(clause)} to {result}", why, left.literals)
    else:
        state.undecided = True


def cite(state: State, literal: int) -> None:
    """A value is given as a reason, and the opposite one is in force."""
    did = f"took x{abs(literal)} to be {'true' if literal > 0 else 'false'}"
    state.accuse(MISEVAL, did, here(-literal))
    for subject in state.subjects:
        subject.slipped = True


def negate(state: State, act: Negate) -> None:
    first, second = state.pieces[act.piece : act.piece + 2]
    (given,), (concluded,) = first.literals, second.literals
    why = f"{here(given)}, so ¬x{abs(given)} is {'false' if given > 0 else 'true'}"
    if given == concluded:
        state.confirm(MISEVAL, why)
        return
    state.accuse(MISEVAL, f"worked out ¬x{abs(given)}", why)
    for subject in state.subjects:
        subject.slipped = True


def no_units(state: State) -> None:
    """As in "There are no unit clauses"."""
    known, possible = state.known, state.values.possible
    for clause in state.clauses.formula.clauses:
        left = [literal for literal in clause if -literal not in known]
        if len(left) == 1 and left[0] not in possible and len(clause) > 1:
            why = state.clauses.explain(clause, negated(x for x in clause if x != left[0]))
            state.accuse(MISEVAL, "said that there is no unit clause", why)
            return


def _slip(state: State, subject: Subject, did: str, why: str, lost: Clause | None = None) -> None:
    """`lost` is what the trace now takes the clause to be, if that rules anything out."""
    why = f"{state.clauses.describe(subject.literals)}, {why}"
    state.accuse(MISEVAL, did, why)
    subject.slipped = True
    if lost is not None:
        state.exclude(MISEVAL, *(-literal for literal in lost), why=why)
