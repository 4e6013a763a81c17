"""The `analyze` command: raw records to tables, results, detectors and the report."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
from threadpoolctl import threadpool_limits

from satdyn.analysis.contract import Corpus, Findings
from satdyn.errors import UserError
from satdyn.files import writing_to
from satdyn.study.cache.stamp import Stamp
from satdyn.study.derived import read_results, write_result, write_table
from satdyn.study.index import Index
from satdyn.study.notices import as_frame
from satdyn.study.parsing import OpenTrace, Reader
from satdyn.study.publishing import locked, remove_if_unused, staging
from satdyn.study.records import FORMAT, Run
from satdyn.study.store import Store
from satdyn.study.tables import readability
from satdyn.study.tables.build import Tables, build_tables
from satdyn.study.tables.measure import GRADER_FAULTS
from satdyn.study.tables.schema import SENTENCES, STEPS, with_one_type
from satdyn.study.tables.subset import keep_rows, subset
from satdyn.workflows.common.studies import (
    options_of,
    read_study,
    refuse_as_output,
    require_rollouts,
    update_parse_settings,
)
from satdyn.workflows.config import AnalyzeConfig, Only, StudyConfig

# A dictionary or statistics of the sentences' text would only cost time.
_SENTENCE_OPTIONS = {"use_dictionary": ["rollout_id", "role", "field"], "write_statistics": False}


@dataclass(frozen=True)
class Analysis:
    study: Path
    results: dict[str, pd.DataFrame]
    # None with `report=false`.
    report: Path | None
    # With `output=`, which `study` then is: the study that was read.
    source: Path | None = None

    def __repr__(self) -> str:
        """Short, since a notebook shows it after each call."""
        report = "" if self.report is None else f"; report: {self.report}"
        return f"<Analysis of {self.study}: {len(self.results)} results{report}>"

    @property
    def notices(self) -> list[str]:
        """What a reader must know before trusting the results."""
        return list(self.results["notices"]["message"])


@dataclass(frozen=True)
class Derivation:
    index: Index
    by_task: list[Corpus]
    # By task.
    findings: dict[str, Findings]
    results: dict[str, pd.DataFrame]


def analyze(config: StudyConfig) -> Analysis:
    """Rebuild all that is derived from the study's raw records."""
    if isinstance(config, AnalyzeConfig) and config.output is not None:
        return _analyze_into(config, config.output)
    store = Store(config.study, Run(command="analyze"))
    if not store.files():
        require_rollouts(store, Index())
    # The matrices are small, so further BLAS threads would only spin.
    with writing_to(store.folder), locked(store.folder), threadpool_limits(1):
        stamp = Stamp(store)
        index = Index.of(store)
        require_rollouts(store, index)
        store.remove_leftovers()
        if index.format == FORMAT:
            # Such files may have been copied into an older study, or into an empty folder.
            store.raise_format()
        changed = update_parse_settings(config, index)
        viewer = config.viewer if config.report else None
        if not changed and (results := stamp.results(index, viewer)) is not None:
            page = store.folder / "report.html" if config.report else None
            return Analysis(store.folder, results, page)
        with staging(store.folder) as staged:
            derived = derive(store.folder, staged, index)
            # Only now, so that the study remembers no setting under which it cannot be analysed.
            if changed:
                store.add([index.parse_settings])
        page = _report(config, store.folder, derived)
        if not any(each.rollouts["detail"].isin(GRADER_FAULTS).any() for each in derived.by_task):
            stamp.write(index, list(derived.results), viewer)
        # Read back, so that their types are those that a stamp will give.
        return Analysis(store.folder, read_results(store.folder, derived.results), page)


def _analyze_into(config: AnalyzeConfig, output: Path) -> Analysis:
    refuse_as_output(config.study, output)
    index, is_new = read_study(config), not output.exists()
    with writing_to(output), threadpool_limits(1):
        try:
            with locked(output):
                with staging(output) as staged:
                    derived = derive(config.study, staged, index, config.only)
                report = _report(config, output, derived)
                return Analysis(output, derived.results, report, config.study)
        except UserError:
            if is_new:
                remove_if_unused(output)
            raise


def _report(config: StudyConfig, folder: Path, derived: Derivation) -> Path | None:
    if not config.report:
        return None
    from satdyn.report.contract import Analysed
    from satdyn.report.page import write_report

    index, findings, results = derived.index, derived.findings, derived.results
    reader = Reader(index.parse_settings)
    return write_report(
        folder,
        [Analysed(each, findings[each.task], options_of(index)) for each in derived.by_task],
        study_results=results,
        notices=list(results["notices"]["message"]),
        read_trace=lambda key: (rollout := index.rollout(key), reader.parts(rollout)),
        viewer=config.viewer,
        study=config.study,
    )


def derive(study: Path, staged: Path, index: Index, only: Only | None = None) -> Derivation:
    """Write the tables, results and detectors into `staged`, an empty folder.

    With `only`, even one that leaves nothing out, nothing is written in the study.
    """
    # Imported here so that an unchanged study does not wait for SciPy.
    from satdyn.analysis import suite
    from satdyn.workflows.common.detectors import write_detectors

    reader, open_trace = Reader(index.parse_settings), opener(index)
    folder = staged / "tables"
    folder.mkdir()
    with (
        pq.ParquetWriter(folder / "sentences.parquet", SENTENCES, **_SENTENCE_OPTIONS) as sentences,
        pq.ParquetWriter(folder / "steps.parquet", STEPS, write_statistics=False) as steps,
    ):
        tables = build_tables(index, sentences.write_table, steps.write_table, only is not None)
    if only is not None and only.given():
        tables = subset(tables, only.given())
        for name in ("sentences", "steps"):
            keep_rows(folder / f"{name}.parquet", tables.rollouts)
    by_task = corpora(tables, reader)
    findings = {corpus.task: suite.analyse(corpus, options_of(index)) for corpus in by_task}
    notices = [*tables.notices, *write_detectors(study, staged, index, findings)]
    for corpus in by_task:
        notices += readability.notices(corpus.rollouts, corpus.family, open_trace)
    for task, found in findings.items():
        notices += [replace(notice, task=task) for notice in found.notices]
    results, more_tables = suite.combine(findings)
    frames, results = with_one_type(
        {"rollouts": tables.rollouts, "segments": tables.segments} | more_tables,
        {"notices": as_frame(notices)} | results,
    )
    for name, frame in frames.items():
        write_table(staged, name, frame)
    for name, frame in results.items():
        write_result(staged, name, frame)
    return Derivation(index, by_task, findings, results)


def opener(index: Index) -> Callable[[str], OpenTrace]:
    reader = Reader(index.parse_settings)
    return lambda key: reader.open(index.rollout(key), index.judgements.get(key, ()))


def corpora(tables: Tables, reader: Reader) -> list[Corpus]:
    found = []
    for label, (task, setups) in tables.tasks.items():
        rollouts = tables.rollouts[tables.rollouts["task"] == label].reset_index(drop=True)
        sentences, segments, steps = (
            frame if len(tables.tasks) == 1 else _rows_of(frame, rollouts["rollout_id"])
            for frame in (tables.sentences, tables.segments, tables.steps)
        )
        family, tagger, features = reader.family(task), reader.tagger(task), tuple(reader.features)
        if tagger is not None:
            sentences = sentences.assign(role=sentences["role"].cat.set_categories(tagger.roles))
        corpus = Corpus(label, family, tagger, rollouts, sentences, segments, features, setups)
        found.append(corpus if family.checker is None else replace(corpus, steps=steps))
    return found


def _rows_of(frame: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    return frame[frame["rollout_id"].isin(ids)].reset_index(drop=True)
