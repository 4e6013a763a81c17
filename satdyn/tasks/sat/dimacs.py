"""Reading and writing formulas. python-sat's own reader misreads SATLIB's files."""

import json
import re
from pathlib import Path
from typing import Any

from satdyn.errors import UserError
from satdyn.tasks.sat.formula import Clause, Formula

# Far past what fits in any model's context.
MAX_VARIABLES = 20_000
MAX_CLAUSES = 100_000
MAX_CHARS = 10_000_000

_HEADER = re.compile(r"^[ \t]*p[ \t]+cnf\b(.*)", re.IGNORECASE | re.MULTILINE)
_COUNTS = re.compile(r"\s+([0-9]{1,18})\s+([0-9]{1,18})\s*")


def write_dimacs(formula: Formula) -> str:
    lines = [" ".join(map(str, (*clause, 0))) for clause in formula.clauses]
    return "\n".join([f"p cnf {formula.n_vars} {len(formula.clauses)}", *lines, ""])


def read_dimacs_file(path: Path) -> Formula:
    # Only comments may hold anything but ASCII, so their encoding does not matter.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return read_formula(file.read(MAX_CHARS + 1))


def read_formula(value: Any) -> Formula:
    """DIMACS text, a list of clauses, or such a list as JSON text."""
    if not isinstance(value, str):
        return _from_lists(value)
    if len(value) > MAX_CHARS:
        raise UserError(f"the formula is too large: the limit is {MAX_CHARS:,} characters.")
    if not value.lstrip().startswith("["):
        return _from_dimacs(value)
    try:
        return _from_lists(json.loads(value))
    except (ValueError, RecursionError):
        raise UserError("the formula starts with [ but is not a JSON list of clauses.") from None


def _from_lists(value: Any) -> Formula:
    if not isinstance(value, list) or not all(
        isinstance(clause, list) and all(type(literal) is int and literal for literal in clause)
        for clause in value
    ):
        raise UserError(
            "the formula is neither DIMACS text nor a list of clauses, each a list of non-zero "
            "integers such as [[1, -2], [2, 3]]."
        )
    return _checked(list(map(tuple, value)), None)


def _from_dimacs(text: str) -> Formula:
    header = _HEADER.search(text)
    if header is None:
        clauses, rest = _read_clauses(text, 1)
        if rest or not clauses:
            raise UserError("the formula has no `p cnf` header, and no clauses that end in 0.")
        return _checked(clauses, None)
    counts = _COUNTS.fullmatch(header[1])
    if counts is None:
        raise UserError(f"the header `{header[0].strip()[:60]}` is not `p cnf VARIABLES CLAUSES`.")
    n_vars, n_clauses = int(counts[1]), int(counts[2])
    _check_size(n_vars, n_clauses)
    clauses, rest = _read_clauses(text[header.end() :], text.count("\n", 0, header.start()) + 1)
    if rest:
        clauses.append(rest)
    if len(clauses) != n_clauses:
        raise UserError(
            f"the header declares {n_clauses} clauses, but there are {len(clauses)}. "
            "Each clause ends in 0."
        )
    return _checked(clauses, n_vars)


def _read_clauses(text: str, first_line: int) -> tuple[list[Clause], Clause]:
    """The clauses that end in 0, and the literals after the last of them."""
    clauses: list[Clause] = []
    current: list[int] = []
    for number, line in enumerate(text.split("\n"), first_line):
        words = line.split()
        if not words or words[0][0] in "cC":
            continue
        # SATLIB's trailer: the 0 after it would read as an empty clause.
        if words[0] == "%":
            break
        try:
            for literal in map(int, words):
                if literal:
                    current.append(literal)
                else:
                    clauses.append(tuple(current))
                    current = []
        except ValueError:
            raise UserError(
                f"line {number} of the formula, {line.strip()[:60]!r}, is not integers with "
                "spaces between them. Comments start with c."
            ) from None
    return clauses, tuple(current)


def _checked(clauses: list[Clause], declared: int | None) -> Formula:
    largest = max((abs(literal) for clause in clauses for literal in clause), default=0)
    if declared is not None and largest > declared:
        raise UserError(
            f"the header declares {declared} variables, but the clauses use variable {largest}."
        )
    _check_size(largest, len(clauses))
    return Formula(declared or largest, tuple(clauses))


def _check_size(n_vars: int, n_clauses: int) -> None:
    if n_vars > MAX_VARIABLES or n_clauses > MAX_CLAUSES:
        raise UserError(
            f"the formula is too large: {n_vars:,} variables and {n_clauses:,} clauses, where the "
            f"limits are {MAX_VARIABLES:,} and {MAX_CLAUSES:,}."
        )
