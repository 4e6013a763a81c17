"""One trace as the viewer's script reads it.

A trace is shown in units: its sentences or, where nothing is known of its sentences, its lines.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.report.contract import Analysed
from satdyn.report.viewer import marks
from satdyn.report.viewer.measured import Measured
from satdyn.study.records import Rollout
from satdyn.tasks.contract import RIGHT_ANSWER, Family
from satdyn.traces.sentences import SentenceStream
from satdyn.traces.thinking import Parts

_LONGEST_ANSWER = 300


class View(NamedTuple):
    fields: dict[str, Any]
    # Prompts and explanations by the keys that stand for them, since many traces share each.
    texts: dict[str, str]


def view(
    analysed: Analysed, measured: Measured, rollout: Rollout, parts: Parts, limit: int
) -> View:
    """`limit` bounds each text, in characters. Fields with no value are left out."""
    family, row, text = analysed.corpus.family, measured.row, parts.trace
    by_sentence = bool(measured.roles or family.checker or measured.branches or rollout.branch)
    starts = (
        _sentence_starts(text) if by_sentence else [m.start() for m in marks.LINE.finditer(text)]
    )
    explained = {
        heading: "\n".join(lines)
        for heading, lines in family.explain(rollout.problem, measured.grade).items()
    }
    right = explained.pop(RIGHT_ANSWER, row["label"] if family.decision else None)
    texts: dict[str, str] = {}

    def shared(whole: str) -> str:
        clipped = _clip(whole, limit)
        texts[key := digest(clipped)] = clipped
        return key

    fields = {
        "id": row["rollout_id"],
        "source": row["source_id"],
        "task": analysed.corpus.task,
        "model": row["model"],
        "provisional": row["provisional"] or None,
        "level": row["stratum"],
        "condition": row["condition"],
        "by": row["rerun_model"],
        "problem": row["problem_id"],
        "label": row["label"],
        "outcome": row["outcome"],
        "detail": row["detail"],
        "claim": row["claim"] and _clip(row["claim"], _LONGEST_ANSWER),
        "right": right and _clip(right, _LONGEST_ANSWER),
        "words": row["n_words"],
        "tokens": row["n_tokens"],
        "prompt": [[heading, shared(body)] for heading, body in _prompt(family, rollout)],
        "explain": [[heading, shared(body)] for heading, body in explained.items()],
        "unit": "sentence" if by_sentence else "line",
        "units": len(starts),
        **_pieces(text, starts, limit),
        "answerAt": marks.answer_start(parts, starts),
        "roles": measured.roles or None,
        "nClaims": row["n_claims"],
        "slips": measured.slips or None,
        "cause": row["cause"],
        "causeWhy": row["cause_why"],
        "decisive": row["decisive"],
        "backtracks": marks.backtracks(measured.events, parts, starts),
        "warning": marks.warning(analysed, measured, rollout, text),
        "live": marks.live_flag(row, rollout, starts),
        "insert": row["insert"],
        "inserts": [[at, _clip(ours, limit)] for at, ours in marks.inserts(rollout, parts, starts)]
        or None,
        "forkAt": rollout.branch and rollout.branch.n_sentences,
        "branches": marks.branches(measured) or None,
    }
    return View({name: value for name, value in fields.items() if value is not None}, texts)


def _sentence_starts(text: str) -> list[int]:
    stream = SentenceStream()
    sentences = stream.feed(text + "\n")
    return [end - len(sentence) for sentence, end in zip(sentences, stream.ends, strict=True)]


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


def _prompt(family: Family, rollout: Rollout) -> list[tuple[str, str]]:
    """Headings and texts. An ingested row may lack its prompt, and then shows its problem."""
    if rollout.messages:
        return [(f"Prompt: {message['role']}", message["content"]) for message in rollout.messages]
    if rollout.prompt:
        return [("Prompt, as sent", rollout.prompt)]
    try:
        fields = family.fields(rollout.problem, None)
    except UserError:
        # The row had only the answer to its question.
        return []
    return [("The problem (no prompt was recorded)", next(iter(fields.values()), ""))]
