"""miseval: whether a literal or a clause has the value that a sentence gives it."""

from collections.abc import Sequence

from satdyn.tasks.sat.formula import Clause
from satdyn.tasks.sat.steps.clauses import here, show
from satdyn.tasks.sat.steps.parsing.acts import Evaluate, Link, Negate, Reduce
from satdyn.tasks.sat.steps.state import MISEVAL, State, Subject


def evaluate(state: State, act: Evaluate) -> None:
    subjects = state.subjects
    if act.plural is not None and act.plural != (len(subjects) > 1):
        subjects = []
    if not subjects:
        state.undecided = True
    if not act.satisfied:
        state.in_trouble = True
    reasons = act.reasons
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
    clause, known, clauses = subject.literals, state.known, state.clauses
    true = [literal for literal in clause if literal in known]
    helping = [literal for literal in clause if literal in reasons]
    opposed = [-literal for literal in clause if -literal in reasons]
    wrong_reason = (
        bool(reasons)
        and not helping
        and (link is Link.REASON or (link is Link.IMPLIED and bool(opposed)))
    )
    if helping or (true and not wrong_reason):
        support = tuple(helping or true)
        state.confirm(MISEVAL, f"{clauses.describe(clause)}, and {here(*support)}")
        state.find(subject, "satisfied", support)
        return

    possible = tuple(literal for literal in clause if literal in state.values.possible)
    cited = [-literal for literal in clause if -literal in state.cited]
    if all(-literal in known for literal in clause):
        why = f"and {here(*(-literal for literal in clause))}"
    elif wrong_reason or (reasons and not possible):
        why = f"and {here(*opposed)}" if opposed else f"which has no x{abs(reasons[-1])}"
    elif cited and not possible:
        why = f"and {here(*cited)}"
    elif len(state.worked_out) == len(clause) and not any(state.worked_out):
        why = "and each of its literals was just found false"
    else:
        why = ""
    if why and subject.certain:
        by = f" by x{abs(reasons[-1])}" if wrong_reason and len(set(reasons)) == 1 else ""
        _slip(state, subject, f"called {clauses.name(clause)} satisfied{by}", why)
        state.find(subject, MISEVAL)
    else:
        state.undecided = True
        if subject.certain or state.worked_out or reasons:
            state.find(subject, "satisfied" if possible else MISEVAL, possible)


def _not_satisfied(state: State, subject: Subject) -> None:
    clause, known = subject.literals, state.known
    true = [literal for literal in clause if literal in known]
    if true and subject.certain and not state.clashed:
        _slip(
            state,
            subject,
            f"said that {state.clauses.name(clause)} is not satisfied",
            f"and {here(*true)}",
            lost=(),
        )
    elif all(-literal in known for literal in clause):
        false = (-literal for literal in clause)
        state.confirm(MISEVAL, f"{state.clauses.describe(clause)}, and {here(*false)}")
        state.find(subject, "false")
    else:
        state.undecided = True


def reduce(state: State, act: Reduce) -> None:
    """A trace may apply only some of its values, so what it leaves standing is never a slip."""
    state.worked_out = () if act.literals else act.values
    if len(state.subjects) != 1:
        state.undecided = True
        return
    (subject,) = state.subjects
    clause, known, possible = subject.literals, state.known, state.values.possible
    if subject.slipped or len(act.literals) + len(act.values) > max(
        len(clause), len(subject.original or ())
    ):
        return
    dropped = [literal for literal in clause if literal not in act.literals]
    foreign = [x for x in act.literals if x not in clause and x not in (subject.original or ())]
    true = [literal for literal in dropped if literal in known]
    why, lost = "", None
    if foreign:
        # It may be what is left of another clause, under a wrong number.
        if not state.is_resolving and not state.clauses.containing(act.literals):
            why, lost = f"which has no {show(tuple(foreign[:1]))[1:-1]}", act.literals
    elif True in act.values:
        if true:
            state.confirm(MISEVAL, f"{state.clauses.describe(clause)}, and {here(*true)}")
            state.find(subject, "satisfied", tuple(true))
            return
        if dropped and all(-x in known for x in dropped) and known.isdisjoint(clause):
            why = f"and {here(*(-literal for literal in dropped))}"
    elif true:
        if known.isdisjoint(act.literals) and not state.clashed:
            why, lost = f"and {here(*true)}, which satisfies it", act.literals
    elif all(-literal in known for literal in dropped):
        if dropped:
            false = (-literal for literal in dropped)
            state.confirm(MISEVAL, f"{state.clauses.describe(clause)}, and {here(*false)}")
            if not act.literals:
                state.find(subject, "false")
        return
    elif not act.values and (
        open_ := [x for x in dropped if x not in possible and -x not in possible]
    ):
        is_open = not state.is_resolving
        if (
            is_open
            and not state.clauses.containing(act.literals)[1:]
            and -open_[0] not in state.clauses.propagate(possible)
        ):
            why, lost = f"and x{abs(open_[0])} has no value here", act.literals
    if why and subject.certain:
        result = show(act.literals) if lost else "true" if True in act.values else "false"
        _slip(state, subject, f"simplified {state.clauses.name(clause)} to {result}", why, lost)
        if True in act.values:
            state.find(subject, MISEVAL)
    else:
        state.undecided = True
        subject.certain = subject.certain and not foreign


def cite(state: State, literal: int) -> None:
    """A value is given as a reason, and the opposite one is in force."""
    did = f"took x{abs(literal)} to be {'true' if literal > 0 else 'false'}"
    state.accuse(MISEVAL, did, here(-literal))
    for subject in state.subjects:
        subject.slipped = True


def negate(state: State, act: Negate) -> None:
    why = f"{here(act.given)}, so ¬x{abs(act.given)} is {'false' if act.given > 0 else 'true'}"
    if act.given == act.concluded:
        state.confirm(MISEVAL, why)
        return
    state.accuse(MISEVAL, f"worked out ¬x{abs(act.given)}", why)
    for subject in state.subjects:
        subject.slipped = True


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


def _slip(state: State, subject: Subject, did: str, why: str, lost: Clause | None = None) -> None:
    """`lost` is what the trace now takes the clause to be, if that rules anything out."""
    why = f"{state.clauses.describe(subject.literals)}, {why}"
    state.accuse(MISEVAL, did, why)
    subject.slipped = True
    if lost is not None:
        state.exclude(MISEVAL, *(-literal for literal in lost), why=why)
