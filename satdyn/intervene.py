"""Rerun the rollouts that a trigger picks, once under each arm, then analyse."""

from satdyn.cli.main import Command, main
from satdyn.errors import UserError
from satdyn.study.index import Index
from satdyn.workflows.config import InterveneConfig
from satdyn.workflows.run import make_runner, prefetch, roll_out
from satdyn.workflows.studies import open_study, require_rollouts


def intervene(config: InterveneConfig) -> None:
    store, index = open_study(config, write=not config.dry_run)
    runner = make_runner(config, store)
    if config.prefetch:
        prefetch(config, runner, index)
        return
    if config.run_first:
        planned = roll_out(config, runner, index)
        index = Index.of(store)
        if missing := sum(key not in index.places for key in planned):
            if config.dry_run:
                print("Which reruns follow depends on how these rollouts end.")
                return
            raise UserError(
                f"{missing} rollouts of other shards are missing, and the reruns depend on them. "
                "Repeat this command when every shard has come this far."
            )
    require_rollouts(store, index)
    # Imported here so that `--help` does not wait for pandas.
    from satdyn.workflows.intervene import rerun

    rerun(config, runner, index)


if __name__ == "__main__":
    main(Command("intervene", __doc__, InterveneConfig, intervene))
