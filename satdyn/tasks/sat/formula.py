"""A formula in conjunctive normal form, with literals as DIMACS writes them."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from satdyn.hashing import digest

SAT = "SAT"
UNSAT = "UNSAT"

Clause = tuple[int, ...]

# The clauses that were converted last, before and after.
_last: tuple[list[list[int]], tuple[Clause, ...]] = [], ()


class Formula(NamedTuple):
    n_vars: int
    clauses: tuple[Clause, ...]

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Formula":
        """A problem's samples come in a row, and comparing is faster than converting."""
        global _last
        lists, clauses = _last
        if data["clauses"] != lists:
            clauses = tuple(map(tuple, data["clauses"]))
            _last = list(map(list, clauses)), clauses
        return cls(data["n_vars"], clauses)

    def to_data(self) -> dict[str, Any]:
        return {"n_vars": self.n_vars, "clauses": list(map(list, self.clauses))}

    @property
    def variables(self) -> frozenset[int]:
        """Those that occur; a DIMACS header may declare more."""
        return _variables(self.clauses)

    def fingerprint(self) -> str:
        """A hash that ignores the order of clauses and of literals."""
        return digest(sorted(map(sorted, self.clauses)))[:12]


@lru_cache(maxsize=1)
def _variables(clauses: tuple[Clause, ...]) -> frozenset[int]:
    return frozenset(map(abs, chain.from_iterable(clauses)))


def show_clause(number: int, clause: Clause) -> str:
    """A clause as the prompts write it: `C2: (x1 OR NOT x3)`."""
    literals = (f"x{literal}" if literal > 0 else f"NOT x{-literal}" for literal in clause)
    return f"C{number}: ({' OR '.join(literals) or 'FALSE'})"
