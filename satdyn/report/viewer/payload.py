"""The data behind the trace viewer, and the statement of what it holds."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import orjson
import pandas as pd

from satdyn.report import style, wording
from satdyn.report.contract import Analysed
from satdyn.report.viewer import sample
from satdyn.report.viewer.legend import legend
from satdyn.report.viewer.measured import look_up
from satdyn.report.viewer.options import ViewerOptions
from satdyn.report.viewer.trace import View, view
from satdyn.report.viewer.typeset import FORMULA, Tree, Typesetter
from satdyn.study.records import Rollout
from satdyn.traces.thinking import Parts

# A stored rollout and its parts, by its id.
ReadTrace = Callable[[str], tuple[Rollout, Parts]]

# One outsized trace should not end the sample, but a full page must.
_MISFITS = 3
_HAS_LATEX = re.compile(r"\\[a-zA-Z]|\^")


@dataclass(frozen=True)
class Viewer:
    # JSON that is safe inside a script element.
    data: str
    n_traces: int
    statements: list[str]


class _Embedded:
    """The traces of the page, with the texts and formulas that they share."""

    def __init__(self) -> None:
        self.traces: list[dict[str, Any]] = []
        self.texts: dict[str, str] = {}
        self.formulas: dict[str, Tree] = {}
        self.size = 0
        self._typesetter = Typesetter()

    def add(self, shown: View, limit: float) -> bool:
        """Adds a trace, unless the size would then pass the limit."""
        fields = shown.fields
        texts = {key: text for key, text in shown.texts.items() if key not in self.texts}
        # An answer is bare LaTeX, with no delimiters.
        answers = [f"\\({fields[key]}\\)" for key in ("claim", "right") if key in fields]
        formulas: dict[str, Tree] = {}
        for text in (*("".join(fields.get(end, ())) for end in ("head", "tail")), *texts.values()):
            formulas |= self._typesetter.formulas(text, self.formulas)
        for answer in filter(_HAS_LATEX.search, answers):
            formulas |= self._typesetter.formulas(answer, self.formulas)
        size = self.size + len(_json([fields, texts, formulas]))
        if size > limit:
            return False
        self.traces.append(fields)
        self.texts |= texts
        self.formulas |= formulas
        self.size = size
        return True


def build(
    analysed: Sequence[Analysed],
    read_trace: ReadTrace,
    options: ViewerOptions,
    taken: int,
) -> Viewer:
    """`taken` is the size of the rest of the page. Traces always get a quarter of the limit."""
    allowed = [a for a in analysed if options.confidential or not a.corpus.family.confidential]
    data: dict[str, Any] = {
        "outcomes": [[key, mark.name, mark.colour] for key, mark in style.OUTCOMES.items()],
        "legends": {a.corpus.task: legend(a.corpus) for a in allowed},
        "formulaPattern": FORMULA,
    }
    limit = options.megabytes * 1e6
    room = max(limit - taken - len(_json(data)), limit / 4)
    embedded = _Embedded()
    statements = []
    if allowed:
        rollouts = pd.concat([a.corpus.rollouts[sample.COLUMNS] for a in allowed])
        drawn = sample.Sample(rollouts.reset_index(drop=True), options, allowed[0].options.seed)
        embedded = _embed(allowed, drawn, read_trace, options, room)
        tasks = wording.listed(a.corpus.task for a in allowed)
        of = f" of {tasks}" if len(allowed) < len(analysed) else ""
        statements += _describe(len(embedded.traces), len(rollouts), of, options)
        if drawn.unknown:
            statements.append(f"viewer.ids: found no rollout {wording.listed(drawn.unknown)}.")
    if len(allowed) < len(analysed):
        tasks = wording.listed(a.corpus.task for a in analysed if a.corpus.family.confidential)
        statements.append(
            f"The questions and traces of {tasks} may not be republished, so they are left out. "
            "For a private copy, add `viewer.confidential=true`."
        )
    data |= {"traces": embedded.traces, "texts": embedded.texts, "formulas": embedded.formulas}
    return Viewer(_json(data).decode(), len(embedded.traces), statements)


def _embed(
    analysed: Sequence[Analysed],
    drawn: sample.Sample,
    read_trace: ReadTrace,
    options: ViewerOptions,
    room: float,
) -> _Embedded:
    """The sample's first rollouts, as many as the limits allow."""
    wanted = drawn.order()[: max(options.traces, len(drawn.named))]
    found = {
        key: (task, measured)
        for task in analysed
        for key, measured in look_up(task, wanted, options.threshold).items()
    }
    embedded, misfits = _Embedded(), 0
    for place, rollout_id in enumerate(wanted):
        shown = view(*found[rollout_id], *read_trace(rollout_id), options.trace_chars)
        companions = drawn.companions(rollout_id)
        shown.fields["companions"] = {relation: ids for relation, ids in companions.items() if ids}
        misfits += not embedded.add(shown, math.inf if place < len(drawn.named) else room)
        if misfits == _MISFITS:
            break
    return embedded


def _describe(n_shown: int, n_all: int, of: str, options: ViewerOptions) -> list[str]:
    """`of` names the tasks, where some are confidential."""
    if n_shown == n_all:
        return [f"This page holds every rollout{of}: {n_all:,}."]
    aims = [f"{key} {' or '.join(wanted)}" for key, wanted in options.aims().items()]
    if aims and options.traces and not n_shown:
        return [f"No rollout with {wording.listed(aims, None)} is in this page. Check `viewer.*`."]
    among = f" among those with {wording.listed(aims, None)}," if aims else ""
    return [
        f"This page holds {wording.out_of(n_shown, n_all)} rollouts{of}, drawn{among} evenly from "
        "each task, model, level, condition and outcome, with their parents, reruns, branches and "
        "matched correct traces. Rare outcomes are over-represented, so read no rate from this "
        "list.",
        f"To widen the sample, raise `viewer.traces={options.traces}` and "
        f"`viewer.megabytes={options.megabytes:g}` in `python -m satdyn.analyze`. To aim it, add "
        "`viewer.model=`, `viewer.level=`, `viewer.condition=`, `viewer.outcome=`, `viewer.task=` "
        "or `viewer.ids=[…]`.",
    ]


def _json(value: object) -> bytes:
    """NaN becomes null. With no `<` left, no text can close the element or open a comment."""
    return orjson.dumps(value, option=orjson.OPT_SERIALIZE_NUMPY).replace(b"<", rb"\u003c")
