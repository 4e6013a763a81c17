"""Read the sentences of one trace in turn, whatever their notation and markup.

The grader, clause coverage, the role rules and the step checker each run a `Reader` of their own
over a trace. The caches here are what they share: only the first of them does the work.
"""

from functools import cached_property, lru_cache

from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.text.clause_numbers import spell_clause_numbers
from satdyn.tasks.sat.text.disjunctions import spell_disjunctions
from satdyn.tasks.sat.text.literals import spell_literals
from satdyn.tasks.sat.text.names import Known, Namer, has_open_names
from satdyn.tasks.sat.text.patterns import Lazy
from satdyn.tasks.sat.text.pieces import Sentence, cut
from satdyn.tasks.sat.text.symbols import spell_symbols

# About the different sentences of one batch of traces, which is analysed step by step.
_CACHED = 1 << 15
_NAME = Lazy(r"x[1-9]")


class Reader:
    """Never looks ahead. All that it remembers is how the trace writes its variables."""

    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._named = self._bare = False

    def read(self, sentence: str) -> Sentence:
        """The next sentence, or line, as typed pieces."""
        return _cut(self.spell(sentence))

    def spell(self, sentence: str) -> str:
        """The `text` that `read` would give, for a caller that needs no pieces."""
        text, named, is_open = _spell(sentence)
        if named:
            self._named = True
        if is_open:
            text, self._bare = _spell_names(text, self._known, self._named, self._bare)
        return text

    @cached_property
    def _known(self) -> Known:
        return _known(self._formula)


_cut = lru_cache(maxsize=_CACHED)(cut)
_known = lru_cache(maxsize=1 << 10)(Known.of)


@lru_cache(maxsize=_CACHED)
def _spell(sentence: str) -> tuple[str, bool, bool]:
    """The spelling, whether it names a variable, and whether `_spell_names` must finish it."""
    text = spell_literals(spell_clause_numbers(spell_symbols(sentence)))
    is_open = has_open_names(text)
    return text if is_open else spell_disjunctions(text), bool(_NAME.search(text)), is_open


@lru_cache(maxsize=_CACHED)
def _spell_names(text: str, known: Known, named: bool, bare: bool) -> tuple[str, bool]:
    namer = Namer(known, named, bare)
    spelled = namer.spell(text)
    return spell_disjunctions(text if spelled == text else spell_literals(spelled)), namer.bare
