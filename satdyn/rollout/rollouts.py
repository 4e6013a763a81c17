"""Make the rollouts that a study lacks, storing each one as it ends."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import TYPE_CHECKING

from satdyn.backends.contract import Request
from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.rollout.branches.legs import Legs, Whole
from satdyn.rollout.drive import Job, Reply
from satdyn.rollout.plan import RolloutSpec
from satdyn.rollout.runner import Runner, Work
from satdyn.settings import Message
from satdyn.study import old_keys
from satdyn.study.records import Failure, Plan, Rollout, Setup
from satdyn.study.store import Writer
from satdyn.traces.thinking import default_markers, split_thinking

if TYPE_CHECKING:
    from satdyn.monitor.live import Monitor

log = logging.getLogger(__name__)

# Below this, markers and stripped white space could explain a gap between text and count.
_LEAST_SUMMARISED_TOKENS = 100


def roll_out(
    runner: Runner, setup: Setup, specs: Sequence[RolloutSpec], monitor: Monitor | None = None
) -> Rollouts:
    """Make this shard's missing rollouts or raise."""
    return runner.run(setup, lambda pinned: Rollouts(runner, pinned, specs, monitor))


class Rollouts(Work):
    """`planned` holds all shards' rollouts by id, and `missing` those that this one must make."""

    makes_traces = True
    # False for one round of a pilot, which is not the run that will be analysed.
    is_whole_run = True

    def __init__(
        self, runner: Runner, setup: Setup, specs: Sequence[RolloutSpec], monitor: Monitor | None
    ) -> None:
        self._index, self._shard = runner.index, runner.shard
        self.setup, self.monitor, self._first = setup, monitor, specs[0]
        self._branches = self._first.branch is not None
        self._reruns = self._first.parent_id is not None and not self._branches
        self.noun = "branches" if self._branches else "reruns" if self._reruns else "rollouts"
        self.continues = self._branches or (monitor is not None and monitor.insert is not None)
        made_by = digest(old_keys.identity(runner.store, setup), monitor and monitor.identity())
        self.planned = {spec.identity(made_by): spec for spec in specs}
        self.missing = {
            key: spec
            for key, spec in self.planned.items()
            if not self._has(key)
            and (runner.shard.of == 1 or runner.shard.holds(spec.request_seed()))
        }
        self.n_missing = len(self.missing)

    def announce(self) -> None:
        if self.monitor is not None:
            self.monitor.check(spec.problem for spec in self.missing.values())
        specs, shard = self.planned.values(), self._shard
        problems = len({spec.problem.problem_id for spec in specs})
        conditions = ", ".join(dict.fromkeys(spec.condition for spec in specs))
        share = f" in shard {shard.number}/{shard.of}" if shard.of > 1 else ""
        print(
            f"{self.setup.model.name} on {self._first.task.name}: {len(specs)} {self.noun} "
            f"planned ({problems} problems; {conditions}), {self.n_missing} missing{share}."
        )
        self._warn_of_other_names()

    def example(self) -> list[Message]:
        specs = self.missing.values() or [self._first]
        if not self._branches:
            return next(iter(specs)).messages(self.setup)
        # One with an insert and some kept text shows the most.
        prefixes = ((spec.branch.prefix, spec) for spec in specs if spec.branch)
        prefix, spec = max(prefixes, key=lambda each: (bool(each[0].insert), bool(each[0].cut)))
        before = prefix.reasoning if prefix.field == "response" else None
        kept = (f"{before}\n" if before else "") + getattr(prefix, prefix.field)[: prefix.cut]
        asked = spec.messages(self.setup) or [{"role": "user", "content": prefix.prompt or ""}]
        return [*asked, {"role": "assistant", "content": kept + prefix.insert}]

    def stored(self) -> list[str]:
        return [key for key in self.planned if key in self._index.places]

    def start(self, writer: Writer, made_with: dict[str, str]) -> None:
        super().start(writer, made_with)
        self._made_with = {"satdyn": version("satdyn"), **made_with}
        cells: dict[tuple[object, str], dict[str, RolloutSpec]] = defaultdict(dict)
        for key, spec in self.planned.items():
            level = spec.problem.size if spec.problem.level is None else spec.problem.level
            cells[level, spec.condition][key] = spec
        # Only now, so that a model that never loaded leaves no unfinished run behind.
        for specs in cells.values():
            plan = Plan(
                task=self._first.task.name,
                model=self.setup.model.name,
                setup=self.setup,
                ids=list(specs),
                monitored=self.monitor is not None,
                reruns=self._reruns,
                branches=self._branches,
                parents=[(s.parent_id, s.parent_hash) for s in specs.values() if s.parent_id],
            )
            writer.append(plan)

    def jobs(self) -> Iterator[Job]:
        return (self._job(key, spec) for key, spec in self.missing.items())

    def _job(self, key: str, spec: RolloutSpec) -> Job:
        setup, monitor, branch = self.setup, self.monitor, spec.branch
        request = Request(
            key,
            spec.messages(setup),
            setup.sampling,
            spec.request_seed(),
            live=monitor is not None,
            prefix=branch.prefix if branch else None,
        )
        legs = Legs(request, spec.problem, monitor, branch.inserts if branch else ())
        return Job(
            request,
            name=f"{key} (problem {spec.problem.problem_id}, {spec.condition}, "
            f"sample {spec.sample})",
            done=lambda reply: self._store(request, spec, legs.whole(reply)),
            failed=lambda cause: self.writer.append(Failure(id=key, cause=cause)),
            watcher=legs.new_watcher,
            follow=legs.follow,
        )

    def _store(self, request: Request, spec: RolloutSpec, whole: Whole) -> bool:
        finish = whole.reply.finish
        reply, summary = _without_summary(whole.reply)
        kept = {"n_kept_chars": len(finish.kept), "n_kept_tokens": finish.n_kept_tokens}
        rollout = Rollout(
            id=request.id,
            task=spec.task,
            problem=spec.problem,
            model=self.setup.model.name,
            setup=self.setup,
            condition=spec.condition,
            template=spec.template,
            sample=spec.sample,
            seed=spec.seed,
            parent_id=spec.parent_id,
            parent_hash=spec.parent_hash,
            watch=whole.watch,
            branch=spec.branch.place.model_copy(update=kept) if spec.branch else None,
            inserts=whole.inserts,
            messages=request.messages,
            prompt=finish.prompt,
            response=reply.response,
            reasoning=reply.reasoning,
            reasoning_summary=summary,
            finish_reason=finish.reason,
            n_tokens=finish.n_tokens,
            n_prompt_tokens=finish.n_prompt_tokens,
            n_reasoning_tokens=finish.n_reasoning_tokens,
            max_tokens=finish.max_tokens,
            answered_by=finish.answered_by,
            snapshot=finish.snapshot,
            made_with=self._made_with | finish.made_with,
        )
        self._keep(rollout)
        return True

    def _has(self, key: str) -> bool:
        return key in self._index.places

    def _keep(self, rollout: Rollout) -> None:
        self.writer.append(rollout)

    def _warn_of_other_names(self) -> None:
        """A model's name is in no identity, so the stored one stays."""
        one_per_problem = {self.planned[key].problem.problem_id: key for key in self.stored()}
        names = {self._index.rollout(key).model for key in one_per_problem.values()}
        name = self.setup.model.name
        if others := ", ".join(sorted(names - {name})):
            self._refuse_to_split_a_run(name)
            log.warning(
                f"Note: rollouts with these very settings are stored as {others}, and count for "
                f"{name}. If it has other weights, say so with model.revision=."
            )

    def _refuse_to_split_a_run(self, name: str) -> None:
        """Its short traces would stand under one name and its long ones under the other."""
        lacking = {key for key in self.planned if not self._has(key)}
        begun = {plan.model for plan in self._index.plans if not lacking.isdisjoint(plan.ids)}
        if begun and name not in begun:
            raise UserError(
                f"A run with these very settings is unfinished under the name {min(begun)}. To "
                f"finish it, give model.name={min(begun)}. If {name} has other weights, say so "
                "with model.revision=."
            )


def _without_summary(reply: Reply) -> tuple[Reply, str | None]:
    """Set apart thinking that is only a host's summary, so that it is not read as the trace."""
    finish = reply.finish
    n_tokens = finish.n_reasoning_tokens or 0
    if not (finish.summarised or n_tokens >= _LEAST_SUMMARISED_TOKENS):
        return reply, None
    thinking, answer = reply.reasoning, reply.response
    if thinking is None:
        parts = split_thinking(reply.response, None, False, default_markers())
        thinking, answer = parts.thinking, parts.answer
    # Every token is at least a byte, so shorter text than this cannot be the thinking itself.
    if thinking and (finish.summarised or len(thinking.encode()) < 0.9 * n_tokens):
        return Reply(answer, None, finish), thinking
    return reply, None
