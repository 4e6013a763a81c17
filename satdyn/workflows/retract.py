"""The `retract` command."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from satdyn.errors import UserError
from satdyn.files import writing_to
from satdyn.study.index import Index
from satdyn.study.publishing import locked, remove_tables
from satdyn.study.raw import read_rollouts
from satdyn.study.records import (
    Correction,
    Failure,
    IngestedFile,
    Plan,
    Retraction,
    Rollout,
    Undo,
)
from satdyn.study.runs.logs import Logs, RunLog, copies_in
from satdyn.study.runs.progress import NOT_STARTED, RETRACTED, UNFINISHED, Progress, progress
from satdyn.study.runs.retractions import in_force, without_retracted
from satdyn.study.store import Store
from satdyn.study.tables.variants import labels_meant, no_match, setup_key, variant_key
from satdyn.workflows.common.closing import analyze_now
from satdyn.workflows.common.studies import open_study
from satdyn.workflows.config import RetractConfig, StudyConfig
from satdyn.workflows.status import as_table

if TYPE_CHECKING:
    from satdyn.workflows.analyze import Analysis


def retract(
    config: RetractConfig, analyze: Callable[[StudyConfig], Analysis | None] = analyze_now
) -> Analysis | None:
    """Take runs or models out of every result, or put them back. Nothing is deleted."""
    if not (config.run or config.model) or (config.run and config.model):
        raise UserError("Give either run=ID or model=LABEL. `python -m satdyn.status` lists both.")
    if not config.study.is_dir():
        raise UserError(f"There is no study in {config.study}. Check study=.")
    store, before = open_study(config, write=False)
    runs = {row.run_id: row for row in progress(store.folder, before)}
    records: Sequence[Retraction | Undo]
    if config.undo:
        records = _undone(config, before, runs)
    elif config.run:
        records = list(_of_runs(config.run, runs, before))
    else:
        records = list(_of_models(config.model, runs, before))
    after = before
    if records:
        store.add(records)
        after = Index.of(store)
        _announce(config, runs, before, after)
    if not after.places:
        _remove_results(store)
    return analyze(config) if after.places and config.analyze else None


def _find(values: Sequence[str], runs: Mapping[str, Progress]) -> Iterator[str]:
    """An id, or the part after its dash."""
    for value in values:
        found = [run for run in runs if value in (run, run.rpartition("-")[2])]
        if len(found) != 1:
            listing = f":\n{as_table(list(runs.values()))}" if runs else " none."
            raise UserError(f"run={value} is not the id of one run. The study has{listing}")
        yield found[0]


def _of_runs(
    values: Sequence[str], runs: Mapping[str, Progress], index: Index
) -> Iterator[Retraction]:
    retracted = {run for each in in_force(index.logs) if each.model is None for run in each.runs}
    for run in dict.fromkeys(_find(values, runs)):
        if run in retracted:
            print(f"{run} is retracted already.")
        else:
            yield Retraction(runs=[run])


def _of_models(
    values: Sequence[str], runs: Mapping[str, Progress], index: Index
) -> Iterator[Retraction]:
    # Imported here so that retracting a run does not wait for pandas.
    import pandas as pd

    from satdyn.study.tables.build import build_tables
    from satdyn.study.tables.subset import rows_meant

    empty = pd.DataFrame(columns=["rollout_id", "parent_id", "task", "model"])
    rollouts = build_tables(index).rollouts if index.places else empty
    roots = rollouts[rollouts["parent_id"].isna()]
    # These have no row, and so go by their label in `status`.
    idle = [r for r in runs.values() if r.state in (NOT_STARTED, UNFINISHED) and not r.done]
    failed = {failure.model for failure in index.failures.values() if failure.model}
    for value in dict.fromkeys(values):
        meant = rows_meant(roots, "model", value)
        own, others = set(roots["rollout_id"][meant]), set(roots["model"][~meant])
        jobs = [r.run_id for r in idle if r.model not in others and labels_meant(value, [r.model])]
        if own or jobs or value in failed:
            ids = _ids_of(value, own, set(roots["rollout_id"]), index)
            yield Retraction(model=value, runs=jobs, ids=ids)
        elif value in {each.model for each in in_force(index.logs)}:
            print(f"{value} is retracted already.")
        else:
            known = {*roots["model"], *failed, *(row.model for row in idle)}
            raise no_match("model", value, sorted(known))


def _ids_of(label: str, own: set[str], in_tables: set[str], index: Index) -> dict[str, list[str]]:
    """By run: a model's rollouts, those of its settings that no table shows, and their plans."""

    def setup_of(record: Rollout | Plan) -> tuple[str, str]:
        task = record.task if isinstance(record, Plan) else record.task.name
        return task, setup_key(record)

    setups = {setup_of(index.rollout(key)) for key in own}
    others, ids = in_tables - own, defaultdict(set)
    for copy in copies_in(index.live):
        unseen = copy.parent is None and copy.id not in in_tables
        if copy.id in own or (unseen and setup_of(read_rollouts([copy.place])[0]) in setups):
            ids[copy.place.run_id].add(copy.id)
    for run, log in index.live.items():
        # Where two models answered one run, it stays, and lacks what this one had answered.
        plans = [plan for plan in log.of_kind(Plan) if not (plan.reruns or plan.branches)]
        for plan in plans:
            is_ours = setup_of(plan) in setups or not own.isdisjoint(plan.ids)
            if is_ours and others.isdisjoint(plan.ids):
                ids[run].update(plan.ids)
        for failure in log.of_kind(Failure):
            name = failure.model or ""
            if name == label or (failure.task, variant_key(name, None)) in setups:
                ids[run].add(failure.id)
        for file in log.of_kind(IngestedFile):
            ids[run].update(own.intersection(file.rows))
    return {run: sorted(keys) for run, keys in sorted(ids.items()) if keys}


def _undone(config: RetractConfig, index: Index, runs: Mapping[str, Progress]) -> list[Undo]:
    retractions, chosen = in_force(index.logs), []
    for run in _find(config.run, runs):
        own = [each for each in retractions if each.model is None and run in each.runs]
        if not own:
            raise UserError(_why_not_retracted(runs[run], retractions))
        chosen += own
    # Of a model that was retracted twice, the later.
    by_label = {each.model: each for each in retractions if each.model is not None}
    for value in config.model:
        if not (labels := labels_meant(value, by_label)):
            raise no_match("model", value, sorted(by_label), "Retracted by model= are")
        chosen += [by_label[label] for label in labels]
    records = [Undo(retraction=key) for key in dict.fromkeys(each.id for each in chosen)]
    _refuse_mixed_ingests(
        index.live, without_retracted(index.logs | {"": RunLog(records=[*records])})
    )
    return records


def _why_not_retracted(row: Progress, retractions: Sequence[Retraction]) -> str:
    for each in retractions:
        if row.run_id in each.ids or row.run_id in each.runs:
            return f"{row.run_id} went with a model. Undo that: model={each.model} undo=true"
    if row.state == RETRACTED:
        return f"{row.run_id} went with the parents of its rollouts. Undo their retraction."
    return f"{row.run_id} has not been retracted."


def _refuse_mixed_ingests(now: Logs, then: Logs) -> None:
    """Equal answers of two runs get ids of their own only if the first counts at the time."""

    def files(log: RunLog) -> list[set[str]]:
        if log.run is None or log.run.command != "ingest":
            return []
        recorded = [set(file.rows) for file in log.of_kind(IngestedFile)]
        return recorded or [{copy.id for copy in log.rollouts}]

    stored = {run: {c.id for c in log.rollouts if not c.revised} for run, log in now.items()}
    for run in now:
        back = {copy.id for copy in then[run].rollouts if not copy.revised} - stored[run]
        for other in now if back else ():
            for key in back & stored[other]:
                ours, theirs = ([f for f in files(then[r]) if key in f] for r in (run, other))
                if ours and theirs and not any(a <= b or b <= a for a in ours for b in theirs):
                    raise UserError(
                        f"Since {run} was retracted, {other} has ingested another file with some "
                        "equal answers, and these would count only once. Retract that run, repeat "
                        "this command, and ingest its file again."
                    )


def _announce(
    config: RetractConfig, runs: Mapping[str, Progress], before: Index, after: Index
) -> None:
    changed = [row for row in progress(config.study, after) if row != runs.get(row.run_id)]
    print(as_table(changed), end="\n\n")
    print(f"The study now has {len(after.places):,} rollouts, and had {len(before.places):,}.")
    n_before, n_after = (
        sum(len(log.of_kind(Correction)) for log in index.live.values())
        for index in (before, after)
    )
    if n_after < n_before:
        print(f"{n_before - n_after:,} corrections of problems no longer regrade other runs.")
    if not config.undo:
        print("Nothing was deleted. The same command with undo=true puts it back.")


def _remove_results(store: Store) -> None:
    """With no rollout left there is nothing to analyse, and the last analysis must not stand."""
    from satdyn.report.figures import Gallery

    with writing_to(store.folder), locked(store.folder):
        remove_tables(store.folder)
        (store.folder / "report.html").unlink(missing_ok=True)
        if (store.folder / "figures").is_dir():
            Gallery(store.folder / "figures").remove_stale()
