"""Turn the start of an earlier reply into the tokens that a model continues.

The prefix is appended to the rendered prompt. As a last assistant message it would go through the
chat template, where Qwen3's switches thinking off and R1's deletes it.
"""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from satdyn.backends.contract import Prefix
from satdyn.errors import UserError
from satdyn.traces.thinking import default_markers, opens_thinking

# Text to tokens, with no BOS token added.
Encode = Callable[[str], Awaitable[list[int]]]

# How far past the cut the end of a token is sought.
_LONGEST_TOKEN_CHARS = 32


class EncodedPrefix(NamedTuple):
    # The text that is kept of the earlier reply, and its length in tokens.
    kept: str = ""
    n_kept_tokens: int = 0
    # The tokens of the kept text, and then those of the insert.
    tokens: tuple[int, ...] = ()

    def budget_left(self, max_tokens: int | None) -> int | None:
        return None if max_tokens is None else max(max_tokens - self.n_kept_tokens, 0)


async def encode_prefix(prefix: Prefix, prompt: str | None, encode: Encode) -> EncodedPrefix:
    """`prompt` is the rendered prompt, or None where a server does not show it."""
    text, cut = await _as_written(prefix, prompt, encode)
    kept, tokens = await _cut_at_token(text, cut, encode) if cut else ("", [])
    inserted = await _encode_inside(prefix.insert, encode) if prefix.insert else []
    return EncodedPrefix(kept, len(tokens), (*tokens, *inserted))


async def _as_written(prefix: Prefix, prompt: str | None, encode: Encode) -> tuple[str, int]:
    """The reply as the model writes it after this prompt, and the place of the cut in it."""
    if prefix.reasoning:
        return _with_markers(prefix, prompt or "", await _marker_pair(prompt or "", encode))
    text, cut = prefix.response, prefix.cut
    if prefix.prompt or prompt is None or not (cut or prefix.insert):
        return text, cut
    # An ingested reply may come from a template that differs from ours in who opens the thinking.
    opened = opens_thinking(prompt, default_markers())
    has_opening = any(opening and opening in text for opening, _ in default_markers())
    for opening, closing in default_markers():
        if opening and prompt.rstrip().endswith(opening) and text.lstrip().startswith(opening):
            rest = text.lstrip().removeprefix(opening).lstrip("\n")
            return rest, max(cut - (len(text) - len(rest)), 0)
        if opening and closing in text and not (opened or has_opening):
            return f"{opening}\n{text}", cut + len(opening) + 1
    return text, cut


def _with_markers(prefix: Prefix, prompt: str, markers: tuple[str, str]) -> tuple[str, int]:
    """Put back the markers that a server took out, and the line breaks that some strip."""
    opening, closing = markers
    reasoning, response = prefix.reasoning or "", prefix.response
    head = ""
    if not prompt.rstrip().endswith(opening):
        head = opening if reasoning[0].isspace() else f"{opening}\n"
    middle = closing if reasoning[-1].isspace() else f"\n{closing}"
    if not response[:1].isspace():
        middle += "\n\n"
    text = head + reasoning + middle + response
    if prefix.field == "response":
        return text, len(text) - len(response) + prefix.cut
    return text, len(head) + prefix.cut if prefix.cut or prefix.insert else 0


async def _marker_pair(prompt: str, encode: Encode) -> tuple[str, str]:
    """The pair that the prompt opens, else the one that is in the vocabulary, else the usual."""
    pairs = [pair for pair in default_markers() if pair[0]]
    for pair in pairs:
        if prompt.rstrip().endswith(pair[0]):
            return pair
    for pair in pairs:
        if len(await _encode_inside(pair[0], encode)) == 1:
            return pair
    if "<|start|>" in prompt:
        raise UserError(
            "A server took this model's channel headers out of the reply, so it cannot be "
            "continued exactly. Make the rollouts with backend=vllm or backend=transformers."
        )
    return pairs[0]


async def _cut_at_token(text: str, cut: int, encode: Encode) -> tuple[str, list[int]]:
    """The text up to the first token boundary at or after `cut`, and its tokens.

    A model that wrote ".\\n\\n" as one token would go on differently after a lone ".".
    """
    whole = await _encode_inside(text, encode)
    for end in range(cut, min(cut + _LONGEST_TOKEN_CHARS, len(text)) + 1):
        tokens = await _encode_inside(text[:end], encode)
        if tokens == whole[: len(tokens)]:
            return text[:end], tokens
    return text[:cut], await _encode_inside(text[:cut], encode)


async def _encode_inside(text: str, encode: Encode) -> list[int]:
    """Encode text that follows other text. Some tokenizers put a space before a text's start."""
    anchor, joined = await encode("\n"), await encode(f"\n{text}")
    if joined[: len(anchor)] == anchor:
        return joined[len(anchor) :]
    return await encode(text)
