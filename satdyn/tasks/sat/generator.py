"""Random formulas of a given shape and label, by rejection."""

from collections.abc import Iterator
from itertools import product
from math import comb
from random import Random
from typing import NamedTuple, Self

from pydantic import Field, model_validator

from satdyn.hashing import digest
from satdyn.settings import Frozen
from satdyn.tasks.sat.formula import SAT, UNSAT, Clause, Formula
from satdyn.tasks.sat.solver import solve

# A sequence ends when this many clauses have been drawn without a new formula. At level 1 that
# is 100,000 draws from 3,960 formulas, so one is missed with a probability of 1e-11.
_PATIENCE = 500_000


class Shape(Frozen):
    """A level: its variables, and its clauses of two and of three literals."""

    variables: int = Field(ge=2, le=200)
    binary: int = Field(ge=0, le=2_000)
    ternary: int = Field(ge=0, le=2_000)

    @model_validator(mode="after")
    def _possible(self) -> Self:
        if self.binary > 4 * comb(self.variables, 2) or self.ternary > 8 * comb(self.variables, 3):
            raise ValueError(f"{self.variables} variables do not give so many different clauses")
        if 2 * self.binary + 3 * self.ternary < self.variables:
            raise ValueError(f"so few clauses cannot hold all {self.variables} variables")
        return self

    def __str__(self) -> str:
        return f"{self.variables}/{self.binary}/{self.ternary}"


class Drawn(NamedTuple):
    formula: Formula
    group: str


def uniform(shape: Shape, seed: int, label: str) -> Iterator[Drawn]:
    """Different formulas with one label, until no more turn up."""
    for formula in _draws(shape, label, Random(digest("uniform", seed, str(shape), label))):
        yield Drawn(formula, formula.fingerprint())


def twin(shape: Shape, seed: int, label: str) -> Iterator[Drawn]:
    """One side of SAT/UNSAT pairs in which every literal occurs equally often."""
    rng = Random(digest("twin", seed, str(shape)))
    used: set[frozenset[Clause]] = set()
    for unsatisfiable in _draws(shape, UNSAT, rng):
        for other in _swaps(unsatisfiable, rng):
            clauses = frozenset(other.clauses)
            if len(clauses) == len(other.clauses) and clauses not in used and solve(other) == SAT:
                used.add(clauses)
                yield Drawn(other if label == SAT else unsatisfiable, unsatisfiable.fingerprint())
                break


def _draws(shape: Shape, label: str, rng: Random) -> Iterator[Formula]:
    seen: set[str] = set()
    wasted = 0
    while wasted < _PATIENCE:
        formula = _draw(shape, rng)
        wasted += len(formula.clauses)
        key = str(sorted(formula.clauses))
        if key in seen:
            continue
        seen.add(key)
        if len(formula.variables) == shape.variables and solve(formula) == label:
            wasted = 0
            yield formula


def _draw(shape: Shape, rng: Random) -> Formula:
    """Only `random()` is used: Python keeps its sequence fixed, but not that of `sample`."""
    clauses: dict[Clause, None] = {}
    for width, total in ((2, shape.binary), (3, shape.binary + shape.ternary)):
        while len(clauses) < total:
            variables: set[int] = set()
            while len(variables) < width:
                variables.add(1 + int(rng.random() * shape.variables))
            clauses[tuple([v if rng.random() < 0.5 else -v for v in sorted(variables)])] = None
    return Formula(shape.variables, tuple(sorted(clauses, key=lambda _: rng.random())))


def _swaps(formula: Formula, rng: Random) -> Iterator[Formula]:
    """In random order, each way to swap the signs of two opposite occurrences of a variable."""

    def holding(literal: int) -> list[int]:
        return [i for i, clause in enumerate(formula.clauses) if literal in clause]

    swaps = [
        (variable, pair)
        for variable in range(1, formula.n_vars + 1)
        for pair in product(holding(variable), holding(-variable))
    ]
    for variable, pair in sorted(swaps, key=lambda _: rng.random()):
        clauses = list(formula.clauses)
        for i in pair:
            clauses[i] = tuple(-x if abs(x) == variable else x for x in clauses[i])
        yield Formula(formula.n_vars, tuple(clauses))
