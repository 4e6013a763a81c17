"""Write the request that continues an earlier reply on a server."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from satdyn.backends.contract import CHARS_PER_TOKEN, Prefix, Request, RequestFailed
from satdyn.backends.openai.hosts import Fields
from satdyn.backends.openai.requests import RequestWriter
from satdyn.backends.openai.tokenizer import Rendered, ServerTokenizer
from satdyn.backends.prefix import EncodedPrefix, encode_prefix
from satdyn.errors import UserError
from satdyn.settings import Message


class Call(NamedTuple):
    route: str
    # Writes the body, anew after a refusal. None where a prefix has used up the budget.
    write: Callable[[], Fields] | None
    # The rendered prompt and the prefix of a continuation.
    prompt: str | None = None
    prefix: EncodedPrefix = EncodedPrefix()


async def as_tokens(
    request: Request, prefix: Prefix, writer: RequestWriter, tokenizer: ServerTokenizer
) -> Call:
    rendered: Rendered | None
    if prefix.prompt:
        rendered = Rendered(prefix.prompt, await tokenizer.encode(prefix.prompt))
    else:
        rendered = await tokenizer.render(writer.chat(request))
    if rendered is None:
        raise RequestFailed("the server did not render the prompt", retry=True)
    encoded = await encode_prefix(prefix, rendered.text, tokenizer.encode)
    tokens = [*rendered.tokens, *encoded.tokens]
    budget = encoded.budget_left(request.sampling.max_tokens)
    # /completions would take a missing budget for 16 tokens.
    if writer.context or budget is None:
        room = writer.likely_context - len(tokens)
        budget = room if budget is None else min(budget, room)
    write = None if budget < 1 else lambda: writer.completion(request, tokens, budget)
    return Call("completions", write, rendered.text, encoded)


def as_final_message(request: Request, prefix: Prefix, writer: RequestWriter) -> Call:
    """For an SGLang that does not show its tokens. The cut may fall inside a token."""
    if prefix.reasoning:
        raise UserError(
            "This server has no /tokenize for chats, so the thinking markers that it took out of "
            "the replies cannot be put back. Update it, or use backend=vllm."
        )
    if not request.messages:
        raise UserError(
            "This server has no /tokenize for chats, so it cannot be sent a rendered prompt. "
            "Update it, use backend=vllm, or ingest the rollouts with their messages."
        )
    kept = prefix.response[: prefix.cut]
    encoded = EncodedPrefix(kept, len(kept) // CHARS_PER_TOKEN)
    left = encoded.budget_left(request.sampling.max_tokens)
    last: Message = {"role": "assistant", "content": kept + prefix.insert}
    continued = replace(
        request,
        messages=[*request.messages, last] if last["content"] else request.messages,
        sampling=request.sampling.model_copy(update={"max_tokens": left}),
    )
    raw = {
        "continue_final_message": bool(last["content"]),
        "separate_reasoning": False,
        "skip_special_tokens": False,
    }
    write = None if left == 0 else lambda: writer.chat(continued) | raw
    return Call("chat/completions", write, prefix.prompt, encoded)
