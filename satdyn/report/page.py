"""Put the sections and the viewer together as one self-contained report.html."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd

from satdyn.files import replacing
from satdyn.report import gaps, style, wording
from satdyn.report.contract import Analysed, Block, Plot, Section
from satdyn.report.figures import Gallery
from satdyn.report.findings import unread
from satdyn.report.sections import (
    branches,
    bursts,
    comparisons,
    diagnosis,
    early_warning,
    filters,
    intervention,
    monitors,
    outcomes,
    pairs,
    scorecard,
    slips,
    voting,
)
from satdyn.report.viewer import bundle, payload
from satdyn.report.viewer.options import ViewerOptions
from satdyn.tasks.contract import Origin

SECTIONS = (
    scorecard,
    outcomes,
    comparisons,
    slips,
    pairs,
    early_warning,
    diagnosis,
    intervention,
    branches,
    bursts,
    filters,
    voting,
    monitors,
)

_ORIGINS = {
    Origin.ORIGINAL: ("rollout", "rollouts"),
    Origin.MONITORED: ("monitored rollout", "monitored rollouts"),
    Origin.RERUN: ("rerun", "reruns"),
    Origin.BRANCH: ("branch", "branches"),
}
_PIXELS_PER_INCH = 120
_NUMERIC = re.compile(rf"[-−+<≥≤ ]*\d|{wording.MISSING}$|$")


def write_report(
    folder: Path,
    analysed: list[Analysed],
    *,
    study_results: dict[str, pd.DataFrame],
    notices: list[str],
    read_trace: payload.ReadTrace,
    viewer: ViewerOptions,
) -> Path:
    """Write report.html and figures/ in a study's folder."""
    gallery = Gallery(folder / "figures")
    with style.house_style():
        chapters = [(task.corpus.task, list(_sections(task, gallery))) for task in analysed]
        if across := bursts.across_tasks(study_results):
            chapters.append(("all tasks", [_shown(across, "all", gallery, [])]))

    css, js = _asset("page.css") + bundle.css(), bundle.script()
    loader = jinja2.PackageLoader("satdyn", "report")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    render = partial(
        environment.get_template("assets/page.html").render,
        title=folder.resolve().name,
        scope=_scope(analysed),
        provisional=any(task.corpus.rollouts["provisional"].any() for task in analysed),
        notices=notices,
        chapters=[{"title": title, "sections": sections} for title, sections in chapters],
        version=version("satdyn"),
        css=css,
        js=js,
        policy=f"default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; "
        f"style-src {_fingerprint(css)}; script-src {_fingerprint(js)}",
    )
    taken = len(render(viewer=payload.Viewer("", 0, [])))
    html = render(viewer=payload.build(analysed, read_trace, viewer, taken))
    path = folder / "report.html"
    with replacing(path) as draft:
        draft.write_bytes(html.lstrip().encode(errors="replace"))
    gallery.remove_stale()
    return path


def _sections(analysed: Analysed, gallery: Gallery) -> Iterator[dict[str, Any]]:
    """Each section that has something to say. Gaps that belong to none get a last one."""
    task, left = analysed.corpus.task, analysed.findings.gaps
    models = list(analysed.corpus.rollouts["model"].unique())
    family = analysed.corpus.family
    for build in (*(module.build for module in SECTIONS), *map(family.load, family.sections)):
        if section := build(analysed):
            own = [gap for gap in left if gap.analysis in section.results]
            left = [gap for gap in left if gap.analysis not in section.results]
            if section.headlines or section.blocks or own:
                section = unread.with_cautions(section, analysed)
                yield _shown(section, task, gallery, gaps.needs(own, models))
    if left:
        further = Section("further analyses", "What else could more data show?")
        yield _shown(further, task, gallery, gaps.needs(left, models))


def _shown(section: Section, task: str, gallery: Gallery, needs: list[gaps.Need]) -> dict[str, Any]:
    title = section.name.replace("_", " ")
    return {
        "title": title[:1].upper() + title[1:],
        "anchor": re.sub(r"\W+", "-", f"{task}-{section.name}".lower()),
        "question": section.question,
        "headlines": section.headlines,
        "blocks": [_block(block, task, gallery) for block in section.blocks],
        "needs": needs,
    }


def _block(block: Block, task: str, gallery: Gallery) -> str | dict[str, Any]:
    if isinstance(block, str):
        return block
    if isinstance(block, Plot):
        stem, png = gallery.save(f"{task}-{block.name}", block.figure)
        width, height = (round(size * _PIXELS_PER_INCH) for size in block.figure.get_size_inches())
        image = base64.b64encode(png).decode()
        return {"png": image, "stem": stem, "size": (width, height), "caption": block.caption}
    cells = block.frame.astype(object).where(block.frame.notna(), wording.MISSING).map(str)
    return {
        "headings": list(cells.columns),
        "rows": cells.to_numpy().tolist(),
        "kinds": [_kind(list(column)) for _, column in cells.items()],
        "caption": block.caption,
        "folded": block.folded,
    }


def _kind(cells: Sequence[str]) -> str:
    """A column's CSS class: numbers go right, and only long text may wrap."""
    if all(map(_NUMERIC.match, cells)):
        return "n"
    return "short" if max(map(len, cells)) <= 30 else "long"


def _scope(analysed: Sequence[Analysed]) -> str:
    tables = [task.corpus.rollouts for task in analysed]
    models = {model for rollouts in tables for model in rollouts["model"].unique()}
    n = pd.concat(rollouts["origin"] for rollouts in tables).value_counts()
    sizes = (
        *(wording.count(n[origin], *nouns) for origin, nouns in _ORIGINS.items() if origin in n),
        wording.count(len(models), "model"),
        wording.count(sum(rollouts["problem_id"].nunique() for rollouts in tables), "problem"),
        *(f"task {task.corpus.task}" for task in analysed),
    )
    return " · ".join(sizes)


def _asset(name: str) -> str:
    return (files("satdyn.report") / "assets" / name).read_text(encoding="utf-8")


def _fingerprint(source: str) -> str:
    """Lets the browser run this inline source, and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
