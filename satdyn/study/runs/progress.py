"""How far each run has come: the rows of `status`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from satdyn.study.index import Index
from satdyn.study.raw import read_rollouts
from satdyn.study.records import Correction, Failure, Judgement, Labels, Plan, Run
from satdyn.study.runs.logs import RunLog
from satdyn.study.runs.queue import queued
from satdyn.study.runs.retractions import in_force
from satdyn.study.tables.variants import name_variants, setup_key, variant_key

DONE, UNFINISHED, NOT_STARTED, RETRACTED = "done", "unfinished", "not started", "retracted"
# `annotate` keeps no plan, so nothing says whether it ended.
STORED = "stored"
# The keys that tell the jobs of a sweep apart, each with the default that goes unsaid.
_ASKED = {"level": None, "problems": None, "samples": 1, "seed": 0, "trigger": None, "select": None}


@dataclass(frozen=True)
class Progress:
    run_id: str
    time: datetime
    command: str
    model: str
    task: str
    state: str
    # Of the planned rollouts, those that any run has stored. For `annotate`, its replies.
    done: int
    planned: int | None
    failures: int
    # Of the rollouts that this run stored. None where none has a count.
    tokens: int | None
    details: str


def progress(study: Path, index: Index) -> list[Progress]:
    """Every run that bears on a result, and each job that has not started, the earliest first."""
    started = {run: log for run, log in index.logs.items() if log.run and log.has_work()}
    labels = _labels(index)
    rows = [_of_log(log.run, log, index, labels) for log in started.values() if log.run]
    retracted = {run for retraction in in_force(index.logs) for run in retraction.runs}
    for job in queued(study):
        # A run of the same job stands for it, unless that was retracted before it was queued.
        if not any(
            log.run
            and log.run.job == job.job
            and (log.run.time >= job.time or index.live[run].has_work())
            for run, log in started.items()
        ):
            rows.append(_of_job(job, RETRACTED if job.id in retracted else NOT_STARTED))
    return sorted(rows, key=lambda row: (row.time, row.run_id))


def _of_log(run: Run, log: RunLog, index: Index, labels: Mapping[tuple[str, str], str]) -> Progress:
    live = index.live[run.id]
    own = {copy.id: copy for copy in log.rollouts if not copy.revised}
    failed = {failure.id for failure in log.of_kind(Failure)}
    planned = _planned(log) or own.keys() | failed
    if not live.has_work():
        state, done = RETRACTED, len(own)
    else:
        planned = _planned(live) or planned
        done = len(planned & index.places.keys())
        state = UNFINISHED if _planned(live) - index.places.keys() else DONE
    labelled, judged = log.of_kind(Labels), log.of_kind(Judgement)
    if state == DONE and (labelled or judged):
        state = STORED
    replies = {(each.rollout_id, at) for each in labelled for at in each.indices}
    setups = sorted(set(_setups(log)))
    models = [labels[setup] for setup in setups] or [
        *(each.labeller for each in labelled),
        *(each.judge for each in judged),
        run.keys.get("model", ""),
    ]
    tokens = [copy.n_tokens for copy in own.values() if copy.n_tokens is not None]
    details = [*_asked(run.keys), *(() if state == RETRACTED else _changes(run, log, index))]
    return Progress(
        run_id=run.id,
        time=datetime.fromtimestamp(run.time, UTC),
        command=run.command,
        model=_joined(models),
        task=_joined([task for task, _ in setups] or [run.keys.get("task")]),
        state=state,
        done=done + len(replies) + len({each.rollout_id for each in judged}),
        planned=len(planned) or None,
        failures=len(failed),
        tokens=sum(tokens) if tokens else None,
        details=", ".join(details),
    )


def _of_job(job: Run, state: str) -> Progress:
    return Progress(
        run_id=job.id,
        time=datetime.fromtimestamp(job.time, UTC),
        command=job.command,
        model=_joined([job.keys.get("model") or job.keys.get("name")]),
        task=_joined([job.keys.get("task")]),
        state=state,
        done=0,
        planned=job.n_asked,
        failures=0,
        tokens=None,
        details=", ".join(_asked(job.keys)),
    )


def _planned(log: RunLog) -> set[str]:
    return {key for plan in log.of_kind(Plan) for key in plan.ids}


def _asked(keys: Mapping[str, Any]) -> Iterator[str]:
    for key, usual in _ASKED.items():
        if (value := keys.get(key, usual)) != usual:
            values = list(map(str, value if isinstance(value, list) else [value]))
            yield f"{key}={values[0]}" if len(values) == 1 else f"{key}=[{','.join(values)}]"
    match keys.get("shard"):
        case [number, of] if of != 1:
            yield f"shard={number}/{of}"


def _changes(run: Run, log: RunLog, index: Index) -> Iterator[str]:
    """What the counts leave out."""
    stored, left = (
        {copy.id for copy in each.rollouts if not copy.revised}
        for each in (log, index.live[run.id])
    )
    counts = {
        "retracted": len(stored - left),
        "stored earlier by another run": sum(
            index.places[key].run_id != run.id for key in left & index.places.keys()
        ),
        "stored rollouts updated": len({copy.id for copy in log.rollouts if copy.revised}),
        "problems corrected": len(log.of_kind(Correction)),
    }
    return (f"{count:,} {what}" for what, count in counts.items() if count)


def _setups(log: RunLog) -> Iterator[tuple[str, str]]:
    """Each task, with the variant key of a model that the run has on it."""
    if plans := log.of_kind(Plan):
        yield from ((plan.task, setup_key(plan)) for plan in plans)
        return
    # An ingest has no plan, and nor has a resumed run of format 1.
    places = {(copy.task, copy.model): copy.place for copy in log.rollouts}
    for each in read_rollouts(list(places.values())):
        yield each.task.name, setup_key(each)
    for failure in log.of_kind(Failure):
        if failure.task and failure.model:
            yield failure.task, variant_key(failure.model, None)


def _labels(index: Index) -> dict[tuple[str, str], str]:
    """As in the tables. A variant that is not in them is told apart from all the others."""
    counting = [log for log in index.live.values() if any(not c.parent for c in log.rollouts)]
    labels: dict[tuple[str, str], str] = {}
    for logs in (index.logs.values(), counting):
        by_task = defaultdict(set)
        for task, key in (setup for log in logs for setup in _setups(log)):
            by_task[task].add(key)
        for task, keys in by_task.items():
            labels |= {(task, key): label for key, label in name_variants(keys).items()}
    return labels


def _joined(names: Iterable[object]) -> str:
    return "; ".join(dict.fromkeys(str(name) for name in names if name))
