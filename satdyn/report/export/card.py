"""The data set's card: what it holds, whose it is, and how to read it back."""

import re
import shlex
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path

import yaml

from satdyn.report import wording
from satdyn.report.contract import Analysed
from satdyn.report.export import methods
from satdyn.report.export.dataset import Kind, Written
from satdyn.report.export.files import FileNames
from satdyn.study.records import ParseSettings
from satdyn.tasks.contract import Family
from satdyn.tasks.registry import config_of, path_of

_MARKERS = "markers.yaml"
_FIELDS = Path(__file__).with_name("fields.txt")


def write_card(
    folder: Path,
    tasks: Sequence[tuple[Analysed, Written]],
    settings: ParseSettings,
    notices: Sequence[str],
    credit: str | None,
) -> None:
    """README.md, and the study's own thinking markers if it has any."""
    if settings.markers:
        markers = [{"open": a, "close": b} if a else {"drop": b} for a, b in settings.markers]
        (folder / _MARKERS).write_text(yaml.safe_dump(markers), encoding="utf-8")
    files = [name for _, written in tasks for name in written.files.values()]
    header = {"configs": [{"config_name": Path(name).stem, "data_files": name} for name in files]}
    n_rows = sum(written.n_rows.total() for _, written in tasks)
    parts = [
        f"---\n{yaml.safe_dump(header)}---",
        "# Reasoning traces with grades, roles and slips",
        f"{wording.count(n_rows, 'rollout')} of language models, one to a line, exported by satdyn "
        f"{version('satdyn')}. Rules made the grades, roles and slips, but for the grades marked "
        "`judged`, which a model settled.",
        "\n".join(_files(tasks)),
        "## Sources",
        *_sources(tasks, settings, credit),
        *(["## Cautions", "\n".join(f"- {_text(text)}" for text in notices)] if notices else []),
        "## Fields",
        _FIELDS.read_text(encoding="utf-8").strip(),
        *_reading_back(tasks, settings),
    ]
    (folder / "README.md").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def _files(tasks: Sequence[tuple[Analysed, Written]]) -> Iterator[str]:
    yield "| file | task | rows | holds |\n|---|---|---|---|"
    for analysed, written in tasks:
        for kind, name in written.files.items():
            n = written.n_rows[kind]
            holds = "original rollouts" if kind.original else "reruns, branches, monitored rollouts"
            if analysed.corpus.family.confidential:
                holds += ": grades only"
            yield f"| `{name}` | {_text(analysed.corpus.task)} | {n:,} | {holds} |"


def _sources(
    tasks: Sequence[tuple[Analysed, Written]], settings: ParseSettings, credit: str | None
) -> Iterator[str]:
    for analysed, written in tasks:
        corpus = analysed.corpus
        sentences = [
            corpus.family.describe(written.settings),
            *methods.models(corpus, written),
            *methods.labels(analysed, settings),
        ]
        if corpus.family.confidential:
            sentences.append(
                "Its questions may not be republished, and traces quote them, so its rows hold no "
                "text and their problems' ids are hashed."
            )
        if written.n_masked:
            n = wording.count(written.n_masked, "rollout")
            sentences.append(f"In {n}, a key, address or local path is overwritten with x.")
        yield f"**{_text(corpus.task)}.** {_text(' '.join(filter(None, sentences)))}"
    if credit:
        yield _text(credit)
    yield (
        "Questions, models and traces that were made elsewhere belong to their makers, and stay "
        "under their terms. The analyses follow *The Tell-Tale Trace* (Shashwat Sourav and "
        "Aishwarya Balwani, arXiv 2608.03291) and *The Shape of Overthinking* (Navid Rezazadeh and "
        "Arash Gholami Davoodi)."
    )


def _reading_back(
    tasks: Sequence[tuple[Analysed, Written]], settings: ParseSettings
) -> Iterator[str]:
    commands, studies = [], FileNames()
    for analysed, written in tasks:
        family = analysed.corpus.family
        if family.row_fields and not family.confidential:
            study = f"study=copy-{studies.stem(analysed.corpus.task)}"
            commands += [
                shlex.join(["python", "-m", "satdyn.ingest", f"input={name}", study, *keys])
                for kind, name in written.files.items()
                if kind.original and (keys := _keys(family, kind, settings))
            ]
    if commands:
        yield "## Reading it back"
        yield (
            "In this folder, these commands grade the original rollouts afresh. Every row whose "
            "`judged` is false gets the `outcome` that it has here, and its `id` as `source_id`."
        )
        yield "\n".join(["```sh", *commands, "```"])


def _keys(family: Family, kind: Kind, settings: ParseSettings) -> list[str]:
    target = path_of(type(family))
    config = config_of(target)
    keys = [f"task={config}"] if config else ["task=custom", f"task._target_={target}"]
    # Another name changes no grade.
    if family.name != config and re.fullmatch(r"[A-Za-z]\w*", family.name, re.ASCII):
        keys.append(f"task.name={family.name}")
    for key, value in kind.grading:
        keys.append(f"task.{key}={str(value).lower() if isinstance(value, bool) else value}")
    keys += ["columns.claim=given_claim"] * kind.given_claims
    return keys + [f"markers={_MARKERS}"] * bool(settings.markers)


def _text(text: str) -> str:
    """On one line, and with nothing that Markdown would read as a link, tag or emphasis."""
    return re.sub(r"[\\`*\[\]<>|&#~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
