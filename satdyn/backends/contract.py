"""What every backend does: stream text for a request, end with a finish reason, abort on demand."""

from abc import ABC, abstractmethod
from collections.abc import AsyncGenerator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from satdyn.settings import Message, Sampling


@dataclass(frozen=True, slots=True)
class Request:
    id: str
    messages: list[Message]
    sampling: Sampling
    seed: int
    # False when nobody reads the text before it ends, so that it may come in one piece.
    live: bool = False
    # A JSON schema for the reply, enforced where the engine can.
    schema: dict[str, Any] | None = None


class Piece(NamedTuple):
    text: str
    # True for text from a server's separate reasoning field.
    reasoning: bool = False


@dataclass(frozen=True, slots=True)
class Finish:
    reason: Literal["stop", "length", "abort"]
    n_tokens: int | None = None
    n_prompt_tokens: int | None = None
    n_reasoning_tokens: int | None = None
    # The output budget really given, after clamping to the context.
    max_tokens: int | None = None
    # What the chat template made of the messages, where the backend renders it.
    prompt: str | None = None


class RequestFailed(Exception):
    """One request gave no result. A fault that dooms all requests is a UserError instead."""

    def __init__(self, cause: str, *, retry: bool = False, wait: float | None = None) -> None:
        super().__init__(cause)
        self.retry = retry
        # Seconds that the server asked us to wait.
        self.wait = wait


class Backend(ABC):
    """One loaded model. Its methods are called from one event loop."""

    # How many requests to keep in flight; final once `start` has returned.
    concurrency: int
    # How often a request that failed with `retry` is sent again.
    retries: int = 0

    @abstractmethod
    async def start(self) -> None:
        """Load the model or reach the server."""

    @abstractmethod
    def stream(self, request: Request) -> AsyncGenerator[Piece | Finish]:
        """Yield pieces and then one Finish, or raise. Closing the generator frees the slot."""

    @abstractmethod
    async def abort(self, request_id: str) -> None:
        """Stop generating, so that the request's stream soon ends with the reason `abort`."""

    @abstractmethod
    async def close(self) -> None:
        """Release everything, GPU memory included. Safe after a failed `start`."""

    @abstractmethod
    def made_with(self) -> dict[str, str]:
        """The backend's name, versions and precision, for the record. Never a key or an address."""
