"""Can a graph's nodes be given three colours so that no edge joins two of the same?"""

import re
from collections.abc import Mapping
from itertools import combinations, count
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from pydantic import Field

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.tasks.contract import Decision, Family, Grade, Outcome, Problem, Selection
from satdyn_colouring.steps import EdgeChecker

YES, NO = "COLOURABLE", "UNCOLOURABLE"
COLOURS = ["red", "green", "blue"]
TASK = """Can the nodes 1 to {nodes} of this graph be coloured red, green or blue so that no edge \
joins two nodes of one colour?

Edges: {edges}

Work step by step. End with "Final answer:" and one word, COLOURABLE or UNCOLOURABLE. If it is \
colourable, list every node after that word, as number=colour."""
CASES = "Fix the colours of one triangle, then follow each remaining case to its end.\n\n" + TASK
VERDICT = re.compile(r"final answer\W{0,20}(un|not )?colou?rable\b(?! or)", re.IGNORECASE)
COLOURED = re.compile(r"\b(\d{1,3}) ?[=:] ?(red|green|blue)\b", re.IGNORECASE)


def colourable(nodes: int, edges: list[tuple[int, int]], chosen: tuple[int, ...] = ()) -> bool:
    """Whether the colours chosen for the first nodes extend to all of them."""
    if len(chosen) == nodes:
        return True
    free = {0, 1, 2} - {chosen[a - 1] for a, b in edges if b == len(chosen) + 1}
    return any(colourable(nodes, edges, (*chosen, colour)) for colour in free)


class Colouring(Family):
    edges_per_node: float = Field(default=1.8, ge=1.6, le=2)

    prompts: ClassVar = {"T0": TASK, "case_split": CASES}
    arms = ("case_split",)
    decision = Decision(YES, NO, "commitment", "exhaustion", margin_roles=("colouring", "other"))
    rules = Path(__file__).with_name("rules.yaml")
    checker = EdgeChecker

    def problems(self, selection: Selection) -> list[Problem]:
        levels, indices = selection.levels or (1,), range(selection.per_level or 20)
        if not set(levels) <= set(range(1, 9)):
            raise UserError("The levels of the task colouring are 1 to 8.")
        return [self._draw(level, selection.seed, index) for level in levels for index in indices]

    def _draw(self, level: int, seed: int, index: int) -> Problem:
        """Labels alternate, and both have the same size, so that size gives nothing away."""
        nodes, label = level + 6, (YES, NO)[index % 2]
        pairs = list(combinations(range(1, nodes + 1), 2))
        for attempt in count():
            random = Random(digest(seed, level, index, attempt))
            edges = sorted(random.sample(pairs, round(self.edges_per_node * nodes)))
            if colourable(nodes, edges) == (label == YES):
                break
        data = {"nodes": nodes, "edges": [list(edge) for edge in edges]}
        # The id is a hash of the graph, so one that is drawn twice counts once.
        return Problem(problem_id=digest(data), data=data, label=label, level=level)

    def variant(self, problem: Problem) -> dict[str, Any]:
        return {"edges_per_node": self.edges_per_node}

    def fields(self, problem: Problem, earlier_claim: str | None) -> Mapping[str, str]:
        edges = ", ".join(f"{a}-{b}" for a, b in problem.data["edges"])
        return {"edges": edges, "nodes": str(problem.data["nodes"])}

    def grade(self, problem: Problem, answer: str) -> Grade:
        verdicts = list(VERDICT.finditer(answer))
        if not verdicts:
            return Grade(Outcome.FORMAT, "no_verdict")
        if verdicts[-1][1]:
            return Grade(Outcome.CORRECT if problem.label == NO else Outcome.WRONG, "verdict", NO)
        listed = {(int(n), c.lower()) for n, c in COLOURED.findall(answer, verdicts[-1].end())}
        colours = dict(listed)
        if sorted(node for node, _ in listed) != list(range(1, problem.data["nodes"] + 1)):
            outcome = Outcome.WRONG if problem.label == NO else Outcome.FORMAT
            return Grade(outcome, "incomplete_colouring", YES, witness_ok=False)
        proper = all(colours[a] != colours[b] for a, b in problem.data["edges"])
        outcome = Outcome.CORRECT if proper else Outcome.WRONG
        assignment = [COLOURS.index(colour) for _, colour in sorted(listed)]
        return Grade(outcome, "colouring", YES, proper, {"assignment": assignment})
