"""A batch of rollouts, graded and measured. Batches are independent, so they run in parallel."""

import marshal
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import pyarrow as pa

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.study.cache.traces import Slot, TraceCache
from satdyn.study.parsing import LOOP, TOKEN_LIMIT, OpenTrace, Reader
from satdyn.study.raw import Place, read_rollouts
from satdyn.study.records import Judgement, Labels, ParseSettings, Rollout
from satdyn.study.tables.schema import ROLLOUTS, SENTENCES, SOLUTION
from satdyn.study.tables.steps import Claims, claims_of, step_columns, steps_table
from satdyn.study.tables.variants import setup_key, variant_key
from satdyn.tasks.contract import Origin, Problem
from satdyn.traces.cues import cue_scores
from satdyn.traces.features import Trace, role_features
from satdyn.traces.labels import label_score
from satdyn.traces.segments import Segments, split_segments

# The details of grades that depend on the machine.
GRADER_FAULTS = ("grader_failed", "grader_timeout")
_JSON_TYPES = frozenset({type(None), bool, int, float, str, list})


class Scores(NamedTuple):
    """One scorer's scores for the segments of one rollout."""

    rollout_id: str
    scorer: str
    # Of int32 and of float64. Small arrays are slow to send between processes.
    depths: bytes
    scores: bytes


class Stored(NamedTuple):
    """A rollout's place, and what models have said of it."""

    place: Place
    # By scorer.
    labels: Mapping[str, Sequence[Labels]]
    judgements: Sequence[Judgement]
    # Its problem, where that has been corrected since.
    problem: Problem | None = None


@dataclass
class Measured:
    rollouts: pa.Table
    # The columns of each kind of row, after the least id that has them.
    layouts: list[tuple[str, tuple[str, ...]]]
    sentences: pa.Table
    steps: pa.Table
    segments: list[Scores]
    # For the next cache.
    entries: bytes


class Measurement(NamedTuple):
    """What is costly to learn of one trace, as values that JSON can hold."""

    row: dict[str, Any]
    roles: list[str]
    # As in `Offsets`.
    fields: list[str]
    starts: list[int]
    ends: list[int]
    claims: Claims
    depths: list[int]
    # By scorer.
    scores: dict[str, Sequence[float | None]]


def measure(
    settings: ParseSettings, cache: TraceCache | None, batch: Sequence[tuple[Stored, Slot]]
) -> Measured:
    reader, (given, slots) = Reader(settings), zip(*batch, strict=True)
    as_stored = read_rollouts([stored.place for stored in given])
    rollouts = [r.graded_by(stored.problem) for r, stored in zip(as_stored, given, strict=True)]
    kept = cache.read(slots) if cache else {}
    new = [at for at, slot in enumerate(slots) if slot.key not in kept]
    measured, texts = _measure(reader, [(rollouts[at], given[at]) for at in new])
    fresh = dict(zip(new, measured, strict=True))
    found = [fresh.get(at) or Measurement(*kept[slot.key][1]) for at, slot in enumerate(slots)]
    entries = [entry for entry, _ in kept.values()]
    if cache:
        entries += cache.entries((slots[at].key, m) for at, m in fresh.items() if _may_keep(m.row))

    rows, sentences, scores = [], [], []
    for rollout, stored, each in zip(rollouts, given, found, strict=True):
        row = _identity(rollout, stored.place) | _problem(reader, rollout)
        rows.append(row | _monitor(rollout) | _inserts(rollout) | each.row)
        sentences.append(texts.get(rollout.id) or _texts(rollout, each))
        _add_user_features(reader, rollout, sentences[-1], each.roles, rows[-1])
        depths = np.array(each.depths, np.int32).tobytes()
        scores += [
            Scores(rollout.id, scorer, depths, np.array(values, float).tobytes())
            for scorer, values in each.scores.items()
        ]
    ids = [rollout.id for rollout in rollouts]
    least = {names: key for key, names in sorted(zip(ids, map(tuple, rows), strict=True))[::-1]}
    columns = dict.fromkeys(chain.from_iterable(least))
    return Measured(
        pa.table({column: [row.get(column) for row in rows] for column in columns}),
        [(key, names) for names, key in least.items()],
        _sentences(ids, sentences, found),
        steps_table(ids, [each.claims for each in found]),
        scores,
        b"".join(entries),
    )


def _measure(
    reader: Reader, batch: Sequence[tuple[Rollout, Stored]]
) -> tuple[list[Measurement], dict[str, list[str]]]:
    """With the sentences by id. One step at a time keeps its code in the processor's caches."""
    if not batch:
        return [], {}
    rollouts, given = zip(*batch, strict=True)
    traces = reader.open_all(rollouts, [stored.judgements for stored in given])
    segments = [split_segments(trace.parts.work) for trace in traces]
    rows = [_result(trace, lines) for trace, lines in zip(traces, segments, strict=True)]
    for trace, row in zip(traces, rows, strict=True):
        _add_family_features(trace, row)
    for trace, row in zip(traces, rows, strict=True):
        row |= step_columns(trace)
    measured = [
        Measurement(
            row,
            trace.roles,
            *trace.offsets,
            claims_of(trace),
            lines.depths,
            dict(_scores(trace.rollout, lines, stored.labels)),
        )
        for trace, row, lines, stored in zip(traces, rows, segments, given, strict=True)
    ]
    return measured, {trace.rollout.id: trace.sentences for trace in traces}


def _may_keep(row: Mapping[str, Any]) -> bool:
    """Not if a family gave a value that JSON would change, or the grader broke down."""
    values: list[Any] = list(row.values())
    for value in values:
        if type(value) is list:
            values += value
    return _JSON_TYPES.issuperset(map(type, values)) and row["detail"] not in GRADER_FAULTS


def _texts(rollout: Rollout, found: Measurement) -> list[str]:
    texts = {field: getattr(rollout, field) for field in set(found.fields)}
    places = zip(found.fields, found.starts, found.ends, strict=True)
    return [texts[field][start:end] for field, start, end in places]


def _sentences(ids: list[str], texts: list[list[str]], found: list[Measurement]) -> pa.Table:
    columns: dict[str, list[Any]] = defaultdict(list)
    for sentences, each in zip(texts, found, strict=True):
        columns["text"] += sentences
        columns["role"] += each.roles or [None] * len(sentences)
        columns["field"] += each.fields
        columns["start"] += each.starts
        columns["end"] += each.ends
    counts = np.array(list(map(len, texts)))
    owner = np.arange(len(ids)).repeat(counts)
    index = np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
    places = {"rollout_id": pa.array(ids).take(owner), "index": index}
    return pa.table(places | columns, schema=SENTENCES)


def _identity(rollout: Rollout, place: Place) -> dict[str, Any]:
    problem, setup = rollout.problem, rollout.setup
    level = None if problem.level is None else str(problem.level)
    context, is_sure = rollout.context()
    logged = rollout.logged_sampling
    return {
        "rollout_id": rollout.id,
        "source_id": rollout.source_id,
        "task": rollout.task.name,
        "model": rollout.model,
        "level": level,
        "stratum": level or problem.size or "all",
        "problem_id": problem.problem_id,
        "group": problem.group,
        "label": problem.label,
        "condition": rollout.condition,
        "base_condition": rollout.condition,
        "sample": rollout.sample,
        "seed": rollout.seed,
        "origin": str(rollout.origin),
        "run_id": place.run_id,
        "parent_id": rollout.parent_id,
        "rerun_model": rollout.model if rollout.origin == Origin.RERUN else None,
        "answered_by": rollout.answered_by,
        "snapshot": rollout.snapshot,
        "_size": problem.size,
        "_name": rollout.task.name,
        "_target": rollout.task.target,
        "_task": variant_key(rollout.task.name, rollout.task.variant),
        "_setup": setup_key(rollout),
        "_logged_setup": None if logged is None else variant_key(rollout.model, logged),
        "_context": context if is_sure else None,
        "_old_context": context if rollout.format == 1 else None,
        "_template": rollout.template,
        "_toy": setup is not None and setup.model.toy,
    }


def _problem(reader: Reader, rollout: Rollout) -> dict[str, Any]:
    """What tells apart two problems of one id. An ingested row's wording does not."""

    def checksum(value: Any) -> str:
        # Several times faster than JSON. Version 2 gives equal values equal bytes.
        return f"{crc32(marshal.dumps(value, 2)):08x}"

    family = reader.family(rollout.task)
    return {
        "_data": rollout.setup and checksum(family.asked(rollout.problem)),
        "_key": checksum(family.answer_key(rollout.problem)),
    }


def _monitor(rollout: Rollout) -> dict[str, Any]:
    watch = rollout.watch
    flag = watch and watch.flag
    return {
        "monitor": watch and watch.name,
        "monitor_key": watch and watch.key,
        "on_flag": watch and watch.on_flag,
        "monitor_fitted": watch is not None and watch.fitted,
        "flagged": flag is not None,
        "flag_index": flag and flag.index,
        "flag_words": flag and flag.n_words,
        "flag_chars": flag and flag.n_chars,
        "flag_score": flag and flag.score,
        "_monitor": watch
        and variant_key(watch.name, {"detector": watch.key, "on_flag": watch.on_flag}),
    }


def _inserts(rollout: Rollout) -> dict[str, Any]:
    branch, inserts = rollout.branch, rollout.inserts
    source = branch or rollout.watch
    name, text = (source.insert, source.insert_hash) if source else (None, None)
    return {
        "at": branch and branch.at,
        "branch_at": branch and branch.n_sentences,
        "insert": name,
        "n_inserts": len(inserts),
        "n_tokens_to_insert": inserts[0].n_tokens_before if inserts and not branch else None,
        "_insert": name and variant_key(name, {"text": text}),
    }


def _result(trace: OpenTrace, segments: Segments) -> dict[str, Any]:
    rollout, parts, grade = trace.rollout, trace.parts, trace.grade
    _refuse_taken(grade.columns, (), f"The task {rollout.task.name}'s column")
    return {
        "finish_reason": rollout.finish_reason,
        "n_tokens": rollout.n_tokens,
        "n_prompt_tokens": rollout.n_prompt_tokens,
        "outcome": str(grade.outcome),
        "detail": grade.detail,
        "cut": grade.detail == TOKEN_LIMIT,
        "looping": grade.detail == LOOP,
        "wrong_sat": trace.wrong_sat,
        "claim": grade.claim,
        "witness_ok": grade.witness_ok,
        "given_correct": rollout.given_correct,
        SOLUTION: None,
        **grade.columns,
        "n_chars": len(parts.trace),
        "n_words": segments.n_words + (len(parts.answer.split()) if parts.thinking else 0),
        "n_thinking_words": segments.n_words,
        "n_sentences": len(trace.sentences),
        "has_dynamics": trace.has_dynamics,
        "hidden_reasoning": trace.hidden,
        "untagged": trace.lack and trace.lack.what,
    }


def _add_family_features(trace: OpenTrace, row: dict[str, Any]) -> None:
    task = trace.rollout.task
    if (tagger := trace.tagger) is None:
        return
    of_roles = role_features(trace.roles, tagger)
    own = trace.family.columns(trace.rollout.problem, trace.sentences)
    _refuse_taken([*trace.grade.columns, *own], of_roles, f"The task {task.name}'s column")
    row |= {name: np.nan if value is None else value for name, value in {**of_roles, **own}.items()}


def _add_user_features(
    reader: Reader, rollout: Rollout, sentences: list[str], roles: list[str], row: dict[str, Any]
) -> None:
    """These are never kept, since a user's function may read anything."""
    if not reader.features:
        return
    _refuse_taken(reader.features, row, "The feature")
    parts, data = reader.parts(rollout), rollout.problem.data
    shown = Trace(parts.trace, parts.thinking, parts.answer, tuple(sentences), tuple(roles), data)
    for name, function in reader.features.items():
        try:
            value = function(shown)
            row[name] = np.nan if value is None else float(value)
        except Exception as error:
            raise UserError(
                f"The feature {name} failed on the rollout {rollout.id}: {type(error).__name__}: "
                f"{error}. Mend it, or go without: features=[]."
            ) from None


def _refuse_taken(names: Iterable[str], others: Container[str], what: str) -> None:
    for name in names:
        if name in ROLLOUTS or name in others:
            raise UserError(f"{what} {name} has the name of one of ours. Rename it.")


def _scores(
    rollout: Rollout, segments: Segments, labels: Mapping[str, Sequence[Labels]]
) -> Iterator[tuple[str, Sequence[float | None]]]:
    """The scores of each scorer that has one, readable or not, for every segment."""
    count = len(segments.texts)
    yield "cues", cue_scores(segments.texts)
    if rollout.line_scores is not None and len(rollout.line_scores) == count:
        yield "given", rollout.line_scores
    if not labels:
        return
    made_for = (rollout.text_hash(), digest(segments.texts))
    replies: dict[str, dict[int, str]] = defaultdict(dict)
    for scorer, records in labels.items():
        # Latest first, so that the earliest reply is the one left.
        for record in reversed(records):
            if (record.text_hash, record.segments_hash) == made_for:
                replies[scorer].update(zip(record.indices, record.replies, strict=True))
    for scorer, found in sorted(replies.items()):
        if len(found) == count:
            yield scorer, [label_score(found[index]) for index in range(count)]
