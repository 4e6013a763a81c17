"""The `intervene` command."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from satdyn.analysis.contract import Corpus, Options
from satdyn.analysis.early_warning import suite as early_warning
from satdyn.analysis.early_warning.flags import with_flags
from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.rollout.plan import RolloutSpec, plan_reruns
from satdyn.rollout.rollouts import roll_out
from satdyn.rollout.runner import Runner
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.records import Setup
from satdyn.study.tables.build import build_tables
from satdyn.tasks.contract import Family, Origin
from satdyn.tasks.registry import make_family
from satdyn.tasks.triggers import MONITOR, default_triggers, pick
from satdyn.workflows.analyze import corpora
from satdyn.workflows.common.closing import then_analyze
from satdyn.workflows.common.models import configured_setup, open_runner, prefetch, selected_models
from satdyn.workflows.common.studies import options_of, require_rollouts
from satdyn.workflows.config import InterveneConfig
from satdyn.workflows.run import find_templates, run_problems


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
    _rerun(config, runner)


def _rerun(config: InterveneConfig, runner: Runner) -> None:
    index = runner.index
    tables, reader = build_tables(index), Reader(index.parse_settings)
    labels = selected_models(config, runner, tables)
    chosen = _of_one_task(config, [c for c in corpora(tables, reader) if c.task in labels])
    if not config.run_first and (config.level or config.problems):
        print("level= and problems= are for run_first=true. Triggers pick from the whole study.")
    own = configured_setup(config, runner)
    setups: dict[str, Setup] = {}
    specs: dict[str, list[RolloutSpec]] = defaultdict(list)
    for corpus in chosen:
        family = _family(config, corpus)
        arms = find_templates(family, config.arms or list(family.arms))
        for key, claim in _picked(config, options_of(index), corpus, labels[corpus.task]):
            parent = index.rollout(key)
            setup = parent.setup or own
            group = digest(parent.task.name, setup.variant())
            setups[group] = setup
            specs[group] += plan_reruns(family, parent, claim, arms)
    for group, setup in setups.items():
        if setup is not own:
            _check_reproducible(setup, runner)
        roll_out(runner, setup, specs[group])


def _of_one_task(config: InterveneConfig, found: list[Corpus]) -> list[Corpus]:
    """The variants of the only task that there is, or else of the one that the config names."""
    names = {corpus.family.name for corpus in found}
    if len(names) == 1:
        return found
    if config.task.get("name") not in names:
        raise UserError(f"Say whose cases to rerun: task= one of {', '.join(sorted(names))}.")
    return [corpus for corpus in found if corpus.family.name == config.task["name"]]


def _family(config: InterveneConfig, corpus: Corpus) -> Family:
    """The configured family where it is this task's, so that `task.templates` counts."""
    family = corpus.family
    if config.task.get("name") == family.name:
        family = make_family(config.task)
    if not (config.arms or family.arms):
        raise UserError(f"The task {family.name} has no arms. Give templates: arms=[FILE.txt].")
    return family


def _picked(
    config: InterveneConfig, options: Options, corpus: Corpus, labels: list[str]
) -> Iterator[tuple[str, str | None]]:
    """The id and claim of each rollout that any of the triggers picks."""
    triggers, rollouts = config.trigger or default_triggers(corpus.family), corpus.rollouts
    if MONITOR in triggers:
        warnings = early_warning.analyse(corpus, options).tables.get("warnings")
        rollouts = with_flags(rollouts, warnings)
    for label in labels:
        rows = rollouts[rollouts["model"] == label]
        picks = pd.DataFrame({t: pick(corpus.family, t, rows, config.seed) for t in triggers})
        counts = ", ".join(f"{trigger} picks {n}" for trigger, n in picks.sum().items())
        print(f"{label} on {corpus.task}: {counts}.")
        if not picks.any(axis=None):
            print(_nothing_picked(rows, triggers))
        for key, claim in rows.loc[picks.any(axis=1), ["rollout_id", "claim"]].to_numpy():
            yield key, claim if isinstance(claim, str) else None


def _nothing_picked(rows: pd.DataFrame, triggers: list[str]) -> str:
    rows = rows[rows["origin"].isin([Origin.ORIGINAL, Origin.MONITORED])]
    outcomes = rows["outcome"].where(rows["origin"] == Origin.ORIGINAL, "monitored").value_counts()
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
    remedy = (
        "monitor=, or with enough problems to fit the early-warning detector"
        if triggers == [MONITOR]
        else "more problems or a harder level (or a larger sampling.max_tokens, if many are "
        "truncated), or give another trigger="
    )
    return (
        f"Nothing to rerun: none of its rollouts ({counts}) is a case for {' or '.join(triggers)}. "
        f"To get cases, repeat `python -m satdyn.run` with {remedy}."
    )


def _check_reproducible(parent: Setup, runner: Runner) -> None:
    """A rerun runs under its parent's settings, and some of them are the backend's to give."""
    if parent.extra != runner.backend.identity_settings():
        raise UserError(
            f"The rollouts to rerun were made with the backend settings {parent.extra}, and this "
            f"command has {runner.backend.identity_settings()}. Give the same."
        )
    model = parent.model
    if model.is_folder() and runner.known_setup(parent) != parent:
        raise UserError(f"The weights in {model.id} are not those that made these rollouts.")
