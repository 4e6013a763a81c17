"""The `annotate` command."""

from functools import partial

from satdyn.hashing import seed_from
from satdyn.rollout.annotate import Labelling
from satdyn.rollout.judge import Judging, open_appeals
from satdyn.rollout.runner import Runner
from satdyn.study.records import Setup
from satdyn.study.tables.build import build_tables
from satdyn.tasks.contract import Origin
from satdyn.workflows.common.closing import then_analyze
from satdyn.workflows.common.models import open_runner, prefetch, selected_models
from satdyn.workflows.common.studies import require_rollouts
from satdyn.workflows.config import AnnotateConfig


@then_analyze
def annotate(config: AnnotateConfig) -> None:
    """Have a model score each segment for backtracking, or judge unconfirmed answers."""
    runner = open_runner(config)
    if config.prefetch:
        prefetch(config, runner)
        return
    require_rollouts(runner.store, runner.index)
    index, ids = runner.index, _rollout_ids(config, runner)
    if config.judge:
        plan = partial(Judging, index, open_appeals(index, ids), config.seed)
        runner.run(_annotator(config, runner, Judging.default_max_tokens), plan)
    else:
        label = partial(Labelling, index, ids, config.seed, context_words=config.context_words)
        runner.run(_annotator(config, runner, Labelling.default_max_tokens), label)


def _rollout_ids(config: AnnotateConfig, runner: Runner) -> list[str]:
    tables = build_tables(runner.index, read_only=config.dry_run)
    models = selected_models(config, runner, tables)
    rollouts = tables.rollouts
    if not config.judge:
        # Bursts are analysed on the benchmark alone, so other labels would be paid for and unused.
        rollouts = rollouts[rollouts["origin"] == Origin.ORIGINAL]
    return [
        key
        for key, task, model in rollouts[["rollout_id", "task", "model"]].to_numpy()
        if model in models.get(task, ()) and config.shard.holds(seed_from(key))
    ]


def _annotator(config: AnnotateConfig, runner: Runner, default_max_tokens: int) -> Setup:
    """The model with thinking off, and without a system prompt, which may ask for thinking."""
    model = config.model.model_copy(update={"thinking": False, "system_prompt": None})
    max_tokens = config.sampling.max_tokens or default_max_tokens
    sampling = config.sampling.model_copy(update={"max_tokens": max_tokens})
    return Setup(model=model, sampling=sampling, extra=runner.backend.identity_settings())
