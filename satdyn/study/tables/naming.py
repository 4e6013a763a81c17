"""The study-wide names in the rollouts table: variants, problems, and what is unfinished."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import orjson
import pandas as pd

from satdyn.study.index import Index
from satdyn.study.tables.measure import settings_key
from satdyn.study.tables.variants import name_variants

# What a rerun takes from the rollout that it descends from.
_INHERITED = ["task", "model", "level", "stratum", "problem_id", "group"]


def label_rollouts(rollouts: pd.DataFrame) -> pd.DataFrame:
    """Rename tasks, models, conditions, monitors and problems so that unlike things never pool."""
    rollouts = rollouts.set_index("rollout_id", drop=False).rename_axis(None)
    rollouts["_name"] = rollouts["task"]
    reruns = rollouts["parent_id"].notna()
    rollouts["task"] = _labels(rollouts["_task"], absence_differs=False)
    for _, rows in rollouts[~reruns].groupby("_name"):
        rollouts.loc[rows.index, "model"] = _labels(rows["_setup"])
        rollouts.loc[rows.index, "monitor"] = _labels(rows["_monitor"])
        rollouts.loc[rows.index, "condition"] = _condition_labels(rows)
        rollouts.loc[rows.index, ["problem_id", "group"]] = _problem_labels(rows)
    roots = rollouts.loc[reruns, "parent_id"]
    while (above := roots.map(rollouts["parent_id"])).notna().any():
        roots = above.fillna(roots)
    rollouts.loc[reruns, _INHERITED] = rollouts.loc[roots, _INHERITED].set_axis(roots.index)
    for _, rows in rollouts[reruns].groupby(["task", "model"]):
        rollouts.loc[rows.index, "condition"] = _arm_labels(rows)
    return rollouts.reset_index(drop=True)


def setups(rollouts: pd.DataFrame) -> dict[str, Mapping[str, Any]]:
    """The settings behind each model label of one task."""
    first = rollouts[rollouts["parent_id"].isna()].drop_duplicates("model")
    pairs = zip(first["model"], first["_setup"], strict=True)
    return {model: orjson.loads(key)[1] or {} for model, key in pairs}


def unfinished(rollouts: pd.DataFrame, index: Index) -> tuple[pd.Series, list[str]]:
    """Which rows belong to a run that lacks planned rollouts, and a notice for each such run."""
    planned: dict[tuple[str, str, str, str], set[str]] = defaultdict(set)
    for plan in index.plans:
        kind = "reruns" if plan.reruns else "monitored rollouts" if plan.monitored else "rollouts"
        setup = settings_key(plan.model, plan.setup.variant())
        planned[plan.task, plan.model, setup, kind].update(plan.ids)
    kinds = pd.Series("rollouts", index=rollouts.index)
    kinds[rollouts["monitor"].notna()] = "monitored rollouts"
    kinds[rollouts["parent_id"].notna()] = "reruns"
    provisional = pd.Series(False, index=rollouts.index)
    notices = []
    for (task, model, setup, kind), ids in sorted(planned.items()):
        missing = [key for key in ids if key not in index.places]
        if not missing:
            continue
        rows = (rollouts["_name"] == task) & (rollouts["_setup"] == setup) & (kinds == kind)
        provisional |= rows
        label = rollouts.loc[rows, "model"].iloc[0] if rows.any() else model
        failed = sum(key in index.failures for key in missing)
        notices.append(
            f"{label} on {task} is unfinished: {len(missing):,} of {len(ids):,} planned {kind} "
            f"are missing{f', {failed:,} after failed requests' if failed else ''}. Short traces "
            "finish first, so its results are provisional. Repeat the command to finish it."
        )
    return provisional, notices


def _labels(keys: pd.Series, *, absence_differs: bool = True) -> pd.Series:
    variants = {key: orjson.loads(key) for key in keys.dropna().unique()}
    return keys.map(name_variants(variants, absence_differs=absence_differs)).astype("str")


def _condition_labels(rows: pd.DataFrame) -> pd.Series:
    keys = [
        settings_key(name, {"template": template} if isinstance(template, str) else {})
        for name, template in zip(rows["base_condition"], rows["_template"], strict=True)
    ]
    return _labels(pd.Series(keys, index=rows.index), absence_differs=False)


def _arm_labels(rows: pd.DataFrame) -> pd.Series:
    """An ingested parent has no settings to inherit, so its reruns may differ in theirs."""
    keys = []
    for name, template, key in rows[["base_condition", "_template", "_setup"]].to_numpy():
        setup = orjson.loads(key)[1]
        keys.append(settings_key(name, setup and setup | {"template": template}))
    return _labels(pd.Series(keys, index=rows.index))


def _problem_labels(rows: pd.DataFrame) -> pd.DataFrame:
    """Two files may give one id to different problems, and one problem must have one group."""
    names = rows["problem_id"]
    shared = rows.groupby("problem_id")["_data"].transform("nunique") > 1
    problems = names.where(~shared, names + "#" + rows["_data"])
    groups = rows["group"].sort_values().groupby(problems).first()
    return pd.DataFrame({"problem_id": problems, "group": problems.map(groups).fillna(names)})
