"""study.json: the study's format, and which records of settings are its own."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from satdyn.errors import UserError
from satdyn.files import replacing
from satdyn.study.records import FORMAT, ParseSettings

NAME = "study.json"


class Header(BaseModel):
    format: int
    # The times of the settings that were chosen in this study, in order. Copying in another
    # study's raw files leaves this alone, so it changes no setting.
    settings: list[float] | None = None


def read_header(folder: Path) -> Header | None:
    path = folder / NAME
    if not path.exists():
        return None
    try:
        header = Header.model_validate_json(path.read_bytes())
    except ValidationError:
        raise UserError(
            f"{path} is damaged, or is not a study's. Give another study=, or mend it to hold "
            f'{{"format": {FORMAT}}}.'
        ) from None
    if header.format > FORMAT:
        raise UserError(
            f"{folder} has format {header.format}, which is newer than this satdyn reads "
            f"({FORMAT}). Upgrade satdyn. The study was not touched."
        )
    return header


def write_header(folder: Path, settings: list[float]) -> None:
    with replacing(folder / NAME) as partial:
        partial.write_text(Header(format=FORMAT, settings=settings).model_dump_json() + "\n")


def own_settings(header: Header | None, found: list[ParseSettings]) -> list[ParseSettings]:
    """Those that were chosen in this study, in order."""
    by_time = {record.time: record for record in sorted(found, key=lambda record: record.time)}
    if header is None:
        return list(by_time.values())
    if header.settings is None:
        return [record for record in by_time.values() if record.format <= header.format]
    return [by_time[time] for time in header.settings if time in by_time]
