"""The files in detectors/. One that a run has used keeps its name and content for good."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from satdyn.analysis.contract import Findings
from satdyn.errors import UserError
from satdyn.hashing import digest
from satdyn.monitor.live import read_detector
from satdyn.study.index import Index
from satdyn.study.notices import Notice

_FOLDER = "detectors"


def write_detectors(
    study: Path, staged: Path, index: Index, findings: Mapping[str, Findings]
) -> list[Notice]:
    """Write the used detectors, and the fitted ones under their own names or beside those."""
    files, used = _used(study, index)
    notices = []
    for task, found in findings.items():
        for (model, kind), detector in found.detectors.items():
            key = detector.key()
            if key in used:
                continue
            usual = f"{_file_name(task)}-{_file_name(model)}-{kind}.json"
            name = _free_name(usual, key, files)
            files[name] = detector.model_dump_json().encode()
            if name != usual:
                message = (
                    f"{_FOLDER}/{usual} has monitored a run, and so stays as it was. The detector "
                    f"that this analysis fitted for {model} is {_FOLDER}/{name}."
                )
                notices.append(Notice("kept_detector", model, message, task))
    for name, content in files.items():
        (staged / _FOLDER).mkdir(exist_ok=True)
        (staged / _FOLDER / name).write_bytes(content)
    return notices


def _used(study: Path, index: Index) -> tuple[dict[str, bytes], set[str]]:
    """The content of each used detector by its file's name, and their keys."""
    files: dict[str, bytes] = {}
    keys = set()
    for path in sorted((study / _FOLDER).glob("*.json")) if index.monitors else ():
        with suppress(UserError):
            if path.is_file() and (key := read_detector(path).key()) in index.monitors:
                files[path.name] = path.read_bytes()
                keys.add(key)
    for key, record in index.detectors.items():
        if key in index.monitors and key not in keys:
            name = f"{_file_name(record.file.removesuffix('.json'), 240)}.json"
            files[_free_name(name, key, files)] = record.text.encode()
            keys.add(key)
    return files, keys


def _free_name(name: str, key: str, taken: Mapping[str, bytes]) -> str:
    while name in taken:
        name = f"{name.removesuffix('.json')}-{digest(key)[:6]}.json"
    return name


def _file_name(label: str, longest: int = 80) -> str:
    """A label that had to be changed gains a hash, so that no two share a file."""
    name = re.sub(r"[^A-Za-z0-9._-]+", "_", label).strip("._")[:longest]
    return name if name == label else f"{name}_{digest(label)[:6]}"
