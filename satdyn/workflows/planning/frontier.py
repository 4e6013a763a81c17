"""`level=frontier`: pilot the levels from the easiest up, and then fill those on the frontier.

Each choice rests on a fixed set of rollouts and on nothing else, so a second run retraces it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from satdyn.errors import UserError
from satdyn.rollout.plan import RolloutSpec, Shard, check_size, plan_rollouts
from satdyn.rollout.rollouts import Rollouts
from satdyn.rollout.runner import Runner
from satdyn.study.parsing import Reader
from satdyn.study.records import Record, Rollout, Setup
from satdyn.tasks.contract import Family, Outcome, Problem
from satdyn.tasks.templates import Template
from satdyn.workflows.common.models import configured_setup, prefetch
from satdyn.workflows.config import RunConfig
from satdyn.workflows.planning.levels import Level, Levels

# The problems of a level after each round of its pilot.
PILOT_SIZES = (20, 40, 60, 80)
_REGIMES = {
    "too_easy": "too easy",
    "frontier": "on the frontier",
    "too_hard": "too hard",
    "budget_limited": "left open by cut rollouts",
    "unread": "left open by unread answers",
}
_REMEDIES = {
    "budget_limited": "raise sampling.max_tokens or model.context",
    "unread": "see the notice on unreadable answers",
}


def run_frontier(
    config: RunConfig, runner: Runner, family: Family, templates: list[Template]
) -> list[Rollouts]:
    """Returns the last round: the fill, unless there is none or a dry run ends before it."""

    def keep(records: list[Record]) -> None:
        if records and not (config.dry_run or config.prefetch):
            runner.store.add(records)

    levels = Levels(family, config.seed, runner.index, keep)
    check_size((config.problems or 1) * len(templates) * config.samples)
    if config.prefetch:
        prefetch(config, runner)
        return []
    first = runner.run(
        configured_setup(config, runner),
        lambda setup: next(_Search(config, runner, family, templates, levels, setup).rounds),
    )
    return [first.search.last]


class _Search:
    """`rounds` gives each pilot round that has rollouts missing, and then the fill."""

    last: "_Round"

    def __init__(
        self,
        config: RunConfig,
        runner: Runner,
        family: Family,
        templates: list[Template],
        levels: Levels,
        setup: Setup,
    ) -> None:
        self._config, self._family, self._templates = config, family, templates
        self._levels, self._reader = levels, Reader(runner.index.parse_settings)
        self.runner, self.setup = runner, setup
        # The pilot rollouts made since the study was opened.
        self.made: dict[str, Rollout] = {}
        # What has been decided since the last round was announced.
        self.news: list[str] = []
        self.rounds = self._rounds()

    def _rounds(self) -> Iterator["_Round"]:
        regimes: dict[Level, str] = {}
        for level in self._levels:
            for size in PILOT_SIZES:
                problems = self._levels.problems(level, size)
                self._check_solvable(level, problems)
                specs = self._plan(problems, 1)
                self.last = _Pilot(self, specs)
                if self.last.n_missing:
                    yield self.last
                    self.last = _Pilot(self, specs)
                found = self._judge(self.last)
                if found["clear"] or len(problems) < size:
                    break
            regimes[level] = found["regime"]
            self.news.append(self._describe(level, len(problems), found))
            if found["last"]:
                break
        self.news.append(_conclusion(regimes))
        chosen = [level for level, regime in regimes.items() if regime == "frontier"]
        count, samples = self._config.problems, self._config.samples
        if problems := [each for level in chosen for each in self._levels.problems(level, count)]:
            self.last = _Round(self, self._plan(problems, samples), self.runner)
        yield self.last

    def _plan(self, problems: list[Problem], samples: int) -> list[RolloutSpec]:
        check_size(len(problems) * len(self._templates) * samples)
        return plan_rollouts(self._family, problems, self._templates, samples, self._config.seed)

    def _solvable(self, problem: Problem) -> bool:
        decision = self._family.decision
        return decision is None or problem.label == decision.solvable

    def _check_solvable(self, level: Level, problems: list[Problem]) -> None:
        if (decision := self._family.decision) and not any(map(self._solvable, problems)):
            raise UserError(
                f"The frontier is placed on {decision.solvable} problems, and the first "
                f"{len(problems)} of level {level} hold none. Allow them, or name the levels."
            )

    def _judge(self, pilot: Rollouts) -> dict[str, Any]:
        # Imported here so that a dry run with no pilot does not wait for pandas.
        import pandas as pd

        from satdyn.analysis.planning.levels import judge
        from satdyn.workflows.planning.pilot import graded

        index = self.runner.index
        rollouts = [
            (self.made.get(key) or index.rollout(key)).graded_by(spec.problem)
            for key, spec in pilot.planned.items()
            if self._solvable(spec.problem)
        ]
        return judge(pd.DataFrame(graded(index, self._reader, rollouts)))

    def _describe(self, level: Level, n_problems: int, found: dict[str, Any]) -> str:
        from satdyn.report import wording

        decision = self._family.decision
        on = f" on {decision.solvable} problems" if decision else ""
        others = {"cut": found["cut"], "unread": found[Outcome.FORMAT.value]}
        return (
            f"{_named([level])} is {_REGIMES[found['regime']]}, "
            f"{'clearly' if found['clear'] else 'by the estimate'}, after {n_problems} problems: "
            f"{found[Outcome.CORRECT.value]} of {found['n']} right{on}, "
            + wording.share_interval(found, wording.ACCURACY)
            + "".join(f", {n} {name}" for name, n in others.items() if n)
            + "."
        )


class _Round(Rollouts):
    def __init__(self, search: _Search, specs: Sequence[RolloutSpec], runner: Runner) -> None:
        self.search = search
        super().__init__(runner, search.setup, specs, None)

    def announce(self) -> None:
        self._tell_news()
        super().announce()

    def following(self) -> Rollouts | None:
        return next(self.search.rounds, None)

    def _tell_news(self) -> None:
        while self.search.news:
            print(self.search.news.pop(0))

    def _has(self, key: str) -> bool:
        return key in self.search.made or super()._has(key)


class _Pilot(_Round):
    is_whole_run = False

    def __init__(self, search: _Search, specs: Sequence[RolloutSpec]) -> None:
        super().__init__(search, specs, replace(search.runner, shard=Shard()))

    def announce(self) -> None:
        self._tell_news()
        if not self.n_missing:
            return
        runner, specs = self.search.runner, self.planned.values()
        if runner.shard.of > 1:
            raise UserError(
                "Shards cannot share a pilot, since each choice needs all of its rollouts. First "
                "run this command without shard=, and with problems=20 samples=1: that is the "
                "pilot alone. The shards then fill the levels that it chose."
            )
        print(
            f"{self.setup.model.name} on {self._first.task.name}: the pilot of "
            f"{_named([self._first.problem.level]).lower()} has {len(specs)} rollouts planned "
            f"({len({spec.problem.problem_id for spec in specs})} problems), "
            f"{self.n_missing} missing."
        )
        self._warn_of_other_names()
        if runner.dry_run:
            print(
                f"What follows depends on how they end: up to {PILOT_SIZES[-1]} problems of each "
                "level until one is too hard, and then the fill."
            )

    def _keep(self, rollout: Rollout) -> None:
        super()._keep(rollout)
        self.search.made[rollout.id] = rollout


def _conclusion(regimes: dict[Level, str]) -> str:
    def those(regime: str) -> list[Level]:
        return [level for level, found in regimes.items() if found == regime]

    lines = [
        f"Not filled, as {_REGIMES[regime]}: {_named(those(regime)).lower()}. To settle that, "
        f"{remedy}. To fill a level as it is, name it in level=."
        for regime, remedy in _REMEDIES.items()
        if those(regime)
    ]
    if chosen := those("frontier"):
        key = (
            f" (level=[{','.join(map(str, chosen))}])"
            if all(type(x) is int for x in chosen)
            else ""
        )
        lines.append(
            f"Chosen: {_named(chosen).lower()}{key}. The pilot's rollouts count in the results, so "
            "an accuracy near an end of the frontier leans a little toward its middle."
        )
    elif lines:
        lines.append("No level is chosen.")
    elif not those("too_hard"):
        lines.append("No level is chosen: all are too easy. This model needs harder problems.")
    elif not those("too_easy"):
        lines.append("No level is chosen: the easiest is too hard. This model needs easier ones.")
    else:
        below, above = those("too_easy")[-1], those("too_hard")[0]
        lines.append(
            f"No level is chosen: the frontier lies between {_named([below, above]).lower()}."
        )
    return "\n".join(lines)


def _named(levels: Sequence[Level | None]) -> str:
    """Level 3, or Levels 3, 4 and 5."""
    *others, last = (str(level).lower().removeprefix("level").strip() for level in levels)
    return f"Levels {', '.join(others)} and {last}" if others else f"Level {last}"
