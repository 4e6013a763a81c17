"""Rebuild a study's tables, results and report from its raw records."""

from satdyn.cli.main import Command, main
from satdyn.workflows.config import StudyConfig
from satdyn.workflows.studies import open_study, require_rollouts


def prepare(config: StudyConfig) -> None:
    """The analysis itself is the one that ends every command."""
    if (config.tagger, config.features, config.markers) != (None, None, None):
        require_rollouts(*open_study(config, write=False))
        open_study(config)


if __name__ == "__main__":
    main(Command("analyze", __doc__, StudyConfig, prepare))
