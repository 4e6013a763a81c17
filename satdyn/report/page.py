"""Put the sections and the viewer together as one self-contained report.html."""

import base64
import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version
from importlib.resources import files
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import jinja2
import pandas as pd

from satdyn.files import replacing
from satdyn.report import commands, style, wording
from satdyn.report.contract import Analysed, Block, Plot, Section, Table
from satdyn.report.figures import Gallery
from satdyn.report.findings import gaps, scores, setups, top, unread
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


def write_report(
    folder: Path,
    analysed: list[Analysed],
    *,
    study_results: dict[str, pd.DataFrame],
    notices: list[str],
    read_trace: payload.ReadTrace,
    viewer: ViewerOptions,
    study: Path | None = None,
) -> Path:
    """Write report.html and figures/ in `folder`, which is the `study` unless that is given."""
    gallery = Gallery(folder / "figures")
    chapters, asked = [], []
    with style.house_style():
        for each in sorted(analysed, key=lambda each: -len(each.corpus.rollouts)):
            task, sections = each.corpus.task, list(sections_of(each))
            chapters.append(_chapter(task, task, sections, gallery))
            # The scorecard has a place of its own on the first screen.
            asked.append((task, [s for s, _ in sections if s.name != "scorecard"]))
        if across := bursts.across_tasks(study_results):
            chapters.append(_chapter("all tasks", "all", [(across, [])], gallery))
    corpora = [each.corpus for each in analysed]
    settings, scorecard = setups.table(corpora), study_results.get("scorecard")

    css, js = _asset("page.css") + bundle.css(), _asset("page.js") + bundle.script()
    loader = jinja2.PackageLoader("satdyn", "report")
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["with_study"] = partial(commands.with_study, study=study or folder)
    render = partial(
        environment.get_template("assets/page.html").render,
        title=folder.resolve().name,
        scope=_scope(analysed),
        provisional=any(task.corpus.rollouts["provisional"].any() for task in analysed),
        sampling=setups.in_brief(corpora),
        notices=_by_kind(notices, study_results.get("notices")),
        findings=list(_findings(top.choose(asked), name_task=len(analysed) > 1)),
        scores=None if scorecard is None or scorecard.empty else scores.overview(scorecard),
        chapters=chapters,
        setups=settings and _table(settings),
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


def sections_of(analysed: Analysed) -> Iterator[tuple[Section, list[gaps.Need]]]:
    """Each section that has something to say, and its gaps. Those of no section get a last one."""
    left = analysed.findings.gaps
    models = list(analysed.corpus.rollouts["model"].unique())
    family = analysed.corpus.family
    for build in (*(module.build for module in SECTIONS), *map(family.load, family.sections)):
        if section := build(analysed):
            own = [gap for gap in left if gap.analysis in section.results and not section.obstacle]
            own = [gap for gap in own if gap.model not in section.left_out]
            left = [gap for gap in left if gap.analysis not in section.results]
            if section.findings or section.headlines or section.blocks or section.obstacle or own:
                yield unread.with_cautions(section, analysed), gaps.needs(own, models)
    if left:
        further = Section("further analyses", "What else could more data show?")
        yield further, gaps.needs(left, models)


def _by_kind(messages: Sequence[str], notices: pd.DataFrame | None) -> list[list[str]]:
    """So that many notices of one kind do not bury the others."""
    kinds = {} if notices is None else dict(zip(notices["message"], notices["kind"], strict=True))
    alike: dict[str, list[str]] = {}
    for message in messages:
        alike.setdefault(kinds.get(message, message), []).append(message)
    return list(alike.values())


def _findings(chosen: Sequence[top.Candidate], *, name_task: bool) -> Iterator[dict[str, str]]:
    """Those of one section share a paragraph."""
    for (task, name), own in groupby(chosen, lambda each: (each.task, each.question[0])):
        findings = [each.finding for each in own]
        title, traces = name[:1].upper() + name[1:].replace("_", " "), findings[0].traces
        filters = {"task": task, **traces} if name_task else traces
        yield {
            "title": f"{title}, {task}." if name_task else f"{title}.",
            "anchor": _anchor(task, name),
            "text": " ".join(findings),
            "traces": urlencode(filters) if traces else "",
        }


def _chapter(
    title: str, task: str, sections: Sequence[tuple[Section, list[gaps.Need]]], gallery: Gallery
) -> dict[str, Any]:
    shown = [_shown(section, needs, task, gallery) for section, needs in sections]
    shown.sort(key=lambda section: section["unanswered"])
    return {"title": title, "anchor": _anchor("task", task), "sections": shown}


def _shown(section: Section, needs: list[gaps.Need], task: str, gallery: Gallery) -> dict[str, Any]:
    findings = top.findings_of(section)
    lacks = section.obstacle or " ".join(sentence for need in needs[:1] for sentence in need.lacks)
    return {
        "name": section.name,
        "anchor": _anchor(task, section.name),
        "question": section.question,
        "findings": findings,
        "lacks": lacks,
        "unanswered": bool(lacks) and not findings,
        "headlines": [text for text in section.headlines if text not in findings],
        "blocks": [_block(block, task, gallery) for block in section.blocks],
        "needs": needs,
    }


def _anchor(*names: str) -> str:
    return re.sub(r"\W+", "-", "-".join(names).lower())


def _block(block: Block, task: str, gallery: Gallery) -> str | dict[str, Any]:
    if isinstance(block, str):
        return block
    if isinstance(block, Plot):
        stem, png = gallery.save(f"{task}-{block.name}", block.figure)
        width, height = (round(size * _PIXELS_PER_INCH) for size in block.figure.get_size_inches())
        image = base64.b64encode(png).decode()
        return {"png": image, "stem": stem, "size": (width, height), "caption": block.caption}
    return _table(block)


def _table(block: Table) -> dict[str, Any]:
    cells = block.cells()
    return {
        "headings": list(cells.columns),
        "rows": cells.to_numpy().tolist(),
        "kinds": [_kind(list(column)) for _, column in cells.items()],
        "caption": block.caption,
        "folded": block.folded,
    }


def _kind(cells: Sequence[str]) -> str:
    """A column's CSS class: numbers go right, and only long text may wrap."""
    if wording.are_numbers(cells):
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
        wording.count(len(analysed), "task") if analysed[1:] else f"task {analysed[0].corpus.task}",
    )
    return " · ".join(sizes)


def _asset(name: str) -> str:
    return (files("satdyn.report") / "assets" / name).read_text(encoding="utf-8")


def _fingerprint(source: str) -> str:
    """Lets the browser run this inline source, and no other."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
