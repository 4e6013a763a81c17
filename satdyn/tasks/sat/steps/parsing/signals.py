"""What a sentence says of the search as a whole: a solution, a conflict, a step back."""

from satdyn.tasks.sat.steps.parsing.acts import How, Signal
from satdyn.tasks.sat.steps.parsing.draft import ELSEWHERE, Draft
from satdyn.tasks.sat.steps.parsing.words import Word
from satdyn.tasks.sat.text.patterns import Lazy

_ALL_CLAUSES = Lazy(r"all(?: the| \d+)* clauses(?: again)?(?: ?[-—:,]|\.\.\.)")
_DENIES = Lazy(r"\b(?:no|not|none|cannot|never|neither)\b|n't")
_IS_DENIED = Lazy(r"(?:not|n't|never)(?: \w+){0,4} \Z")
# The conflict may lie further down the branch, or on another.
_IS_ELSEWHERE = Lazy(
    r"lead|led |result|eventual|further|after|both|all |also|again|every|each|any|either|deriv|"
    r"ultimate|cause|creat|encounter|reach|case|branch|conflict \d|backtrack.*con"
)
# In characters. A longer sentence argues for its conflict, in ways that are not followed.
_SHORT = 120
_NOT_BESIDE_SOLUTION = frozenset({"suppose", "force", "trouble", "conflict"})
_MOVES_ON = frozenset({"derive", "choose", "retreat", "change"})


def _is_asserted(draft: Draft, word: Word) -> bool:
    if (
        draft.hedged
        or draft.supposes
        or "suppose" in draft.names
        or " or " in draft.shape[max(0, word.start - _SHORT) : word.end + _SHORT]
    ):
        return False
    return not _DENIES.search(draft.shape, max(0, word.start - _SHORT), word.start)


def solved(draft: Draft, word: Word) -> None:
    draft.conclude()
    draft.acts.append(ELSEWHERE)
    # With its values still to come, it is no claim about those in force.
    looks_ahead = draft.shape[-1] == ":" or "following" in draft.shape[word.end : word.end + 80]
    if _is_asserted(draft, word) and not looks_ahead and not draft.names & _NOT_BESIDE_SOLUTION:
        draft.last_acts.append(Signal.SOLVED)


def all_hold(draft: Draft, word: Word) -> None:
    """As in "Checking all clauses: they are all satisfied"."""
    if not draft.has_subject and _ALL_CLAUSES.search(draft.shape, 0, min(word.start, _SHORT)):
        solved(draft, word)


def conflict(draft: Draft, word: Word) -> None:
    draft.conclude()
    draft.recalls = True
    if _IS_DENIED.search(draft.lead(word)):
        return
    if draft.hedged or draft.supposes or draft.offers:
        if draft.pieces or not draft.hedged:
            draft.acts.append(Signal.TROUBLE)
        return
    is_here = len(draft.shape) <= _SHORT and not _IS_ELSEWHERE.search(draft.shape)
    # "Conflict in C3 with x1 = true" is judged once its values have been read.
    acts = draft.acts if draft.names & _MOVES_ON else draft.last_acts
    acts.append(Signal.CONFLICT if is_here else Signal.DEAD_END)


def unsatisfiable(draft: Draft, word: Word) -> None:
    draft.conclude()
    is_verdict = not draft.pieces and len(draft.shape) <= 2 * _SHORT and _is_asserted(draft, word)
    is_verdict = is_verdict and not any(
        w in draft.shape for w in (" satisfiable", "branch", "case ")
    )
    draft.acts.append(Signal.UNSATISFIABLE if is_verdict else Signal.TROUBLE)


def no_units(draft: Draft, word: Word) -> None:
    if _is_asserted(draft, word) and not draft.has_subject:
        draft.acts.append(Signal.NO_UNITS)


def trouble(draft: Draft, word: Word) -> None:
    draft.conclude()
    draft.recalls = True
    draft.acts.append(Signal.TROUBLE)


def retreat(draft: Draft, word: Word) -> None:
    draft.conclude()
    draft.how = How.CHOSEN
    draft.hedged = draft.hedged or draft.text(word) == "otherwise"
    # "Try x1 = false instead" has gone back before it tries.
    is_late = draft.text(word) == "instead" and not draft.precedes(word, " of")
    draft.acts.insert(0 if is_late else len(draft.acts), Signal.RETREAT)


def change(draft: Draft, word: Word) -> None:
    draft.how = How.CHOSEN
    if not draft.pieces:
        draft.acts.append(Signal.RETREAT)


def reset(draft: Draft, word: Word) -> None:
    if not draft.has_subject:
        draft.understood = False
        draft.acts.append(Signal.RESET)


def resolves(draft: Draft, word: Word) -> None:
    draft.acts.append(Signal.RESOLVES)


READERS = {
    "solved": solved,
    "all_hold": all_hold,
    "conflict": conflict,
    "unsatisfiable": unsatisfiable,
    "no_units": no_units,
    "trouble": trouble,
    "retreat": retreat,
    "change": change,
    "reset": reset,
    "resolves": resolves,
}
