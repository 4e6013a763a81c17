"""Run the SAT step checker over a text, line by line."""

from satdyn.tasks.sat.steps.checker import SatChecker
from satdyn.traces.sentences import split_sentences

FORMULA = [[1, -2, 3], [-1, 2], [-2, -3, 4], [2, 3, -4], [-1, -4], [1, 4, 5], [-3, -5], [2, 4, -5]]


def check(trace, clauses=FORMULA):
    """The checker, and each sentence's step with the number of its non-empty line."""
    n_vars = max((abs(literal) for clause in clauses for literal in clause), default=0)
    checker = SatChecker({"n_vars": n_vars, "clauses": clauses})
    lines = enumerate(filter(str.strip, trace.split("\n")))
    return checker, [(at, checker.feed(one)) for at, line in lines for one in split_sentences(line)]


def slips_of(trace, clauses=FORMULA):
    steps = check(trace, clauses)[1]
    return [(line, claim) for line, step in steps for claim in step.claims if not claim.holds]
