"""Scripted models that read our SAT prompts. Their answers come from brute force."""

import re
from itertools import product


def prompt_of(body):
    return body["messages"][-1]["content"]


def clauses_of(prompt):
    return [
        [-int(n) if negated else int(n) for negated, n in re.findall(r"(NOT )?x(\d+)", clause)]
        for clause in re.findall(r"^C\d+: \((.*)\)$", prompt, re.MULTILINE)
    ]


def brute_force(clauses):
    """A satisfying assignment as signed integers, or None."""
    variables = sorted({abs(literal) for clause in clauses for literal in clause})
    for signs in product((1, -1), repeat=len(variables)):
        chosen = [sign * variable for sign, variable in zip(signs, variables, strict=True)]
        if all(set(clause) & set(chosen) for clause in clauses):
            return chosen
    return None


def claim_sat(assignment):
    values = ", ".join(f"x{abs(literal)} = {literal > 0}" for literal in assignment)
    return f"{values}\nFinal answer: SAT"


def perfect(body):
    solution = brute_force(clauses_of(prompt_of(body)))
    return "Final answer: UNSAT" if solution is None else claim_sat(solution)


def optimist(body):
    """Right on satisfiable formulas, and calls the others SAT too."""
    clauses = clauses_of(prompt_of(body))
    return claim_sat(brute_force(clauses) or sorted({abs(x) for clause in clauses for x in clause}))
