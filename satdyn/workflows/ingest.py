"""The `ingest` command."""

from satdyn.errors import UserError
from satdyn.study.ingest import importer
from satdyn.tasks.registry import make_family
from satdyn.workflows.common.closing import then_analyze
from satdyn.workflows.common.studies import open_study
from satdyn.workflows.config import IngestConfig


@then_analyze
def ingest(config: IngestConfig) -> None:
    """Add traces that were made elsewhere."""
    if config.input is None:
        raise UserError("Name a file or folder of traces: input=FILE.")
    family = make_family(config.task)
    store, _ = open_study(config)
    result = importer.ingest(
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
