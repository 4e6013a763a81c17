"""Check what a trace says of each edge against the graph and the colours given so far."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from satdyn.tasks.steps import Answer, Cause, Checker, Claim, Failures, Step

# "Node 2 is blue" gives a colour, and "edge 1-2 is fine" or "edge 1-2 clashes" is a claim.
STEP = re.compile(
    r"\b(\d{1,3})(?: is | ?= ?)(red|green|blue)\b|\bedge (\d{1,3})-(\d{1,3}) (is fine|clashes)"
)
UNSURE = re.compile(r"\b(?:if|whether|would|maybe|not)\b|\?")


class EdgeChecker(Checker):
    kinds: ClassVar = {
        "misread": "names an edge that the graph lacks",
        "miseval": "is wrong about whether the ends of an edge have one colour",
    }
    causes: ClassVar = {
        "miseval": "called an edge fine that its answer gives one colour",
        "unchecked": "never checked that edge with those colours",
    }
    constraints = "edges"

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.edges = [(a, b) for a, b in data["edges"]]
        self.colours: dict[int, str] = {}
        # The sentence that wrongly called each edge fine.
        self.passed: dict[tuple[int, int], int] = {}
        self.index = -1
        self.last_slip: Claim | None = None

    def feed(self, sentence: str) -> Step:
        self.index += 1
        found = STEP.findall(sentence.lower())
        if not found or UNSURE.search(sentence.lower()):
            return Step(followed=False if re.search(r"\d", sentence) else None)
        claims = []
        for node, colour, a, b, said in found:
            if node:
                self.colours[int(node)] = colour
            elif claim := self._check(int(a), int(b), said == "is fine"):
                claims.append(claim)
                self.last_slip = self.last_slip if claim.holds else claim
        return Step(tuple(claims), followed=True)

    def _check(self, a: int, b: int, called_fine: bool) -> Claim | None:
        a, b = sorted((a, b))
        if (a, b) not in self.edges:
            return Claim("misread", False, f"the graph has no edge {a}-{b}")
        if a not in self.colours or b not in self.colours:
            return None
        is_fine = self.colours[a] != self.colours[b]
        self.passed.pop((a, b), None)
        if called_fine and not is_fine:
            self.passed[a, b] = self.index
        why = f"node {a} is {self.colours[a]} and node {b} is {self.colours[b]}"
        return Claim("miseval", is_fine == called_fine, why)

    def _clashes(self, colours: Mapping[int, object]) -> list[tuple[int, int]]:
        return [(a, b) for a, b in self.edges if a in colours and colours[a] == colours.get(b)]

    def cause(self, answer: Answer) -> Cause:
        clashes = self._clashes(dict(enumerate(answer.assignment or (), 1)))
        if not clashes:
            return super().cause(answer)
        why = "the answer gives both ends of {}-{} one colour".format(*clashes[0])
        index = self.passed.get(clashes[0])
        return Cause("unchecked" if index is None else "miseval", index, why)

    def failures(self, answer: Answer) -> Failures | None:
        if answer.assignment is None:
            return None
        n_failed = len(self._clashes(dict(enumerate(answer.assignment, 1))))
        return Failures(n_failed, len(self.edges) / 3, len(self.edges))

    def feedback(self) -> str | None:
        if self.last_slip:
            return f"Wait, I made a mistake: {self.last_slip.why}."
        for a, b in self._clashes(self.colours):
            return f"Wait, nodes {a} and {b} share an edge, and both are {self.colours[a]}."
        return None
