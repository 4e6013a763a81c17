"""The `analyze` command: raw records to tables, results, detectors and the report."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
from filelock import FileLock
from threadpoolctl import threadpool_limits

from satdyn.analysis import suite
from satdyn.analysis.contract import Corpus, Findings
from satdyn.files import remove_stale, replacing
from satdyn.hashing import digest
from satdyn.study.derived import write_result, write_table
from satdyn.study.index import Index
from satdyn.study.notices import as_frame
from satdyn.study.parsing import Reader
from satdyn.study.records import Run
from satdyn.study.store import Store
from satdyn.study.tables.build import Tables, build_tables
from satdyn.study.tables.schema import SENTENCES
from satdyn.workflows.common.studies import require_rollouts, update_parse_settings
from satdyn.workflows.config import StudyConfig

_DERIVED = ("tables/*.parquet", "tables/results/*.parquet", "results/*.csv", "detectors/*.json")
# A dictionary or statistics of the sentences' text would only cost time.
_SENTENCE_OPTIONS = {"use_dictionary": ["rollout_id", "role", "field"], "write_statistics": False}


@dataclass(frozen=True)
class Analysis:
    study: Path
    results: dict[str, pd.DataFrame]
    # None with `report=false`.
    report: Path | None

    @property
    def notices(self) -> list[str]:
        """What a reader must know before trusting the results."""
        return list(self.results["notices"]["message"])


def analyze(config: StudyConfig) -> Analysis:
    """Rebuild all that is derived from the study's raw records."""
    store = Store(config.study, Run(command="analyze"))
    if not store.files():
        require_rollouts(store, Index())
    # The matrices are small, so further BLAS threads would only spin.
    with _locked(store.folder), threadpool_limits(1):
        index = Index.of(store)
        require_rollouts(store, index)
        if update_parse_settings(config, index):
            store.add([index.parse_settings])
        reader = Reader(index.parse_settings)
        with (
            replacing(store.folder / "tables" / "sentences.parquet") as partial,
            pq.ParquetWriter(partial, SENTENCES, **_SENTENCE_OPTIONS) as sentences,
        ):
            tables = build_tables(index, sentences.write_table)
            by_task = corpora(tables, reader)
            findings = {c.task: suite.analyse(c, config.options()) for c in by_task}
        results = _write(store.folder, tables, findings)
        if not config.report:
            return Analysis(store.folder, results, None)
        from satdyn.report.contract import Analysed
        from satdyn.report.page import write_report

        page = write_report(
            store.folder,
            [Analysed(corpus, findings[corpus.task], config.options()) for corpus in by_task],
            study_results=results,
            notices=list(results["notices"]["message"]),
            open_trace=lambda key: reader.open(index.rollout(key), index.judgements.get(key, ())),
            viewer=config.viewer,
        )
        return Analysis(store.folder, results, page)


def corpora(tables: Tables, reader: Reader) -> list[Corpus]:
    found = []
    for label, (task, setups) in tables.tasks.items():
        rollouts = tables.rollouts[tables.rollouts["task"] == label].reset_index(drop=True)
        sentences, segments = (
            frame if len(tables.tasks) == 1 else _rows_of(frame, rollouts["rollout_id"])
            for frame in (tables.sentences, tables.segments)
        )
        family, tagger, features = reader.family(task), reader.tagger(task), tuple(reader.features)
        if tagger is not None:
            sentences = sentences.assign(role=sentences["role"].cat.set_categories(tagger.roles))
        found.append(Corpus(label, family, tagger, rollouts, sentences, segments, features, setups))
    return found


def _rows_of(frame: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    return frame[frame["rollout_id"].isin(ids)].reset_index(drop=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """One analysis at a time. Writers of rollouts never wait for it."""
    with FileLock(folder / ".analysis.lock"):
        # Left by an analysis that was killed.
        for pattern in ("tables/**/.*.partial", "results/.*.partial", ".*.partial"):
            for path in folder.glob(pattern):
                path.unlink(missing_ok=True)
        yield


def _write(
    folder: Path, tables: Tables, findings: Mapping[str, Findings]
) -> dict[str, pd.DataFrame]:
    results, more_tables = suite.combine(findings)
    found_notices = [
        replace(notice, task=task)
        for task, found in findings.items()
        for notice in getattr(found, "notices", ())
    ]
    results = {"notices": as_frame([*tables.notices, *found_notices])} | results
    written = {folder / "tables" / "sentences.parquet"}
    frames = {"rollouts": tables.rollouts, "segments": tables.segments} | more_tables
    for name, frame in frames.items():
        written.add(write_table(folder, name, frame))
    for name, frame in results.items():
        written.update(write_result(folder, name, frame))
    for task, found in findings.items():
        for (model, name), detector in found.detectors.items():
            path = folder / "detectors" / f"{_file_name(task)}-{_file_name(model)}-{name}.json"
            with replacing(path) as partial:
                partial.write_text(detector.model_dump_json(), encoding="utf-8")
            written.add(path)

    def listed(path: Path) -> str:
        return path.relative_to(folder).as_posix()

    present = {path: listed(path) for pattern in _DERIVED for path in folder.glob(pattern)}
    remove_stale(folder / ".derived", set(map(listed, written)), present)
    return results


def _file_name(label: str) -> str:
    """A label that had to be changed gains a hash, so that no two share a file."""
    name = re.sub(r"[^A-Za-z0-9._-]+", "_", label).strip("._")[:80]
    return name if name == label else f"{name}_{digest(label)[:6]}"
