"""The failed requests of ingested files, each counted once however often its file is read."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from itertools import count, takewhile
from typing import NamedTuple

from satdyn.hashing import digest
from satdyn.study.ingest.linking import Header, Slot
from satdyn.study.records import Failure


class Failed(NamedTuple):
    where: str
    cause: str
    model: str
    # A hash of what was asked, as `Header.request`.
    request: str
    slot: Slot


class Failures:
    def __init__(self, task: str, stored: Mapping[str, Failure], rollouts: Container[str]) -> None:
        self._task = task
        self._stored = dict(stored)
        self._rollouts = rollouts

    def settle(
        self,
        failed: Sequence[Failed],
        new: Sequence[Header],
        gone: Iterable[Header],
        run_keys: Sequence[str],
    ) -> list[Failure]:
        """The records that a file adds. `run_keys` are those of its run, its own first.

        A new row that answers a request which had failed takes that failure's id, and so ends it.
        `gone` are the run's stored rollouts that the file lacks. A failure replaces an empty one.
        """
        empty: dict[Slot, list[str]] = defaultdict(list)
        for header in gone:
            if header.is_empty and header.id in self._rollouts:
                empty[header.slot].append(header.id)
        known: dict[str, list[str]] = {}

        def stored_for(request: str) -> list[str]:
            if request not in known:
                runs = (self._ids(key, request) for key in dict.fromkeys(run_keys))
                known[request] = [key for ids in runs for key in takewhile(self._is_taken, ids)]
            return known[request]

        records: dict[str, Failure] = {}
        fresh: dict[str, Iterator[str]] = {}
        for each in failed:
            replaces = empty[each.slot].pop() if empty[each.slot] else None
            if ids := stored_for(each.request):
                key = next((key for key in ids if self._model(key) == each.model), ids[0])
                ids.remove(key)
                if not replaces and (key in self._rollouts or self._model(key) == each.model):
                    continue
            else:
                if each.request not in fresh:
                    fresh[each.request] = self._ids(run_keys[0], each.request)
                key = next(key for key in fresh[each.request] if not self._is_taken(key))
            records[key] = Failure(
                id=key, cause=each.cause, task=self._task, model=each.model, replaces=replaces
            )
        for row in new if self._stored else ():
            ids = stored_for(row.request)
            unanswered = (key for key in ids if key not in self._rollouts)
            if retried := next((key for key in unanswered if self._model(key) == row.model), None):
                ids.remove(retried)
                row.id = retried
        return list(records.values())

    def add(self, failures: Sequence[Failure]) -> None:
        self._stored |= {failure.id: failure for failure in failures}

    def _ids(self, run_key: str, request: str) -> Iterator[str]:
        return (digest("failed", self._task, run_key, request, n) for n in count())

    def _is_taken(self, key: str) -> bool:
        return key in self._stored or key in self._rollouts

    def _model(self, key: str) -> str | None:
        return self._stored[key].model if key in self._stored else None
