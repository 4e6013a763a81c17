"""The `run` command."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from satdyn.files import read_text
from satdyn.rollout.plan import check_size, plan_rollouts
from satdyn.rollout.rollouts import Rollouts, roll_out
from satdyn.rollout.runner import Runner
from satdyn.study.parsing import Reader
from satdyn.study.records import UsedDetector
from satdyn.tasks.contract import Family, Problem
from satdyn.tasks.inserts import find_inserts
from satdyn.tasks.registry import make_family
from satdyn.tasks.templates import Template, find_templates
from satdyn.workflows.common.closing import then_analyze
from satdyn.workflows.common.models import configured_setup, open_runner, prefetch
from satdyn.workflows.common.problems import choose_problems
from satdyn.workflows.config import FRONTIER, RunConfig
from satdyn.workflows.planning.frontier import run_frontier

if TYPE_CHECKING:
    from satdyn.monitor.live import Monitor


@then_analyze
def run(config: RunConfig) -> None:
    """Roll out what the study lacks."""
    run_problems(config, open_runner(config))


def run_problems(config: RunConfig, runner: Runner) -> list[str]:
    """Returns the ids of the planned rollouts."""
    family = make_family(config.task)
    templates = find_templates(family, config.conditions)
    roll_out_levels = run_frontier if config.level == FRONTIER else _run_levels
    works = roll_out_levels(config, runner, family, templates)
    if config.dry_run and any(p.setup.model.id == config.model.id for p in runner.index.plans):
        # Imported here so that a dry run with no pilot does not wait for pandas.
        from satdyn.workflows.planning.forecast import print_forecast

        for work in works:
            print_forecast(runner.index, family, work)
    return [key for work in works for key in work.planned]


def _run_levels(
    config: RunConfig, runner: Runner, family: Family, templates: list[Template]
) -> list[Rollouts]:
    problems, records = choose_problems(family, config.selection(), runner.index)
    check_size(len(problems) * len(templates) * config.samples)
    if config.prefetch:
        prefetch(config, runner)
        return []
    inserts = find_inserts(family, config.insert) if config.on_flag == "insert" else []
    monitor = _monitor(config, runner, family, problems)
    monitors: Sequence[Monitor | None] = [monitor]
    if monitor and inserts:
        monitors = [monitor.inserting(insert) for insert in inserts]
    if records and not config.dry_run:
        runner.store.add(records)
    specs = plan_rollouts(family, problems, templates, config.samples, config.seed)
    setup = configured_setup(config, runner)
    return [roll_out(runner, setup, specs, each) for each in monitors]


def _monitor(
    config: RunConfig, runner: Runner, family: Family, problems: Sequence[Problem]
) -> Monitor | None:
    if config.monitor is None:
        return None
    from satdyn.monitor.live import load_monitor

    setup = configured_setup(config, runner)
    if runner.known_setup(setup).model.revision is None and not config.dry_run:
        # The detector knows the revision that fitted it, so ours must be known too.
        runner.backend.check(config.model)
        runner.pin_revision(config.model)
    monitor = load_monitor(
        config.monitor,
        config.on_flag,
        task=family.name,
        family=family,
        setup=runner.known_setup(setup),
        reader=Reader(runner.index.parse_settings),
    )
    # A detector that has been used is checked only against what is missing. It may not fit
    # today's tagger, and a finished run must still be repeatable.
    if monitor.key not in runner.index.monitors:
        monitor.check(problems)
        if not config.dry_run:
            _keep_detector(runner, monitor.key, Path(config.monitor).expanduser())
    return monitor


def _keep_detector(runner: Runner, key: str, path: Path) -> None:
    if key in runner.index.detectors or not path.is_file():
        return
    is_own = path.parent.resolve() == (runner.store.folder / "detectors").resolve()
    name = path.name if is_own else f"used-{key[:8]}.json"
    runner.store.add([UsedDetector(key=key, file=name, text=read_text(path, "the detector"))])
