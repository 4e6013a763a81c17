"""What is marked in a trace's text. A mark's place is the index of a unit: a sentence or a line.

`starts` are the units' offsets in the visible text.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from satdyn.monitor.contract import Context
from satdyn.monitor.dynamics import DynamicsDetector
from satdyn.report.contract import Analysed
from satdyn.report.viewer.measured import Events, Measured, Row
from satdyn.study.records import Rollout
from satdyn.traces.bursts import GAP, find_bursts
from satdyn.traces.thinking import Parts

# A line as `split_segments` finds it.
LINE = re.compile(r"\S(?:.*\S)?")


def answer_start(parts: Parts, starts: Sequence[int]) -> int | None:
    """The first unit after the thinking."""
    if parts.thinking is None:
        return None
    return bisect_left(starts, len(_segment_text(parts).rstrip()))


def _segment_text(parts: Parts) -> str:
    """The visible text, with blank lines for an answer after thinking, which has no segments."""
    whole = parts.thinking is None
    return "".join(p.text if whole or p.thinking else "\n" * len(p.text) for p in parts.pieces)


def backtracks(events: Events | None, parts: Parts, starts: Sequence[int]) -> dict[str, Any] | None:
    """Each burst as a list of [unit, score]."""
    if events is None or not events.lines:
        return None
    lines = [line.start() for line in LINE.finditer(_segment_text(parts))]
    units = (max(0, bisect_right(starts, lines[line]) - 1) for line in events.lines)
    marks = list(zip(units, map(round, events.scores), strict=True))
    bursts = find_bursts(events.depths, events.scores, events.threshold, GAP)
    return {
        "scorer": events.scorer,
        "threshold": events.threshold,
        "gap": GAP,
        "bursts": [[marks[event] for event in burst] for burst in bursts],
    }


def warning(
    analysed: Analysed, measured: Measured, rollout: Rollout, text: str
) -> dict[str, Any] | None:
    """The causal score after each sentence, and the first that is over the threshold."""
    corpus, row = analysed.corpus, measured.row
    detector = analysed.findings.detectors.get((row["model"], "dynamics"))
    if corpus.tagger is None or not isinstance(detector, DynamicsDetector):
        return None
    roles = [corpus.tagger.roles[code] for code in measured.roles]
    context = Context(corpus.family, corpus.tagger, rollout.problem, row["stratum"], roles)
    units, flag = detector.scan(context, text)
    return {
        "scores": [None if unit.score is None else round(unit.score, 2) for unit in units],
        "threshold": detector.threshold,
        "flag": flag,
        "fitted": detector.was_fitted_on(rollout.problem),
    }


def live_flag(row: Row, rollout: Rollout, starts: Sequence[int]) -> dict[str, Any] | None:
    if rollout.watch is None:
        return None
    live: dict[str, Any] = {"monitor": row["monitor"]}
    if (flag := rollout.watch.flag) is None:
        return live
    unit = max(0, bisect_left(starts, flag.n_chars) - 1)
    stopped = rollout.finish_reason == "abort"
    return live | {"flag": unit, "words": flag.n_words, "score": flag.score, "stopped": stopped}


def inserts(rollout: Rollout, parts: Parts, starts: Sequence[int]) -> list[tuple[int, str]]:
    """Our own texts, each with the unit that it precedes, which may be one past the last."""
    found = []
    for insert in rollout.inserts:
        at = 0
        for piece in parts.pieces:
            if piece.start is not None and piece.start >= insert.end:
                break
            at += len(piece.text)
        found.append((bisect_left(starts, at), rollout.response[insert.start : insert.end].strip()))
    return found


def branches(measured: Measured) -> list[dict[str, Any]]:
    """A parent's branches by the sentence that they replace, their insert and their model."""
    groups: dict[tuple[int, str, str], list[Row]] = defaultdict(list)
    for row in measured.branches:
        groups[row["branch_at"], row["insert"], row["rerun_model"] or ""].append(row)
    return [
        {"at": at, "insert": insert, "by": by, "outcomes": Counter(row["outcome"] for row in rows)}
        for (at, insert, by), rows in sorted(groups.items())
    ]
