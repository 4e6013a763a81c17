"""What `intervene` and `branch` share: picking parents, and running under their settings."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import pandas as pd

from satdyn.analysis.contract import Corpus
from satdyn.analysis.early_warning import suite as early_warning
from satdyn.analysis.early_warning.flags import with_flags
from satdyn.credentials import drop_secrets
from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.rollout.plan import RolloutSpec
from satdyn.rollout.rollouts import roll_out
from satdyn.rollout.runner import Runner
from satdyn.study.parsing import Reader
from satdyn.study.records import Setup
from satdyn.study.tables.build import build_tables
from satdyn.tasks.contract import Origin
from satdyn.tasks.triggers import MONITOR, default_triggers, pick
from satdyn.workflows.analyze import corpora
from satdyn.workflows.common.models import configured_setup, selected_models
from satdyn.workflows.common.studies import options_of
from satdyn.workflows.config import BranchConfig, InterveneConfig

Config = InterveneConfig | BranchConfig
# The rollouts of one parent, and its settings unless it was ingested.
Planned = tuple[Setup | None, Sequence[RolloutSpec]]


def follow_up(
    config: Config,
    runner: Runner,
    plan: Callable[[Corpus, pd.DataFrame], Iterable[Planned]],
    verb: str,
    most: int | None = None,
) -> None:
    """Make what `plan` asks for the rows that the triggers pick, `most` for each trigger."""
    tables = build_tables(runner.index, read_only=config.dry_run)
    reader = Reader(runner.index.parse_settings)
    labels = selected_models(config, runner, tables)
    own = configured_setup(config, runner)
    groups: dict[str, tuple[Setup, list[RolloutSpec]]] = {}
    found = [corpus for corpus in corpora(tables, reader) if corpus.task in labels]
    for corpus in _of_one_task(config, found, verb):
        picked = _picked(config, runner, corpus, labels[corpus.task], verb, most)
        for setup, specs in plan(corpus, pd.concat(picked)):
            if specs:
                group = digest(specs[0].task.name, (setup or own).variant())
                groups.setdefault(group, (setup or own, []))[1].extend(specs)
    for setup, _ in groups.values():
        if setup is not own:
            _check_reproducible(setup, runner, verb)
    for setup, specs in groups.values():
        _note_inherited(setup, own)
        roll_out(runner, setup, specs)


def _of_one_task(config: Config, found: list[Corpus], verb: str) -> list[Corpus]:
    """The variants of the only task that there is, or else of the one that the config names."""
    names = {corpus.family.name for corpus in found}
    if len(names) == 1:
        return found
    if config.task.get("name") not in names:
        raise UserError(f"Say whose cases to {verb}: task= one of {', '.join(sorted(names))}.")
    return [corpus for corpus in found if corpus.family.name == config.task["name"]]


def _picked(
    config: Config, runner: Runner, corpus: Corpus, labels: list[str], verb: str, most: int | None
) -> Iterator[pd.DataFrame]:
    """For each model, the rows that any of the triggers picks."""
    triggers, rollouts = config.trigger or default_triggers(corpus.family), corpus.rollouts
    if MONITOR in triggers:
        warnings = early_warning.analyse(corpus, options_of(runner.index)).tables.get("warnings")
        rollouts = with_flags(rollouts, warnings)
    for label in labels:
        rows = rollouts[rollouts["model"] == label]
        picks = pd.DataFrame({t: pick(corpus.family, t, rows, config.seed, most) for t in triggers})
        counts = ", ".join(f"{trigger} picks {n}" for trigger, n in picks.sum().items())
        print(f"{label} on {corpus.task}: {counts}.")
        if not picks.any(axis=None):
            print(_nothing_picked(rows, triggers, verb))
        yield rows[picks.any(axis=1)]


def _nothing_picked(rows: pd.DataFrame, triggers: list[str], verb: str) -> str:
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
        f"Nothing to {verb}: none of its rollouts ({counts}) is a case for "
        f"{' or '.join(triggers)}. To get cases, repeat `python -m satdyn.run` with {remedy}."
    )


def _check_reproducible(parent: Setup, runner: Runner, verb: str) -> None:
    """A parent's settings are inherited, and some of them are the backend's to give."""
    if drop_secrets(parent.extra) != runner.backend.identity_settings():
        raise UserError(
            f"The rollouts to {verb} were made with the backend settings {parent.extra}, and this "
            f"command has {runner.backend.identity_settings()}. Give the same."
        )
    model = parent.model
    if model.is_folder() and runner.known_setup(parent) != parent:
        raise UserError(f"The weights in {model.id} are not those that made these rollouts.")


def _note_inherited(parent: Setup, own: Setup) -> None:
    ours = own.sampling.model_dump()
    if differing := [f"{key}={value}" for key, value in parent.sampling if value != ours[key]]:
        print(f"Sampling is the parents', and not this command's: {', '.join(differing)}.")
