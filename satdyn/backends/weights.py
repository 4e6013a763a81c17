"""Where a model's files are: a folder, or a commit on the hub."""

import hashlib
import json
import re
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from satdyn import hub
from satdyn.errors import UserError
from satdyn.settings import Model

T = TypeVar("T")

# The hub client's own timeouts can be set to anything by the environment, and it retries.
_HUB_SECONDS = 10
_SMALL_FILES = ("*.json", "*.jinja", "*.model", "*.tiktoken", "*.py", "merges.txt", "vocab.txt")
# By preference. Repositories often hold the same weights in several formats.
_WEIGHT_FILES = ("model*.safetensors", "*.safetensors", "pytorch_model*.bin")
_SAMPLE_BYTES = 4096
_N_SAMPLES = 256


def revision(model: Model) -> str:
    """The commit that `model.revision` (or the main branch) names, or a folder's fingerprint."""
    if folder := _folder(model):
        return _fingerprint(folder)
    if re.fullmatch("[0-9a-f]{40}", model.revision or ""):
        return str(model.revision)
    return _config_file(model).parent.name


def config(model: Model) -> dict[str, Any]:
    """The checkpoint's config.json, with a multimodal model's text settings at the top."""
    file = _config_file(model)
    try:
        values = json.loads(file.read_bytes())
    except ValueError as error:
        raise UserError(f"{file} is not JSON: {error}") from None
    return values | (values.get("text_config") or {})


def stored_bytes(model: Model) -> int | None:
    """The size of the weight files, without downloading them. None where the hub does not say."""
    try:
        sizes = _sizes(model)
    except (OSError, UserError):
        return None
    return sum(sizes[name] for name in _weight_files(list(sizes))) or None


def fetch(model: Model, small_files_only: bool = False) -> Path:
    """The folder with the model's files, downloaded if need be."""
    if folder := _folder(model):
        if model.revision not in (None, now := _fingerprint(folder)):
            raise UserError(
                f"The files in {folder} are not those of revision {model.revision}. Restore them, "
                f"or run them as they are with model.revision={now}."
            )
        return folder
    snapshot = _config_file(model).parent
    try:
        names = list(_sizes(model))
    except (OSError, UserError):
        if _is_complete(snapshot):
            return snapshot
        raise _unreachable(model) from None
    weight_files = _weight_files(names)
    if not weight_files:
        raise UserError(
            f"{model.id} has no safetensors or PyTorch weights. Put other formats, such as GGUF, "
            "behind a server and use backend=openai."
        )
    wanted = [name for name in names if any(fnmatch(name, kind) for kind in _SMALL_FILES)]
    if not small_files_only:
        wanted += weight_files
    if not all((snapshot / name).exists() for name in wanted):
        with _explain_hub_errors(model):
            hub.download(model.id, revision=snapshot.name, allow_patterns=wanted)
    return snapshot


def _folder(model: Model) -> Path | None:
    path = Path(model.id).expanduser()
    if (path / "config.json").is_file():
        return path
    if path.exists() or model.id.startswith(("/", ".", "~")) or model.id.count("/") > 1:
        raise UserError(
            f"model.id={model.id} is not a folder with a config.json. Give the folder that "
            "save_pretrained wrote, or a hub id such as Qwen/Qwen3-8B."
        )
    return None


def _fingerprint(folder: Path) -> str:
    """A hash of the small files and of even samples of the weights: the same for any copy."""
    names = sorted(file.name for file in folder.iterdir() if file.is_file())
    digest = hashlib.sha256()
    for name in names:
        # Not every JSON file: a trainer or an evaluation may write its own beside the model.
        if fnmatch(name, "*config.json") or name in ("tokenizer.json", "chat_template.jinja"):
            digest.update((folder / name).read_bytes())
    for name in _weight_files(names):
        size = (folder / name).stat().st_size
        with (folder / name).open("rb") as file:
            for offset in range(0, size, max(size // _N_SAMPLES, _SAMPLE_BYTES)):
                file.seek(offset)
                digest.update(file.read(_SAMPLE_BYTES))
    return f"folder-{digest.hexdigest()[:16]}"


def _weight_files(names: list[str]) -> list[str]:
    found = ([name for name in names if fnmatch(name, kind)] for kind in _WEIGHT_FILES)
    return next(filter(None, found), [])


def _is_complete(snapshot: Path) -> bool:
    names = [file.name for file in snapshot.iterdir()]
    weight_files = _weight_files(names)
    if not weight_files or "tokenizer_config.json" not in names:
        return False
    shards = re.search(r"-of-(\d+)", weight_files[0])
    return shards is None or len(weight_files) == int(shards[1])


def _sizes(model: Model) -> dict[str, int]:
    """The files at the top of the folder or repository."""
    from huggingface_hub import model_info

    if folder := _folder(model):
        return {file.name: file.stat().st_size for file in folder.iterdir() if file.is_file()}
    with _explain_hub_errors(model):
        ask = partial(model_info, model.id, revision=model.revision, files_metadata=True)
        info = _with_timeout(ask)
    return {f.rfilename: f.size or 0 for f in info.siblings or [] if "/" not in f.rfilename}


def _config_file(model: Model) -> Path:
    """Fetching it also notes the branch's commit in the cache, where an offline run finds it."""
    from huggingface_hub import hf_hub_download

    if folder := _folder(model):
        return folder / "config.json"
    download = partial(hf_hub_download, model.id, "config.json", revision=model.revision)
    with _explain_hub_errors(model):
        try:
            return Path(_with_timeout(download))
        except TimeoutError:
            return Path(download(local_files_only=True))


def _with_timeout(call: Callable[[], T]) -> T:
    """Raises TimeoutError. The thread is a daemon, so that a call that hangs cannot block exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future.result(_HUB_SECONDS)


@contextmanager
def _explain_hub_errors(model: Model) -> Iterator[None]:
    from httpx2 import HTTPError
    from huggingface_hub import errors

    try:
        yield
    except errors.GatedRepoError:
        raise UserError(gated_advice(model)) from None
    except errors.RevisionNotFoundError:
        raise UserError(f"{model.id} has no revision {model.revision}.") from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise UserError(
            f"model.id={model.id} is no folder, and the hub shows no such model. Check the name. "
            "A private model needs `hf auth login`, and a served one backend=openai."
        ) from None
    except errors.RemoteEntryNotFoundError:
        raise UserError(
            f"{model.id} has no config.json, so it is not a transformers checkpoint. Put it "
            "behind a server and use backend=openai."
        ) from None
    except (errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled, HTTPError):
        raise _unreachable(model) from None


def gated_advice(model: Model) -> str:
    return (
        f"The weights of {model.id} are gated: ask for access at "
        f"https://huggingface.co/{model.id}, then run `hf auth login` or set HF_TOKEN."
    )


def _unreachable(model: Model) -> UserError:
    return UserError(
        f"{model.id} is not all in the local cache, and the hub is out of reach or refuses it. "
        "Where there is a network, run the same command with prefetch=true and without "
        "HF_HUB_OFFLINE." + (f"\n{gated_advice(model)}" if model.gated else "")
    )
