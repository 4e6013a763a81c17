"""The part of a study that `only.*` chooses. Its rows keep their labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from satdyn.errors import UserError
from satdyn.files import replacing
from satdyn.study.notices import Notice
from satdyn.study.tables.build import Tables
from satdyn.study.tables.naming import ROOTS, root_ids
from satdyn.study.tables.variants import labels_meant, no_match

# Results call the stratum `level`.
_COLUMNS = {"task": "task", "model": "model", "level": "stratum", "condition": "condition"}


def subset(tables: Tables, only: Mapping[str, Sequence[str]]) -> Tables:
    """The rollouts that match every key, each with its reruns and branches."""
    whole = tables.rollouts.set_index("rollout_id", drop=False).rename_axis(None)
    roots = whole[whole["origin"].isin(ROOTS)]
    chosen = roots
    for key, values in only.items():
        wanted = pd.Series(False, index=roots.index)
        for value in values:
            if not (meant := rows_meant(roots, _COLUMNS[key], value)).any():
                labels = sorted(roots[_COLUMNS[key]].astype("str").unique())
                raise no_match(f"only.{key}", value, labels)
            wanted |= meant
        chosen = chosen[wanted[chosen.index]]
    keys = " ".join(f"only.{key}=[{','.join(values)}]" for key, values in only.items())
    if chosen.empty:
        raise UserError(f"No rollout matches all of {keys}, though each matches some.")
    rollouts = whole[root_ids(whole).isin(chosen.index)].reset_index(drop=True)
    message = (
        f"This is a subset, {keys}: {len(rollouts):,} of the study's {len(whole):,} rollouts. "
        "Detectors, held-out splits and corrections for several tests rest on it alone."
    )
    notices = [notice for notice in tables.notices if _concerns(notice, rollouts, whole, only)]
    models = rollouts.groupby("task")["model"].agg(set)
    return replace(
        tables,
        rollouts=rollouts,
        sentences=_rows_of(tables.sentences, rollouts),
        steps=_rows_of(tables.steps, rollouts),
        segments=_rows_of(tables.segments, rollouts),
        tasks={
            name: task._replace(setups={m: s for m, s in task.setups.items() if m in models[name]})
            for name, task in tables.tasks.items()
            if name in models
        },
        notices=[Notice("subset", None, message), *notices],
    )


def rows_meant(rollouts: pd.DataFrame, column: str, value: str) -> pd.Series:
    """Task by task, since a model may have variants on one and its bare name on another."""
    labels = rollouts[column].astype("str")
    meant = pd.Series(False, index=rollouts.index)
    for _, own in labels.groupby(rollouts["task"]):
        meant[own.index] = own.isin(labels_meant(value, list(own.unique())))
    if column == "stratum":
        # A level may be split by size for one model, and whole for another.
        meant |= rollouts["level"].astype("str") == value
    return meant


def keep_rows(path: Path, rollouts: pd.DataFrame) -> None:
    """Cut a Parquet file down to these rollouts' rows, a batch at a time."""
    ids = pa.array(rollouts["rollout_id"], pa.string())
    with (
        replacing(path) as partial,
        pq.ParquetFile(path) as whole,
        pq.ParquetWriter(partial, whole.schema_arrow) as part,
    ):
        for batch in whole.iter_batches():
            part.write_batch(batch.filter(pc.is_in(batch["rollout_id"], ids)))


def _rows_of(frame: pd.DataFrame, rollouts: pd.DataFrame) -> pd.DataFrame:
    rows = frame[frame["rollout_id"].isin(rollouts["rollout_id"])].reset_index(drop=True)
    names = rows.select_dtypes("category")
    return rows.assign(**{name: rows[name].cat.remove_unused_categories() for name in names})


def _concerns(
    notice: Notice, rollouts: pd.DataFrame, whole: pd.DataFrame, only: Mapping[str, Sequence[str]]
) -> bool:
    """A notice about a task or model that has no rows stays, unless others were asked for."""
    for key, name in (("task", notice.task), ("model", notice.model)):
        if name is not None and (whole[key] == name).any():
            rollouts, whole = rollouts[rollouts[key] == name], whole[whole[key] == name]
        elif name is not None and key in only and name not in only[key]:
            return False
    if notice.kind == "provisional" and whole["provisional"].any():
        return bool(rollouts["provisional"].any())
    return not rollouts.empty
