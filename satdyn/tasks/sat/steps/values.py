"""The values in force, and how sure the checker is of each.

A trace seldom says which values it takes back. So a slip may rest only on values that are surely
in force, and any value that possibly is can excuse one.
"""

from collections.abc import Iterable, Sequence, Set


class Values:
    """Each value is the literal that it makes true."""

    def __init__(self) -> None:
        self.sure: set[int] = set()
        # Those that are sure, and those that may still be in force or may have been given.
        self.possible: set[int] = set()
        # The current branch by variable, in the order in which its values were given.
        self.trail: dict[int, int] = {}
        # The last value of each variable on any branch, and each change with its sentence.
        self.latest: dict[int, int] = {}
        self.changes: list[tuple[int, int]] = []

    def give(self, literal: int, index: int, keep: Set[int], is_final: bool) -> bool:
        """Whether it replaces a value of this branch. Later ones, but `keep`, are then in doubt."""
        variable = abs(literal)
        replaces = self.trail.get(variable) == -literal
        if replaces:
            self.take_back(variable, keep, is_final)
        if self.latest.get(variable) != literal:
            self.latest[variable] = literal
            self.changes.append((index, literal))
        self.trail[variable] = literal
        self.sure.add(literal)
        self.possible.add(literal)
        self.possible.discard(-literal)
        return replaces

    def replace(self, literals: Sequence[int], index: int) -> None:
        """Start afresh from a complete assignment."""
        self.changes += [(index, x) for x in literals if self.latest.get(abs(x)) != x]
        self.trail = dict(zip(map(abs, literals), literals, strict=True))
        self.latest = dict(self.trail)
        self.sure.clear()
        self.sure.update(literals)
        self.possible = set(literals)

    def take_back(
        self, variable: int, keep: Set[int] = frozenset(), is_final: bool = False
    ) -> None:
        """Doubt a variable's value and the later ones, which may rest on it. Final: end them."""
        kept = []
        while variable in self.trail:
            later, literal = self.trail.popitem()
            if literal in keep and later != variable:
                kept.append((later, literal))
            else:
                self.sure.discard(literal)
                if is_final:
                    self.possible.difference_update((literal, -literal))
        self.trail.update(reversed(kept))

    def take_back_all(self, keep: Set[int] = frozenset()) -> None:
        self.sure &= keep
        self.trail = {abs(x): x for x in self.trail.values() if x in keep}

    def forget(self, variables: Iterable[int]) -> None:
        """Any of these variables may have any value."""
        self.take_back_all()
        self.allow(variables)

    def drop(self, literals: Iterable[int]) -> None:
        """These are not in force, unless they have since been given for sure."""
        for literal in literals:
            if literal not in self.sure and -literal not in self.sure:
                self.trail.pop(abs(literal), None)
                self.possible.difference_update((literal, -literal))

    def doubt(self, literals: Sequence[int]) -> None:
        self.sure.difference_update(literals)
        self.allow(literals)

    def allow(self, literals: Iterable[int]) -> None:
        """Either value is possible for these variables, unless one is sure."""
        for literal in literals:
            if literal not in self.sure and -literal not in self.sure:
                self.possible.update((literal, -literal))
