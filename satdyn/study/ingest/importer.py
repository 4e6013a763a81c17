"""Add traces that were made elsewhere to a study, each file whole or not at all."""

import logging
import marshal
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.study.index import Index
from satdyn.study.ingest import fields
from satdyn.study.ingest.linking import Entry, Ledger, Runs, UnknownParent
from satdyn.study.ingest.problems import Problems
from satdyn.study.ingest.sources import Columns, NoTraces, Source
from satdyn.study.parsing import Reader
from satdyn.study.records import Rollout
from satdyn.study.store import Store
from satdyn.tasks.contract import Family
from satdyn.tasks.rows import SUFFIXES, Row
from satdyn.traces.segments import split_segments

log = logging.getLogger(__name__)

UNNAMED = "unnamed"
# A file's text waits on disk, past this many bytes, until all its rows are known to be good.
_SPOOL_BYTES = 64_000_000


@dataclass
class Ingested:
    added: int = 0
    # Rows that the study already held.
    known: int = 0
    # Rows that record a failed request.
    skipped: int = 0
    # Why files of a folder were refused. If there is any, the command has failed.
    errors: list[str] = field(default_factory=list)


def ingest(
    store: Store,
    family: Family,
    input: Path,
    *,
    name: str | None = None,
    columns: Mapping[str, str | None] | None = None,
    problem_file: Path | None = None,
) -> Ingested:
    """Ingest a file or a folder. A bad file is a UserError, or in a folder one of the `errors`."""
    if not input.exists():
        raise UserError(f"input={input} does not exist. Give a file of traces, or a folder.")
    importer = _Importer(store, family, name, Columns(columns or {}, family.row_fields))
    if problem_file:
        importer.problems.add_file(problem_file)
    if input.is_dir():
        importer.add_folder(input)
    else:
        importer.add_file(input)
    return importer.result


class _Importer:
    def __init__(self, store: Store, family: Family, name: str | None, columns: Columns) -> None:
        self.result = Ingested()
        self.problems = Problems(family)
        self._store = store
        self._name = name
        self._columns = columns
        self._runs = Runs()
        self._ledger = Ledger(self.problems.same)
        index = Index.of(store)
        self._reader = Reader(index.reading)
        self._enter([Entry.of(r) for r in index.rollouts() if r.task.name == family.name])

    def add_folder(self, folder: Path) -> None:
        waiting = self._trace_files(folder)
        while waiting:
            orphans: dict[Path, str] = {}
            for path in waiting:
                try:
                    self.add_file(path)
                except UnknownParent as error:
                    orphans[path] = str(error)
                except NoTraces as reason:
                    log.warning("Passed over: %s", reason)
                except UserError as error:
                    self.result.errors.append(str(error))
            if len(orphans) == len(waiting):
                self.result.errors += orphans.values()
                break
            waiting = list(orphans)
        if self.result == Ingested():
            raise UserError(f"{folder} holds no file of traces.")

    def _trace_files(self, folder: Path) -> list[Path]:
        """The files with traces. Those with problems are taken in, and the rest passed over."""
        own = self._store.folder.resolve()
        derived = [own / part for part in ("raw", "tables", "results", "logs", "study.json")]
        found, others = [], []
        for path in sorted(folder.rglob("*")):
            hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
            if hidden or path.is_dir() or any(map(path.resolve().is_relative_to, derived)):
                continue
            if path.suffix.lower() not in (*SUFFIXES, ".eval"):
                others.append(f"{path} is not one of {' '.join(SUFFIXES)} .eval.")
                continue
            try:
                self._columns.open(path)
                found.append(path)
            except NoTraces as reason:
                with suppress(UserError):
                    self.problems.add_file(path)
                others.append(str(reason))
            except (UserError, OSError) as error:
                self.result.errors.append(str(error))
        for other in others[:10]:
            log.warning("Passed over: %s", other)
        if others[10:]:
            log.warning("Passed over %d more files without traces.", len(others) - 10)
        return found

    def add_file(self, path: Path) -> None:
        try:
            with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
                self._add(path, self._columns.open(path), spool)
        except UserError as error:
            error.args = (f"{error} Nothing of this file was stored.",)
            raise
        except OSError as error:
            raise UserError(
                f"Cannot ingest {path}: {error.strerror or error}. Nothing of it was stored."
            ) from None

    def _add(self, path: Path, source: Source, spool: IO[bytes]) -> None:
        self.problems.begin_file()
        rows, failed, sizes = [], [], []
        # The contents of the rows that nothing but their place tells from an equal one.
        nameless: Counter[str] = Counter()
        for row in source.rows:
            try:
                entry, rest = self._read(row)
            except fields.NoRollout as cause:
                failed.append(f"{row.where}: {cause}")
                continue
            except UserError as error:
                raise UserError(f"{row.where}: {error}") from None
            if source.is_log or (entry.source_id is None and entry.sample is None):
                nameless[entry.id] += 1
            rows.append(entry)
            sizes.append(spool.write(marshal.dumps(rest)))
        if not rows:
            raise NoTraces(f"{path} holds no response{f' ({failed[0]})' if failed else ''}.")

        occurrences = Counter(self._runs.before(nameless))
        for entry in rows:
            content = entry.id
            entry.id = digest(content, occurrences[content])
            occurrences[content] += 1
        self._ledger.link(rows)
        new = [entry for entry in rows if entry.id not in self._ledger.entries]
        self._ledger.number(new)
        if new:
            spool.seek(0)
            self._store.add(self._records(rows, (spool.read(size) for size in sizes)))
        self._runs.add(nameless)
        self._enter(new)
        self._report(path, rows, new, failed)

    def _read(self, row: Row) -> tuple[Entry, dict[str, Any]]:
        """A row's entry, whose id is as yet a hash of its content, and the rest of its record."""
        values = row.values
        rest = fields.trace(values)
        task, problem = self.problems.of(values)
        parent = fields.name("parent_id", values.get("parent_id"))
        entry = Entry(
            id="",
            source_id=fields.name("id", values.get("id")),
            task=task,
            problem=problem,
            model=fields.name("model", values.get("model")) or self._name or UNNAMED,
            condition=fields.name("condition", values.get("condition")) or "T0",
            sample=fields.count("sample", values.get("sample")),
            text_hash=digest(rest["reasoning"], rest["response"]),
            scored=rest["line_scores"] is not None,
            where=row.where,
            parent_name=parent and fields.reference(parent),
        )
        scores = rest["line_scores"]
        if scores is not None:
            n_segments = len(split_segments(self._reader.parts(_record(entry, rest)).work).texts)
            if len(scores) != n_segments:
                raise UserError(
                    f"line_scores has {len(scores)} scores for {n_segments} segments: the "
                    "non-empty lines of the thinking, or of the response where there is none."
                )
        named = (entry.source_id, entry.sample, entry.parent_name)
        entry.id = digest(task.name, entry.unit, named, entry.text_hash, rest["finish_reason"])
        return entry, rest

    def _records(self, rows: list[Entry], spooled: Iterator[bytes]) -> Iterator[Rollout]:
        for entry, rest in zip(rows, spooled, strict=True):
            if entry.id not in self._ledger.entries:
                yield _record(entry, marshal.loads(rest))

    def _enter(self, entries: list[Entry]) -> None:
        self._ledger.add(entries)
        for entry in entries:
            self.problems.add_stored(entry.task, entry.problem)

    def _report(self, path: Path, rows: list[Entry], new: list[Entry], failed: list[str]) -> None:
        self.result.added += len(new)
        self.result.known += len(rows) - len(new)
        self.result.skipped += len(failed)
        log.info("%s: %d new, %d already in the study.", path, len(new), len(rows) - len(new))
        if failed:
            log.warning("Skipped failed requests: %d. %s.", len(failed), "; ".join(failed[:3]))
        if late := [entry.where for entry in rows if self._ledger.adds_to(entry)]:
            log.warning(
                "%d stored rows now have line_scores, or another answer or level (the first: %s). "
                "What is stored never changes: to use them, ingest into a new study.",
                len(late),
                late[0],
            )
        models = {entry.model for entry in rows}
        if UNNAMED in models:
            log.warning("%s names no model, so it is %r. name=NAME gives one.", path, UNNAMED)
        elif self._name and self._name not in models:
            log.warning("%s names its own model. To use name=, add columns.model=null.", path)


def _record(entry: Entry, rest: dict[str, Any]) -> Rollout:
    return Rollout(
        id=entry.id,
        source_id=entry.source_id,
        task=entry.task,
        problem=entry.problem,
        model=entry.model,
        condition=entry.condition,
        sample=entry.sample or 0,
        parent_id=entry.parent.id if entry.parent else None,
        parent_hash=entry.parent.text_hash if entry.parent else None,
        **rest,
    )
