"""Whether a sentence calls its clauses satisfied. Its last word on them is the one that counts."""

from satdyn.tasks.sat.steps.parsing.acts import Link, Mention, Signal
from satdyn.tasks.sat.steps.parsing.draft import Draft
from satdyn.tasks.sat.steps.parsing.words import Word
from satdyn.tasks.sat.text.patterns import Lazy

# What stands before and after a truth value that is the value of the whole clause.
_IS_RESULT = Lazy(
    r"(?:(?<!L)[:—-]|(?<!L )[→=|]|[CBES]\)?[,.]?|"
    r"\b(?:is|'s|evaluates to|becomes|simplifies to|always|also|now)|, so) \(?\Z"
)
_GOES_ON = Lazy(r",? (?:[TFLA]|or|∨|and [TF]|for|if|when|only|unless|literal)(?!\w)")
_IS_CONDITION = Lazy(r",? (?:only |as long as|provided|if|when|unless|by (?:either|\w+ing))")
# Characters for each piece, below which a sentence is a row of a table or part of a list.
_DENSE = 8


def _say(draft: Draft, word: Word, satisfied: bool) -> None:
    if draft.hedged or _IS_CONDITION.match(draft.shape, word.end):
        draft.verdict = None
        return
    draft.verdict, draft.is_purpose = satisfied, False
    if not draft.has_subject and draft.precedes(word, ": N", " N", " clauses: N"):
        draft.verb = "lists"


def satisfied(draft: Draft, word: Word) -> None:
    _say(draft, word, True)


def unsatisfied(draft: Draft, word: Word) -> None:
    # "Not satisfied by x1" leaves it to the others.
    if not (draft.precedes(word, " by") and draft.text(word).endswith("satisfied")):
        _say(draft, word, False)


def satisfies(draft: Draft, word: Word) -> None:
    draft.conclude()
    if not draft.hedged:
        draft.verdict, draft.verb, draft.is_purpose = True, "satisfies", False
        is_this = draft.follows(word, "this ", "this also ") or not draft.given
        draft.link = Link.IMPLIED if is_this else Link.REASON
        if draft.follows(word, "assignment ", "values "):
            # It speaks of all the values in force.
            draft.link = Link.BESIDE


def purpose(draft: Draft, word: Word) -> None:
    satisfies(draft, word)
    draft.is_purpose, draft.link = True, Link.REASON


def fails(draft: Draft, word: Word) -> None:
    draft.conclude()
    draft.last_acts.append(Signal.TROUBLE)
    if not draft.hedged and draft.text(word) in ("violates", "falsifies"):
        draft.verdict, draft.verb, draft.is_purpose = False, "violates", False


def truth_value(draft: Draft, word: Word) -> None:
    value, before = draft.text(word) == "T", draft.pieces[word.piece - 1]
    if draft.follows(word, "B is ") or (draft.follows(word, "E is ") and "x" in before.terms[-1]):
        # "false ∨ x4 is true" may be said of x4 alone.
        draft.acts.append(Mention(word.piece - 1, changes=False))
    elif draft.pieces[word.piece].text in "✓✗":
        if draft.has_subject and (value or not draft.follows(word, "A ")):
            _say(draft, word, value)
    elif not draft.has_subject:
        if not draft.offers and len(draft.shape) < _DENSE * len(draft.pieces):
            draft.understood = False
            draft.acts.append(Signal.RESET)
    elif _IS_RESULT.search(draft.lead(word)) and not _GOES_ON.match(draft.shape, word.end):
        _say(draft, word, value)


def plan(draft: Draft, word: Word) -> None:
    draft.hedged = True


READERS = {
    **dict.fromkeys("TF", truth_value),
    "satisfied": satisfied,
    "unsatisfied": unsatisfied,
    "satisfies": satisfies,
    "purpose": purpose,
    "fails": fails,
    "plan": plan,
}
