"""What every backend does: stream text for a request, end with a finish reason, abort on demand."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal, NamedTuple

from pydantic import Field

from satdyn.settings import Frozen, Message, Model, Sampling

# The value of each sampling setting at which it has no effect.
NEUTRAL_SAMPLING = {
    "top_p": 1.0,
    "top_k": 0,
    "min_p": 0.0,
    "presence_penalty": 0.0,
    "repetition_penalty": 1.0,
}
# Where a server counts no tokens.
CHARS_PER_TOKEN = 3

# "repetition" is a server's own stop of a loop, and "abort" is ours.
FinishReason = Literal["stop", "length", "repetition", "abort"]


class Prefix(NamedTuple):
    """The start of an earlier reply, for the model to continue."""

    # The whole of that reply as it is stored, since the cut moves on to the end of a token.
    response: str
    # How many characters of `field` to keep. A cut in the response keeps all the reasoning.
    cut: int
    # Put after the kept text, exactly as it is.
    insert: str = ""
    # A server's separate field, if the reply has one.
    reasoning: str | None = None
    field: Literal["response", "reasoning"] = "response"
    # The reply's own rendered prompt, if a backend stored it. Otherwise the messages are rendered.
    prompt: str | None = None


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
    # Only the text after it is streamed. Its kept tokens count against `sampling.max_tokens`.
    prefix: Prefix | None = None


class Piece(NamedTuple):
    text: str
    # True for text from a server's separate reasoning field.
    reasoning: bool = False


# Gets a reply's text as it comes, and returns True to abort the reply there.
Receiver = Callable[[Piece], bool]


@dataclass(frozen=True, slots=True)
class Finish:
    reason: FinishReason
    # The new tokens, with any that the host hides. A prefix counts as prompt.
    n_tokens: int | None = None
    n_prompt_tokens: int | None = None
    n_reasoning_tokens: int | None = None
    # The output budget really given, after clamping to the context.
    max_tokens: int | None = None
    # What the chat template made of the messages, where the backend renders it.
    prompt: str | None = None
    # What was kept of a prefix, thinking markers and all. The model saw `prompt + kept + insert`.
    kept: str = ""
    n_kept_tokens: int = 0
    # True where the host says that the reasoning is only a summary.
    summarised: bool = False
    # Who answered: `model.id` for any spelling of it, and the date that a host adds to the name.
    answered_by: str | None = None
    snapshot: str | None = None
    # What this reply adds to the backend's `made_with`.
    made_with: dict[str, str] = field(default_factory=dict)


class RequestFailed(Exception):
    """One request gave no result. A fault that dooms all requests is a UserError instead."""

    def __init__(
        self,
        cause: str,
        *,
        retry: bool = False,
        wait: float | None = None,
        rate_limited: bool = False,
        cost: int = 0,
    ) -> None:
        super().__init__(cause)
        self.retry = retry
        # Seconds that the server asked us to wait.
        self.wait = wait
        self.rate_limited = rate_limited
        # The tokens that it used all the same.
        self.cost = cost


class Backend(ABC):
    """One loaded model. Its methods are called from one event loop."""

    # How many requests to keep in flight; final once `start` has returned.
    concurrency: int
    # How often a request that failed with `retry` is sent again.
    retries: int = 0
    # The tokens so far, those of unfinished replies too.
    tokens_made: int = 0
    # After `connect`: the context that a server states, and whether it told us nothing at all.
    served_context: int | None = None
    told_nothing: bool = False

    async def connect(self) -> None:
        """Reach the server, if there is one, and learn what it is."""
        return

    @abstractmethod
    def describe(self) -> str:
        """One line on the engine, devices and split. It is shown before `start`."""

    @abstractmethod
    async def start(self) -> None:
        """Check what can be checked without generating, and then load the model."""

    async def check_continuation(self) -> None:
        """After `connect`: raise UserError if a request cannot carry a prefix."""
        return

    @abstractmethod
    async def generate(self, request: Request, receive: Receiver) -> Finish:
        """Stream one reply to `receive`. Cancelling the call frees its slot."""

    @abstractmethod
    async def close(self) -> None:
        """Release everything, GPU memory included. Safe after a failed `start`."""

    @abstractmethod
    def made_with(self) -> dict[str, str]:
        """The backend's name, versions and precision, for the record. Never a key or an address."""


class BackendSettings(Frozen):
    """The `backend` config. The defaults suit a backend whose weights are held elsewhere."""

    is_server: ClassVar[bool] = False

    name: str
    max_total_tokens: int | None = Field(default=None, ge=1, description="the runner enforces it")

    @abstractmethod
    def identity_settings(self) -> dict[str, Any]:
        """The settings that change the text, flat. They are part of a rollout's identity."""

    @abstractmethod
    def open(self, model: Model) -> Backend:
        """The backend, not yet started. Heavy libraries are imported only here."""

    def revision(self, model: Model) -> str | None:
        """The hub commit, or a fingerprint of a folder."""
        return None

    def check(self, model: Model) -> None:
        """Refuse, before any weights are downloaded, a model that cannot run here."""

    def prefetch(self, model: Model) -> None:
        """Download what a later run without a network needs."""


def flatten(values: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """Nested settings under dotted keys."""
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, Mapping) and value:
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
