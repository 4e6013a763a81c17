"""Roll out what the study lacks, then analyse it."""

from satdyn.cli.config import RunConfig
from satdyn.cli.main import Command, main
from satdyn.cli.rolling import make_runner, roll_out
from satdyn.cli.studies import open_study


def run(config: RunConfig) -> None:
    store, index = open_study(config, write=not config.dry_run)
    roll_out(config, make_runner(config, store), index)


if __name__ == "__main__":
    main(Command("run", __doc__, RunConfig, run))
