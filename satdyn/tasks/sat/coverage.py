"""Which of a formula's clauses a trace mentions, by number or by their literals."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain

from satdyn.tasks.sat.formula import Formula
from satdyn.tasks.sat.text.pieces import Kind
from satdyn.tasks.sat.text.reader import Reader

_NUMBER, _CLAUSE = Kind.CLAUSE_NUMBER, Kind.CLAUSE


def clause_coverage(formula: Formula, sentences: Sequence[str]) -> float | None:
    """The share of the formula's clauses that are mentioned; None if either side is empty.

    A clause is mentioned by its number, counted from 1 ("C3", "clauses 2, 5 and 7-9", "the third
    clause"), or by exactly its literals in any order ("x1 OR NOT x2", "¬x₂ ∨ x₁", "[1, -2]").
    """
    n_clauses = len(formula.clauses)
    if not n_clauses or not sentences:
        return None
    distinct = set(map(Reader(formula).read, sentences))
    written, numbered = set(), set()
    for piece in chain.from_iterable(sentence.pieces for sentence in distinct):
        if piece.kind is _CLAUSE and not piece.values:
            written.add(piece.literals)
        elif piece.kind is _NUMBER:
            numbered.add(piece.numbers)
    if not (written or numbered):
        return 0.0
    # A range marks its two ends, so that its length costs nothing.
    steps = [0] * (n_clauses + 1)
    for numbers in numbered:
        first, last = max(numbers.start, 1), min(numbers.stop - 1, n_clauses)
        if first <= last:
            steps[first - 1] += 1
            steps[last] -= 1
    is_written = map(set(map(frozenset, written)).__contains__, _as_sets(formula))
    return sum(map(any, zip(is_written, accumulate(steps), strict=False))) / n_clauses


@lru_cache(maxsize=1)
def _as_sets(formula: Formula) -> list[frozenset[int]]:
    return list(map(frozenset, formula.clauses))
