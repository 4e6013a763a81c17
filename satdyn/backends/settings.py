"""What every backend's settings offer to a run. Nothing heavy is imported until it is used."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from pydantic import Field

from satdyn.backends.contract import Backend
from satdyn.settings import Frozen, Model


class BackendSettings(Frozen):
    name: str
    max_total_tokens: int | None = Field(default=None, ge=1, description="the runner enforces it")

    @abstractmethod
    def identity_settings(self) -> dict[str, Any]:
        """The settings that change the text, flat. They are part of a rollout's identity."""

    @abstractmethod
    def revision(self, model: Model) -> str | None:
        """The hub commit, or a fingerprint of a folder. None where a server holds the weights."""

    @abstractmethod
    def check(self, model: Model) -> None:
        """Refuse, before any weights are downloaded, a model that cannot run here."""

    @abstractmethod
    def prefetch(self, model: Model) -> None:
        """Download what a later run without a network needs."""

    @abstractmethod
    def open(self, model: Model) -> Backend:
        """The backend, not yet started."""


def flatten(values: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping) and value:
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
