"""The settings that decide a model's text. Backends obey them and the study records them."""

import os
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from typing_extensions import TypedDict

from satdyn.errors import UserError


class Message(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


class Frozen(BaseModel):
    """An immutable value that refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def parse(cls, values: Any, prefix: str = "") -> Self:
        """Validate what a user wrote. `prefix` is where it stands in the config, as `task.`."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faults = (_describe(fault, prefix) for fault in error.errors())
            raise UserError("\n".join(dict.fromkeys(faults))) from None


def _describe(fault: Any, prefix: str) -> str:
    key = prefix + ".".join(part for part in fault["loc"] if isinstance(part, str))
    if fault["type"] == "extra_forbidden":
        return f"Unknown key {key}. --help lists the keys."
    if fault["type"] == "missing":
        return f"{key} is required: add {key}=..."
    if fault["type"] == "value_error":
        # Our own validators write whole messages, and decide whether the value may be shown.
        return f"{key.rstrip('.')}: {fault['ctx']['error']}".removeprefix(": ")
    return f"{key}={fault['input']!r}: {fault['msg']}."


class Sampling(Frozen):
    """A setting of None is left to the engine; `max_tokens=None` is what the context leaves."""

    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    top_p: float | None = Field(default=None, gt=0, le=1)
    top_k: int | None = Field(default=None, ge=0, description="0 is off")
    min_p: float | None = Field(default=None, ge=0, le=1)
    presence_penalty: float | None = Field(default=None, ge=-2, le=2)
    repetition_penalty: float | None = Field(default=None, gt=0)
    max_tokens: int | None = Field(default=None, ge=1)


class Model(Frozen):
    name: str = Field(description="its label in the tables")
    id: str = Field(description="a hub id, a folder, or the name that a server knows")
    revision: str | None = None
    quantization: str | None = None
    thinking: bool | None = Field(default=None, description="the chat template's switch")
    system_prompt: str | None = None
    context: int | None = Field(default=None, ge=2, description="None: the model's own")
    parameters: float | None = Field(default=None, gt=0, description="in billions")
    gated: bool = False
    toy: bool = Field(default=False, description="too small for its results to mean much")
    gpus: int = Field(default=1, ge=0, description="what a cluster job asks for")

    def is_folder(self) -> bool:
        return os.path.isdir(os.path.expanduser(self.id))
