"""Which rollouts a command asks for, each with its identity."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from satdyn.backends.contract import Prefix
from satdyn.errors import UserError
from satdyn.hashing import digest, seed_from
from satdyn.settings import Message
from satdyn.study.records import Branch, Inserted, Rollout, Setup, Task, task_of
from satdyn.tasks.contract import Family, Problem
from satdyn.tasks.templates import Template

# In one job.
MAX_ROLLOUTS = 5_000_000


class BranchSpec(NamedTuple):
    place: Branch
    # The parent's messages, what is kept of its reply, and the inserts that it had itself.
    messages: list[Message]
    prefix: Prefix
    inserts: list[Inserted]


@dataclass(frozen=True, slots=True)
class RolloutSpec:
    """A rollout that is asked for, under any model."""

    task: Task
    problem: Problem
    condition: str
    template: str | None
    prompt: str
    sample: int
    seed: int | None
    parent_id: str | None = None
    parent_hash: str | None = None
    branch: BranchSpec | None = None
    # Of a parent whose problem a later ingest renamed, which must change no seed or identity.
    first_problem_id: str | None = None

    def messages(self, setup: Setup) -> list[Message]:
        if self.branch is not None:
            return self.branch.messages
        return chat(setup.model.system_prompt, self.prompt)

    def request_seed(self) -> int:
        """The monitor is no part of it, so a monitored rollout retraces its unmonitored twin."""
        asked = (self.seed, self._problem_id(), self.condition, self.sample, self.parent_id)
        return seed_from(*asked, *self._branch_keys())

    def identity(self, made_by: str) -> str:
        """`made_by` is a hash of the model's settings and the monitor."""
        return digest(
            made_by,
            self.task.name,
            self.task.variant,
            self._problem_id(),
            self.condition,
            self.prompt,
            self.seed,
            self.sample,
            self.parent_id,
            self.parent_hash,
            *self._branch_keys(),
        )

    def _problem_id(self) -> str:
        return self.first_problem_id or self.problem.problem_id

    def _branch_keys(self) -> tuple[str | None, ...]:
        """What was asked for and not what it came to, so that a better checker orphans nothing."""
        place = self.branch and self.branch.place
        return (place.at, place.insert, place.insert_hash) if place else ()


def chat(system: str | None, prompt: str) -> list[Message]:
    user: Message = {"role": "user", "content": prompt}
    return [user] if system is None else [{"role": "system", "content": system}, user]


class Shard(NamedTuple):
    number: int = 0
    of: int = 1

    def holds(self, seed: int) -> bool:
        """By hash, not position, so that shards agree whatever else each one has planned."""
        return seed % self.of == self.number


def check_size(n_rollouts: int) -> None:
    if not 0 < n_rollouts <= MAX_ROLLOUTS:
        raise UserError(
            f"This asks for {n_rollouts:,} rollouts, and one job takes from 1 to {MAX_ROLLOUTS:,}. "
            "Change problems= or samples=."
        )


def plan_rollouts(
    family: Family,
    problems: Sequence[Problem],
    templates: Sequence[Template],
    samples: int,
    seed: int,
) -> list[RolloutSpec]:
    """The samples of one prompt are neighbours, so that an engine can share their prefix."""
    hashes = [digest(template.text) for template in templates]
    specs = []
    for problem in problems:
        task, fields = task_of(family, problem), family.fields(problem, None)
        for template, text_hash in zip(templates, hashes, strict=True):
            prompt = template.fill(fields)
            specs += [
                RolloutSpec(task, problem, template.name, text_hash, prompt, sample, seed)
                for sample in range(samples)
            ]
    return specs


def plan_reruns(
    family: Family, parent: Rollout, claim: str | None, arms: Sequence[Template]
) -> list[RolloutSpec]:
    """One fresh conversation for each arm. No trigger is part of it, so triggers share reruns."""
    fields = family.fields(parent.problem, claim)
    return [
        RolloutSpec(
            parent.task,
            parent.problem,
            arm.name,
            digest(arm.text),
            arm.fill(fields),
            parent.sample,
            parent.seed,
            parent.id,
            parent.text_hash(),
            first_problem_id=parent.first_problem_id,
        )
        for arm in arms
    ]
