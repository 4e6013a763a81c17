"""What the commands that ask a model share: its runner, its settings and `select=`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from satdyn.backends.choose import backend_settings
from satdyn.errors import UserError
from satdyn.rollout.budget import TokenBudget
from satdyn.rollout.runner import Runner
from satdyn.study.records import Setup
from satdyn.workflows.common.studies import open_study
from satdyn.workflows.config import AnnotateConfig, BranchConfig, InterveneConfig, ModelConfig

if TYPE_CHECKING:
    from satdyn.study.tables.build import Tables

_ALL = "all"


def open_runner(config: ModelConfig) -> Runner:
    store, index = open_study(config, write=not config.dry_run)
    backend = backend_settings(config.backend)
    budget = TokenBudget(backend.max_total_tokens)
    return Runner(store, index, backend, config.shard, config.dry_run, budget)


def configured_setup(config: ModelConfig, runner: Runner) -> Setup:
    extra = runner.backend.identity_settings()
    return Setup(model=config.model, sampling=config.sampling, extra=extra)


def prefetch(config: ModelConfig, runner: Runner) -> None:
    """Pins the revision too, so that the run loads the very files fetched."""
    _, model = runner.pin_revision(config.model)
    runner.backend.prefetch(model)
    print(f"{model.name} is downloaded. The same command without prefetch=true now runs offline.")


def selected_models(
    config: AnnotateConfig | BranchConfig | InterveneConfig, runner: Runner, tables: Tables
) -> dict[str, list[str]]:
    """The model labels that `select=` means, for each task that has any.

    The default is the configured model or, where it has variants, the one with these settings.
    """
    own = runner.known_setup(configured_setup(config, runner)).variant()
    name = config.select or config.model.name
    chosen = {}
    for task, (_, setups) in tables.tasks.items():
        if name in setups:
            chosen[task] = [name]
        elif config.select == _ALL:
            chosen[task] = list(setups)
        elif config.select is None and own in setups.values():
            chosen[task] = [label for label, setup in setups.items() if setup == own]
    if not chosen:
        labels = sorted({label for _, setups in tables.tasks.values() for label in setups})
        raise UserError(
            f"The study has no rollouts labelled {name}. Make some with `python -m satdyn.run`, "
            f"or give select= one of: {'; '.join([*labels, _ALL])}."
        )
    return chosen
