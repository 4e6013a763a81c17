"""Read a sentence word by word. Whatever is not understood becomes a doubt."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from satdyn.tasks.sat.steps.parsing import givens, judgements, references, signals
from satdyn.tasks.sat.steps.parsing.acts import Give, How, Mention, Parsed, Refer, Signal
from satdyn.tasks.sat.steps.parsing.draft import ELSEWHERE, Draft
from satdyn.tasks.sat.steps.parsing.words import Word, shape_of
from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.tasks.sat.text.pieces import Piece, Sentence, Template
from satdyn.traces.memo import remembered

# In characters of a shape: as long as "now look at variable L:".
_HEADING = 24
# A heading, or a clause under a name of the trace's own: "b: ...".
_NEW_TOPIC = Lazy(r"#|(?:- )?(?:\(?[a-z]\d*[.:)]|\d+[a-z]?:)")
# "If x1 is true:" holds for the lines below it.
_OPENS_CASE = Lazy(r"[^AM]*+(?:A(?:,? and |, | \()?)++\)?(?:[:.]|,? then:|,? we \w+:)\Z")

_READERS: dict[str, Callable[[Draft, Word], None]] = {
    **references.READERS,
    **givens.READERS,
    **judgements.READERS,
    **signals.READERS,
}


class _Reading(NamedTuple):
    """A template's acts, and what in a sentence may change them."""

    parsed: Parsed
    # The first of each two assignments in a row, which were taken to be of one variable.
    pairs: tuple[int, ...] = ()
    # Values that are only supposed, should two of them be opposite, and how it then reads.
    given: tuple[Give, ...] = ()
    if_two_way: Parsed = Parsed()


def parse(sentence: Sentence) -> Parsed:
    parsed, pairs, given, if_two_way = _read_blank(sentence.template)
    pieces = sentence.pieces
    if pairs and (apart := [at for at in pairs if _are_apart(pieces[at], pieces[at + 1])]):
        parsed, _, given, if_two_way = _read_apart(sentence.template, frozenset(apart))
    if given:
        literals = {literal for give in given for literal in give.literals(pieces)}
        if len(set(map(abs, literals))) < len(literals):
            return if_two_way
    return parsed


def _are_apart(first: Piece, second: Piece) -> bool:
    return abs(first.literals[0]) != abs(second.literals[0])


def _read(template: Template, apart: frozenset[int] = frozenset()) -> _Reading:
    if not (shape := shape_of(template)):
        return _NOTHING
    draft = Draft(shape, template.pieces, apart)
    if _NEW_TOPIC.match(shape):
        draft.acts.append(ELSEWHERE)
    for word in draft.words:
        if word.start >= draft.read_to and word.name in _READERS:
            _READERS[word.name](draft, word)
    draft.conclude()
    parsed = _finish(draft, supposes=draft.supposes and not _opens_case(draft))
    pairs = givens.pairs_of(draft) if "negate" in draft.names else ()
    if parsed.supposes or draft.how is How.CHOSEN or draft.count(draft.given) < 2:
        return _Reading(parsed, pairs)
    return _Reading(parsed, pairs, tuple(draft.given), _finish(draft, supposes=True))


_NOTHING = _Reading(Parsed())
_read_blank = remembered(_read)
_read_apart = lru_cache(maxsize=1 << 12)(_read)


def _finish(draft: Draft, supposes: bool) -> Parsed:
    acts = (*draft.acts, *draft.last_acts)
    is_about_formula = draft.has_subject or any(p.literals for p in draft.pieces)
    return Parsed(
        acts,
        supposes,
        wonders=supposes and (draft.asks or " would " in draft.shape),
        lists=bool(draft.given) and not supposes and not draft.has_subject,
        quotes=draft.has_subject and all(type(act) is Refer for act in acts),
        offers=draft.offers and draft.shape[-1] == ":",
        followed=_is_followed(draft) if is_about_formula or not draft.understood else None,
    )


def _opens_case(draft: Draft) -> bool:
    # "C2 is satisfied if x1 is true." opens none.
    is_bare = draft.shape[-1] == ":" or not (draft.has_subject or draft.hedged or draft.offers)
    return is_bare and bool(_OPENS_CASE.match(draft.shape))


def _is_followed(draft: Draft) -> bool:
    """Only to name a variable or a clause in many other words is not to have read them."""
    if not draft.understood:
        return False
    if len(draft.shape) <= _HEADING or draft.offers:
        return True
    return any(
        act.has_literals if isinstance(act, Refer) else not isinstance(act, Mention | Signal)
        for act in draft.acts
    )
