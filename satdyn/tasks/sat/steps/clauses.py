"""A formula, indexed for the checks, and the words in which they describe it."""

from collections import defaultdict
from collections.abc import Iterable, Set
from functools import cached_property, lru_cache
from operator import neg

from satdyn.tasks.sat.formula import Clause, Formula
from satdyn.tasks.steps import Claim

_MAX_CLAIMS = 2_000


class Clauses:
    """Clauses are numbered from 1, as the prompts number them."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        self.by_number = dict(enumerate(formula.clauses, 1))
        self.widest = max(map(len, formula.clauses), default=0)
        self._descriptions: dict[Clause, str] = {}
        self._claims: dict[tuple[str, Clause, Clause], Claim] = {}

    @cached_property
    def variables(self) -> frozenset[int]:
        return self.formula.variables

    @cached_property
    def numbers(self) -> dict[frozenset[int], int]:
        """The first number of each clause, in whatever order its literals are written."""
        return {frozenset(clause): n for n, clause in reversed(self.by_number.items())}

    @cached_property
    def holding(self) -> dict[int, list[Clause]]:
        """The clauses that hold each literal."""
        holding = defaultdict(list)
        for clause in self.formula.clauses:
            for literal in clause:
                holding[literal].append(clause)
        return dict(holding)

    @cached_property
    def failed_at_random(self) -> float:
        """A random assignment fails a clause of k variables once in 2^k, and x ∨ ¬x never."""
        distinct = map(set, self.formula.clauses)
        return sum(0.5 ** len(c) for c in distinct if len(set(map(abs, c))) == len(c))

    def find(self, literals: Clause, likely: Clause | None) -> Clause | None:
        """The clause with just these literals. Of equal ones, the likely one."""
        key = frozenset(literals)
        if likely and key == frozenset(likely):
            return likely
        return self.by_number.get(self.numbers.get(key, 0))

    def containing(self, literals: Clause) -> list[Clause]:
        """The clauses of which these literals could be what is left."""
        found = self.holding.get(literals[0], [])
        for literal in literals[1:]:
            found = [clause for clause in found if literal in clause]
        return found

    def falsified(self, values: Set[int]) -> list[Clause]:
        return list(filter({-literal for literal in values}.issuperset, self.formula.clauses))

    def are_satisfied(self, values: Set[int]) -> bool:
        return not any(map(values.isdisjoint, self.formula.clauses))

    def propagate(self, values: Iterable[int]) -> set[int]:
        """The values and all that unit propagation adds. After a conflict it has both x and ¬x."""
        found = {*values, *(clause[0] for clause in self.formula.clauses if len(clause) == 1)}
        queue = list(found)
        for value in queue:
            for clause in self.holding.get(-value, ()):
                left = [literal for literal in clause if -literal not in found] or clause[:1]
                if len(left) == 1 and left[0] not in found:
                    found.add(left[0])
                    queue.append(left[0])
        return found

    def name(self, clause: Clause) -> str:
        """As in "C2", or the literals of a clause that the formula lacks."""
        number = self.numbers.get(frozenset(clause))
        return f"C{number}" if number else show(clause)

    def describe(self, clause: Clause) -> str:
        """As in "C2 is (x1 ∨ ¬x3)"."""
        if (text := self._descriptions.get(clause)) is None:
            number = self.numbers.get(frozenset(clause))
            if number is None:
                return f"the clause is {show(clause)}"
            text = self._descriptions[clause] = f"C{number} is {show(self.by_number[number])}"
        return text

    def explain(self, clause: Clause, values: Clause) -> str:
        """As in "C2 is (x1 ∨ ¬x3), and x1 is true here"."""
        return f"{self.describe(clause)}, and {here(*values)}" if values else self.describe(clause)

    def true_claim(self, kind: str, clause: Clause, values: Clause) -> Claim:
        """Traces of one formula make the same claims again and again, so they share them."""
        if (claim := self._claims.get(key := (kind, clause, values))) is None:
            if len(self._claims) > _MAX_CLAIMS:
                self._claims.clear()
            claim = self._claims[key] = Claim(kind, True, self.explain(clause, values))
        return claim


indexed = lru_cache(maxsize=1 << 6)(Clauses)


def negated(literals: Iterable[int]) -> Clause:
    return tuple(map(neg, literals))


def show(clause: Clause) -> str:
    return f"({' ∨ '.join(f'x{x}' if x > 0 else f'¬x{-x}' for x in clause)})"


@lru_cache(maxsize=1 << 14)
def here(*literals: int) -> str:
    """As in "x1 is true and x3 is false here"."""
    if not literals:
        return "nothing can satisfy it"
    *first, last = (f"x{abs(x)} is {'true' if x > 0 else 'false'}" for x in dict.fromkeys(literals))
    return f"{', '.join(first)} and {last} here" if first else f"{last} here"
