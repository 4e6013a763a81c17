"""Add traces that were made elsewhere to a study, each file whole or not at all."""

import logging
import marshal
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.study.index import Index
from satdyn.study.ingest import fields
from satdyn.study.ingest.duplicates import Duplicates
from satdyn.study.ingest.linking import Header, StoredRollouts, UnknownParent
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
        self._duplicates = Duplicates()
        self._stored = StoredRollouts(self.problems.same)
        index = Index.of(store)
        self._reader = Reader(index.parse_settings)
        self._remember(Header.of(r) for r in index.rollouts() if r.task.name == family.name)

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
        headers, failed, sizes = [], [], []
        # The content hashes of the rows that have no id or sample to tell them from an equal one.
        anonymous: Counter[str] = Counter()
        for row in source.rows:
            try:
                header, body = self._read(row)
            except fields.NoRollout as cause:
                failed.append(f"{row.where}: {cause}")
                continue
            except UserError as error:
                raise UserError(f"{row.where}: {error}") from None
            if source.is_log or (header.source_id is None and header.sample is None):
                anonymous[header.id] += 1
            headers.append(header)
            sizes.append(spool.write(marshal.dumps(body)))
        if not headers:
            raise NoTraces(f"{path} holds no response{f' ({failed[0]})' if failed else ''}.")

        # A rollout's id is its content and the number of equal rows before it.
        n_before = self._duplicates.in_other_runs(anonymous)
        for header in headers:
            content = header.id
            header.id = digest(content, n_before[content])
            n_before[content] += 1
        self._stored.link(headers)
        new = [header for header in headers if header.id not in self._stored.by_id]
        self._stored.number_samples(new)
        if new:
            spool.seek(0)
            self._store.add(
                _record(header, marshal.loads(spooled))
                for header, spooled in zip(headers, map(spool.read, sizes), strict=True)
                if header.id not in self._stored.by_id
            )
        self._duplicates.add(anonymous)
        self._remember(new)
        self._report(path, headers, len(new), failed)

    def _read(self, row: Row) -> tuple[Header, dict[str, Any]]:
        """A row's header, whose id is still its content hash, and the rest of its record."""
        values = row.values
        body = fields.trace(values)
        task, problem = self.problems.of(values)
        parent = fields.name("parent_id", values.get("parent_id"))
        header = Header(
            id="",
            source_id=fields.name("id", values.get("id")),
            task=task,
            problem=problem,
            model=fields.name("model", values.get("model")) or self._name or UNNAMED,
            condition=fields.name("condition", values.get("condition")) or "T0",
            sample=fields.count("sample", values.get("sample")),
            text_hash=digest(body["reasoning"], body["response"]),
            has_scores=body["line_scores"] is not None,
            where=row.where,
            parent_name=parent and fields.reference(parent),
        )
        if header.has_scores:
            n_scores = len(body["line_scores"])
            n_segments = len(split_segments(self._reader.parts(_record(header, body)).work).texts)
            if n_scores != n_segments:
                raise UserError(
                    f"line_scores has {n_scores} scores for {n_segments} segments: the "
                    "non-empty lines of the thinking, or of the response where there is none."
                )
        named = (header.source_id, header.sample, header.parent_name)
        header.id = digest(task.name, header.cell, named, header.text_hash, body["finish_reason"])
        return header, body

    def _remember(self, headers: Iterable[Header]) -> None:
        for header in headers:
            self._stored.add(header)
            self.problems.add_stored(header.task, header.problem)

    def _report(self, path: Path, headers: list[Header], n_new: int, failed: list[str]) -> None:
        self.result.added += n_new
        self.result.known += len(headers) - n_new
        self.result.skipped += len(failed)
        log.info("%s: %d new, %d already in the study.", path, n_new, len(headers) - n_new)
        if failed:
            log.warning("Skipped failed requests: %d. %s.", len(failed), "; ".join(failed[:3]))
        if changed := [header.where for header in headers if self._stored.differs(header)]:
            log.warning(
                "%d stored rows now have line_scores, or another answer or level (the first: %s). "
                "What is stored never changes: to use them, ingest into a new study.",
                len(changed),
                changed[0],
            )
        models = {header.model for header in headers}
        if UNNAMED in models:
            log.warning("%s names no model, so it is %r. name=NAME gives one.", path, UNNAMED)
        elif self._name and self._name not in models:
            log.warning("%s names its own model. To use name=, add columns.model=null.", path)


def _record(header: Header, body: dict[str, Any]) -> Rollout:
    return Rollout(
        id=header.id,
        source_id=header.source_id,
        task=header.task,
        problem=header.problem,
        model=header.model,
        condition=header.condition,
        sample=header.sample or 0,
        parent_id=header.parent.id if header.parent else None,
        parent_hash=header.parent.text_hash if header.parent else None,
        **body,
    )
