"""Traces are measured in the order of storing, and the tables hold them in order of id."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from operator import itemgetter

import pyarrow as pa
import pyarrow.compute as pc

from satdyn.study.tables.measure import Measured

# The rollouts of one row group in a Parquet file.
_GROUP = 256


def stretches(batches: Iterable[Measured], ids: Sequence[str]) -> Iterator[list[Measured]]:
    """The batches, held back until they leave no gap in `ids`, which are sorted."""
    held, n_done, last = [], 0, ""
    for batch in batches:
        held.append(batch)
        own = batch.rollouts["rollout_id"].to_pylist()
        n_done, last = n_done + len(own), max(last, *own)
        if last == ids[n_done - 1]:
            yield held
            held = []


def by_id(tables: Sequence[pa.Table]) -> Iterator[pa.Table]:
    """Their rows in order of id, as one table or more. A rollout's rows must lie together."""
    runs = []
    for table in tables:
        counted = pc.value_counts(table["rollout_id"])
        keys, counts = (counted.field(name).to_pylist() for name in ("values", "counts"))
        places = zip(keys, accumulate(counts), counts, strict=True)
        runs += [(key, table, end - count, count) for key, end, count in places]
    runs.sort(key=itemgetter(0))
    if not runs:
        yield tables[0]
    for first in range(0, len(runs), _GROUP):
        rows = [table.slice(start, n) for _, table, start, n in runs[first : first + _GROUP]]
        yield pa.concat_tables(rows).combine_chunks()
