"""Whose rollouts `select=` means."""

from satdyn.errors import UserError
from satdyn.rollout.runner import Runner, known_revision
from satdyn.study.index import Index
from satdyn.study.tables.build import Tables
from satdyn.workflows.config import AnnotateConfig, InterveneConfig
from satdyn.workflows.run import configured_setup

_ALL = "all"


def select(
    config: AnnotateConfig | InterveneConfig, runner: Runner, index: Index, tables: Tables
) -> dict[str, list[str]]:
    """The model labels of each task that has any.

    Without `select`, those of the configured model; of its variants, the one so configured.
    """
    model = known_revision(index, config.model, runner.backend)
    own = configured_setup(config, runner).model_copy(update={"model": model}).variant()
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
