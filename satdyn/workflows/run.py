"""The rollouts of a `run` config, which `intervene` can also make first."""

from satdyn.backends.choose import backend_settings
from satdyn.errors import UserError
from satdyn.rollout.plan import plan_rollouts
from satdyn.rollout.runner import Runner, known_revision, pinned
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.records import Setup
from satdyn.study.store import Store
from satdyn.tasks.contract import Family
from satdyn.tasks.registry import make_family
from satdyn.tasks.templates import Template, find_template
from satdyn.workflows.config import ModelConfig, RunConfig

_MOST_ROLLOUTS = 5_000_000


def make_runner(config: ModelConfig, store: Store) -> Runner:
    return Runner(store, backend_settings(config.backend), config.shard, config.dry_run)


def configured_setup(config: ModelConfig, runner: Runner) -> Setup:
    return Setup(
        model=config.model, sampling=config.sampling, extra=runner.backend.identity_settings()
    )


def find_templates(family: Family, names: list[str]) -> list[Template]:
    templates = [find_template(family, name) for name in names]
    if len({template.name for template in templates}) < len(templates):
        raise UserError(f"Two of {', '.join(names)} have the same name. Rename one file.")
    return templates


def prefetch(config: ModelConfig, runner: Runner, index: Index) -> None:
    """Pins the revision too, so that the run loads the very files fetched."""
    _, model = pinned(runner.store, index, config.model, runner.backend)
    runner.backend.prefetch(model)
    print(f"{model.name} is downloaded. The same command without prefetch=true now runs offline.")


def roll_out(config: RunConfig, runner: Runner, index: Index) -> list[str]:
    """Returns the ids of the planned rollouts."""
    family = make_family(config.task)
    templates = find_templates(family, config.conditions)
    problems = family.problems(config.selection())
    total = len(problems) * len(templates) * config.samples
    if not 0 < total <= _MOST_ROLLOUTS:
        raise UserError(
            f"This asks for {total:,} rollouts, and one job takes from 1 to {_MOST_ROLLOUTS:,}. "
            "Change problems= or samples=."
        )
    if config.prefetch:
        prefetch(config, runner, index)
        return []
    setup = configured_setup(config, runner)
    monitor = None
    if config.monitor is not None:
        from satdyn.monitor.live import load_monitor

        model = known_revision(index, config.model, runner.backend)
        if model.revision is None and not config.dry_run:
            # The detector knows the revision that fitted it, so ours must be known too.
            runner.backend.check(model)
            model, _ = pinned(runner.store, index, model, runner.backend)
        monitor = load_monitor(
            config.monitor,
            config.on_flag,
            task=family.name,
            family=family,
            setup=setup.model_copy(update={"model": model}),
            reader=Reader(index.reading),
        )
        # A level that the detector never saw is refused before any model loads.
        for problem in {problem.level: problem for problem in problems}.values():
            monitor.watch(problem)
    wanted = plan_rollouts(family, problems, templates, config.samples, config.seed)
    return runner.roll_out(index, setup, wanted, monitor)
