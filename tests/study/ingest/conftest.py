import pytest

from satdyn.study.index import Index
from satdyn.study.ingest.importer import ingest
from satdyn.study.store import Store
from satdyn.study.tables.build import build_tables
from satdyn.tasks.sat.family import Sat
from tests.folders import write_rows


class Study:
    def __init__(self, folder):
        self.store = Store(folder / "study")
        self.inputs = folder / "in"

    def write(self, name, rows):
        return write_rows(self.inputs / name, rows)

    def add(self, rows, family=None, file="rows.jsonl", **options):
        table = self.write(file, rows) if isinstance(rows, list) else rows
        return ingest(self.store, family or Sat(name="sat"), table, **options)

    @property
    def rollouts(self):
        """Those that count, in the order of storing."""
        index = Index.of(self.store)
        return [index.rollout(key) for key in sorted(index.places, key=index.places.get)]

    @property
    def by_id(self):
        return {rollout.source_id: rollout for rollout in self.rollouts}

    @property
    def failures(self):
        return sorted(Index.of(self.store).failures.values(), key=lambda failure: failure.cause)

    @property
    def tables(self):
        return build_tables(Index.of(self.store))

    @property
    def outcomes(self):
        return self.tables.rollouts.set_index("source_id")["outcome"].sort_index()

    @property
    def accuracy(self):
        return len(self.outcomes), (self.outcomes == "correct_complete").mean()


@pytest.fixture
def study(tmp_path):
    return Study(tmp_path)
