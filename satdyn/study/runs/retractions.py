"""What is left of each run once the retractions apply.

A retraction names runs, and ids within runs. So it rests on no clock, travels with the raw files in
a merge, and never reaches what a later run asks for again.
"""

from collections import defaultdict
from collections.abc import Container
from dataclasses import replace

from satdyn.study.raw import read_rollouts
from satdyn.study.records import (
    Failure,
    IngestedFile,
    Plan,
    Record,
    Retraction,
    Undo,
)
from satdyn.study.runs.logs import LASTING, Copy, Logs, Parent, RunLog, copies_in


def in_force(logs: Logs) -> list[Retraction]:
    """The earliest first."""
    undone = {undo.retraction for log in logs.values() for undo in log.of_kind(Undo)}
    found = {each.id: each for log in logs.values() for each in log.of_kind(Retraction)}
    return sorted((each for each in found.values() if each.id not in undone), key=lambda r: r.time)


def without_retracted(logs: Logs) -> Logs:
    if not (retractions := in_force(logs)):
        return logs
    left = dict(logs)
    for retraction in retractions:
        for run in logs.keys() & retraction.runs:
            lasting: list[Record] = [r for r in logs[run].records if isinstance(r, LASTING)]
            left[run] = replace(logs[run], rollouts=[], records=lasting)
        for run in logs.keys() & retraction.ids:
            left[run] = _without(left[run], set(retraction.ids[run]))
    lineage = _Lineage(logs, left)
    return {run: lineage.pruned(log) for run, log in left.items()}


def _without(log: RunLog, ids: Container[str]) -> RunLog:
    """A plan that is only partly named stays, and so is unfinished."""
    records: list[Record] = []
    for record in log.records:
        match record:
            case Plan() if all(key in ids for key in record.ids):
                pass
            case Failure() if record.id in ids:
                pass
            case IngestedFile():
                if rows := {key: row for key, row in record.rows.items() if key not in ids}:
                    records.append(record.model_copy(update={"rows": rows}))
            case _:
                records.append(record)
    return replace(log, rollouts=[c for c in log.rollouts if c.id not in ids], records=records)


class _Lineage:
    """A rerun or branch goes with its parent, unless a copy with the same text still counts."""

    def __init__(self, logs: Logs, left: Logs) -> None:
        places = {copy.place for copy in copies_in(left)}
        self._retracted = {copy.id for copy in copies_in(logs) if copy.place not in places}
        self._copies: dict[str, list[Copy]] = defaultdict(list)
        for copy in copies_in(left):
            if not copy.revised:
                self._copies[copy.id].append(copy)
        self._known: dict[Parent, bool] = {}

    def pruned(self, log: RunLog) -> RunLog:
        records: list[Record] = []
        void: set[str] = set()
        for record in log.records:
            if isinstance(record, Plan) and (record.reruns or record.branches):
                ids = self._still_planned(record)
                void |= set(record.ids) - set(ids)
                if ids:
                    records.append(record.model_copy(update={"ids": ids, "parents": []}))
            else:
                records.append(record)
        return replace(
            log,
            rollouts=[copy for copy in log.rollouts if not self._is_gone(copy.parent)],
            records=[r for r in records if not (isinstance(r, Failure) and r.id in void)],
        )

    def _still_planned(self, plan: Plan) -> list[str]:
        if plan.parents:
            pairs = zip(plan.ids, plan.parents, strict=True)
            return [key for key, parent in pairs if not self._is_gone(parent)]
        # Format 1 names no parents, so only the stored reruns tell.
        ids = [key for key in plan.ids if self._left(key) or not self._copies[key]]
        return ids if ids == plan.ids or any(map(self._left, ids)) else []

    def _left(self, key: str) -> list[Copy]:
        return [copy for copy in self._copies[key] if not self._is_gone(copy.parent)]

    def _is_gone(self, parent: Parent | None) -> bool:
        if parent is None:
            return False
        if parent not in self._known:
            # Set first, so that records that name each other in a circle end the search.
            self._known[parent] = False
            key, made_for = parent
            left = self._left(key)
            if key in self._retracted or left != self._copies[key]:
                counting = read_rollouts([min(left).place]) if left else []
                self._known[parent] = all(each.text_hash() != made_for for each in counting)
        return self._known[parent]
