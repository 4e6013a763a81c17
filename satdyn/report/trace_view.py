"""One trace as the viewer's script reads it.

A trace is shown in units: its sentences, or its lines for a family without roles. Marks such as
flags and events are indices of units.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import pandas as pd

from satdyn.analysis.bursts.events import GAP, find_bursts
from satdyn.analysis.detector import DynamicsDetector
from satdyn.report.contract import Analysed
from satdyn.study.reading import OpenTrace
from satdyn.traces.segments import split_segments

# The score from which the viewer marks a segment as an event.
EVENT_THRESHOLD = 20


def view(
    analysed: Analysed, row: Mapping[str, Any], trace: OpenTrace, scored: pd.DataFrame, limit: int
) -> dict[str, Any]:
    """`row` and `scored` are its rows of the rollouts and segments. `limit` bounds each text."""
    corpus, text = analysed.corpus, trace.parts.trace
    lines = split_segments(trace.parts.work).texts
    line_starts = _starts(text, lines)
    starts = _starts(text, trace.sentences if trace.roles else split_segments(text).texts)
    unit_of_line = [max(0, bisect_right(starts, at) - 1) for at in line_starts]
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
        "backtracks": _backtracks(scored, unit_of_line, analysed.options.scorer),
        "live": _live_flag(row, trace, starts),
    }
    if trace.parts.thinking is not None and lines:
        shown["answerAt"] = bisect_left(starts, line_starts[-1] + len(lines[-1].strip()))
    if corpus.tagger is not None:
        codes = {role: code for code, role in enumerate(corpus.tagger.roles)}
        shown["roles"] = [codes[role] for role in trace.roles]
        shown["warning"] = _warning(analysed, row, trace.roles)
    return shown


def _starts(text: str, pieces: Iterable[str]) -> list[int]:
    """Where each of some successive excerpts starts."""
    starts, at = [], 0
    for piece in map(str.strip, pieces):
        start = max(at, text.find(piece, at))
        starts.append(start)
        at = start + len(piece)
    return starts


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
    if rollout.messages:
        parts = [(message["role"], message["content"]) for message in rollout.messages]
    elif rollout.prompt:
        parts = [("as sent", rollout.prompt)]
    else:
        fields = analysed.corpus.family.fields(rollout.problem, None)
        parts = [("the problem (no prompt was recorded)", next(iter(fields.values()), ""))]
    return [[heading, _clip(text, limit)] for heading, text in parts]


def _backtracks(
    scored: pd.DataFrame, unit_of_line: Sequence[int], scorer: str | None
) -> dict[str, Any] | None:
    """Each burst as a list of [unit, score], under the user's scorer or else the best there is."""
    scorers = set(scored["scorer"])
    if not scorers:
        return None
    if scorer not in scorers:
        scorer = min(scorers, key=lambda name: (name == "cues", name))
    rows = scored[scored["scorer"] == scorer]
    lines, scores = rows["index"].tolist(), rows["score"].tolist()
    bursts = find_bursts(rows["depth"].tolist(), scores, EVENT_THRESHOLD, GAP)
    return {
        "scorer": scorer,
        "threshold": EVENT_THRESHOLD,
        "gap": GAP,
        "bursts": [[[unit_of_line[lines[i]], round(scores[i])] for i in burst] for burst in bursts],
    }


def _warning(
    analysed: Analysed, row: Mapping[str, Any], roles: Sequence[str]
) -> dict[str, Any] | None:
    """The causal score after each sentence, and the first that is over the threshold."""
    detector = analysed.findings.detectors.get((row["model"], "dynamics"))
    if not isinstance(detector, DynamicsDetector):
        return None
    scores = list(map(detector.stream(row["stratum"]), roles))
    over = (i for i, score in enumerate(scores) if score is not None and score > detector.threshold)
    return {
        "scores": [None if score is None else round(score, 2) for score in scores],
        "threshold": detector.threshold,
        "flag": next(over, None),
        "fitted": row["group"] in detector.fitted_groups,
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
