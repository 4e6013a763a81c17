"""Keeping keys, server addresses and local paths out of an export.

They get in through names: a model is often called by its folder. Names are changed only after the
analysis, since they seed its resamples, and an export must give the study's own numbers.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path
from typing import Any

import pandas as pd

from satdyn.analysis.contract import Findings
from satdyn.credentials import key_pattern
from satdyn.report.contract import Analysed
from satdyn.study.index import Index
from satdyn.study.notices import Notice

_ADDRESS = (
    r"[a-z][a-z0-9+.-]*://|\d{1,3}(?:\.\d{1,3}){3}\b|\[[0-9a-f:]+\]:\d"
    r"|(?:localhost|[\w.-]+\.[a-z]{2,}):\d{2,5}\b"
)
_PATH = r"(?:~\w*|\.{1,2})?/[^\s/]|[a-z]:[\\/]|\\\\\w"
# Within a label, such as `/data/my model (effort=high)`, up to where the label's own marks go on.
_PRIVATE = re.compile(
    rf"(?:(?<![\w.-])(?P<address>{_ADDRESS})|(?<![^\s=:@(\"',\[])(?:{_PATH}))"
    r".*?(?=, [\w.]+=| \([\w.]+=| \(ingested\)|[\"']|\)*\Z)",
    re.IGNORECASE | re.DOTALL,
)
_NAMES = ("task", "model", "condition", "base_condition", "rerun_model", "answered_by", "snapshot")
_LABELS = (*_NAMES, "monitor", "insert", "stratum", "label")
# A shorter path, such as /m, could be a piece of a formula.
_SHORTEST_IN_TRACES = 8
# The other kinds of notice quote files or errors, and so are only counted.
_QUOTABLE = {
    *("provisional", "unreadable", "untagged", "failed_requests", "toy_model", "subset"),
    *("hidden_reasoning", "answered_by", "rerun_model", "orphaned_reruns", "merged_settings"),
}
_QUOTATION = re.compile(r" (?:The commonest cause:|Endings:|Sentences:) .*", re.DOTALL)


class Redactor:
    """Calls a path by its last part and an address `server`, and keeps unlike names unlike."""

    def __init__(self, analysed: Sequence[Analysed], study: Path, index: Index) -> None:
        labels = sorted(set(_labels(analysed)))
        self._keys = key_pattern()
        self._aliases: dict[str, str] = {}
        self._taken = {word for label in labels for word in (label, label.partition(" (")[0])}
        for label in labels:
            self.name(label)
        shown = {
            (model.partition(" (")[0], str(setup.get("id", "")))
            for each in analysed
            for model, setup in each.corpus.setups.items()
        }
        # Those of the tables first, so that they get the plain names.
        for model, path in (*sorted(shown), *sorted(set(_models(index)))):
            for name in (model, path):
                if _is_relative_folder(name, path):
                    self._alias(name, os.path.basename(os.path.normpath(name)))
                self.name(name)
        self._in_prose = _any_of(self._aliases, r"(?![\w/\\-])")
        own = (os.path.abspath(study), os.path.realpath(study), os.path.expanduser("~"))
        long = [text for text in (*self._aliases, *own) if len(text) >= _SHORTEST_IN_TRACES]
        self._in_traces = [self._keys, _any_of(long)]

    def name(self, label: str) -> str:
        """Any short name that the user gave, such as a problem's id."""

        def alias(found: re.Match[str]) -> str:
            last = re.split(r"[/\\]", found[0].rstrip("/\\"))[-1]
            return self._alias(found[0], "server" if found["address"] else last)

        if label in self._aliases:
            return self._aliases[label]
        label = _PRIVATE.sub(alias, label)
        return self._keys.sub(lambda found: self._alias(found[0], "key"), label)

    def prose(self, text: str) -> str:
        """Text that may hold the study's labels."""
        text = self._in_prose.sub(lambda found: self._aliases[found[0]], text)
        return self._keys.sub("key", text)

    def trace(self, text: str) -> str:
        """A prompt or a response. It keeps its length, so that offsets into it hold."""
        for pattern in self._in_traces:
            text = pattern.sub(lambda found: "x" * len(found[0]), text)
        return text

    def frame(self, frame: pd.DataFrame, columns: Iterable[str] | None = None) -> pd.DataFrame:
        changed = {}
        for name in frame if columns is None else frame.columns.intersection(list(columns)):
            if not pd.api.types.is_numeric_dtype(frame[name]):
                texts = {value for value in frame[name].dropna().unique() if isinstance(value, str)}
                if new := {text: to for text in texts if (to := self.prose(text)) != text}:
                    changed[name] = frame[name].astype(object).replace(new).astype("str")
        return frame.assign(**changed)

    def analysed(self, analysed: Analysed) -> Analysed:
        """Without the gaps, which say what its owner could run next."""
        corpus, findings, labels = analysed.corpus, analysed.findings, (*_LABELS, "level", "scorer")
        public = replace(
            corpus,
            task=self.prose(corpus.task),
            rollouts=self.frame(corpus.rollouts, labels),
            segments=self.frame(corpus.segments, labels),
            setups={self.prose(model): self._setup(own) for model, own in corpus.setups.items()},
        )
        found = Findings(
            results={name: self.frame(rows) for name, rows in findings.results.items()},
            tables={name: self.frame(rows, labels) for name, rows in findings.tables.items()},
            detectors={(self.prose(m), kind): d for (m, kind), d in findings.detectors.items()},
        )
        return Analysed(public, found, analysed.options)

    def notices(self, notices: pd.DataFrame) -> list[Notice]:
        """Those that bear on the numbers, without the errors and traces that they quote."""
        is_quotable = notices["kind"].isin(_QUOTABLE)
        found = [
            Notice(row["kind"], row["model"], _QUOTATION.sub("", row["message"]), row["task"])
            for row in self.frame(notices[is_quotable]).to_dict("records")
        ]
        for kind, n in notices.loc[~is_quotable, "kind"].value_counts().items():
            message = f"The study's own report has notices of the kind {kind} ({n:,})."
            found.append(Notice(str(kind), None, message))
        return found

    def _setup(self, setup: Mapping[str, Any]) -> dict[str, Any]:
        public = {k: self.prose(v) if isinstance(v, str) else v for k, v in setup.items()}
        return public if public.get("id") == setup.get("id") else public | {"id": "a local model"}

    def _alias(self, private: str, wanted: str) -> str:
        if private not in self._aliases:
            names = (wanted if n == 1 else f"{wanted}-{n}" for n in count(1))
            self._aliases[private] = next(name for name in names if name not in self._taken)
            self._taken.add(self._aliases[private])
        return self._aliases[private]


def _labels(analysed: Sequence[Analysed]) -> Iterator[str]:
    for corpus in (each.corpus for each in analysed):
        for column in _LABELS:
            yield from map(str, corpus.rollouts[column].dropna().unique())
        yield from map(str, corpus.segments["scorer"].unique())


def _models(index: Index) -> Iterator[tuple[str, str]]:
    """The name and id of each that was asked. Notices and methods name some that have no row."""
    yield from ((plan.model, plan.setup.model.id) for plan in index.plans)
    yield from ((failure.model or "", "") for failure in index.failures.values())
    for judgement in chain.from_iterable(index.judgements.values()):
        yield judgement.judge, str(judgement.variant.get("id", ""))
    for labels in chain.from_iterable(index.labels.values()):
        yield labels.labeller, str(labels.variant.get("id", ""))


def _is_relative_folder(name: str, path: str) -> bool:
    """A name such as runs/7 looks like a hub's, but ends the model's path or is a folder here."""
    ends_path = os.path.isabs(path) and path.endswith(os.path.normpath(name))
    return "/" in name and not os.path.isabs(name) and (ends_path or os.path.isdir(name))


def _any_of(texts: Iterable[str], after: str = "") -> re.Pattern[str]:
    """The longest first, since one may open another. With no texts it matches nothing."""
    choices = "|".join(map(re.escape, sorted(texts, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<![\w/.-])(?:{choices}){after}" if after else choices)
