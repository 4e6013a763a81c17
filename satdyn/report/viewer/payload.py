"""The data behind the trace viewer, and the statement of what it holds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
import pandas as pd

from satdyn.report import style, wording
from satdyn.report.contract import Analysed
from satdyn.report.viewer import sample
from satdyn.report.viewer.options import ViewerOptions
from satdyn.report.viewer.trace import Events, find_events, view
from satdyn.study.parsing import OpenTrace

# One outsized trace should not end the sample, but a full page must.
_MISFITS = 3


@dataclass(frozen=True)
class Viewer:
    # JSON that is safe inside a script element.
    data: str
    n_traces: int
    statements: list[str]


def build(
    analysed: Sequence[Analysed],
    open_trace: Callable[[str], OpenTrace],
    options: ViewerOptions,
    taken: int,
) -> Viewer:
    """`taken` is the size of the rest of the page. Traces always get a quarter of the limit."""
    room = max(options.megabytes * 1e6 - taken, options.megabytes * 1e6 / 4)
    allowed = [a for a in analysed if options.confidential or not a.corpus.family.confidential]
    traces: list[dict[str, Any]] = []
    statements = []
    if allowed:
        rollouts = pd.concat([a.corpus.rollouts[sample.COLUMNS] for a in allowed])
        drawn = sample.Sample(rollouts.reset_index(drop=True), options, allowed[0].options.seed)
        traces = _embed(allowed, drawn, open_trace, options, room)
        statements += _describe(len(traces), len(rollouts), options)
        if drawn.unknown:
            statements.append(f"viewer.ids: found no rollout {wording.listed(drawn.unknown)}.")
    if len(allowed) < len(analysed):
        tasks = wording.listed(a.corpus.task for a in analysed if a.corpus.family.confidential)
        statements.append(
            f"The questions and traces of {tasks} may not be republished, so they are left out. "
            "For a private copy, add `viewer.confidential=true`."
        )
    data = {
        "outcomes": [[key, mark.name, mark.colour] for key, mark in style.OUTCOMES.items()],
        "roles": {a.corpus.task: _roles(a) for a in allowed},
        "traces": traces,
    }
    return Viewer(_json(data).decode(), len(traces), statements)


def _embed(
    analysed: Sequence[Analysed],
    drawn: sample.Sample,
    open_trace: Callable[[str], OpenTrace],
    options: ViewerOptions,
    room: float,
) -> list[dict[str, Any]]:
    """The views of the sample's first rollouts, as many as the limits allow."""
    wanted = drawn.order()[: max(options.traces, len(drawn.named))]
    rows = {}
    events: dict[str, Events] = {}
    for task in analysed:
        rollouts = task.corpus.rollouts
        for row in rollouts[rollouts["rollout_id"].isin(wanted)].to_dict("records"):
            rows[row["rollout_id"]] = task, row
        events |= find_events(task, wanted, options.threshold)

    views, misfits = {}, 0
    for place, rollout_id in enumerate(wanted):
        task, row = rows[rollout_id]
        shown = view(task, row, open_trace(rollout_id), events.get(rollout_id), options.trace_chars)
        shown["companions"] = drawn.companions(rollout_id)
        size = len(_json(shown))
        if size <= room or place < len(drawn.named):
            views[rollout_id], room = shown, room - size
        elif (misfits := misfits + 1) == _MISFITS:
            break
    return list(views.values())


def _describe(n_shown: int, n_all: int, options: ViewerOptions) -> list[str]:
    if n_shown == n_all:
        return [f"This page holds every rollout: {n_all:,}."]
    aims = [f"{key} {' or '.join(wanted)}" for key, wanted in options.aims().items()]
    if aims and options.traces and not n_shown:
        return [f"No rollout with {wording.listed(aims, None)} is in this page. Check `viewer.*`."]
    among = f" among those with {wording.listed(aims, None)}," if aims else ""
    return [
        f"This page holds {wording.out_of(n_shown, n_all)} rollouts, drawn{among} evenly from each "
        "task, model, level, condition and outcome, with their parents, reruns and matched correct "
        "traces. Rare outcomes are over-represented, so read no rate from this list.",
        f"To widen the sample, raise `viewer.traces={options.traces}` and "
        f"`viewer.megabytes={options.megabytes:g}` in `python -m satdyn.analyze`. To aim it, add "
        "`viewer.model=`, `viewer.level=`, `viewer.condition=`, `viewer.outcome=`, `viewer.task=` "
        "or `viewer.ids=[…]`.",
    ]


def _roles(analysed: Analysed) -> list[list[str]]:
    tagger = analysed.corpus.tagger
    if tagger is None:
        return []
    colours = style.role_colours(tagger.roles, tagger.coarse)
    return [[role, colours[role]] for role in tagger.roles]


def _json(value: object) -> bytes:
    """NaN becomes null. With no `<` left, no text can close the element or open a comment."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).replace(b"<", rb"\u003c")
