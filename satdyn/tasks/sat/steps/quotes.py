"""misread: which clauses a sentence means, and whether the formula holds them."""

from satdyn.tasks.sat.formula import Clause
from satdyn.tasks.sat.steps.clauses import negated, show
from satdyn.tasks.sat.steps.parsing.acts import Occur, Refer, Reference
from satdyn.tasks.sat.steps.state import MISREAD, Exclusion, State, Subject

# How many clauses a trace must quote under their right numbers, after one under another, before
# a number alone is trusted again.
_RENUMBERED_FOR = 3


def refer(state: State, act: Refer) -> None:
    subjects, before, pieces = [], state.subjects, state.pieces
    for reference in act.references:
        numbered, written, _, is_item, nth = reference
        number = None if numbered is None else pieces[numbered].numbers[nth]
        if written is None:
            subject = _numbered(state, number or 0, is_item)
        else:
            subject = _written(state, reference, number, pieces[written].literals)
        if subject:
            subjects.append(subject)
        elif not is_item:
            state.undecided = True
    if len(subjects) == 1 == len(before) and before[0].slipped:
        is_same = subjects[0].literals == before[0].literals
        subjects[0].slipped = is_same and state.chosen_at <= state.subjects_at
    state.subjects, state.subjects_at = subjects, state.index
    state.cited = state.worked_out = ()


def _numbered(state: State, number: int, is_item: bool) -> Subject | None:
    clause, own = state.clauses.by_number.get(number), state.numbered.get(number)
    if own is not None and (own.original != clause or own.is_misread):
        certain = own.is_misread and not is_item
        return Subject(own.literals, own.original, certain, own.is_misread)
    if clause is None:
        if number == 0:
            state.renumbered = _RENUMBERED_FOR
        return None
    is_trusted = own is not None or not state.renumbered
    return Subject(clause, clause, is_trusted and not is_item)


def _written(
    state: State, reference: Reference, number: int | None, literals: Clause
) -> Subject | None:
    clauses, quoted = state.clauses, reference.quoted
    named = clauses.by_number.get(number or 0)
    if original := named if literals == named else clauses.find(literals, named):
        subject = Subject(literals, original)
        if quoted:
            state.confirm_clause(MISREAD, original, ())
    elif len(literals) > 2 * clauses.widest:
        return None
    else:
        subject = _not_in_formula(state, reference, literals, named)
    subject.is_written = True
    if number is not None and (subject.original or quoted):
        state.numbered[number] = subject
        if subject.original != named:
            state.renumbered = _RENUMBERED_FOR
        elif state.renumbered and not reference.is_item:
            state.renumbered -= 1
    return subject


def _not_in_formula(
    state: State, reference: Reference, literals: Clause, named: Clause | None
) -> Subject:
    clauses, key = state.clauses, frozenset(literals)
    if key not in state.misread:
        if wholes := clauses.containing(literals):
            # What is left of a clause. Of which one matters only to the cause of a wrong answer.
            original = named if named in wholes else wholes[0] if len(wholes) == 1 else None
            return Subject(literals, original, certain=len(literals) > 1 or named in wholes)
        if not reference.quoted:
            return Subject(literals, None, certain=False)
        original = _likeness(state, literals, named)
        if original and key <= state.values.sure and _is_same_scope(original, literals):
            # "C2: x1 = false or x3 = true" looks up its values, and is spelled like a clause.
            return Subject(original, original, certain=False)
        is_named = original is not None and original == named and not reference.is_item
        if not _is_misread(state, literals, original, is_named):
            return Subject(literals, None, certain=False)
        _accuse(state, literals, original)
    subject = Subject(literals, state.misread[key], is_misread=True)
    state.find(subject, MISREAD)
    return subject


def _is_misread(state: State, literals: Clause, original: Clause | None, is_named: bool) -> bool:
    """Not if the trace may have derived the clause."""
    width, widest = len(literals), state.clauses.widest
    if len(set(map(abs, literals))) < width or width > widest:
        return False
    if is_named:
        return True
    if state.resolved_at is not None:
        return False
    return width == widest or (original is not None and not state.values.latest)


def _accuse(state: State, literals: Clause, original: Clause | None) -> None:
    why = f"the formula has no clause {show(literals)}"
    if original:
        why = f"{state.clauses.describe(original)}, not {show(literals)}"
    state.accuse(MISREAD, f"used the clause {show(literals)}", why)
    state.misread[frozenset(literals)] = original
    state.exclusions.append(Exclusion(MISREAD, state.index, negated(literals), why))


def _is_same_scope(first: Clause, second: Clause) -> bool:
    return set(map(abs, first)) == set(map(abs, second))


def _likeness(state: State, literals: Clause, named: Clause | None) -> Clause | None:
    """The clause that these literals copy, with other signs or with one variable changed."""

    def closeness(clause: Clause) -> tuple[bool, int]:
        return _is_same_scope(clause, literals), len(set(literals).intersection(clause))

    def is_like(clause: Clause) -> bool:
        is_same_scope, n_shared = closeness(clause)
        return len(clause) == len(literals) and (is_same_scope or n_shared == len(clause) - 1)

    if named and is_like(named):
        return named
    if len(literals) < 3:
        # Too many clauses are like a short one.
        return None
    either_sign = (*literals[:2], *negated(literals[:2]))
    near = (clause for x in either_sign for clause in state.clauses.holding.get(x, ()))
    return max(filter(is_like, near), key=closeness, default=None)


def occur(state: State, act: Occur) -> None:
    """As in "x3 appears in C1 and C4"."""
    variable = state.named if state.index - state.named_at <= 1 else None
    if act.piece is not None:
        variable = abs(state.pieces[act.piece].literals[0])
    if variable is None:
        return
    for subject in state.subjects:
        description = state.clauses.describe(subject.literals)
        if variable in subject.literals or -variable in subject.literals:
            state.confirm(MISREAD, description)
        elif subject.certain:
            did = f"said that x{variable} appears in {state.clauses.name(subject.literals)}"
            state.accuse(MISREAD, did, f"{description}, which has no x{variable}")
