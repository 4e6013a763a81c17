"""The study-wide names in the rollouts table: of variants and of problems."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from satdyn.study.tables.variants import name_variants, variant_key, variant_settings, with_setting
from satdyn.tasks.contract import Origin

# The origins of rollouts that descend from no other.
ROOTS = [Origin.ORIGINAL, Origin.MONITORED]
# What the others take from their root.
_INHERITED = ["task", "model", "level", "stratum", "problem_id", "group"]


def name_rollouts(rollouts: pd.DataFrame) -> pd.DataFrame:
    """Rename tasks, models, conditions, monitors and problems so that unlike things never pool."""
    rollouts = rollouts.set_index("rollout_id", drop=False).rename_axis(None)
    is_root = rollouts["origin"].isin(ROOTS)
    rollouts["task"] = _names(rollouts["_task"], absence_differs=False)
    rollouts["insert"] = _names(rollouts["_insert"])
    for _, rows in rollouts[is_root].groupby("_name"):
        rollouts.loc[rows.index, "model"] = _names(_setups_by_answerer(rows))
        rollouts.loc[rows.index, "monitor"] = _monitor_names(rows)
        rollouts.loc[rows.index, "condition"] = _condition_names(rows)
        rollouts.loc[rows.index, ["problem_id", "group"]] = _problem_names(rows)
    strata = _strata_by_size(rollouts[is_root])
    rollouts.loc[strata.index, "stratum"] = strata
    roots = root_ids(rollouts)[~is_root]
    rollouts.loc[~is_root, _INHERITED] = rollouts.loc[roots, _INHERITED].set_axis(roots.index)
    for (_, _, origin), rows in rollouts[~is_root].groupby(["task", "model", "origin"]):
        if origin == Origin.RERUN:
            rollouts.loc[rows.index, "condition"] = _arm_names(rows)
        else:
            rollouts.loc[rows.index, "condition"] = rows["parent_id"].map(rollouts["condition"])
            rollouts.loc[rows.index, "rerun_model"] = _names(_setups_by_answerer(rows))
    return rollouts.reset_index(drop=True)


def root_ids(rollouts: pd.DataFrame) -> pd.Series:
    """For rows indexed by id: the rollout that each descends from, or its own id."""
    roots = rollouts["rollout_id"]
    while (above := roots.map(rollouts["parent_id"])).notna().any():
        roots = above.fillna(roots)
    return roots


def setups(rollouts: pd.DataFrame) -> dict[str, Mapping[str, Any]]:
    """The settings behind each model of one task."""
    first = rollouts[rollouts["origin"].isin(ROOTS)].drop_duplicates("model")
    pairs = first[["model", "_setup"]].to_numpy()
    return {model: variant_settings(key) or {} for model, key in pairs}


def _names(keys: pd.Series, *, absence_differs: bool = True) -> pd.Series:
    names = name_variants(keys.dropna().unique(), absence_differs=absence_differs)
    return keys.map(names).astype("str")


def _setups_by_answerer(rows: pd.DataFrame) -> pd.Series:
    """Each row's setup, with a log's sampling, the context and who answered, where those differ.

    Rows that do not say go with the others if those all agree.
    """
    keys, logged = rows["_setup"], rows["_logged_setup"]
    keys = logged.where(logged.groupby(keys).transform("nunique") > 1).fillna(keys)
    # A context that format 1 only assumed is believed where its other rollouts show a smaller one.
    old = rows["_old_context"].where(rows["_old_context"].groupby(keys).transform("nunique") > 1)
    rows = rows[["answered_by", "snapshot"]].assign(context=rows["_context"].fillna(old))
    for column in ("context", "answered_by", "snapshot"):
        differs = rows[column].groupby(keys).transform("nunique") > 1
        parted = rows.loc[differs, column].dropna()
        pairs = zip(keys[parted.index], parted.tolist(), strict=True)
        keys[parted.index] = [with_setting(key, column, value) for key, value in pairs]
    return keys


def _monitor_names(rows: pd.DataFrame) -> pd.Series:
    keys, inserts = rows["_monitor"].copy(), rows["insert"].dropna()
    pairs = zip(keys[inserts.index], inserts, strict=True)
    keys[inserts.index] = [with_setting(key, "insert", insert) for key, insert in pairs]
    return _names(keys, absence_differs=False)


def _condition_names(rows: pd.DataFrame) -> pd.Series:
    keys = [
        variant_key(name, {"template": template} if isinstance(template, str) else {})
        for name, template in rows[["base_condition", "_template"]].to_numpy()
    ]
    return _names(pd.Series(keys, index=rows.index), absence_differs=False)


def _arm_names(rows: pd.DataFrame) -> pd.Series:
    """An ingested parent has no settings to inherit, so its reruns may differ in theirs."""
    keys = []
    for name, template, key in zip(
        rows["base_condition"], rows["_template"], _setups_by_answerer(rows), strict=True
    ):
        setup = variant_settings(key)
        keys.append(variant_key(name, setup and {**setup, "template": template}))
    return _names(pd.Series(keys, index=rows.index))


def _strata_by_size(rows: pd.DataFrame) -> pd.Series:
    """For each level that two sources use for one model, on problems with no size in common."""
    rows, cell = rows.dropna(subset=["level", "_size"]), ["task", "model", "level"]
    sizes = rows["_size"].astype(object).groupby([rows[key] for key in (*cell, "run_id")])
    apart = [key for key, own in sizes.agg(frozenset).groupby(cell) if not _are_linked(list(own))]
    rows = rows[rows.set_index(cell).index.isin(apart)]
    return rows["level"] + " (" + rows["_size"] + ")"


def _are_linked(sets: list[frozenset[str]]) -> bool:
    """Whether shared members lead from each to all the others."""
    reached = sets[0]
    while more := [each for each in sets if each & reached and each - reached]:
        reached = reached.union(*more)
    return all(each <= reached for each in sets)


def _problem_names(rows: pd.DataFrame) -> pd.DataFrame:
    """Two files may give one id to different problems, and one problem must have one group."""
    names = rows["problem_id"]
    # An ingested row goes with whatever has its id and its answer key.
    alike = rows.groupby(["problem_id", "_key"])["_data"].transform("first")
    data = rows["_data"].fillna(alike).fillna(rows["_key"])
    shared = data.groupby(names).transform("nunique") > 1
    problems = names.where(~shared, names + "#" + data)
    groups = rows["group"].sort_values().groupby(problems).first()
    return pd.DataFrame({"problem_id": problems, "group": problems.map(groups).fillna(names)})
