"""Add traces that were made elsewhere, then analyse."""

import logging

from satdyn.cli.main import Command, main
from satdyn.errors import UserError
from satdyn.tasks.registry import make_family
from satdyn.workflows.config import IngestConfig
from satdyn.workflows.studies import open_study


def ingest(config: IngestConfig) -> None:
    # Imported here so that `--help` does not wait for the readers' libraries.
    from satdyn.study.ingest.importer import ingest as add

    if config.input is None:
        raise UserError("Name a file or folder of traces: input=FILE.")
    family = make_family(config.task)
    store, _ = open_study(config)
    logging.getLogger("satdyn").setLevel(logging.INFO)
    result = add(
        store,
        family,
        config.input,
        name=config.name,
        columns=config.columns,
        problem_file=config.problem_file,
    )
    print(f"Added {result.added} rollouts; {result.known} were in the study already.")
    if result.errors:
        raise UserError("\n".join(result.errors))


if __name__ == "__main__":
    main(Command("ingest", __doc__, IngestConfig, ingest))
