import shutil
from dataclasses import replace
from functools import cache
from itertools import count

import pytest

from satdyn.analysis import outcomes
from satdyn.analysis.contract import Options
from satdyn.analysis.early_warning import suite as early_warning
from satdyn.report import page
from satdyn.report.contract import Analysed
from satdyn.report.viewer.options import ViewerOptions
from satdyn.study.index import Index
from satdyn.study.parsing import Reader
from satdyn.study.store import Store
from satdyn.study.tables.build import build_tables
from satdyn.workflows.analyze import corpora
from tests.synthetic import generate

_VISITS = count()


@cache
def detector():
    fitted = early_warning.analyse(generate(problems=120, samples=3, collapse=1), Options())
    return fitted.detectors["m", "dynamics"]


@pytest.fixture(scope="session")
def write(tmp_path_factory):
    """Stores rollouts, and writes their report with only the sections given."""

    def written(rollouts, sections=(), analyses=(), notices=(), warned=None, family=None, **viewer):
        store = Store(tmp_path_factory.mktemp("study"))
        store.add(rollouts)
        index = Index.of(store)
        reader = Reader(index.parse_settings)
        analysed = []
        for corpus in corpora(build_tables(index, lambda sentences: None), reader):
            findings = outcomes.analyse(corpus, Options())
            for analysis in analyses:
                findings.update(analysis.analyse(corpus, Options()))
            if warned:
                findings.detectors[warned, "dynamics"] = detector()
            if family and family.name == corpus.task:
                corpus = replace(corpus, family=family)
            analysed.append(Analysed(corpus, findings, Options()))
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(page, "SECTIONS", sections)
            return page.write_report(
                store.folder,
                analysed,
                study_results={},
                notices=list(notices),
                read_trace=lambda key: (rollout := index.rollout(key), reader.parts(rollout)),
                viewer=ViewerOptions(**viewer),
            )

    return written


# Playwright holds a running event loop until this ends, which other tests must not meet.
@pytest.fixture(scope="module")
def shared_tab():
    """One tab for a module, with a list of its console messages, errors, dialogs and requests."""
    playwright = pytest.importorskip("playwright.sync_api")
    executable = shutil.which("chromium")
    if executable is None:
        pytest.skip("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        tab, faults = driver.chromium.launch(executable_path=executable).new_page(), []
        tab.on("console", lambda message: faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(error))
        tab.on("dialog", lambda dialog: faults.append(dialog.dismiss() or dialog.message))
        tab.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        yield tab, faults


@pytest.fixture
def visit(shared_tab):
    """Opens a report, and fails the test on any console message, dialog or request."""
    tab, faults = shared_tab
    faults.clear()

    def opened(path, fragment="", width=1280):
        tab.set_viewport_size({"width": width, "height": 800})
        # A new query loads the page afresh, where a new fragment alone would not.
        tab.goto(f"{path.as_uri()}?{next(_VISITS)}#{fragment}")
        return tab

    yield opened
    assert not faults
