"""misread: which clauses a sentence means, and whether the formula holds them."""

from satdyn.tasks.sat.formula import Clause
from satdyn.tasks.sat.steps.clauses import show
from satdyn.tasks.sat.steps.parsing.acts import Occur, Refer, Reference
from satdyn.tasks.sat.steps.state import MISREAD, Exclusion, State, Subject


def refer(state: State, act: Refer) -> None:
    subjects = []
    for reference in act.references:
        if reference.literals:
            subjects.append(_written(state, reference, reference.literals))
        elif subject := _numbered(state, reference):
            subjects.append(subject)
        elif not reference.is_item:
            state.undecided = True
    if (
        len(subjects) == len(state.subjects) == 1
        and subjects[0].literals == state.subjects[0].literals
    ):
        # It goes on with the same clause.
        subjects[0].slipped = state.subjects[0].slipped and state.chosen_at <= state.subjects_at
    state.subjects, state.subjects_at = subjects, state.index
    state.cited, state.worked_out = (), ()


def _numbered(state: State, reference: Reference) -> Subject | None:
    number = reference.number or 0
    clause, own = state.clauses.by_number.get(number), state.numbered.get(number)
    if own is not None and (own.original != clause or own.is_misread):
        certain = own.is_misread and not reference.is_item
        return Subject(own.literals, own.original, certain, own.is_misread)
    if clause is None:
        state.renumbered = state.renumbered or reference.number == 0
        return None
    return Subject(
        clause, clause, not reference.is_item and (own is not None or not state.renumbered)
    )


def _written(state: State, reference: Reference, literals: Clause) -> Subject:
    clauses = state.clauses
    named = clauses.by_number.get(reference.number or 0)
    if literals == named:
        subject = Subject(named, named)
    elif number := clauses.numbers.get(frozenset(literals)):
        subject = Subject(literals, clauses.by_number[number])
    else:
        subject = _not_in_formula(state, reference, literals, named)
    subject.is_written = True
    if (
        reference.quoted
        and subject.original
        and len(literals) == len(subject.original)
        and not subject.is_misread
    ):
        state.confirm(MISREAD, clauses.describe(subject.original))
    if reference.number is not None and (subject.original or reference.quoted):
        state.numbered[reference.number] = subject
        if subject.original != named and not (named and set(named) == set(literals)):
            state.renumbered = True
    return subject


def _not_in_formula(
    state: State, reference: Reference, literals: Clause, named: Clause | None
) -> Subject:
    clauses, key = state.clauses, frozenset(literals)
    if key in state.misread:
        subject = Subject(literals, state.misread[key], is_misread=True)
        state.find(subject, MISREAD)
        return subject
    if wholes := clauses.containing(literals):
        # What is left of a clause. Of which one matters only to the cause of a wrong answer.
        original = named if named in wholes else wholes[0] if len(wholes) == 1 else None
        return Subject(literals, original, certain=len(literals) > 1 or named in wholes)
    original = _likeness(state, literals, named)
    if (
        original
        and state.values.possible.issuperset(literals)
        and _is_same_scope(original, literals)
    ):
        # "C2: x1 = false or x3 = true" looks up its values, and is spelled like a clause.
        return Subject(original, original, certain=False)
    is_copy = original is not None and original == named and len(named) == len(literals)
    could_be_derived = state.resolved_at is not None or (
        len(literals) < clauses.widest and state.values.latest
    )
    is_clause = len(set(map(abs, literals))) == len(literals) <= clauses.widest
    is_foreign = original is None and len(literals) < clauses.widest
    if (
        not reference.quoted
        or not is_clause
        or is_foreign
        or (could_be_derived and not (is_copy and not reference.is_item))
    ):
        return Subject(literals, None, certain=False)

    why = f"the formula has no clause {show(literals)}"
    if original:
        why = f"{clauses.describe(original)}, not {show(literals)}"
    state.accuse(MISREAD, f"used the clause {show(literals)}", why)
    state.misread[key] = original
    state.exclusions.append(Exclusion(MISREAD, state.index, tuple(-x for x in literals), why))
    subject = Subject(literals, original, is_misread=True)
    state.find(subject, MISREAD)
    return subject


def _is_same_scope(first: Clause, second: Clause) -> bool:
    return set(map(abs, first)) == set(map(abs, second))


def _likeness(state: State, literals: Clause, named: Clause | None) -> Clause | None:
    """The clause that these literals copy, with other signs or with one variable changed."""
    variables, written = set(map(abs, literals)), set(literals)

    def is_like(clause: Clause) -> bool:
        same_variables = variables == set(map(abs, clause))
        return same_variables or (
            len(clause) == len(written) == len(written.intersection(clause)) + 1
        )

    if named and is_like(named):
        return named
    near = (
        c for x in literals[:2] for sign in (1, -1) for c in state.clauses.holding.get(sign * x, ())
    )
    alike = [clause for clause in near if is_like(clause) and len(clause) > 2]
    return max(
        alike,
        key=lambda c: (variables == set(map(abs, c)), len(written.intersection(c))),
        default=None,
    )


def occur(state: State, act: Occur) -> None:
    """ "x3 appears in C1 and C4"."""
    variable = act.variable or (state.named if state.index - state.named_at <= 1 else None)
    if variable is None:
        return
    for subject in state.subjects:
        description = state.clauses.describe(subject.literals)
        if variable in subject.literals or -variable in subject.literals:
            state.confirm(MISREAD, description)
        elif subject.certain:
            did = f"said that x{variable} appears in {state.clauses.name(subject.literals)}"
            state.accuse(MISREAD, did, f"{description}, which has no x{variable}")
