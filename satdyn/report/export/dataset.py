"""The data set: each rollout with its grade, roles and slips, in rows that `ingest` reads back."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, NamedTuple

import orjson
import pandas as pd
import pyarrow.compute as pc
import pyarrow.parquet as pq

from satdyn.analysis.contract import Corpus
from satdyn.hashing import digest
from satdyn.report.export.files import FileNames
from satdyn.report.export.privacy import Redactor
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.records import Rollout
from satdyn.tasks.contract import Origin
from satdyn.tasks.rows import is_missing

Row = dict[str, Any]

# The columns of the rollouts table that a row keeps. None of them holds a question or a trace.
_COLUMNS = (
    *("origin", "model", "problem_id", "group", "level", "label", "condition", "sample", "seed"),
    *("outcome", "detail", "witness_ok", "given_correct", "hidden_reasoning", "provisional"),
    *("n_words", "n_sentences", "n_slips", "first_slip", "cause", "decisive"),
)
_OF_FOLLOW_UPS = ("parent_id", "at", "branch_at", "insert", "monitor", "on_flag", "flagged")
_OF_THE_RECORD = ("finish_reason", "n_tokens", "n_prompt_tokens", "n_reasoning_tokens")
# Of `made_with`, whose other values are in a server's own words.
_SOFTWARE = ("backend", "server", "satdyn", "vllm", "transformers", "dtype")


class Kind(NamedTuple):
    """What the rows of one file share. The keys of `ingest` apply to whole files."""

    original: bool
    given_claims: bool = False
    grading: tuple[tuple[str, Any], ...] = ()


@dataclass
class Written:
    """One task's files, and what its records say of how they were made."""

    files: dict[Kind, str] = field(default_factory=dict)
    n_rows: Counter[Kind] = field(default_factory=Counter)
    # The task's variants and grading settings, all together.
    settings: dict[str, Any] = field(default_factory=dict)
    # By model, and then by a key of `made_with`.
    software: dict[str, dict[str, set[str]]] = field(default_factory=lambda: defaultdict(dict))
    # Of the original rollouts that each judge settled.
    judges: Counter[str] = field(default_factory=Counter)
    n_masked: int = 0


class DataSet:
    def __init__(self, folder: Path, index: Index, tables: Path, redactor: Redactor) -> None:
        """`tables` is the folder with sentences.parquet and steps.parquet."""
        self._folder, self._index, self._redactor = folder, index, redactor
        self._reader, self._names = Reader(index.parse_settings), FileNames()
        spans = ["index", "field", "start", "end", "role"]
        self._sentences = _by_rollout(tables / "sentences.parquet", spans)
        self._slips = _by_rollout(tables / "steps.parquet", ["index", "kind", "why"], "holds")

    def write(self, corpus: Corpus) -> Written:
        """`corpus` has its public names."""
        written = Written()
        columns = ["rollout_id", "claim", *_COLUMNS, *_OF_FOLLOW_UPS]
        table = corpus.rollouts[columns].sort_values(["model", "problem_id", "condition", "sample"])
        table = table.astype(object).where(table.notna(), None)
        opened: dict[Kind, IO[bytes]] = {}
        self._folder.mkdir(exist_ok=True)
        with ExitStack() as stack:
            for measured in table.to_dict("records"):
                rollout = self._index.rollout(measured["rollout_id"])
                kind = _kind(corpus, rollout)
                if kind not in opened:
                    written.files[kind] = f"{self._names.stem(_file_name(corpus, kind))}.jsonl"
                    opened[kind] = stack.enter_context(
                        (self._folder / written.files[kind]).open("wb")
                    )
                row = self._row(corpus, rollout, measured, written)
                opened[kind].write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
                _note(written, rollout, kind, measured["model"])
        return written

    def _row(self, corpus: Corpus, rollout: Rollout, measured: Row, written: Written) -> Row:
        is_original = rollout.origin == Origin.ORIGINAL
        row: Row = {"id": rollout.id}
        row |= {
            name: measured[name] for name in (*_COLUMNS, *(() if is_original else _OF_FOLLOW_UPS))
        }
        row |= {name: getattr(rollout, name) for name in _OF_THE_RECORD}
        judges = self._judges(rollout, measured)
        written.judges.update(judges if is_original else ())
        row["judged"] = bool(judges)
        # A user's id for a question may be its very text.
        rename = _hashed if corpus.family.confidential else self._redactor.name
        row |= {name: rename(measured[name]) for name in ("problem_id", "group")}
        if corpus.family.confidential:
            return row
        texts = corpus.family.export(rollout.problem) | {
            "messages": rollout.messages,
            "prompt": rollout.prompt,
            "reasoning": rollout.reasoning,
            "response": rollout.response,
            "given_claim": rollout.given_claim,
            "claim": measured["claim"],
        }
        masked = _masked(texts, self._redactor.trace)
        written.n_masked += masked != texts
        if rollout.finish_reason is None and is_missing(rollout.response) and not rollout.reasoning:
            # Beside rows that say how they ended, a blank one that does not is a failed request.
            row["finish_reason"] = "length" if row["detail"] == "broke_off" else "stop"
        found = {"sentences": self._sentences(rollout.id), "slips": self._slips(rollout.id)}
        if not is_original:
            found["inserts"] = [{"start": each.start, "end": each.end} for each in rollout.inserts]
        return masked | row | found | {"line_scores": rollout.line_scores}

    def _judges(self, rollout: Rollout, measured: Row) -> set[str]:
        """Those whose replies changed its grade."""
        judgements = self._index.judgements.get(rollout.id)
        if not judgements:
            return set()
        own = self._reader.grade(rollout, self._reader.parts(rollout))
        changed = (own.outcome, own.detail) != (measured["outcome"], measured["detail"])
        return {self._redactor.name(each.judge) for each in judgements if changed}


def _kind(corpus: Corpus, rollout: Rollout) -> Kind:
    if rollout.origin != Origin.ORIGINAL:
        return Kind(original=False)
    data = rollout.problem.data
    grading = tuple((key, data[key]) for key in corpus.family.grading_settings if key in data)
    return Kind(True, rollout.given_claim is not None, grading)


def _file_name(corpus: Corpus, kind: Kind) -> str:
    notes = [f"{key}-{value}" for key, value in kind.grading]
    notes += ["given-claims"] * kind.given_claims + ["follow-ups"] * (not kind.original)
    return "-".join([corpus.task, *notes])


def _note(written: Written, rollout: Rollout, kind: Kind, model: str) -> None:
    written.n_rows[kind] += 1
    if rollout.parent_id is None:
        written.settings |= rollout.task.variant | dict(kind.grading)
        for key in rollout.made_with.keys() & _SOFTWARE:
            written.software[model].setdefault(key, set()).add(rollout.made_with[key])


def _hashed(name: str) -> str:
    return digest(name)[:12]


def _masked(value: Any, mask: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping):
        return {key: _masked(item, mask) for key, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, mask) for item in value]
    return mask(value) if isinstance(value, str) else value


def _by_rollout(path: Path, columns: list[str], unless: str = "") -> Callable[[str], list[Row]]:
    """Looks up a rollout's rows of a table, but for those in which the column `unless` is true."""
    chosen = ~pc.field(unless) if unless else None
    table = pq.read_table(
        path, columns=["rollout_id", *columns], filters=chosen, read_dictionary=["rollout_id"]
    )
    ids: pd.Series = table["rollout_id"].to_pandas()
    places = ids.groupby(ids, observed=True).indices
    rows = table.select(columns).combine_chunks()
    return lambda key: rows.take(places[key]).to_pylist() if key in places else []
