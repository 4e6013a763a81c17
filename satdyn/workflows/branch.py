"""The `branch` command."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from satdyn.analysis.contract import Corpus
from satdyn.errors import UserError
from satdyn.rollout.branches.places import check_places
from satdyn.rollout.branches.plan import BranchPlanner
from satdyn.rollout.plan import MAX_ROLLOUTS
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.tasks.inserts import find_inserts
from satdyn.workflows.common.closing import then_analyze
from satdyn.workflows.common.models import open_runner, prefetch
from satdyn.workflows.common.parents import Planned, follow_up
from satdyn.workflows.common.studies import require_rollouts
from satdyn.workflows.config import BranchConfig


@then_analyze
def branch(config: BranchConfig) -> None:
    """Continue the rollouts that a trigger picks, from each place and with each insert."""
    runner = open_runner(config)
    if config.prefetch:
        prefetch(config, runner)
        return
    require_rollouts(runner.store, runner.index)
    follow_up(config, runner, partial(_plan, config, runner.index), "branch", config.parents)


def _plan(
    config: BranchConfig, index: Index, corpus: Corpus, parents: pd.DataFrame
) -> Iterator[Planned]:
    family, reader = corpus.family, Reader(index.parse_settings)
    check_places(family, config.at)
    inserts = find_inserts(family, config.insert)
    if (total := len(parents) * len(config.at) * len(inserts) * config.samples) > MAX_ROLLOUTS:
        raise UserError(
            f"This asks for {total:,} branches, and one job takes up to {MAX_ROLLOUTS:,}. Change "
            "parents=, at= or samples=."
        )
    planner = BranchPlanner(
        family,
        corpus.tagger,
        config.at,
        inserts,
        config.samples,
        config.seed,
        config.model.system_prompt,
    )
    hidden = parents["hidden_reasoning"]
    planner.notes["had their thinking hidden by the host, and get no branch"] = int(hidden.sum())
    for key in parents.loc[~hidden, "rollout_id"]:
        parent = index.rollout(key)
        yield parent.setup, planner.plan(reader.open(parent))
    for note, count in (+planner.notes).items():
        print(f"{count:,} of {len(parents):,} parents {note}.")
