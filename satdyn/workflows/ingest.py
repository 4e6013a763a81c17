"""The `ingest` command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from satdyn.errors import UserError
from satdyn.study.ingest import importer
from satdyn.study.store import Store
from satdyn.tasks.registry import make_family
from satdyn.tasks.rows import Frame
from satdyn.workflows.common.closing import then_analyze
from satdyn.workflows.common.studies import open_study
from satdyn.workflows.config import IngestConfig


@then_analyze
def ingest(config: IngestConfig) -> None:
    """Add traces that were made elsewhere."""
    if config.input is None:
        raise UserError("Name a file or folder of traces: input=FILE.")
    family = make_family(config.task)
    with _one_at_a_time(config.study):
        store, _ = open_study(config)
        result = importer.ingest(
            store,
            family,
            config.input if isinstance(config.input, Path) else Frame(config.input),
            name=config.name,
            columns=config.columns,
            problem_file=config.problem_file,
        )
    print(f"Added {result.added} rollouts; {result.known} were in the study already.")
    if result.revised:
        print(f"Updated {result.revised} stored rollouts with what this command says of them.")
    if result.errors:
        raise UserError("\n".join(result.errors))


@contextmanager
def _one_at_a_time(study: Path) -> Iterator[None]:
    """Two ingests at once would give the equal answers of their runs one id."""
    # A study of a newer format is refused before anything is written there.
    is_new = not Store(study).folder.exists()
    lock = study / ".ingest.lock"
    if lock.is_symlink():
        lock.unlink()
    with FileLock(lock):
        try:
            yield
        finally:
            # A refused file leaves no study behind.
            if is_new and set(study.iterdir()) == {lock}:
                lock.unlink()
                study.rmdir()
