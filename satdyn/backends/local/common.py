"""What the in-process backends share, so that one request means the same on both."""

import logging
import signal
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from jinja2 import TemplateError

from satdyn.backends import template, weights
from satdyn.backends.contract import NEUTRAL_SAMPLING, Finish, FinishReason, Request, RequestFailed
from satdyn.backends.prefix import EncodedPrefix, encode_prefix
from satdyn.errors import UserError, first_line
from satdyn.settings import Message, Model, Sampling

log = logging.getLogger(__name__)


class Prompt(NamedTuple):
    model_id: str
    # The rendered messages, and then any prefix.
    text: str
    prefix: EncodedPrefix
    tokens: list[int]
    # The output budget, clamped to what the context leaves. 0 where a prefix has used it up.
    max_tokens: int

    def finish(self, reason: FinishReason, n_tokens: int) -> Finish:
        return Finish(
            reason,
            n_tokens=n_tokens,
            n_prompt_tokens=len(self.tokens),
            max_tokens=self.max_tokens,
            prompt=self.text,
            kept=self.prefix.kept,
            n_kept_tokens=self.prefix.n_kept_tokens,
            answered_by=self.model_id,
        )


def load_tokenizer(model: Model, source: str | None = None, trust_remote_code: bool = False) -> Any:
    """Needs no weights, so that a fault in the chat template shows before they are downloaded."""
    from transformers import AutoTokenizer

    folder = source or weights.fetch(model, small_files_only=True)
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=trust_remote_code)
    except (OSError, ValueError, ImportError) as error:
        raise UserError(f"Cannot load the tokenizer of {model.id}: {first_line(error)}") from None
    if not tokenizer.chat_template:
        raise UserError(
            f"{model.id} has no chat template, so it cannot be given a conversation. Use its "
            "instruction-tuned version, or a folder with a chat_template.jinja beside the weights."
        )
    jinja = str(tokenizer.chat_template)
    if "enable_thinking" not in jinja and model.thinking not in (None, "think" in jinja):
        log.warning(f"{model.id} has no thinking switch, so model.thinking changes nothing.")
    if model.system_prompt is not None:
        template.check_system_prompt(model, _apply_template(template.PROBE, tokenizer, model))
    return tokenizer


async def render(request: Request, tokenizer: Any, model: Model, context: int) -> Prompt:
    async def encode(text: str) -> list[int]:
        # The template has written any BOS token itself.
        return tokenizer.encode(text, add_special_tokens=False, verbose=False)

    stored = request.prefix.prompt if request.prefix else None
    text = stored or _apply_template(request.messages, tokenizer, model)
    tokens = await encode(text)
    if len(tokens) >= context:
        raise RequestFailed(f"the prompt has {len(tokens):,} tokens; the context is {context:,}")
    prefix = (
        await encode_prefix(request.prefix, text, encode) if request.prefix else EncodedPrefix()
    )
    tokens += prefix.tokens
    room = max(context - len(tokens), 0)
    left = prefix.budget_left(request.sampling.max_tokens)
    return Prompt(model.id, text, prefix, tokens, room if left is None else min(left, room))


def _apply_template(messages: list[Message], tokenizer: Any, model: Model) -> str:
    switch = {} if model.thinking is None else {"enable_thinking": model.thinking}
    try:
        return tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=True, **switch
        )
    except TemplateError as error:
        raise UserError(f"The chat template of {model.id} refuses the messages: {error}") from None


def resolve_sampling(sampling: Sampling, checkpoint: Mapping[str, Any]) -> dict[str, Any]:
    """Each setting but the budget: the user's, else the checkpoint's, else the neutral value."""
    neutral = {"temperature": 1.0} | NEUTRAL_SAMPLING
    defaults = {key: checkpoint[key] for key in neutral if checkpoint.get(key) is not None}
    return neutral | defaults | sampling.model_dump(exclude={"max_tokens"}, exclude_none=True)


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
