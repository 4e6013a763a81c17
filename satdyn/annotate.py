"""Have a model score each segment for backtracking, or judge unconfirmed answers; then analyse."""

from satdyn.cli.main import Command, main
from satdyn.workflows.config import AnnotateConfig
from satdyn.workflows.run import make_runner, prefetch
from satdyn.workflows.studies import open_study, require_rollouts


def annotate(config: AnnotateConfig) -> None:
    store, index = open_study(config, write=not config.dry_run)
    runner = make_runner(config, store)
    if config.prefetch:
        prefetch(config, runner, index)
        return
    require_rollouts(store, index)
    # Imported here so that `--help` does not wait for pandas.
    from satdyn.workflows.annotate import ask_labeller

    ask_labeller(config, runner, index)


if __name__ == "__main__":
    main(Command("annotate", __doc__, AnnotateConfig, annotate))
