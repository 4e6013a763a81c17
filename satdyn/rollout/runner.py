"""Roll out what a study lacks, storing each rollout as it ends."""

from __future__ import annotations

import logging
import sys
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from satdyn.backends.choose import BackendSettings
from satdyn.backends.contract import Piece, Request
from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.rollout.budget import TokenBudget, cost_of
from satdyn.rollout.drive import Reply, drive
from satdyn.rollout.plan import RolloutSpec, Shard
from satdyn.rollout.progress import Progress
from satdyn.settings import Message, Model
from satdyn.study.index import Index
from satdyn.study.records import Failure, Pin, Plan, Rollout, Setup
from satdyn.study.store import Store, Writer

if TYPE_CHECKING:
    from satdyn.monitor.live import Monitor, Watcher

log = logging.getLogger(__name__)


def known_revision(index: Index, model: Model, backend: BackendSettings) -> Model:
    """The model as identities record it, as far as is known without asking a hub."""
    if Path(model.id).is_dir():
        # A folder cannot be pinned: other weights in it are another model.
        return _at(model, backend.revision(model))
    return _at(model, next((pin.revision for pin in _pins(index, model)), None))


def pinned(
    store: Store, index: Index, model: Model, backend: BackendSettings
) -> tuple[Model, Model]:
    """The model as identities record it, and the model to load. Pins it at its first use.

    The two differ where a server, which names no revision, was the first to run it.
    """
    if Path(model.id).is_dir():
        return known_revision(index, model, backend), model
    if not any(pin.revision for pin in _pins(index, model)):
        pin = Pin(model_id=model.id, asked=model.revision, revision=backend.revision(model))
        if pin.revision or not _pins(index, model):
            store.add([pin])
            index.pins.append(pin)
    revisions = [pin.revision for pin in _pins(index, model)]
    return _at(model, revisions[0]), _at(model, next(filter(None, revisions), None))


def _pins(index: Index, model: Model) -> list[Pin]:
    """Those made for this model, whether it is as the user asked for it or as it was recorded."""
    pins = [pin for pin in index.pins if pin.model_id == model.id]
    asked = [pin for pin in pins if pin.asked == model.revision]
    return asked or [pin for pin in pins if model.revision and pin.revision == model.revision]


def _at(model: Model, revision: str | None) -> Model:
    """A server names no revision, so there the user's word for it counts."""
    return model.model_copy(update={"revision": revision or model.revision})


@dataclass(frozen=True)
class Runner:
    store: Store
    backend: BackendSettings
    shard: Shard
    dry_run: bool

    def roll_out(
        self,
        index: Index,
        setup: Setup,
        wanted: Sequence[RolloutSpec],
        monitor: Monitor | None = None,
    ) -> list[str]:
        """Make this shard's missing rollouts or raise. Returns the ids of all shards' rollouts."""
        model = setup.model
        setup = setup.model_copy(update={"model": known_revision(index, model, self.backend)})
        planned = _identify(setup, wanted, monitor)
        missing = self._missing(index, planned)
        self._announce(setup, planned, missing)
        _warn_of_differences(index, model, planned)
        if self.dry_run or not missing:
            return list(planned)
        self.backend.check(model)
        recorded, to_load = pinned(self.store, index, model, self.backend)
        if recorded != setup.model:
            setup = setup.model_copy(update={"model": recorded})
            planned = _identify(setup, wanted, monitor)
            missing = self._missing(index, planned)
            if not missing:
                print(f"The study has them already, under the revision {recorded.revision}.")
                return list(planned)
        known = set(index.places).union(*(plan.ids for plan in index.plans))
        plan = Plan(
            task=wanted[0].task.name,
            model=model.name,
            setup=setup,
            ids=[key for key in planned if key not in known],
            monitored=monitor is not None,
            reruns=wanted[0].parent_id is not None,
        )
        with self.store.writer() as writer, Progress(len(missing), model.name) as progress:
            run = _Run(self.backend, to_load, plan, monitor, writer, progress)
            run.run(missing)
        run.raise_if_unfinished(len(missing))
        return list(planned)

    def _missing(self, index: Index, planned: dict[str, RolloutSpec]) -> dict[str, RolloutSpec]:
        return {
            key: item
            for key, item in planned.items()
            if key not in index.places and self.shard.holds(item.request_seed())
        }

    def _announce(
        self, setup: Setup, planned: dict[str, RolloutSpec], missing: dict[str, RolloutSpec]
    ) -> None:
        items = list(planned.values())
        problems = len({item.problem.problem_id for item in items})
        conditions = ", ".join(dict.fromkeys(item.condition for item in items))
        share = f" in shard {self.shard.number}/{self.shard.of}" if self.shard.of > 1 else ""
        print(
            f"{setup.model.name} on {items[0].task.name}: {len(planned)} rollouts planned "
            f"({problems} problems; {conditions}), {len(missing)} missing{share}."
        )
        if self.dry_run:
            messages = next(iter(missing.values()), items[0]).messages(setup)
            show_request(self.backend, setup.variant(), messages)
        sys.stdout.flush()


def show_request(
    backend: BackendSettings, variant: Mapping[str, object], messages: Sequence[Message]
) -> None:
    """What a dry run shows of one request."""
    settings = (f"{key}={value}" for key, value in variant.items() if value is not None)
    print(f"Backend {backend.name}; {', '.join(settings)}")
    for message in messages:
        print(f"\n--- {message['role']} ---\n{message['content']}\n")


def _identify(
    setup: Setup, wanted: Sequence[RolloutSpec], monitor: Monitor | None
) -> dict[str, RolloutSpec]:
    made_by = digest(setup.variant(), monitor and [monitor.key, monitor.on_flag])
    return {item.identity(made_by): item for item in wanted}


def _warn_of_differences(index: Index, model: Model, planned: dict[str, RolloutSpec]) -> None:
    """A model's name and a problem's answer are no part of an identity, so the stored ones stay."""
    one_each = {
        item.problem.problem_id: key for key, item in planned.items() if key in index.places
    }
    names, changed = set(), []
    for problem_id, key in one_each.items():
        stored = index.rollout(key)
        names.add(stored.model)
        if stored.problem.model_dump(mode="json") != planned[key].problem.model_dump(mode="json"):
            changed.append(problem_id)
    if others := sorted(names - {model.name}):
        log.warning(
            "Note: rollouts with these very settings are stored as %s, and count for %s. If it has "
            "other weights, say so with model.revision=.",
            ", ".join(others),
            model.name,
        )
    if changed:
        log.warning(
            "Note: %d problems (the first: %s) now have another answer or level than their stored "
            "rollouts, which are still graded by the old one. To use the new, start a new study.",
            len(changed),
            changed[0],
        )


class _Run:
    """One loaded model at work on one plan."""

    def __init__(
        self,
        settings: BackendSettings,
        model: Model,
        plan: Plan,
        monitor: Monitor | None,
        writer: Writer,
        progress: Progress,
    ) -> None:
        self.plan, self.monitor = plan, monitor
        self._backend = settings.open(model)
        self._writer, self._progress = writer, progress
        self._budget = TokenBudget(settings.max_total_tokens, plan.setup.sampling.max_tokens)
        self._made_with: dict[str, str] = {}
        self._stored = 0
        self._failures: Counter[str] = Counter()

    def run(self, missing: dict[str, RolloutSpec]) -> None:
        jobs = (_Job(self, key, item) for key, item in missing.items())
        drive(self._backend, self._budget.admit(jobs), self._started)

    def _started(self) -> None:
        # Only now, so that a model that never loaded leaves no unfinished run behind.
        if self.plan.ids:
            self._writer.append(self.plan)
        self._made_with = {"satdyn": version("satdyn"), **self._backend.made_with()}
        self._progress.begin()

    def keep(self, rollout: Rollout, cost: int) -> None:
        self._writer.append(rollout.model_copy(update={"made_with": self._made_with}))
        self._stored += 1
        self._progress.advance(rollout.n_tokens or 0)
        self._budget.settle(cost)

    def fail(self, key: str, item: RolloutSpec, cause: str) -> None:
        self._writer.append(Failure(id=key, cause=cause))
        self._failures[cause] += 1
        self._progress.advance(failed=True)
        self._budget.settle(0)
        if self._failures.total() <= 10:
            self._progress.say(
                f"Failed: {key} (problem {item.problem.problem_id}, {item.condition}, "
                f"sample {item.sample}): {cause}"
            )

    def raise_if_unfinished(self, total: int) -> None:
        if self._stored == total:
            return
        causes = [f"  {count} failed: {cause}" for cause, count in self._failures.most_common(5)]
        if unsent := total - self._stored - self._failures.total():
            causes.append(f"  {unsent} not sent: the run reached backend.max_total_tokens")
        raise UserError(
            "\n".join(
                [
                    f"{total - self._stored} of {total} rollouts are still missing, and none of "
                    "them was graded. The same command asks for them again.",
                    *causes,
                ]
            )
        )


class _Job:
    def __init__(self, run: _Run, key: str, item: RolloutSpec) -> None:
        self._run, self._item = run, item
        self._watcher: Watcher | None = None
        setup = run.plan.setup
        live = run.monitor is not None
        self.request = Request(key, item.messages(setup), setup.sampling, item.request_seed(), live)

    def watcher(self) -> Callable[[Piece], bool] | None:
        if self._run.monitor is not None:
            self._watcher = self._run.monitor.watch(self._item.problem)
        return self._watcher

    def failed(self, cause: str) -> None:
        self._run.fail(self.request.id, self._item, cause)

    def done(self, reply: Reply) -> None:
        item, plan, finish = self._item, self._run.plan, reply.finish
        rollout = Rollout(
            id=self.request.id,
            task=item.task,
            problem=item.problem,
            model=plan.model,
            setup=plan.setup,
            condition=item.condition,
            template=item.template,
            sample=item.sample,
            seed=item.seed,
            parent_id=item.parent_id,
            parent_hash=item.parent_hash,
            watch=self._watcher.result(finish.reason) if self._watcher else None,
            messages=self.request.messages,
            prompt=finish.prompt,
            response=reply.response,
            reasoning=reply.reasoning,
            finish_reason=finish.reason,
            n_tokens=finish.n_tokens,
            n_prompt_tokens=finish.n_prompt_tokens,
            n_reasoning_tokens=finish.n_reasoning_tokens,
            max_tokens=finish.max_tokens,
        )
        self._run.keep(rollout, cost_of(self.request, reply))
