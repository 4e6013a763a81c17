"""From an `annotate` config to the rollouts that the labeller or the judge is shown."""

from functools import partial

from satdyn.errors import UserError
from satdyn.hashing import seed_from
from satdyn.rollout.annotate import annotate
from satdyn.rollout.judge import judge
from satdyn.rollout.runner import Runner
from satdyn.study.index import Index
from satdyn.study.tables.build import build_tables
from satdyn.workflows.config import AnnotateConfig
from satdyn.workflows.selection import select


def ask_labeller(config: AnnotateConfig, runner: Runner, index: Index) -> None:
    tables = build_tables(index)
    labels = select(config, runner, index, tables)
    rollouts = tables.rollouts
    if not config.judge:
        # Bursts are analysed on the benchmark alone, so other labels would be paid for and unused.
        rollouts = rollouts[rollouts["parent_id"].isna() & rollouts["monitor"].isna()]
    ids = [
        key
        for key, task, model in rollouts[["rollout_id", "task", "model"]].to_numpy()
        if model in labels.get(task, ()) and config.shard.holds(seed_from(key))
    ]
    ask = judge if config.judge else partial(annotate, context_words=config.context_words)
    missing = ask(
        runner.store,
        index,
        ids,
        model=config.model,
        sampling=config.sampling,
        backend=runner.backend,
        seed=config.seed,
        dry_run=config.dry_run,
    )
    if missing and not config.dry_run:
        raise UserError(f"{missing:,} replies are still missing. The same command asks again.")
