"""Stored rollouts with defaults, and their tables."""

import pyarrow as pa

from satdyn.study.index import Index
from satdyn.study.records import Rollout, task_of
from satdyn.study.store import Store
from satdyn.study.tables.build import build_tables
from satdyn.tasks.sat.family import Sat

SAT = Sat(name="sat")
PROBLEM = SAT.read_problem({"formula": "p cnf 1 2\n1 0\n-1 0\n", "problem_id": "clash"})


def rollout(id="r", family=SAT, **fields):
    defaults = {"problem": PROBLEM, "model": "m", "response": "Final answer: UNSAT"}
    return Rollout(id=id, task=task_of(family), **defaults | fields)


def index_of(folder, *records):
    store = Store(folder)
    store.add(records)
    return Index.of(store)


def tables_of(folder, *records):
    """The tables, and the whole sentences table."""
    batches = []
    tables = build_tables(index_of(folder, *records), batches.append)
    return tables, pa.concat_tables(batches).to_pandas()
