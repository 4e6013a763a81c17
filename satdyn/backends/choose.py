"""From the `backend` config to validated settings."""

from collections.abc import Mapping
from typing import Any

from satdyn.backends.contract import BackendSettings
from satdyn.backends.local.settings import AutoSettings, TransformersSettings, VllmSettings
from satdyn.backends.openai.settings import OpenAISettings
from satdyn.errors import UserError

_KINDS: dict[str, type[BackendSettings]] = {
    "auto": AutoSettings,
    "vllm": VllmSettings,
    "transformers": TransformersSettings,
    "openai": OpenAISettings,
}


def backend_keys() -> set[str]:
    return {key for kind in _KINDS.values() for key in kind.model_fields}


def backend_settings(config: Mapping[str, Any]) -> BackendSettings:
    name = config.get("name")
    if name not in _KINDS:
        raise UserError(f"There is no backend {name!r}. Choose one of {', '.join(_KINDS)}.")
    for key in config:
        owners = [owner for owner, kind in _KINDS.items() if key in kind.model_fields]
        if owners and name not in owners:
            choices = " or ".join(f"backend={owner}" for owner in owners)
            raise UserError(f"backend.{key} is not a key of backend={name}. It needs {choices}.")
    return _KINDS[name].parse(dict(config), "backend.")
