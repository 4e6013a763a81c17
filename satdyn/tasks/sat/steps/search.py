"""Follow the trace's search: which values it gives, supposes and takes back."""

from satdyn.tasks.sat.steps import evaluation, forcing
from satdyn.tasks.sat.steps.parsing.acts import Evaluate, Give, GiveAll, How, Mention, Parsed
from satdyn.tasks.sat.steps.state import State

# The values that are remembered as reasons. A limit keeps the time linear.
_MAX_REASONS = 50
# "This clause" reaches back no further than so many sentences.
_REACH = 4
# Looking a member up on its enum is slow before Python 3.12.
_CHOSEN = How.CHOSEN
_DRAWN = (How.FORCED, How.DERIVED)


def begin(state: State, parsed: Parsed) -> None:
    if not (parsed.lists and state.parsed.lists):
        state.fresh = set()
        if parsed.lists:
            state.listings.append(state.index)
    # After a list of clauses, "this clause" need not be the last one.
    is_after_list = state.n_quoted > 1 and not parsed.quotes
    if is_after_list or state.index - state.subjects_at > _REACH:
        state.subjects = []
    state.n_quoted = state.n_quoted + 1 if parsed.quotes else 0
    state.parsed, state.undecided = parsed, False
    state.known = set() if parsed.supposes or state.retreating else state.values.sure


def end(state: State, parsed: Parsed) -> None:
    if state.tentative:
        state.values.doubt(state.tentative)
        state.tentative = []
    if parsed.lists and len(state.fresh) >= len(state.clauses.variables):
        state.complete = state.was_complete = not state.offering
    state.offering = parsed.offers or (state.offering and parsed.lists)


def give(state: State, act: Give) -> None:
    literals, how = act.literals(state.pieces), act.how
    sure = state.values.sure
    for literal in literals:
        if literal not in sure and not _adopt(state, literal, how):
            continue
        state.fresh.add(literal)
        if state.known is not sure:
            state.known.discard(-literal)
            if literal in sure:
                state.known.add(literal)
    if state.subjects:
        state.cited = state.cited[-_MAX_REASONS:] + literals
    if how is _CHOSEN:
        before = state.chosen[-_MAX_REASONS:] if state.chosen_at == state.index else ()
        state.chosen, state.chosen_at = before + literals, state.index
        state.supposing = state.parsed.supposes


def _adopt(state: State, literal: int, how: How) -> bool:
    """Check a value that is not surely in force. False if it does not come into force."""
    if abs(literal) > state.clauses.formula.n_vars:
        return False
    is_drawn = how in _DRAWN
    if is_drawn:
        forcing.force(state, literal, insists=how is How.FORCED)
    elif -literal in state.known and _is_cited(state, how):
        evaluation.cite(state, literal)
        if state.complete:
            return False
        # The trace may go on with either value.
        state.tentative.append(literal)
    replaces = _put_in_force(state, literal, how)
    _follow_branch(state, literal, how, replaces)
    if state.parsed.supposes or state.offering or (is_drawn and state.supposing):
        state.tentative.append(literal)
    return True


def _put_in_force(state: State, literal: int, how: How) -> bool:
    """Whether it replaces a value of this branch."""
    values, supposes = state.values, state.parsed.supposes
    if -literal in state.fresh:
        state.fresh = set()
    if state.parsed.wonders:
        if abs(literal) not in values.trail:
            state.wondered.append(literal)
    elif state.wondered and how is _CHOSEN and not supposes:
        values.drop(state.wondered)
        state.wondered = []
    if how is _CHOSEN and values.trail.get(abs(literal)) == literal and not supposes:
        # What was only supposed is now decided, and later steps rest on it from here.
        del values.trail[abs(literal)]
    # Going back on a decision ends what came after it. A change to a full assignment does not.
    is_final = state.retreating and -literal in values.sure and not state.was_complete
    state.complete = False
    return values.give(literal, state.index, state.fresh, is_final and not supposes)


def _follow_branch(state: State, literal: int, how: How, replaces: bool) -> None:
    """A new value may clash with its branch, or begin another."""
    values, was_stuck = state.values, state.in_trouble or state.retreating
    if replaces and how in _DRAWN and not was_stuck:
        state.clashed = True
        values.doubt((literal,))
    elif state.clashed and not was_stuck and how is not _CHOSEN:
        # "x2 must be true. But x2 is false" recalls the other side of the clash.
        if replaces:
            values.doubt((literal,))
    elif replaces or how is _CHOSEN or state.retreating:
        if was_stuck and not replaces:
            # A new line of search, which may keep any of the old values or none.
            values.take_back_all(state.fresh | {literal})
        _new_branch(state)
        # A value that is merely stated against the one in force may be one side of a clash.
        state.is_clear = was_stuck or how is _CHOSEN


def _is_cited(state: State, how: How) -> bool:
    """Whether a value is given as a reason, and cannot be a new choice."""
    if state.parsed.supposes or state.in_trouble or not state.subjects:
        return False
    is_verifying = state.complete and not state.parsed.lists and state.subjects[0].certain
    # "C3: x5 is true, so it is satisfied" has no word for its reason, nor for a choice.
    is_reason = state.subjects_at == state.index and state.subjects[0].certain
    is_reason = is_reason and any(type(a) is Evaluate and a.satisfied for a in state.parsed.acts)
    return how is How.CITED or (how is How.STATED and (is_verifying or is_reason))


def _new_branch(state: State) -> None:
    state.in_trouble = state.clashed = state.retreating = False
    state.is_clear = True
    if not state.parsed.supposes:
        state.known = state.values.sure


def give_all(state: State, act: GiveAll) -> None:
    given = state.pieces[act.piece].values
    n_values, n_vars = len(given), state.clauses.formula.n_vars
    could_be_clause = n_values <= state.clauses.widest
    if could_be_clause and (state.subjects or n_values < n_vars):
        return
    if could_be_clause or n_values < n_vars:
        reset(state)
        return
    state.listings.append(state.index)
    listed = [v if value else -v for v, value in enumerate(given[:n_vars], 1)]
    state.values.replace(listed, state.index)
    _new_branch(state)
    state.subjects, state.supposing = [], False
    state.complete = state.was_complete = True


def mention(state: State, act: Mention) -> None:
    literals = state.pieces[act.piece].literals
    if act.changes:
        for literal in literals:
            state.values.take_back(abs(literal))
        state.complete = False
    state.values.allow(literals)
    state.named, state.named_at = abs(literals[0]), state.index


def retreat(state: State) -> None:
    """The next value that is given will show how far back the trace went."""
    state.retreating, state.complete = True, False
    state.known, state.fresh, state.subjects = set(), set(), []


def reset(state: State) -> None:
    state.values.forget(state.clauses.variables)
    state.complete, state.was_complete, state.undecided = False, True, True


def trouble(state: State) -> None:
    state.in_trouble = True
