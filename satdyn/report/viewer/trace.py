"""One trace as the viewer's script reads it.

A trace is shown in units: its sentences, or its lines for a family without roles. Marks such as
flags and events are indices of units.
"""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from satdyn.errors import UserError
from satdyn.monitor.contract import Context
from satdyn.monitor.dynamics import DynamicsDetector
from satdyn.report.contract import Analysed
from satdyn.study.parsing import OpenTrace
from satdyn.traces.bursts import GAP, find_bursts

# A line as `split_segments` finds it.
_LINE = re.compile(r"\S(?:.*\S)?")


class Events(NamedTuple):
    """The segments of one trace that score `threshold` or more."""

    scorer: str
    threshold: int
    lines: list[int]
    depths: list[int]
    scores: list[float]


def find_events(
    analysed: Analysed, rollout_ids: Sequence[str], threshold: int
) -> dict[str, Events]:
    """Each trace's events under the user's scorer, else under a model's, else under the cues."""
    segments, asked = analysed.corpus.segments, analysed.options.scorer
    segments = segments[segments["rollout_id"].isin(rollout_ids)]
    scorers = sorted(segments["scorer"].unique(), key=lambda s: (s != asked, s == "cues", s))
    found: dict[str, Events] = {}
    for scorer in scorers:
        rows = segments[(segments["scorer"] == scorer) & ~segments["rollout_id"].isin(list(found))]
        found |= {key: Events(scorer, threshold, [], [], []) for key in rows["rollout_id"].unique()}
        events = rows.loc[rows["score"] >= threshold, ["rollout_id", "index", "depth", "score"]]
        for key, line, depth, score in events.itertuples(index=False):
            found[key].lines.append(line)
            found[key].depths.append(depth)
            found[key].scores.append(score)
    return found


def view(
    analysed: Analysed, row: Mapping[str, Any], trace: OpenTrace, events: Events | None, limit: int
) -> dict[str, Any]:
    """`row` is its row of the rollouts table. `limit` bounds each text, in characters."""
    corpus, text = analysed.corpus, trace.parts.trace
    lines = _segment_spans(trace)
    starts = _sentence_starts(trace) if trace.roles else [m.start() for m in _LINE.finditer(text)]
    explained = corpus.family.explain(trace.rollout.problem, trace.grade)
    shown = {
        "id": row["rollout_id"],
        "source": row["source_id"],
        "task": corpus.task,
        "model": row["model"],
        "provisional": bool(row["provisional"]),
        "level": row["stratum"],
        "condition": row["condition"],
        "problem": row["problem_id"],
        "label": row["label"],
        "outcome": row["outcome"],
        "detail": row["detail"],
        "claim": trace.grade.claim and _clip(trace.grade.claim, 200),
        "words": row["n_words"],
        "tokens": row["n_tokens"],
        "prompt": _prompt(analysed, trace, limit),
        "explain": [[head, _clip("\n".join(body), limit)] for head, body in explained.items()],
        "units": len(starts),
        **_pieces(text, starts, limit),
        "backtracks": _backtracks(events, lines, starts),
        "live": _live_flag(row, trace, starts),
    }
    if trace.parts.thinking is not None and lines:
        shown["answerAt"] = bisect_left(starts, lines[-1][1])
    if corpus.tagger is not None:
        codes = {role: code for code, role in enumerate(corpus.tagger.roles)}
        shown["roles"] = [codes[role] for role in trace.roles]
        shown["warning"] = _warning(analysed, row, trace)
    return shown


def _sentence_starts(trace: OpenTrace) -> list[int]:
    """The sentences' offsets, moved from the stored fields to the visible text."""
    stored = deque(zip(trace.offsets.fields, trace.offsets.starts, strict=True))
    starts, at = [], 0
    for text, _, field, start in trace.parts.pieces:
        while (
            stored
            and start is not None
            and (field, start) <= stored[0] < (field, start + len(text))
        ):
            starts.append(at + stored.popleft()[1] - start)
        at += len(text)
    return starts


def _segment_spans(trace: OpenTrace) -> list[tuple[int, int]]:
    """Where the segments lie in the visible text: its lines, but for the answer after thinking."""
    whole = trace.parts.thinking is None
    texts = (p.text if whole or p.thinking else "\n" * len(p.text) for p in trace.parts.pieces)
    return [line.span() for line in _LINE.finditer("".join(texts))]


def _pieces(text: str, starts: Sequence[int], limit: int) -> dict[str, Any]:
    """The text cut at each unit. A long one keeps its `head`, and its `tail` from `tailAt` on."""

    def between(begin: int, end: int) -> list[str]:
        inner = starts[bisect_right(starts, begin) : bisect_left(starts, end)]
        return [text[a:b] for a, b in pairwise([begin, *inner, end])]

    if not starts:
        return {"head": []}
    if len(text) - starts[0] <= limit:
        return {"head": between(starts[0], len(text))}
    resume = len(text) - limit // 2
    return {
        "head": between(starts[0], starts[0] + limit // 2),
        "omitted": resume - starts[0] - limit // 2,
        "tailAt": bisect_right(starts, resume) - 1,
        "tail": between(resume, len(text)),
    }


def _clip(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[:limit]}… [{len(text) - limit:,} more characters]"


def _prompt(analysed: Analysed, trace: OpenTrace, limit: int) -> list[list[str]]:
    """Headings and texts. An ingested row may lack its prompt, and then shows its problem."""
    rollout = trace.rollout
    parts: list[tuple[str, str]]
    if rollout.messages:
        parts = [(message["role"], message["content"]) for message in rollout.messages]
    elif rollout.prompt:
        parts = [("as sent", rollout.prompt)]
    else:
        try:
            fields = analysed.corpus.family.fields(rollout.problem, None)
        except UserError:
            # The row had only the answer to its question.
            return []
        parts = [("the problem (no prompt was recorded)", next(iter(fields.values()), ""))]
    return [[heading, _clip(text, limit)] for heading, text in parts]


def _backtracks(
    events: Events | None, lines: Sequence[tuple[int, int]], starts: Sequence[int]
) -> dict[str, Any] | None:
    """Each burst as a list of [unit, score]."""
    if events is None:
        return None
    units = (max(0, bisect_right(starts, lines[line][0]) - 1) for line in events.lines)
    marks = list(zip(units, map(round, events.scores), strict=True))
    bursts = find_bursts(events.depths, events.scores, events.threshold, GAP)
    return {
        "scorer": events.scorer,
        "threshold": events.threshold,
        "gap": GAP,
        "bursts": [[marks[event] for event in burst] for burst in bursts],
    }


def _warning(analysed: Analysed, row: Mapping[str, Any], trace: OpenTrace) -> dict[str, Any] | None:
    """The causal score after each sentence, and the first that is over the threshold."""
    detector = analysed.findings.detectors.get((row["model"], "dynamics"))
    if not isinstance(detector, DynamicsDetector):
        return None
    corpus, problem = analysed.corpus, trace.rollout.problem
    context = Context(corpus.family, corpus.tagger, problem, row["stratum"], trace.roles)
    units, flag = detector.scan(context, trace.parts.trace)
    return {
        "scores": [None if unit.score is None else round(unit.score, 2) for unit in units],
        "threshold": detector.threshold,
        "flag": flag,
        "fitted": detector.was_fitted_on(problem),
    }


def _live_flag(
    row: Mapping[str, Any], trace: OpenTrace, starts: Sequence[int]
) -> dict[str, Any] | None:
    watch = trace.rollout.watch
    if watch is None:
        return None
    live: dict[str, Any] = {"monitor": row["monitor"]}
    if (flag := watch.flag) is None:
        return live
    unit = max(0, bisect_left(starts, flag.n_chars) - 1)
    stopped = trace.rollout.finish_reason == "abort"
    return live | {"flag": unit, "words": flag.n_words, "score": flag.score, "stopped": stopped}
