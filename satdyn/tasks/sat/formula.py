"""A formula in conjunctive normal form, with literals as DIMACS writes them."""

from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple

from satdyn.hashing import digest

SAT = "SAT"
UNSAT = "UNSAT"

Clause = tuple[int, ...]


class Formula(NamedTuple):
    n_vars: int
    clauses: tuple[Clause, ...]

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Formula":
        return cls(data["n_vars"], tuple(map(tuple, data["clauses"])))

    def to_data(self) -> dict[str, Any]:
        return {"n_vars": self.n_vars, "clauses": list(map(list, self.clauses))}

    @property
    def variables(self) -> set[int]:
        """Those that occur; a DIMACS header may declare more."""
        return set(map(abs, chain.from_iterable(self.clauses)))

    def fingerprint(self) -> str:
        """A hash that ignores the order of clauses and of literals."""
        return digest(sorted(map(sorted, self.clauses)))[:12]


def show_clause(number: int, clause: Clause) -> str:
    """A clause as the prompts write it: `C2: (x1 OR NOT x3)`."""
    literals = (f"x{literal}" if literal > 0 else f"NOT x{-literal}" for literal in clause)
    return f"C{number}: ({' OR '.join(literals) or 'FALSE'})"
