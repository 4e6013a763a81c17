"""Which clauses a sentence speaks of, and what it says that they become."""

from satdyn.tasks.sat.steps.parsing import givens
from satdyn.tasks.sat.steps.parsing.acts import (
    Give,
    How,
    Link,
    Occur,
    Reduce,
    Refer,
    Reference,
    Resolve,
)
from satdyn.tasks.sat.steps.parsing.draft import ELSEWHERE, Draft
from satdyn.tasks.sat.steps.parsing.words import Word
from satdyn.tasks.sat.text.patterns import Lazy

# What stands before a clause that is left of another, follows from two, or is only asked for.
_REDUCES = Lazy(r"(?:becomes?:?|(?:simplif|reduc)\w+ to:?|leav(?:es|ing)|[CBEN]\)? [→=]) \Z")
_YIELDS = Lazy(
    r"(?:gives?(?: us)?|get|yields?|obtain|result|resolvent|resolvent is|(?:[CBU]|∧ L) →):? \Z"
)
_REQUIRES = Lazy(
    r"\b(?:one of|either|needs?|requires?|if|so|then|means|of|assigned|variables|literals|"
    r"is T:|have|set|both|and|to|as|not|nor|implies|get|gives|thus|since|because)[,:]? \Z"
)
_ENDS = Lazy(r"[.,;)]| \(|\Z")

_ONE = Lazy(
    r"(?P<number>[NI])"
    r"(?:(?::| is|,? which is|,| again:| =| [-|])? \(?(?P<clause>[CBU]|L(?=[.:)]| \(|\Z))"
    r"(?! must| to be| is [TF] or)\)?)?|"
    r"(?P<alone>[CBUL])(?: \((?:from )?N\))?"
)
_AND = Lazy(r"(?:,? and |, | with | ?[∧&/] ?)(?:clause )?(?=[NCBU]|(?<=with )L(?! is| =))")
# What comes after a clause that begins a statement of its own.
_PREDICATE = Lazy(r" (?:is|becomes|requires|forces|gives|needs|implies|simplifies|reduces)\b")
_PLURAL_PREDICATE = Lazy(r" (?:are|become|require|force|give|need|simplify|reduce|remain)\b")
_QUOTES = Lazy(r"(?:\A(?:- )?|\b(?:clauses?(?: like)?:?|from|satisf\w+) |∧ )\Z")
# A longer list of clauses is passed over, which keeps the time linear.
_MAX_LISTED = 200


def clause(draft: Draft, word: Word) -> None:
    letter, lead = draft.text(word), draft.lead(word)
    if letter in "CBU" and _is_resolvent(draft, word):
        draft.acts.append(Resolve(word.piece))
    elif letter == "E" or (letter in "CBU" and _REDUCES.search(lead)):
        _reduce(draft, word)
    elif letter == "B" and (_REQUIRES.search(lead) or draft.precedes(word, " must", " to be")):
        # It says what the clause asks for.
        draft.offers = draft.hedged = True
    elif letter == "U" and draft.follows(word, "of ", "because ", "and "):
        givens.mention(draft, word)
    elif letter in "NC" and draft.verb is None and givens.is_source(draft.shape, word.start):
        _cite_source(draft, word)
    else:
        _refer(draft, word)


def literal(draft: Draft, word: Word) -> None:
    if draft.follows(word, "resolve ", "resolving ") and draft.precedes(word, " with "):
        _refer(draft, word)
        return
    if _is_resolvent(draft, word) and _ENDS.match(draft.shape, word.end):
        draft.acts.append(Resolve(word.piece))
    elif (
        draft.has_subject
        and _REDUCES.search(draft.lead(word))
        and not draft.precedes(word, " is", " =")
    ):
        _reduce(draft, word)
    givens.mention(draft, word)


def _is_resolvent(draft: Draft, word: Word) -> bool:
    if "resolves" in draft.names:
        return bool(_YIELDS.search(draft.lead(word)))
    return draft.follows(word, "result: ")


def _reduce(draft: Draft, word: Word) -> None:
    draft.has_subject, draft.verdict = True, None
    if not draft.hedged and draft.plural is not True:
        draft.acts.append(Reduce(word.piece))
    if draft.pieces[word.piece].literals:
        draft.how = How.DERIVED


def _cite_source(draft: Draft, word: Word) -> None:
    """The clause comes after the value that is drawn from it: "x1 must be true (from C2)"."""
    source = Refer(_read_list(draft, word))
    last = draft.acts[-1] if draft.acts else None
    if isinstance(last, Give) and last.how in (How.FORCED, How.DERIVED):
        draft.acts[-1:] = [source, last, ELSEWHERE]


def _refer(draft: Draft, word: Word) -> None:
    refer = Refer(_read_list(draft, word))
    if draft.text(word) == "I" and not refer.has_literals:
        draft.acts.append(refer)
        return
    if draft.recalls and draft.follows(word, "A and "):
        # "Derived from x1 = true and C6" only says where a value came from.
        refer = ELSEWHERE
    if draft.verb is None and draft.verdict is not None:
        # "It is satisfied, as C3 showed" goes on about the clause before.
        refer = ELSEWHERE if draft.follows(word, "as ", "like ", "by ") else refer
        draft.conclude()
        draft.link = Link.BESIDE
    draft.acts.append(refer)
    if draft.verb == "occurs":
        draft.acts.append(Occur(draft.variable))
    draft.verb, draft.has_subject, draft.plural, draft.drawn_at = None, True, None, None


def _read_list(draft: Draft, first: Word) -> tuple[Reference, ...]:
    """The clauses that are named together: "C1 (x1 ∨ x2), C4 and C7-C9"."""
    shape, pieces = draft.shape, draft.pieces
    references: list[Reference] = []
    at, index = first.start, first.piece
    while found := _ONE.match(shape, at):
        may_begin_anew = draft.verb or shape.endswith(", and ", 0, at)
        if references and may_begin_anew and _PREDICATE.match(shape, found.end()):
            break
        if references and may_begin_anew and _PLURAL_PREDICATE.match(shape, found.end()):
            # "It satisfies C1, C2 and C3 are left": where one list ends is not known.
            return ()
        numbers, is_item = pieces[index].numbers, found["number"] == "I"
        draft.read_to = found.end()
        is_whole = not draft.asks and not shape.startswith(" (from", found.end())
        if len(references) + len(numbers) > _MAX_LISTED:
            return ()
        is_after_written = not references or references[-1].written is not None
        if found["alone"]:
            is_whole = is_whole and found[0] in "CBU" and bool(_QUOTES.search(draft.lead(first)))
            references.append(Reference(None, index, is_whole))
        elif found["clause"] and len(numbers) == 1 and is_after_written:
            is_whole = is_whole and found["clause"] in "CB"
            references.append(Reference(index, index + 1, is_whole, is_item))
        else:
            references += [Reference(index, None, False, is_item, n) for n in range(len(numbers))]
        index += sum(map(str.isupper, found[0]))
        is_closed = shape.endswith(" and ", 0, at) and len(references) > 1
        if not (joint := _AND.match(shape, found.end())) or (is_closed and "," in joint[0]):
            break
        at = joint.end()
    return tuple(references)


def this(draft: Draft, word: Word) -> None:
    if draft.verb is None or draft.text(word).endswith("clause"):
        draft.plural = draft.plural if draft.has_subject else False
        draft.verb, draft.has_subject = None, True


def these(draft: Draft, word: Word) -> None:
    draft.verb, draft.has_subject, draft.plural = None, True, True


def other(draft: Draft, word: Word) -> None:
    """Clauses that are described, and not named."""
    is_pronoun = draft.has_subject and draft.text(word) in ("all", "both", "they")
    if is_pronoun or draft.precedes(word, " N", ": N", " like", " C"):
        return
    if draft.verb:
        draft.verb = draft.verdict = None
    draft.conclude()
    draft.acts.append(ELSEWHERE)


def occurs(draft: Draft, word: Word) -> None:
    draft.conclude()
    draft.verb = None if draft.hedged else "occurs"


READERS = {
    **dict.fromkeys("NICBEU", clause),
    "L": literal,
    "this": this,
    "these": these,
    "other": other,
    "occurs": occurs,
}
