"""What a later ingest says anew of stored rows. Their ids and their text never change."""

import time
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from typing import Any

from satdyn.study.index import Index
from satdyn.study.ingest.linking import UNNAMED, Header
from satdyn.study.records import Rollout
from satdyn.tasks.contract import Problem

# The fields of a record that a row may give or correct. One that it leaves out stays as it is.
_REVISED = (
    *("finish_reason", "n_tokens", "n_prompt_tokens", "n_reasoning_tokens", "line_scores"),
    *("given_claim", "given_correct", "logged_sampling"),
)
_CLEARED_BY = {"given_claim": "claim", "given_correct": "correct"}


class Revisions:
    """Gathers the changes of a whole command, so that two copies of a file do not take turns."""

    def __init__(self, switched_off: Container[str]) -> None:
        self._off = switched_off
        self._changes: dict[str, dict[str, Any]] = defaultdict(dict)

    def __bool__(self) -> bool:
        return bool(self._changes)

    def fill(self, row: Header, stored: Header) -> None:
        """Make a row the stored rollout that it is, keeping what it says anew."""
        row.id, row.task, row.sample = stored.id, stored.task, stored.sample
        row.text_hash, row.source_id = stored.text_hash, row.source_id or stored.source_id
        if row.name == UNNAMED:
            row.name = stored.name
        if not row.variant and "variant" not in self._off:
            row.variant = stored.variant

    def note(self, row: Header, stored: Header, body: Mapping[str, Any]) -> None:
        changes = self._changes[stored.id]
        changes |= {name: body[name] for name in _REVISED if body.get(name) is not None}
        changes |= {name: None for name, field in _CLEARED_BY.items() if field in self._off}
        if not stored.has_prompt:
            changes |= {name: body[name] for name in ("prompt", "messages") if body[name]}
        changes |= {"model": row.model, "variant": row.variant, "source_id": row.source_id}
        if not stored.is_rerun:
            self.note_problem(stored, row.problem)

    def note_problem(self, stored: Header, problem: Problem) -> None:
        if problem != stored.problem:
            self._changes[stored.id]["problem"] = stored.problem = problem

    def records(self, index: Index) -> Iterator[Rollout]:
        """A new record for each rollout that has changed. Reruns follow their root's problem."""
        for key in index.parents:
            root = key
            while root in index.parents:
                root = index.parents[root][0]
            if "problem" in self._changes.get(root, ()):
                self._changes[key]["problem"] = self._changes[root]["problem"]
        for key in self._changes.keys() & index.places.keys():
            stored = index.rollout(key)
            changes, problem_id = self._changes[key], stored.problem.problem_id
            if changes.get("problem", stored.problem).problem_id != problem_id:
                changes["first_problem_id"] = stored.first_problem_id or problem_id
            if any(getattr(stored, name) != value for name, value in changes.items()):
                # It must be the later record, whatever the clock of this machine says.
                stamp = {"revised": True, "time": max(time.time(), stored.time + 0.001)}
                yield stored.model_copy(update=changes | stamp)
