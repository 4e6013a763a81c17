"""Inspect AI's logs: one JSON document, or an .eval archive with a member for each sample."""

import zipfile
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from satdyn.errors import UserError
from satdyn.study.ingest.fields import blocks, logged_sampling, messages
from satdyn.tasks.rows import Row, Table, open_text, parse_json

# A run that is still going, or was killed, has only the second.
_HEADERS = ("header.json", "_journal/start.json")
# An archive's member is unpacked in memory.
_MAX_SAMPLE_BYTES = 500_000_000


def is_archive(path: Path) -> bool:
    if path.suffix.lower() == ".eval":
        return True
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return not set(_HEADERS).isdisjoint(archive.namelist())
    return False


def recognises(columns: Collection[str]) -> bool:
    """By the keys of a JSON log, or of its samples where they were taken for its rows."""
    return {"eval", "plan"} <= {*columns} or {"epoch", "output", "events"} <= {*columns}


def read(path: Table) -> Iterator[Row]:
    if not isinstance(path, Path):
        raise UserError("Inspect's samples do not name their model. Give the log's own file.")
    if path.suffix.lower() == ".eval" and not zipfile.is_zipfile(path):
        raise UserError(f"{path} is damaged, or no archive of Inspect's. Copy it again.")
    for header, sample in (_archived if zipfile.is_zipfile(path) else _document)(path):
        where = f"{path}, sample {sample['id']}, epoch {sample['epoch']}"
        for values in _rollouts(sample):
            yield Row(where, values | _settings(header) | {"line": sample})


def _settings(header: dict[str, Any]) -> dict[str, Any]:
    """A task's own settings override the model's."""
    of_model = header["eval"].get("model_generate_config") or {}
    of_task = (header.get("plan") or {}).get("config") or {}
    sampling = logged_sampling(of_model, "max_tokens") | logged_sampling(of_task, "max_tokens")
    return {"model": header["eval"]["model"], "logged_sampling": sampling}


def _document(path: Path) -> Iterator[tuple[Any, Any]]:
    with open_text(path) as file:
        log = parse_json(file.read())
    for sample in log.get("samples") or ():
        yield log, sample


def _archived(path: Path) -> Iterator[tuple[Any, Any]]:
    # Importing it teaches zipfile the compression that Inspect uses.
    import zipfile_zstd  # noqa: F401
    from zstandard import ZstdError

    with zipfile.ZipFile(path) as archive:

        def member(name: str) -> Any:
            if archive.getinfo(name).file_size > _MAX_SAMPLE_BYTES:
                raise UserError(f"{path}: {name} is over the limit of {_MAX_SAMPLE_BYTES:,} bytes.")
            try:
                return parse_json(archive.read(name).decode())
            except (zipfile.BadZipFile, ZstdError) as error:
                raise UserError(f"{path}: {name} is damaged ({error}). Copy it again.") from None

        # A retried sample repeats its name, and reading by name gives the last.
        names = dict.fromkeys(archive.namelist())
        header = member(next(name for name in _HEADERS if name in names))
        for name in sorted(names, key=_by_epoch):
            if name.startswith("samples/") and name.endswith(".json"):
                yield header, member(name)


def _by_epoch(name: str) -> tuple[int, str]:
    """Samples are archived as they finish, but are numbered in the order of their epochs."""
    epoch = name.rpartition("_epoch_")[2]
    return len(epoch), epoch


def _rollouts(sample: dict[str, Any]) -> Iterator[dict[str, Any]]:
    attachments = sample.get("attachments") or {}
    output = _attached(sample.get("output") or {}, attachments)
    choices = output.get("choices") or []
    asked = _attached(sample["input"], attachments)
    target = sample.get("target")
    # Usage is the sum over the choices.
    usage = (output.get("usage") if len(choices) == 1 else None) or {}
    shared = {
        "id": sample["id"],
        "doc_id": sample["id"],
        "doc": _attached(sample.get("metadata") or {}, attachments),
        "question": asked if isinstance(asked, str) else blocks(asked[-1]["content"], "text"),
        "answer": next(iter(target), None) if isinstance(target, list) else target,
        "messages": messages(_attached(sample.get("messages"), attachments)),
        "n_tokens": usage.get("output_tokens") or None,
        "n_prompt_tokens": usage.get("input_tokens") or None,
        "n_reasoning_tokens": usage.get("reasoning_tokens"),
    }
    if (error := sample.get("error") or output.get("error")) or not choices:
        yield shared | {"error": error or "the sample has no output"}
        return
    for position, choice in enumerate(choices):
        content = choice["message"]["content"]
        yield shared | {
            "response": blocks(content, "text"),
            "reasoning": blocks(content, "reasoning"),
            "finish_reason": choice.get("stop_reason"),
            "position": (position, len(choices)),
        }


def _attached(value: Any, attachments: dict[str, str]) -> Any:
    """`value` with each attachment://KEY replaced by what it points to."""
    if isinstance(value, dict):
        return {key: _attached(item, attachments) for key, item in value.items()}
    if isinstance(value, list):
        return [_attached(item, attachments) for item in value]
    if isinstance(value, str) and value.startswith("attachment://"):
        return attachments[value.removeprefix("attachment://")]
    return value
