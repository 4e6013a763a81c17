"""Opening the study that a command works on."""

import re
import sys
from pathlib import Path

from satdyn.analysis.contract import Options
from satdyn.errors import UserError
from satdyn.files import read_text
from satdyn.study.index import Index
from satdyn.study.parsing import ANY_TASK, Reader
from satdyn.study.publishing import refuse_foreign_folder
from satdyn.study.raw import UNREAD_FILE
from satdyn.study.records import ParseSettings
from satdyn.study.store import Store
from satdyn.tasks.trust import trust, trust_in_this_process
from satdyn.traces.roles.tagger import Tagger
from satdyn.traces.thinking import read_markers
from satdyn.workflows.config import AppendConfig, StudyConfig

_DEFAULT = "default"
_NOTICES_SHOWN = 20


def open_study(config: AppendConfig, *, write: bool = True) -> tuple[Store, Index]:
    """For a command that adds to the study. All that it stores belongs to one run."""
    store = Store(config.study, config.as_run())
    refuse_foreign_folder(store.folder)
    index = Index.of(store)
    if unread := [notice.message for notice in index.damage if notice.kind == UNREAD_FILE]:
        lines = [
            *unread[:_NOTICES_SHOWN],
            "Nothing was added, since the study may have it already.",
        ]
        raise UserError("\n".join(lines))
    if not config.ends_in_analysis():
        print_notices([notice.message for notice in index.damage])
    if write:
        store.remove_leftovers()
    if update_parse_settings(config, index) and write:
        store.add([index.parse_settings])
    return store, index


def read_study(config: StudyConfig) -> Index:
    """For a command that writes elsewhere. Its keys apply, and the study remembers none."""
    store = Store(config.study)
    index = Index.of(store)
    require_rollouts(store, index)
    update_parse_settings(config, index)
    return index


def refuse_as_output(study: Path, output: Path) -> None:
    own, place = study.resolve(), output.resolve()
    if place == own or place.is_relative_to((own / "raw").resolve()):
        raise UserError(f"output={output} belongs to the study. Give a folder of its own.")
    if output.exists() and not output.is_dir():
        raise UserError(f"output={output} is a file. Give a folder.")
    if (output / "study.json").exists() or (output / "raw").is_dir():
        raise UserError(f"output={output} holds a study. Give a folder of its own.")


def update_parse_settings(config: StudyConfig, index: Index) -> bool:
    """Apply the keys that the study remembers to the index. Returns whether any has changed."""
    trust(config.trust or ())
    trust_in_this_process(config.features or ())
    stored = index.parse_settings
    rules, markers = stored.rules, stored.markers
    if config.tagger == _DEFAULT:
        rules = {}
    elif config.tagger is not None:
        text = read_text(Path(config.tagger).expanduser(), "the tagger rules")
        rules = rules | {Tagger.parse(text, config.tagger).task or ANY_TASK: text}
    if config.markers == _DEFAULT:
        markers = []
    elif config.markers is not None:
        markers = list(read_markers(Path(config.markers).expanduser()))
    given: dict[str, object] = {"features": config.features, "seed": config.analysis_seed()}
    given |= {"false_alarm": config.false_alarm, "scorer": config.scorer}
    chosen = stored.choices() | {key: value for key, value in given.items() if value is not None}
    if config.scorer == _DEFAULT:
        chosen["scorer"] = None
    settings = ParseSettings.model_validate(chosen | {"rules": rules, "markers": markers})
    if config.features:
        # Loading them now keeps a mistyped name out of the study.
        Reader(settings).features  # noqa: B018
        trust(config.features)
    if settings.choices() == stored.choices():
        return False
    index.parse_settings = settings
    return True


def options_of(index: Index) -> Options:
    settings = index.parse_settings
    return Options(seed=settings.seed, false_alarm=settings.false_alarm, scorer=settings.scorer)


def require_rollouts(store: Store, index: Index) -> None:
    if not index.places:
        print_notices([notice.message for notice in index.damage])
        if any(log.rollouts for log in index.logs.values()) and index.live != index.logs:
            raise UserError(
                f"The study {store.folder} has no rollouts but retracted ones. Repeat a run, or "
                "put one back: `python -m satdyn.retract run=ID undo=true`."
            )
        raise UserError(
            f"The study {store.folder} has no rollouts. Check study=, or add some with "
            "`python -m satdyn.run` or `python -m satdyn.ingest`."
        )


def print_notices(notices: list[str]) -> None:
    # So that they stand in order where both streams go to one file.
    sys.stdout.flush()
    for notice in notices[:_NOTICES_SHOWN]:
        print(f"Note: {notice}", file=sys.stderr)
    if len(notices) > _NOTICES_SHOWN:
        print(f"Note: and {len(notices) - _NOTICES_SHOWN:,} more like these.", file=sys.stderr)


def printable(text: str) -> str:
    """With its control characters spelled out, so that a terminal obeys none."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)
