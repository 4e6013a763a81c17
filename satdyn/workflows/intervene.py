"""The `intervene` command."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from satdyn.analysis import frames
from satdyn.analysis.contract import Corpus
from satdyn.errors import UserError
from satdyn.rollout.plan import plan_reruns
from satdyn.study.index import Index
from satdyn.tasks.contract import Family
from satdyn.tasks.registry import make_family
from satdyn.tasks.templates import find_templates
from satdyn.workflows.common.closing import then_analyze
from satdyn.workflows.common.models import open_runner, prefetch
from satdyn.workflows.common.parents import Planned, follow_up
from satdyn.workflows.common.studies import require_rollouts
from satdyn.workflows.config import InterveneConfig
from satdyn.workflows.run import run_problems


@then_analyze
def intervene(config: InterveneConfig) -> None:
    """Rerun the rollouts that a trigger picks, once under each arm."""
    runner = open_runner(config)
    if config.prefetch:
        prefetch(config, runner)
        return
    if config.run_first:
        planned = run_problems(config, runner)
        runner = replace(runner, index=Index.of(runner.store))
        if missing := sum(key not in runner.index.places for key in planned):
            if config.dry_run:
                print("Which reruns follow depends on how these rollouts end.")
                return
            raise UserError(
                f"{missing} rollouts of other shards are missing, and the reruns depend on them. "
                "Repeat this command when every shard has come this far."
            )
    require_rollouts(runner.store, runner.index)
    if not config.run_first and (config.level or config.problems):
        print("level= and problems= are for run_first=true. Triggers pick from the whole study.")
    follow_up(config, runner, partial(_plan, config, runner.index), "rerun")


def _plan(
    config: InterveneConfig, index: Index, corpus: Corpus, parents: pd.DataFrame
) -> Iterator[Planned]:
    family = _family(config, corpus)
    arms = find_templates(family, config.arms or list(family.arms))
    for key, claim in zip(parents["rollout_id"], frames.claims(parents), strict=True):
        parent = index.rollout(key)
        earlier = claim if isinstance(claim, str) else None
        yield parent.setup, plan_reruns(family, parent, earlier, arms)


def _family(config: InterveneConfig, corpus: Corpus) -> Family:
    """The configured family where it is this task's, so that `task.templates` counts."""
    family = corpus.family
    if config.task.get("name") == family.name:
        family = make_family(config.task)
    if not (config.arms or family.arms):
        raise UserError(f"The task {family.name} has no arms. Give templates: arms=[FILE.txt].")
    return family
