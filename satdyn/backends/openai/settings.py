"""The settings of the backend for OpenAI-compatible servers."""

import re
from typing import Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from satdyn.backends.contract import Backend, BackendSettings, flatten
from satdyn.backends.openai.hosts import HOSTS
from satdyn.settings import Model

_EXAMPLE = "backend.base_url=http://localhost:8000/v1"
_KEY_ADVICE = "A key is read from the environment variable that backend.api_key_env names."


class OpenAISettings(BackendSettings):
    is_server: ClassVar[bool] = True

    name: str = "openai"
    base_url: str = Field(default="", validate_default=True)
    api_key_env: str = "OPENAI_API_KEY"
    dialect: str = "auto"
    concurrency: int | None = Field(default=None, ge=1, le=10_000)
    idle_timeout: float = Field(default=600, gt=0, allow_inf_nan=False)
    retries: int = Field(default=6, ge=0, le=100)
    extra_body: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _no_key(cls, values: dict[str, Any]) -> dict[str, Any]:
        if "api_key" in values:
            raise ValueError(f"api_key is not a setting, since settings are stored. {_KEY_ADVICE}")
        return values

    @field_validator("base_url", mode="before")
    @classmethod
    def _plain_address(cls, url: object) -> str:
        if not url:
            raise ValueError(f"backend=openai has no default host. Add one, as in {_EXAMPLE}")
        try:
            parts = urlsplit(str(url))
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise ValueError(f"this is no HTTP address. Write it as in {_EXAMPLE}")
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise ValueError(f"the address must hold no credentials and no query. {_KEY_ADVICE}")
        return parts.geturl().rstrip("/").removesuffix("/chat/completions")

    @field_validator("api_key_env")
    @classmethod
    def _variable_name(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("give the name of an environment variable, in capitals, not the key.")
        return name

    @field_validator("dialect")
    @classmethod
    def _known_dialect(cls, dialect: str) -> str:
        if dialect not in ("auto", *HOSTS):
            raise ValueError(f"choose auto or one of {', '.join(HOSTS)}.")
        return dialect

    @model_validator(mode="after")
    def _one_planned_reply(self) -> Self:
        if taken := sorted({"messages", "prompt", "model", "n", "stream"} & set(self.extra_body)):
            raise ValueError(f"extra_body cannot set {', '.join(taken)}, which the run decides.")
        return self

    def identity_settings(self) -> dict[str, Any]:
        return flatten(self.extra_body, "extra_body.")

    def open(self, model: Model) -> Backend:
        from satdyn.backends.openai.backend import OpenAIBackend
        from satdyn.backends.openai.connection import Connection

        connection = Connection(self.base_url, self.api_key_env, self.idle_timeout)
        return OpenAIBackend(
            model, connection, self.dialect, self.extra_body, self.concurrency, self.retries
        )
