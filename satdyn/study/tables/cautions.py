"""The notices that the rollouts table and the index give rise to."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import pandas as pd

from satdyn.study.index import Index
from satdyn.study.notices import Notice
from satdyn.study.records import Plan
from satdyn.study.tables.naming import ROOTS
from satdyn.study.tables.variants import setup_key, variant_key, variant_name, variant_settings
from satdyn.tasks.contract import Origin

_NOUNS = {
    Origin.ORIGINAL: "rollouts",
    Origin.MONITORED: "monitored rollouts",
    Origin.RERUN: "reruns",
    Origin.BRANCH: "branches",
}


def unfinished(rollouts: pd.DataFrame, index: Index) -> tuple[pd.Series, list[Notice]]:
    """The rows that an unfinished run touches, and a notice for each model that has such a run.

    It touches the rows that it stored, and those that it planned at a level and condition where
    some are missing.
    """
    plans: dict[tuple[str, str, str, str], list[Plan]] = defaultdict(list)
    for plan in index.plans:
        setup = setup_key(plan)
        plans[plan.task, plan.model, setup, _NOUNS[plan.origin]].append(plan)
    nouns = rollouts["origin"].map(_NOUNS)
    provisional = pd.Series(False, index=rollouts.index)
    notices = []
    for (task, model, setup, noun), own in sorted(plans.items()):
        lacking = [plan for plan in own if any(key not in index.places for key in plan.ids)]
        if not lacking:
            continue
        runs = list(dict.fromkeys(str(plan.run_id) for plan in lacking))
        ids = {key for plan in own if plan.run_id in runs for key in plan.ids}
        missing = sorted(ids - index.places.keys())
        rows = (rollouts["_name"] == task) & (rollouts["_setup"] == setup) & (nouns == noun)
        provisional |= rows & rollouts["run_id"].isin(runs)
        provisional |= rollouts["rollout_id"].isin({key for plan in lacking for key in plan.ids})
        task, model = _labels(rollouts[rows], task, model)
        causes = Counter(index.failures[key].cause for key in missing if key in index.failures)
        failed = f", {causes.total():,} after failed requests" if causes else ""
        message = (
            f"{model} on {task} is unfinished: {len(missing):,} of {len(ids):,} planned {noun} "
            f"are missing{failed}. Short traces finish first, so the results that it touches are "
            "provisional. Repeat the command to finish it, or find it with `status` and `retract` "
            "it."
        )
        notices.append(Notice("provisional", model, message, task))
        if causes:
            notices.append(_failed_requests(task, model, causes, len(ids)))
    return provisional, notices


def cautions(rollouts: pd.DataFrame, index: Index, n_orphans: int) -> list[Notice]:
    notices = [*_ingested_failures(rollouts, index), *_of_servers(rollouts), *_of_reruns(rollouts)]
    if n_orphans:
        message = (
            f"{n_orphans:,} reruns are left out, branches included, because the text that they "
            "were made for is not in this study. Copy in the raw files of their parents, or "
            "repeat `intervene` or `branch`."
        )
        notices.append(Notice("orphaned_reruns", None, message))
    notices += [*_of_merged_settings(index), *_of_corrections(rollouts, index)]
    is_toy = rollouts["_toy"] & rollouts["origin"].isin(ROOTS)
    if toys := sorted(rollouts.loc[is_toy, "model"].unique()):
        message = (
            f"Toy model: {', '.join(toys)}. It shows satdyn at work, and says little about how "
            "capable models reason. Next, on a GPU: python -m satdyn.run study=outputs/qwen "
            "model=qwen3-8b level=3. "
            "For a model on a server, add backend=openai backend.base_url=URL."
        )
        notices.append(Notice("toy_model", toys[0] if len(toys) == 1 else None, message))
    return notices


def _labels(rows: pd.DataFrame, task: str, model: str) -> tuple[str, str]:
    """The task's and the model's labels in the tables, where they have any rows."""
    if rows.empty:
        return task, model
    return rows["task"].iloc[0] if rows["task"].nunique() == 1 else task, rows["model"].iloc[0]


def _failed_requests(task: str, model: str, causes: Counter[str], n_requests: int) -> Notice:
    message = (
        f"{causes.total():,} of {n_requests:,} requests to {model} on {task} failed, and count in "
        "no result. Long traces fail more often, so the rest may flatter the model. The commonest "
        f"cause: {causes.most_common(1)[0][0][:200]}"
    )
    return Notice("failed_requests", model, message, task)


def _of_corrections(rollouts: pd.DataFrame, index: Index) -> Iterator[Notice]:
    outdated: dict[tuple[str, str], list[str]] = defaultdict(list)
    for key in sorted(key for key, problem in index.corrected.items() if problem is None):
        record = index.rollout(key)
        task = variant_key(record.task.name, record.task.variant)
        setup = setup_key(record)
        outdated[task, setup].append(record.problem.problem_id)
    for (task, setup), ids in sorted(outdated.items()):
        rows = rollouts[(rollouts["_task"] == task) & (rollouts["_setup"] == setup)]
        task, model = _labels(rows, variant_name(task), variant_name(setup))
        message = (
            f"{len(ids):,} rollouts of {model} on {task} are left out, because the text of their "
            f"questions has changed since ({len(set(ids)):,} questions, such as {min(ids)}). The "
            "model's run asks the new text. With the old text back in the file, they count again."
        )
        yield Notice("reworded", model, message, task)


def _of_merged_settings(index: Index) -> Iterator[Notice]:
    if index.other_settings is None:
        return
    theirs, ours = index.other_settings.choices(), index.parse_settings.choices()
    keys = {"rules": "tagger=", "markers": "markers=", "features": "features="}
    if differing := [
        key for name, key in keys.items() if theirs[name] and theirs[name] != ours[name]
    ]:
        message = (
            f"Raw files of a study with another {' and '.join(differing)} were copied in. All "
            "rollouts are read with this study's own settings. To use the other's, give them to "
            "`analyze`."
        )
        yield Notice("merged_settings", None, message)


def _ingested_failures(rollouts: pd.DataFrame, index: Index) -> Iterator[Notice]:
    causes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for _, failure in sorted(index.failures.items()):
        if failure.task is not None and failure.model is not None:
            causes[failure.task, failure.model][failure.cause] += 1
    for (task, model), found in sorted(causes.items()):
        is_ours = (rollouts["_name"] == task) & (rollouts["_setup"] == variant_key(model, None))
        labels = _labels(rollouts[is_ours], task, model)
        yield _failed_requests(*labels, found, found.total() + int(is_ours.sum()))


def _of_servers(rollouts: pd.DataFrame) -> Iterator[Notice]:
    keys = ["task", "model", "_setup", "answered_by"]
    for (task, model, setup, answerer), n in rollouts.groupby(keys).size().items():
        asked = (variant_settings(setup) or {}).get("id")
        if asked not in (None, answerer):
            message = (
                f"{n:,} rollouts of {model} on {task} were asked of {asked}, and the server "
                f"answered as {answerer}. Check that these are one model."
            )
            yield Notice("answered_by", model, message, task)
    hidden = rollouts[rollouts["hidden_reasoning"]]
    for (task, model), n in hidden.groupby(["task", "model"]).size().items():
        message = (
            f"The host hid or summarised the thinking of {n:,} rollouts of {model} on {task}. "
            "They count toward accuracy, and in no analysis of the trace."
        )
        yield Notice("hidden_reasoning", model, message, task)


def _of_reruns(rollouts: pd.DataFrame) -> Iterator[Notice]:
    children = rollouts[~rollouts["origin"].isin(ROOTS)]
    for (task, model, origin), rows in children.groupby(["task", "model", "origin"]):
        noun = _NOUNS[origin]
        for other in sorted(set(rows["rerun_model"])):
            if model != other and not model.startswith(f"{other} ("):
                message = f"The {noun} of {model} on {task} were made under the name {other}."
                yield Notice("rerun_model", model, message, task)
        # Only where the parents were ingested, and so have no settings to hand down.
        if origin == Origin.RERUN and rows["_setup"].nunique() > 1:
            message = (
                f"The reruns of {model} on {task} were not all made by one model under one set of "
                "settings, so a gain of one arm over another may come from that."
            )
            yield Notice("rerun_model", model, message, task)
