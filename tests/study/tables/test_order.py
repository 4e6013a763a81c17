import random

import pandas as pd
import pyarrow as pa
import pytest

from satdyn.study.tables import build, order
from satdyn.tasks.math.family import MathFamily
from tests.study.records import index_of, rollout

MATH = MathFamily(name="math")


def records():
    problem = MATH.read_problem({"answer": "4"})
    for n in range(12):
        steps = "Set x1 = true.\nC1 is satisfied.\n" * (n % 3)
        if n % 4:
            yield rollout(f"r{n}", response=f"{steps}Final answer: UNSAT" * (n != 5))
        else:
            yield rollout(f"r{n}", MATH, problem=problem, response=f"Wait.\n\\boxed{{{n}}}")


def tables_in(folder, stored):
    sentences, steps = [], []
    tables = build.build_tables(index_of(folder, *stored), sentences.append, steps.append)
    whole = [pa.concat_tables(parts).to_pandas() for parts in (sentences, steps)]
    rollouts = tables.rollouts.drop(columns="run_id")
    return [rollouts, tables.sentences, tables.steps, tables.segments, *whole]


@pytest.mark.parametrize(("batch", "stretch"), [(1, 10**6), (1500, 3000), (10**6, 10**6)])
def test_the_order_of_storing_leaves_no_mark(tmp_path, monkeypatch, batch, stretch):
    stored = sorted(records(), key=lambda record: record.id)
    expected = tables_in(tmp_path / "sorted", stored)
    random.Random(batch).shuffle(stored)
    monkeypatch.setattr(build, "_BATCH_BYTES", batch)
    monkeypatch.setattr(build, "_STRETCH_BYTES", stretch)
    monkeypatch.setattr(order, "_GROUP", 2)
    for found, wanted in zip(tables_in(tmp_path / "shuffled", stored), expected, strict=True):
        assert len(found)
        assert found["rollout_id"].astype("str").is_monotonic_increasing
        pd.testing.assert_frame_equal(found, wanted)
