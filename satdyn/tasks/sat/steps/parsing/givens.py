"""The values that a sentence gives, and the words that say how it comes by them."""

from satdyn.tasks.sat.steps.parsing.acts import Give, GiveAll, How, Link, Mention, Negate, Signal
from satdyn.tasks.sat.steps.parsing.draft import ELSEWHERE, Draft
from satdyn.tasks.sat.steps.parsing.words import Word
from satdyn.tasks.sat.text.patterns import Lazy

# What stands between a value and the clause that it is drawn from.
_IS_SOURCE = Lazy(
    r"[AM],? \(?(?:(?:(?:forced |derived )?(?:from|by)|via|due to|because of) (?:clause )?|"
    r"(?<=\())\Z"
)
_LEADS_ON = Lazy(r"[NC](?:, (?:we \w+ )?[AM]|:)")
_IS_LAST = Lazy(r"[.)]*+\Z")
_DRAWN = (How.FORCED, How.DERIVED)


def is_source(shape: str, at: int) -> bool:
    """Whether the clause at this offset is the source of the value before it, not of the next."""
    return bool(_IS_SOURCE.search(shape[max(0, at - 24) : at])) and not _LEADS_ON.match(shape, at)


def assignment(draft: Draft, word: Word) -> None:
    must, piece = draft.text(word) == "M", draft.pieces[word.piece]
    if draft.how is How.CITED and draft.verdict is None and draft.follows(word, ", ", ", we have "):
        # The last value of "since x1 is true, x2 is false" is no reason.
        is_conclusion = must or _IS_LAST.match(draft.shape, word.end)
        draft.how = How.DERIVED if is_conclusion else How.CITED
    if piece.text[-1] == ")" and draft.has_subject and not draft.supposes:
        # "C2: x1 (true) or x3 (false)" looks its terms up.
        give = Give(word.piece, How.STATED)
        draft.given.append(give)
        draft.acts.append(give)
        return
    how = How.FORCED if must and draft.how is not How.CITED else draft.how
    _give(draft, word, Give(word.piece, how))


def _give(draft: Draft, word: Word, give: Give) -> None:
    how = give.how
    is_option = draft.follows(word, " or ", "(or ") or draft.precedes(word, " or ", ", or ")
    if is_option or (draft.offers and how not in (How.CITED, How.CHOSEN)):
        draft.acts.append(Mention(give.piece, changes=False))
        draft.verdict, draft.supposes = None, True
        return
    if how in _DRAWN:
        if how is How.FORCED or not draft.verdict:
            draft.verdict = None
        is_conditional = draft.precedes(word, " if", " when", " unless", ", unless")
        is_two_way = draft.precedes(word, " and T", " and F")
        if draft.hedged or draft.recalls or is_conditional or is_two_way or draft.count([give]) > 1:
            # It is not being drawn from the clause under discussion alone, here and now.
            draft.acts.append(ELSEWHERE)
    elif how is How.CITED and draft.verb is None:
        draft.link = Link.REASON
    draft.chose = draft.chose or how in (How.CHOSEN, How.STATED)
    draft.given.append(give)
    # The reasons in "x1 must be true, because x2 is false" are in force before it.
    at = draft.drawn_at if how is How.CITED and draft.drawn_at is not None else len(draft.acts)
    draft.acts.insert(at, give)
    draft.drawn_at = at if how in _DRAWN else at + 1 if at < len(draft.acts) - 1 else None


def assign(draft: Draft, word: Word) -> None:
    """As in "assign true to x3" and "x3: set to true"."""
    first, second = draft.pieces[word.piece : word.piece + 2]
    (value,) = first.values + second.values
    if draft.how is not How.CITED:
        draft.how = How.CHOSEN
    _give(draft, word, Give(word.piece + bool(second.literals), draft.how, negates=not value))


def negate(draft: Draft, word: Word) -> None:
    """Two values in a row. The second may only restate the first: "x3 is true, so ¬x3 is false"."""
    _give(draft, word, Give(word.piece, draft.how))
    if word.piece in draft.apart or not _may_restate(draft, word):
        if draft.text(word) != "A, ":
            draft.how = How.STATED if "→" in draft.text(word) else How.DERIVED
    elif not (draft.asks or draft.offers or "conflict" in draft.names or "trouble" in draft.names):
        draft.acts.append(Negate(word.piece))
        draft.read_to = word.end + 1


def _may_restate(draft: Draft, word: Word) -> bool:
    first, second = draft.pieces[word.piece : word.piece + 2]
    are_single = len(first.literals) == len(second.literals) == 1
    return are_single and (first.text[0] == "¬") != (second.text[0] == "¬")


def pairs_of(draft: Draft) -> tuple[int, ...]:
    """The assignments that the next one restates, if it is of the same variable."""
    return tuple(w.piece for w in draft.words if w.name == "negate" and _may_restate(draft, w))


def mention(draft: Draft, word: Word) -> None:
    """A variable that may be given a value in other words: "flip x3", "x3 could be true"."""
    letter = draft.text(word)
    changes = letter == "P" or "change" in draft.names or draft.how is How.CHOSEN
    changes = changes or (letter == "R" and not draft.has_subject)
    draft.variable = word.piece
    draft.understood = draft.understood and letter in "LU" and not changes
    draft.acts.append(Mention(word.piece, changes and not draft.offers))
    if draft.how is How.CITED:
        # "Satisfied by x3" gives a reason that is not among the values.
        draft.link = Link.BESIDE


def truth_values(draft: Draft, word: Word) -> None:
    if not draft.has_subject:
        draft.acts.append(Signal.RESET if draft.supposes else GiveAll(word.piece))


def choose(draft: Draft, word: Word) -> None:
    # "Since we set x1 = true" cites it.
    if draft.how is not How.CITED or draft.follows(word, ", ", "'s ", "by ", "can ", ", we "):
        draft.how = How.CHOSEN


def suppose(draft: Draft, word: Word) -> None:
    draft.supposes, draft.how = True, How.CHOSEN
    soon = draft.shape[word.end : word.end + 30]
    # What is supposed is no value, so the checker cannot suppose it too.
    draft.hedged = draft.hedged or ("A" not in soon and "M" not in soon)


def recall(draft: Draft, word: Word) -> None:
    draft.recalls = True


def because(draft: Draft, word: Word) -> None:
    if draft.follows(word, "satisfied "):
        draft.n_before = len(draft.given)
    draft.how = How.CITED


def beside(draft: Draft, word: Word) -> None:
    draft.how = How.STATED
    if draft.text(word) in ("but", "however"):
        # "Not satisfied, but ..." may be about to be taken back.
        draft.verdict = draft.verdict or None
        draft.conclude()
        draft.link = Link.BESIDE


def force(draft: Draft, word: Word) -> None:
    draft.how = How.FORCED
    if draft.verb is None and draft.verdict is False:
        draft.verdict = None


def derive(draft: Draft, word: Word) -> None:
    # "From C2 we get x1 = true" is as strong as "must".
    is_strong = draft.has_subject and draft.text(word) in ("get", "gives", "deduce", "yields")
    draft.how = How.FORCED if is_strong else How.DERIVED


def source(draft: Draft, word: Word) -> None:
    if draft.shape[word.end + 1 : word.end + 2].isdigit():
        draft.acts.append(ELSEWHERE)
    elif not is_source(draft.shape, word.end + 1):
        is_clause = draft.precedes(word, " N", " C", " B", " clause")
        draft.how = How.DERIVED if is_clause else How.STATED


def stop(draft: Draft, word: Word) -> None:
    draft.hedged = draft.asks
    if draft.how is not How.DERIVED and draft.given:
        draft.how = How.STATED


READERS = {
    **dict.fromkeys("AM", assignment),
    **dict.fromkeys("PR", mention),
    "S": truth_values,
    "assign": assign,
    "negate": negate,
    "choose": choose,
    "suppose": suppose,
    "recall": recall,
    "because": because,
    "beside": beside,
    "force": force,
    "derive": derive,
    "source": source,
    "stop": stop,
}
