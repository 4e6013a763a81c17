"""Roll out what the study lacks, then analyse it."""

from satdyn.cli.main import Command, main
from satdyn.workflows.config import RunConfig
from satdyn.workflows.run import make_runner, roll_out
from satdyn.workflows.studies import open_study


def run(config: RunConfig) -> None:
    store, index = open_study(config, write=not config.dry_run)
    roll_out(config, make_runner(config, store), index)


if __name__ == "__main__":
    main(Command("run", __doc__, RunConfig, run))
