"""The `export` command: what a paper needs of a study, in a form that may be published."""

import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from threadpoolctl import threadpool_limits

from satdyn.report import wording
from satdyn.report.contract import Analysed
from satdyn.report.export import methods
from satdyn.report.export.card import write_card
from satdyn.report.export.dataset import DataSet
from satdyn.report.export.files import publish
from satdyn.report.export.paper import write_paper
from satdyn.report.export.privacy import Redactor
from satdyn.study.derived import write_result
from satdyn.study.index import Index
from satdyn.study.notices import as_frame
from satdyn.study.store import Store
from satdyn.tasks.trust import trust
from satdyn.workflows.analyze import Derivation, derive
from satdyn.workflows.common.studies import (
    options_of,
    print_notices,
    refuse_as_output,
    require_rollouts,
)
from satdyn.workflows.config import FRONTIER, ExportConfig

log = logging.getLogger(__name__)


def export(config: ExportConfig) -> str:
    """Analyse the study afresh, so that nothing is stale, and leave it as it is."""
    refuse_as_output(config.study, config.output)
    trust(config.trust or ())
    store = Store(config.study)
    index = Index.of(store)
    require_rollouts(store, index)
    # Not in the output, where a kill would leave tables that hold private text.
    with TemporaryDirectory(prefix="satdyn-export-") as scratch, threadpool_limits(1):
        private, public = Path(scratch, "private"), Path(scratch, "public")
        private.mkdir()
        public.mkdir()
        derived = derive(config.study, private, index, config.only)
        print_notices(list(derived.results["notices"]["message"]))
        _write(public, derived, private / "tables", config)
        n_tables, n_figures = (len(list(public.glob(f"{n}/*.tex"))) for n in ("tables", "figures"))
        for name in publish(public, config.output):
            log.warning("%s is of an earlier export, and stays because you changed it.", name)
    n_rollouts = sum(len(corpus.rollouts) for corpus in derived.by_task)
    ingested = any(not setup for corpus in derived.by_task for setup in corpus.setups.values())
    lines = [
        f"Exported {wording.count(n_tables, 'table')}, {wording.count(n_figures, 'figure')} and "
        f"{wording.count(n_rollouts, 'rollout')} to {config.output}.",
        "main.tex there compiles them all, and data/README.md is the data set's card.",
    ]
    if ingested and not config.credit:
        lines.append("Some traces were ingested. Say on the card whose they are, with credit=TEXT.")
    return "\n".join(lines)


def _write(folder: Path, derived: Derivation, tables: Path, config: ExportConfig) -> None:
    index, settings = derived.index, derived.index.parse_settings
    analysed = [
        Analysed(corpus, derived.findings[corpus.task], options_of(index))
        for corpus in derived.by_task
    ]
    redactor = Redactor(analysed, config.study, index)
    analysed = list(map(redactor.analysed, analysed))
    notices = as_frame(redactor.notices(derived.results["notices"]))
    results = {name: redactor.frame(rows) for name, rows in derived.results.items()}
    results["notices"], messages = notices, list(notices["message"])
    for name, rows in results.items():
        write_result(folder, name, rows)
    # Their Parquet copies.
    shutil.rmtree(folder / "tables")

    data = DataSet(folder / "data", index, tables, redactor)
    tasks = [(each, data.write(each.corpus)) for each in analysed]
    write_card(folder / "data", tasks, settings, messages, config.credit)
    piloted = {key for key, run in index.runs.items() if run.keys.get("level") == FRONTIER}
    paragraphs = [methods.of_task(each, written, settings, piloted) for each, written in tasks]
    write_paper(folder, analysed, results, [*paragraphs, methods.statistics(settings)], messages)
