"""What the in-process backends share, so that one request means the same on both."""

import logging
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from jinja2 import TemplateError

from satdyn.backends.contract import NEUTRAL_SAMPLING, Finish, Request, RequestFailed
from satdyn.errors import UserError
from satdyn.settings import Model, Sampling

log = logging.getLogger(__name__)


class Prompt(NamedTuple):
    text: str
    tokens: list[int]
    # The output budget, clamped to what the context leaves.
    max_tokens: int

    def finish(self, reason: Literal["stop", "length", "abort"], n_tokens: int) -> Finish:
        n_prompt = len(self.tokens)
        return Finish(reason, n_tokens, n_prompt, max_tokens=self.max_tokens, prompt=self.text)


def load_tokenizer(folder: Path | str, model: Model, trust_remote_code: bool = False) -> Any:
    from transformers import AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=trust_remote_code)
    except (OSError, ValueError, ImportError) as error:
        raise UserError(f"Cannot load the tokenizer of {model.id}: {first_line(error)}") from None
    if not tokenizer.chat_template:
        raise UserError(
            f"{model.id} has no chat template, so it cannot be given a conversation. Use its "
            "instruction-tuned version, or a folder with a chat_template.jinja beside the weights."
        )
    template = str(tokenizer.chat_template)
    if "enable_thinking" not in template and model.thinking not in (None, "think" in template):
        log.warning(f"{model.id} has no thinking switch, so model.thinking changes nothing.")
    return tokenizer


def render(request: Request, tokenizer: Any, model: Model, context: int) -> Prompt:
    switch = {} if model.thinking is None else {"enable_thinking": model.thinking}
    try:
        text = tokenizer.apply_chat_template(
            request.messages, tokenize=False, add_generation_prompt=True, **switch
        )
    except TemplateError as error:
        raise UserError(f"The chat template of {model.id} refuses the messages: {error}") from None
    # The template has written any BOS token itself.
    tokens = tokenizer.encode(text, add_special_tokens=False, verbose=False)
    room = context - len(tokens)
    if room < 1:
        raise RequestFailed(f"the prompt has {len(tokens):,} tokens; the context is {context:,}")
    return Prompt(text, tokens, min(request.sampling.max_tokens or room, room))


def resolve_sampling(sampling: Sampling, checkpoint: Mapping[str, Any]) -> dict[str, Any]:
    """Each setting but the budget: the user's, else the checkpoint's, else the neutral value."""
    neutral = {"temperature": 1.0} | NEUTRAL_SAMPLING
    defaults = {key: checkpoint[key] for key in neutral if checkpoint.get(key) is not None}
    return neutral | defaults | sampling.model_dump(exclude={"max_tokens"}, exclude_none=True)


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


@contextmanager
def interruptible() -> Iterator[None]:
    """Let Ctrl-C break into a download or a load. asyncio would wait until it had ended."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
