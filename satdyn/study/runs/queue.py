"""The jobs that a sweep has yet to finish: a file for each, named by what it asks for.

They lie outside raw/, since they cost nothing, and a finished sweep must be repeatable without
adding to the study.
"""

from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from satdyn.errors import UserError
from satdyn.files import refuse_link_out, replacing, writing_to
from satdyn.study.records import Run

_FOLDER = ".queued"


def enqueue(study: Path, run: Run) -> None:
    refuse_link_out(study, _FOLDER)
    with writing_to(study), replacing(study / _FOLDER / f"{run.job}.json") as partial:
        partial.write_text(run.model_dump_json(), encoding="utf-8")


def dequeue(study: Path, job: str) -> None:
    with suppress(OSError, UserError):
        refuse_link_out(study, _FOLDER)
        (study / _FOLDER / f"{job}.json").unlink()


def queued(study: Path) -> list[Run]:
    runs = []
    for path in filter(Path.is_file, (study / _FOLDER).glob("*.json")):
        # Its job may have ended meanwhile.
        with suppress(FileNotFoundError, ValidationError):
            runs.append(Run.model_validate_json(path.read_bytes()))
    return runs
