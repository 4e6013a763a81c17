"""Read the sentences of one trace in turn, whatever their notation and markup.

The grader, clause coverage, the role rules and the step checker each run a `Reader` of their own
over a trace. The caches here are what they share: only the first of them does the work.
"""

from functools import cached_property, lru_cache

from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.text import cues
from satdyn.tasks.sat.text.clause_numbers import spell_clause_numbers
from satdyn.tasks.sat.text.disjunctions import spell_disjunctions
from satdyn.tasks.sat.text.letters import has_letter_names, spell_letters
from satdyn.tasks.sat.text.literals import spell_literals, spell_values
from satdyn.tasks.sat.text.numbers import Known, NumberSpeller, has_open_numbers
from satdyn.tasks.sat.text.pieces import Sentence, cut
from satdyn.tasks.sat.text.symbols import spell_symbols
from satdyn.traces.memo import remembered


class Reader:
    """Never looks ahead. All that it remembers is how the trace writes its variables."""

    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._named = self._bare = False

    def read(self, sentence: str) -> Sentence:
        """The next sentence, or line, as typed pieces."""
        read, named, unsettled = _read(sentence)
        if named:
            self._named = True
        if isinstance(read, str):
            read, self._bare = _settle(read, unsettled, self._known, self._named, self._bare)
        return read

    @cached_property
    def _known(self) -> Known:
        return _known(self._formula)


_known = lru_cache(maxsize=1 << 10)(Known.of)


@remembered
def _read(sentence: str) -> tuple[Sentence | str, bool, int]:
    """With whether it names a variable, and the cues that only the problem can settle.

    A sentence that has such cues is only spelled, as far as it can be.
    """
    text = spell_literals(spell_clause_numbers(spell_symbols(sentence)))
    found = cues.cues_of(text)
    if found & cues.SHORT_VALUE:
        text = spell_values(text)
    unsettled = found & cues.LIST
    if found & cues.NUMBER and has_open_numbers(text):
        unsettled |= cues.NUMBER
    # The letters t and f are mostly values, and "a" a word: these need a closer look.
    if found & cues.LETTER and not found & cues.NAME and has_letter_names(text):
        unsettled |= cues.LETTER
    return text if unsettled else _finish(text, found), bool(found & cues.NAME), unsettled


@lru_cache(maxsize=1 << 15)
def _settle(
    text: str, unsettled: int, known: Known, named: bool, bare: bool
) -> tuple[Sentence, bool]:
    """With whether the trace has by now written a variable as a bare number."""
    spelled = text
    if unsettled & cues.LETTER and not named:
        spelled = spell_letters(text, known.n_vars)
    numbers = NumberSpeller(known, named, bare)
    spelled = numbers.spell(spelled)
    found = cues.cues_of(spelled)
    if spelled != text:
        spelled = spell_literals(spelled)
        spelled = spell_values(spelled) if found & cues.SHORT_VALUE else spelled
    return _finish(spelled, found), numbers.bare


def _finish(text: str, found: int) -> Sentence:
    needed = found & (cues.OR | cues.SHORT_VALUE) or ") ∨" in text or "∨ (" in text
    return cut(spell_disjunctions(text) if needed else text)
