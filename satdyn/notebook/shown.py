"""One trace with its roles and slips, as HTML for a notebook and as text for a terminal."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd
from markupsafe import Markup

from satdyn.notebook.traces import prompt_of
from satdyn.report import style
from satdyn.study.parsing import OpenTrace
from satdyn.tasks.templates import problem_text
from satdyn.traces.roles.tagger import Tagger
from satdyn.workflows.common.studies import printable

# The classes keep Jupyter from typesetting `$...$`. Colours are translucent, to suit a dark theme.
_PAGE = Markup(
    '<div class="tex2jax_ignore mathjax_ignore" style="max-width:60em;line-height:1.6">{}'
    '<pre style="white-space:pre-wrap;overflow-wrap:anywhere;font-family:inherit;'
    'line-height:inherit;max-height:45em;overflow-y:auto;margin-top:.5em">{}</pre></div>'
)
_PROMPT = Markup(
    '<details><summary>{}</summary><pre style="white-space:pre-wrap">{}</pre></details>'
)
_SPAN = Markup('<span title="{}" style="background:{}38;{}">{}</span>')
_SLIP = f"text-decoration:underline wavy {style.WRONG};text-underline-offset:3px"
_NOTE = Markup(f' <b style="color:{style.WRONG}">[{{}}]</b>')
_DIVIDER = Markup('<i style="display:block;opacity:.7;border-top:1px solid;margin-top:.5em">{}</i>')


class _Sentence(NamedTuple):
    number: int
    text: str
    role: str
    # The white space before it.
    gap: str
    # What begins here: the thinking, the answer, a branch or an insert.
    dividers: list[str]
    notes: list[str]


class Shown:
    """All text of the model's or the user's is escaped, in both forms."""

    def __init__(self, row: pd.Series, trace: OpenTrace, tagger: Tagger | None) -> None:
        self._row, self._trace, self._tagger = row, trace, tagger
        self._displayed_in: int | None = None

    def display(self) -> None:
        if shell := _ipython():
            self._ipython_display_()
            self._displayed_in = shell.execution_count
        # Python's own prompt prints what a call returns.
        elif not hasattr(sys, "ps1"):
            print(self)

    def _ipython_display_(self) -> None:
        """Once in a cell, though `show` both displays it and returns it."""
        from IPython.display import publish_display_data

        if self._displayed_in != _ipython().execution_count:
            publish_display_data({"text/plain": repr(self), "text/html": self._repr_html_()})

    def __repr__(self) -> str:
        lines = list(self._heading())
        width = max(map(len, self._trace.roles), default=0)
        for sentence in self._sentences():
            start = f"{sentence.number:>4} {sentence.role:<{width}} "
            lines += [f"--- {divider}" for divider in sentence.dividers]
            lines.append(start + sentence.text)
            lines += [f"{'':<{len(start)}}^ {note}" for note in sentence.notes]
        return printable("\n".join(lines))

    def _repr_html_(self) -> str:
        tagger, rollout = self._tagger, self._trace.rollout
        colours = style.role_colours(tagger.roles, tagger.coarse) if tagger else {}
        top = [Markup("<div>{}</div>").format(line) for line in self._heading()]
        if prompt := prompt_of(rollout):
            top.append(_PROMPT.format("Prompt", prompt))
        elif problem := problem_text(self._trace.family, rollout.problem):
            top.append(_PROMPT.format("Problem", problem))
        used = [role for role in tagger.roles if role in self._trace.roles] if tagger else []
        top.append(Markup(" ").join(_SPAN.format(role, colours[role], "", role) for role in used))
        body: list[str] = []
        for sentence in self._sentences():
            body += map(_DIVIDER.format, sentence.dividers) if sentence.dividers else [sentence.gap]
            title, colour = f"{sentence.number} {sentence.role}", colours.get(sentence.role)
            marked = _SLIP if sentence.notes else ""
            body.append(_SPAN.format(title, colour or style.FAINT, marked, sentence.text))
            body += map(_NOTE.format, sentence.notes)
        return str(_PAGE.format(Markup().join(top), Markup().join(body)))

    def _heading(self) -> Iterator[str]:
        row, grade, checked = self._row, self._trace.grade, self._trace.checked
        level = [] if pd.isna(row["level"]) else [f"level {row['level']}"]
        names = row["model"], row["task"], *level, row["condition"]
        yield " · ".join([*names, f"problem {row['problem_id']}", f"rollout {row.name}"])
        facts = {"detail": grade.detail, "claim": grade.claim, "label": row["label"]}
        known = (f"{name}: {value}" for name, value in facts.items() if pd.notna(value) and value)
        yield " · ".join([str(grade.outcome), *known])
        if checked and (cause := checked.cause):
            where = "" if cause.decisive is None else f", at sentence {cause.decisive}"
            yield f"Cause: {cause.name}{where}. {cause.why or ''}".rstrip()

    def _sentences(self) -> Iterator[_Sentence]:
        trace, notes = self._trace, defaultdict(list)
        for index, claim in trace.checked.slips if trace.checked else ():
            notes[index].append(f"slip, {claim.kind}: {claim.why}")
        dividers, last = self._dividers(), ("", 0)
        for index, (field, start, end) in enumerate(zip(*trace.offsets, strict=True)):
            between = getattr(trace.rollout, field)[last[1] : start] if field == last[0] else ""
            gap = "\n" * min(between.count("\n"), 2) or (" " if index else "")
            role = trace.roles[index] if trace.roles else ""
            yield _Sentence(index, trace.sentences[index], role, gap, dividers[index], notes[index])
            last = field, end
        if after := dividers[len(trace.sentences)]:
            yield _Sentence(len(trace.sentences), "", "", "", after, [])

    def _dividers(self) -> dict[int, list[str]]:
        """By the sentence that they precede, which may be one past the last."""
        rollout, parts, offsets = self._trace.rollout, self._trace.parts, self._trace.offsets

        def sentence_at(field: str, offset: int) -> int:
            # The thinking that a server returned apart comes before the response.
            places = zip(offsets.fields, offsets.ends, strict=True)
            return sum((f == "response", end) <= (field == "response", offset) for f, end in places)

        dividers = defaultdict(list)
        thinking = None
        for piece in parts.pieces if parts.thinking is not None else ():
            if piece.start is not None and piece.text.strip() and piece.thinking != thinking:
                thinking = piece.thinking
                at = sentence_at(piece.field, piece.start)
                dividers[at].append("thinking" if thinking else "answer")
        if rollout.branch is not None:
            dividers[rollout.branch.n_sentences].append("the branch starts here")
        for insert in rollout.inserts:
            text = rollout.response[insert.start : insert.end].strip()
            dividers[sentence_at("response", insert.start)].append(f"inserted: {text}")
        return dividers


def _ipython() -> Any:
    """The running IPython, if this is one."""
    module = sys.modules.get("IPython")
    return module and module.get_ipython()
