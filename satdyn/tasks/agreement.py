"""Score a tagger against a file of labelled sentences."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from satdyn.errors import UserError
from satdyn.tasks.contract import Family
from satdyn.tasks.rows import Row, read_rows
from satdyn.traces.roles.tagger import Tagger
from satdyn.traces.sentences import SentenceStream


class Labelled(NamedTuple):
    where: str
    sentence: str
    label: str
    tagged: str


class Score(NamedTuple):
    """Precision is None for a role that the tagger never gave, recall for one with no label."""

    n_labels: int
    precision: float | None
    recall: float | None
    f1: float


def compare(path: Path, tagger: Tagger, family: Family) -> list[Labelled]:
    """Each label of a file beside the tagger's role.

    A row is either a trace (`response`, and `spans` of [start, end, role]) or a sentence (`text`
    and `role`; neighbours with the same `rollout_id` are one trace). An empty role is no label.
    Either may hold the problem, as a row for `ingest` does.
    """
    labelled: list[Labelled] = []
    traces = groupby(read_rows(path), lambda r: ("spans" in r.values, r.values.get("rollout_id")))
    for (has_spans, _), rows in traces:
        if has_spans:
            labelled += (item for row in rows for item in _by_span(row, tagger, family))
        else:
            labelled += _by_sentence(list(rows), tagger, family)
    if not labelled:
        raise UserError(f"{path} holds no labels. Give at least one sentence a role.")
    return labelled


def agreement(labelled: Sequence[Labelled]) -> float:
    return sum(item.label == item.tagged for item in labelled) / len(labelled)


def role_scores(labelled: Sequence[Labelled], roles: Sequence[str]) -> dict[str, Score]:
    """For each role that either side uses. F1 = 2 agreed / (labelled + tagged)."""
    labels = Counter(item.label for item in labelled)
    tagged = Counter(item.tagged for item in labelled)
    agreed = Counter(item.label for item in labelled if item.label == item.tagged)
    return {
        role: Score(
            n_labels=labels[role],
            precision=agreed[role] / tagged[role] if tagged[role] else None,
            recall=agreed[role] / labels[role] if labels[role] else None,
            f1=2 * agreed[role] / (labels[role] + tagged[role]),
        )
        for role in roles
        if labels[role] or tagged[role]
    }


def describe(labelled: Sequence[Labelled], roles: Sequence[str], n_misses: int) -> str:
    """The agreement, a table by role, and the first disagreements, as plain text."""
    width = max(map(len, ["role", *roles]))
    lines = [
        f"Agreement: {agreement(labelled):.1%} of {len(labelled):,} labels",
        "",
        f"{'role':{width}}     labels  precision     recall         F1",
    ]
    for role, (n_labels, *shares) in role_scores(labelled, roles).items():
        cells = [str(n_labels), *("-" if share is None else f"{share:.2f}" for share in shares)]
        lines.append(role.ljust(width) + "".join(cell.rjust(11) for cell in cells))
    misses = [item for item in labelled if item.label != item.tagged]
    if shown := misses[:n_misses]:
        lines += ["", f"{len(shown)} of {len(misses)} disagreements (misses=N shows more):"]
        lines += (
            f"{item.where}: labelled {item.label}, tagged {item.tagged}: {item.sentence[:160]!r}"
            for item in shown
        )
    return "\n".join(lines)


def _stream(row: Row, tagger: Tagger, family: Family) -> Callable[[str], str]:
    """The tagger for the trace that a row begins, told its problem if the row holds one."""
    if not tagger.reads_outline:
        return tagger.stream()
    fields = {name: row.values[name] for name in family.row_fields if row.values.get(name)}
    has_problem = bool(fields) and family.row_fields[0] in fields
    try:
        problem = family.read_problem(fields) if has_problem else None
    except UserError as error:
        raise UserError(f"{row.where}: {error}") from None
    return tagger.stream(family.outliner(problem))


def _by_sentence(rows: list[Row], tagger: Tagger, family: Family) -> Iterator[Labelled]:
    role_of = _stream(rows[0], tagger, family)
    for row in rows:
        if "text" not in row.values or "role" not in row.values:
            raise UserError(f"{row.where}: a row needs response and spans, or text and role.")
        sentence = str(row.values["text"] or "").strip()
        tagged = role_of(sentence)
        if label := _label(row, row.values["role"], tagger):
            yield Labelled(row.where, sentence, label, tagged)


def _by_span(row: Row, tagger: Tagger, family: Family) -> Iterator[Labelled]:
    """A span is scored by the sentence that holds its middle, so it may be cut differently."""
    response = row.values.get("response")
    if not isinstance(response, str):
        raise UserError(f"{row.where}: spans need a response, the text that they point into.")
    stream = SentenceStream()
    sentences = stream.feed(response) + stream.close()
    roles = list(map(_stream(row, tagger, family), sentences))
    for span in _spans(row):
        match span:
            case [int(start), int(end), role] if 0 <= start < end <= len(response) and sentences:
                index = min(bisect_right(stream.ends, (start + end) // 2), len(sentences) - 1)
                if label := _label(row, role, tagger):
                    yield Labelled(row.where, sentences[index], label, roles[index])
            case _:
                raise UserError(
                    f"{row.where}: {span!r:.60} is not [start, end, role] with character offsets "
                    f"into the response, which has {len(response)} characters."
                )


def _spans(row: Row) -> list[Any]:
    spans = row.values["spans"]
    if isinstance(spans, str):
        with suppress(ValueError, RecursionError):
            spans = json.loads(spans)
    if not isinstance(spans, list):
        raise UserError(f'{row.where}: spans must be a JSON list, as in [[0, 12, "planning"]].')
    return spans


def _label(row: Row, value: object, tagger: Tagger) -> str:
    label = "" if value is None else str(value).strip()
    known = {role.lower(): role for role in tagger.roles}
    if label and label.lower() not in known:
        raise UserError(
            f"{row.where}: {label!r:.40} is not a role of this tagger ({', '.join(tagger.roles)})."
        )
    return known.get(label.lower(), "")
