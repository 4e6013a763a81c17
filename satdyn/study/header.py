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


def own_settings(folder: Path, found: list[tuple[ParseSettings, Path]]) -> list[ParseSettings]:
    """Those that were chosen in this study, in order. Each of `found` comes with its raw file."""
    header = read_header(folder)
    by_time = {record.time: record for record, _ in sorted(found, key=lambda each: each[0].time)}
    if header is None:
        return list(by_time.values())
    if header.settings is None:
        # Format 1 lists none. It wrote no file into a subfolder, so those were copied in.
        written = {record.time for record, file in found if file.parent == folder / "raw"}
        return [r for r in by_time.values() if r.time in written and r.format <= header.format]
    return [by_time[time] for time in header.settings if time in by_time]
