"""Read a sentence word by word. Whatever is not understood becomes a doubt."""

from collections.abc import Callable

from satdyn.tasks.sat.steps.parsing import givens, judgements, references, signals
from satdyn.tasks.sat.steps.parsing.acts import How, Mention, Parsed, Refer, Signal
from satdyn.tasks.sat.steps.parsing.draft import ELSEWHERE, Draft
from satdyn.tasks.sat.steps.parsing.words import Word, shape_of
from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.tasks.sat.text.pieces import cut
from satdyn.traces.memo import remembered

_NOTHING = Parsed()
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


@remembered
def parse(text: str) -> Parsed:
    """`text` is in the reader's spelling."""
    sentence = cut(text)
    if not (shape := shape_of(sentence)):
        return _NOTHING
    draft = Draft(shape, sentence.pieces)
    if _NEW_TOPIC.match(shape):
        draft.acts.append(ELSEWHERE)
    for word in draft.words:
        if word.start >= draft.read_to and word.name in _READERS:
            _READERS[word.name](draft, word)
    draft.conclude()
    return _finish(draft)


def _finish(draft: Draft) -> Parsed:
    acts, given = (*draft.acts, *draft.last_acts), set(draft.given)
    is_two_way = len(set(map(abs, given))) < len(given) and draft.how is not How.CHOSEN
    supposes = is_two_way or (draft.supposes and not _opens_case(draft))
    is_about_formula = draft.has_subject or any(p.literals for p in draft.pieces)
    return Parsed(
        acts,
        supposes,
        wonders=supposes and (draft.asks or " would " in draft.shape),
        lists=bool(given) and not supposes and not draft.has_subject,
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
        any(one.literals for one in act.references)
        if isinstance(act, Refer)
        else not isinstance(act, Mention | Signal)
        for act in draft.acts
    )
