"""One rollout as the requests that make it: one, or under `on_flag=insert` up to four.

Only the whole is stored, so a kill between two legs leaves nothing half done.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from satdyn.backends.contract import Finish, Prefix, Request
from satdyn.hashing import seed_from
from satdyn.rollout.branches.joining import cut_after, join
from satdyn.rollout.drive import Reply
from satdyn.study.records import Inserted, Watch
from satdyn.tasks.contract import Problem

if TYPE_CHECKING:
    from satdyn.monitor.live import Monitor
    from satdyn.monitor.watcher import Stop, Watcher


class Whole(NamedTuple):
    reply: Reply
    inserts: list[Inserted]
    watch: Watch | None


class Legs:
    def __init__(
        self,
        request: Request,
        problem: Problem,
        monitor: Monitor | None,
        inserts: Sequence[Inserted] = (),
    ) -> None:
        """`inserts` are those in the request's prefix."""
        self._first = self._request = request
        self._problem, self._monitor, self._inserts = problem, monitor, inserts
        self._watcher: Watcher | None = None
        self._watch: Watch | None = None
        self._stop: Stop | None = None
        # Those of the legs that were stopped for an insert.
        self._finishes: list[Finish] = []

    def new_watcher(self) -> Watcher | None:
        """For each attempt at a leg."""
        if self._monitor is not None:
            self._watcher = self._monitor.watch(self._problem, self._stop)
        return self._watcher

    def follow(self, reply: Reply) -> Request | None:
        """The next leg, if the monitor has something to insert into this one."""
        if self._watcher is None:
            return None
        self._watch = self._watcher.result(reply.finish.reason)
        if (stop := self._watcher.stop) is None:
            return None
        so_far, self._inserts = self._join(reply)
        self._finishes.append(reply.finish)
        text = Prefix(so_far.response, 0, "", so_far.reasoning, prompt=self._finishes[0].prompt)
        # A watcher's offsets begin after the kept text.
        prefix = cut_after(text, stop.field, len(reply.finish.kept) + stop.end, stop.insert)
        first, leg = self._first, len(self._finishes)
        self._stop = stop._replace(insert=prefix.insert)
        self._request = replace(
            first, id=f"{first.id}-{leg}", seed=seed_from(first.seed, leg), prefix=prefix
        )
        return self._request

    def whole(self, last: Reply) -> Whole:
        """Its tokens are those of all legs, with any that were made past a flag and dropped."""
        reply, inserts = self._join(last)
        if self._finishes:
            finishes = [*self._finishes, last.finish]
            finish = replace(
                last.finish,
                n_tokens=_total(finishes, "n_tokens"),
                n_prompt_tokens=_total(finishes, "n_prompt_tokens"),
                max_tokens=finishes[0].max_tokens,
                prompt=finishes[0].prompt or reply.finish.prompt,
                answered_by=finishes[0].answered_by,
                snapshot=finishes[0].snapshot,
            )
            reply = replace(reply, finish=finish)
        return Whole(reply, inserts, self._watch)

    def _join(self, reply: Reply) -> tuple[Reply, list[Inserted]]:
        if (prefix := self._request.prefix) is None:
            return reply, []
        made = _total(self._finishes, "n_tokens") if self._finishes else None
        return join(prefix, self._inserts, reply, made)


def _total(finishes: Sequence[Finish], count: str) -> int | None:
    """None where a server left one uncounted. A leg whose budget was spent sent nothing."""
    counts = [getattr(finish, count) for finish in finishes if finish.max_tokens != 0]
    return None if None in counts else sum(counts)
