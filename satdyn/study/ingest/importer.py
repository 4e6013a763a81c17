"""Add traces that were made elsewhere to a study, each file whole or not at all."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile

from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.study.index import Index
from satdyn.study.ingest.columns import Columns, Given
from satdyn.study.ingest.failures import Failed, Failures
from satdyn.study.ingest.linking import UNNAMED, Header, StoredRollouts, UnknownParent
from satdyn.study.ingest.problems import Problems
from satdyn.study.ingest.questions import Answers, join_wordings
from satdyn.study.ingest.reading import RowReader, Rows, record
from satdyn.study.ingest.repeats import File, Match, Repeats, ids_for
from satdyn.study.ingest.revisions import Revisions
from satdyn.study.ingest.sources import Kind, NoTraces, Sources
from satdyn.study.parsing import Reader
from satdyn.study.records import IngestedFile, Record
from satdyn.study.store import Store
from satdyn.tasks.contract import Family
from satdyn.tasks.rows import SUFFIXES, Table, is_table

log = logging.getLogger(__name__)

# A file's text waits on disk, past this many bytes, until all its rows are known to be good.
_SPOOL_BYTES = 64_000_000
_EMPTY = "an empty response, which logs hold for an error and for hidden thinking that was cut off"


@dataclass
class Ingested:
    added: int = 0
    # Rows that the study already held.
    known: int = 0
    # Stored rollouts that now have another claim, label, answer or the like.
    revised: int = 0
    # Rows that record a failed request.
    failed: int = 0
    # Why files of a folder were refused. If there is any, the command has failed.
    errors: list[str] = field(default_factory=list)


def ingest(
    store: Store,
    family: Family,
    input: Table,
    *,
    name: str | None = None,
    columns: Given | None = None,
    problem_file: Path | None = None,
) -> Ingested:
    """Ingest a table or a folder. A bad file is a UserError, or in a folder one of the `errors`."""
    if isinstance(input, Path) and not input.exists():
        raise UserError(f"input={input} does not exist. Give a file of traces, or a folder.")
    importer = _Importer(store, family, name, Columns(columns or {}, family.row_fields))
    if problem_file and not importer.sources.batches.add_input(problem_file):
        importer.problems.add_file(problem_file)
    if isinstance(input, Path) and input.is_dir():
        importer.add_folder(input)
    else:
        importer.add_file(input)
    importer.store_revisions()
    return importer.result


class _Importer:
    def __init__(self, store: Store, family: Family, name: str | None, columns: Columns) -> None:
        index = Index.of(store)
        self.result = Ingested()
        self.problems = Problems(family)
        self.sources = Sources(columns)
        self._store = store
        self._task = family.name
        self._withdrawn = set(index.withdrawn)
        self._rows = RowReader(self.problems, columns, Reader(index.parse_settings), name)
        self._stored = StoredRollouts(self.problems.same)
        self._repeats = Repeats(self._stored.by_id)
        self._failures = Failures(family.name, index.failures, self._stored.by_id)
        self._answers = Answers(self.problems)
        self._revisions = Revisions(columns.off)
        # The ingested rollouts that descend from no other.
        self._roots: list[Header] = []
        self._load(index)

    def _load(self, index: Index) -> None:
        recorded = [file for file in index.ingested if file.task == self._task]
        contents = {key: content for file in recorded for key, content in file.rows.items()}
        by_raw_file = defaultdict(set)
        for rollout in index.rollouts():
            if rollout.task.name == self._task:
                header = Header.of(rollout, self.problems.key(rollout.problem))
                header.content = contents.get(rollout.id, "")
                self._remember(header, ingested=rollout.setup is None)
                if rollout.setup is None and rollout.id not in contents:
                    by_raw_file[index.places[rollout.id].path].add(header)
        for headers in by_raw_file.values():
            self._repeats.add(File(headers, _run_key(headers), recorded=False))
        for file in recorded:
            headers = {self._stored.by_id[key] for key in file.rows if key in self._stored.by_id}
            self._repeats.add(File(headers, file.run_key, file.path_hash))

    def _remember(self, header: Header, *, ingested: bool) -> None:
        self._stored.add(header)
        self.problems.add_stored(header.task, header.problem)
        if ingested and not header.is_rerun:
            self._roots.append(header)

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
        parts = ("raw", "tables", "results", "logs", "study.json")
        derived = [(self._store.folder / part).resolve() for part in parts]
        found, others = [], []
        for path in sorted(folder.rglob("*")):
            hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
            if hidden or path.is_dir() or any(map(path.resolve().is_relative_to, derived)):
                continue
            if not is_table(path) and path.suffix.lower() != ".eval":
                others.append(f"{path} is not one of {' '.join(SUFFIXES)} .eval, plain or in gzip.")
                continue
            try:
                self.sources.open(path)
                found.append(path)
            except NoTraces as reason:
                with suppress(UserError):
                    if self.sources.batches.is_input_file(path):
                        continue
                    self.problems.add_file(path)
                    continue
                others.append(str(reason))
            except (UserError, OSError) as error:
                self.result.errors.append(str(error))
        for other in others[:10]:
            log.warning("Passed over: %s", other)
        if others[10:]:
            log.warning("Passed over %d more files without traces.", len(others) - 10)
        return found

    def add_file(self, table: Table) -> None:
        try:
            with SpooledTemporaryFile(_SPOOL_BYTES) as spool:
                source = self.sources.open(table)
                self._add(table, source.kind, self._rows.read(source, spool))
        except UserError as error:
            error.args = (f"{error} Nothing of this file was stored.",)
            raise
        except OSError as error:
            raise UserError(
                f"Cannot ingest {table}: {error.strerror or error}. Nothing of it was stored."
            ) from None

    def _add(self, table: Table, kind: Kind, rows: Rows) -> None:
        self._set_blanks_aside(table, rows)
        headers = list(rows.places)
        if not headers and not rows.failed:
            raise NoTraces(f"{table} holds no response.")
        path_hash = digest(str(table.resolve())) if isinstance(table, Path) else None
        join_wordings(headers, self._stored.with_source_id)
        match = self._repeats.match(headers, path_hash)
        same_path = path_hash is not None and any(f.path_hash == path_hash for f in match.files)
        self._answers.check(headers, match.pairs, same_path)
        new = [header for header in headers if header not in match.pairs]
        self._give_ids(new, match)

        rollouts = {match.pairs.get(header, header) for header in headers}
        run_keys = [file.run_key for file in match.files] or [_run_key(rollouts)]
        file = File(rollouts, run_keys[0], path_hash, in_command=True)
        # A batch's failures may lie in a file of their own.
        if kind is Kind.BATCH or not headers:
            run_keys = [digest(sorted({each.model for each in rows.failed}))]
        gone = match.files[0].rollouts - rollouts if match.files and rows.failed else set()
        failures = self._failures.settle(rows.failed, new, gone, run_keys)
        self._stored.link(headers)
        self._stored.number_samples(new)

        is_copy = any(rollouts <= earlier.rollouts for earlier in match.files)
        if new or failures:
            added = (record(row, body) for row, body in rows.bodies() if row not in match.pairs)
            self._store.add(chain(added, failures, [] if is_copy else [self._record_of(file)]))
        self._report(table, rows, match)
        for header in new:
            self._remember(header, ingested=True)
        for row, body in rows.bodies() if match.pairs else ():
            if stored := match.pairs.get(row):
                self._revisions.note(row, stored, body)
                self._stored.rename(stored, row)
                self.problems.add_stored(stored.task, stored.problem)
        for earlier in match.files:
            earlier.in_command = True
        if new:
            self._repeats.add(file)
        self._failures.add(failures)
        withdrawn = {each.replaces for each in failures if each.replaces} - self._withdrawn
        self._withdrawn |= withdrawn
        self.result.revised += len(withdrawn)
        self._answers.add(headers)

    def _set_blanks_aside(self, table: Table, rows: Rows) -> None:
        if not rows.blanks_failed:
            if rows.blank:
                log.warning(
                    "%s has %d empty responses (the first: %s), and no finish_reason or error to "
                    "say why. They count as unfinished. Give a failed request the finish_reason "
                    "error.",
                    *(table, len(rows.blank), rows.blank[0].where),
                )
            return
        for row in rows.blank:
            del rows.places[row]
            rows.failed.append(Failed(row.where, _EMPTY, row.model, row.request, row.slot))

    def _give_ids(self, new: Sequence[Header], match: Match) -> None:
        free: dict[str, Iterator[str]] = {}
        for row in new:
            ids = free.setdefault(row.content, ids_for(row.content))
            row.id = next(
                key for key in ids if key not in self._stored.by_id and key not in self._withdrawn
            )
        for row, stored in match.pairs.items():
            row.problem = (
                stored.problem if row.is_rerun else self.problems.merged(stored.problem, row)
            )
            self._revisions.fill(row, stored)

    def _record_of(self, file: File) -> IngestedFile:
        rows = dict(sorted((header.id, header.content) for header in file.rollouts))
        return IngestedFile(
            task=self._task, path_hash=file.path_hash, run_key=file.run_key, rows=rows
        )

    def store_revisions(self) -> None:
        self._answers.warn_of_several()
        for stored, problem in self._answers.corrections(self._roots):
            self._revisions.note_problem(stored, problem)
        records = self._revisions.records(Index.of(self._store)) if self._revisions else iter(())
        if (first := next(records, None)) is None:
            return

        def counted() -> Iterator[Record]:
            for revised in chain([first], records):
                self.result.revised += 1
                yield revised
            # Once revised, rollouts of format 1 no longer lie in the raw file that tells their run.
            yield from map(self._record_of, self._repeats.unrecorded())

        self._store.add(counted())

    def _report(self, table: Table, rows: Rows, match: Match) -> None:
        n_known = len(match.pairs)
        n_new = len(rows.places) - n_known
        self.result.added += n_new
        self.result.known += n_known
        self.result.failed += len(rows.failed)
        log.info("%s: %d new, %d already in the study.", table, n_new, n_known)
        if match.n_repeated:
            log.info(
                "%d of the new rows equal those of an earlier file. The two differ in other "
                "answers, so they are separate runs and both count.",
                match.n_repeated,
            )
        if n_known and not n_new and any(file.in_command for file in match.files):
            log.warning(
                "%s is taken for a copy, as all its rows are in another file. If it is a run of "
                "its own, give the runs' files different values in a column `sample`.",
                table,
            )
        if rows.failed:
            shown = "; ".join(f"{each.where}: {each.cause}" for each in rows.failed[:3])
            log.warning("Failed requests, which are not graded: %d. %s.", len(rows.failed), shown)
        if n_new and (keys := self._keys_left_out(match)):
            log.warning(
                "The stored rows of %s were ingested with %s, and the new ones without. Repeat "
                "the command with it.",
                *(table, keys),
            )
        names, given = {header.name for header in rows.places}, self._rows.name
        if UNNAMED in names:
            log.warning("%s names no model, so it is %r. name=NAME gives one.", table, UNNAMED)
        elif given and names and given not in names:
            log.warning("%s names its own model. To use name=, add columns.model=null.", table)

    def _keys_left_out(self, match: Match) -> str:
        columns, stored = self._rows.columns, match.pairs.values()
        had = {
            "claim": any(header.details[1] is not None for header in stored),
            "variant": any(header.variant for header in stored) and not columns.variant,
        }
        left_out = {field for field in had if had[field]} - columns.given.keys() - columns.off
        keys = [f"columns.{field}" for field in sorted(left_out)]
        settings = {key for header in stored for key in self.problems.settings_left_out(header)}
        return " and ".join([*keys, *(f"task.{key}" for key in sorted(settings))])


def _run_key(rollouts: set[Header]) -> str:
    return digest(sorted(header.id for header in rollouts))
