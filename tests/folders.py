"""Write a command's input, and read what it left in a folder."""

import json

from satdyn.study.index import Index
from satdyn.study.store import Store
from satdyn.study.tables.build import build_tables


def write_rows(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    return path


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def stored(study):
    """Every rollout in the raw files, duplicates included."""
    store = Store(study)
    return [record for record, _ in store.scan([], store.files()) if record.kind == "rollout"]


def graded(study):
    """The rollouts table as `analyze` builds it, without the second that the analyses take."""
    return build_tables(Index.of(Store(study)), read_only=True).rollouts
