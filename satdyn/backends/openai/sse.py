"""Read a streamed completion from its bytes."""

import json
from collections.abc import Iterator
from typing import Any

import orjson

from satdyn.backends.contract import FinishReason, Piece, RequestFailed

_REASONS: dict[str, FinishReason] = {
    "stop": "stop",
    "eos": "stop",
    "eos_token": "stop",
    "length": "length",
    "model_length": "length",
    "repetition": "repetition",
}
# Asked again, the host would end the reply in the same way.
_FINAL_REASONS = ("content_filter", "refusal", "tool_calls")


class Completion:
    """One reply, as far as it has come. Faults in it raise RequestFailed."""

    def __init__(self) -> None:
        self.reason: FinishReason | None = None
        self.usage: dict[str, Any] = {}
        self.n_chunks = 0
        self.done = False
        self.has_text = False
        # Who the server says has answered.
        self.model: str | None = None
        self.provider: str | None = None
        self.summarised = False
        self._refusal = ""
        self._partial_line: list[bytes] = []
        self._partial_event: list[bytes] = []
        self._half_pair = ""

    def feed(self, block: bytes) -> Iterator[Piece]:
        """The text in the next bytes of the stream. An empty block is its end."""
        self._partial_line.append(block)
        if block and b"\n" not in block:
            return
        lines = b"".join(self._partial_line).split(b"\n")
        self._partial_line = [lines.pop()] if block else []
        for line in lines:
            if line.startswith(b"data:"):
                try:
                    event = orjson.loads(line[5:])
                except orjson.JSONDecodeError:
                    if line[5:].strip() == b"[DONE]":
                        self.done = True
                        break
                    self._partial_event.append(line[5:])
                    continue
                if self._partial_event:
                    self._partial_event.append(line[5:])
                else:
                    yield from self._read(event)
            elif self._partial_event and not line.strip():
                yield from self._read(self._take_event())
            elif line.startswith(b"error:"):
                raise _server_error(line[6:].decode(errors="replace"))
        if self._partial_event and (self.done or not (block or self.reason)):
            yield from self._read(self._take_event())
        self.done |= not block
        if self.done and self._refusal:
            raise RequestFailed(f"the model refused: {self._refusal}")

    def counts(self) -> tuple[int | None, int | None, int | None]:
        """The tokens of the prompt, of the output, and of the reasoning within the output.

        Some hosts leave the thinking out of the output's count, and it shows only in the total.
        """
        prompt, output = (
            _count(self.usage, "prompt_tokens"),
            _count(self.usage, "completion_tokens"),
        )
        details = self.usage.get("completion_tokens_details")
        reasoning = _count(details, "reasoning_tokens") or _count(self.usage, "reasoning_tokens")
        total = _count(self.usage, "total_tokens")
        if total and prompt is not None and total - prompt > (output or 0):
            hidden = None if output is None else total - prompt - output
            return prompt, total - prompt, reasoning or hidden
        if reasoning and reasoning > (output or 0):
            return prompt, reasoning + (output or 0), reasoning
        return prompt, output, reasoning

    def cost(self) -> int:
        """The tokens in and out so far, as far as they are known."""
        prompt, output, _ = self.counts()
        return (prompt or 0) + (output or self.n_chunks)

    def _take_event(self) -> Any:
        """An event that spans lines, or holds half a surrogate pair, which orjson refuses."""
        text = b"\n".join(self._partial_event).decode(errors="replace")
        self._partial_event = []
        try:
            return json.loads(text.strip() or "{}")
        except ValueError:
            raise RequestFailed("the stream holds an event that is not JSON", retry=True) from None

    def _read(self, event: Any) -> list[Piece]:
        pieces: list[Piece] = []
        try:
            if isinstance(event, list) or event.get("error") or event.get("object") == "error":
                raise _server_error(event)
            if usage := event.get("usage"):
                self.usage = dict(usage)
            if not self.n_chunks:
                self.model = self.model or _text(event, "model")
                self.provider = self.provider or _text(event, "provider")
            for choice in event.get("choices") or ():
                if delta := choice.get("delta") or choice.get("message"):
                    pieces += self._read_delta(delta)
                elif text := choice.get("text"):
                    pieces.append(Piece(self._whole(text)))
                if reason := choice.get("finish_reason"):
                    if reason not in _REASONS:
                        cause = f"the server ended the reply with the reason {reason}"
                        raise RequestFailed(cause, retry=reason not in _FINAL_REASONS)
                    self.reason = _REASONS[reason]
        except (AttributeError, KeyError, TypeError, ValueError):
            raise RequestFailed("the stream holds something that is no chat chunk") from None
        if pieces:
            self.n_chunks += 1
            self.has_text = self.has_text or any(piece.text.strip() for piece in pieces)
        return pieces

    def _read_delta(self, delta: dict[str, Any]) -> list[Piece]:
        pieces = []
        reasoning = delta.get("reasoning") or delta.get("reasoning_content")
        if details := delta.get("reasoning_details"):
            self.summarised |= any(part.get("type") == "reasoning.summary" for part in details)
            texts = (part.get("text") or part.get("summary") or "" for part in details)
            reasoning = reasoning or "".join(texts)
        if reasoning:
            pieces.append(Piece(self._whole(reasoning), True))
        content = delta.get("content")
        if isinstance(content, list):
            blocks = map(_read_block, content)
            pieces += [Piece(self._whole(text), thinking) for text, thinking in blocks if text]
        elif content:
            pieces.append(Piece(self._whole(content)))
        self._refusal += delta.get("refusal") or ""
        return pieces

    def _whole(self, text: str) -> str:
        """Holds back the first half of a surrogate pair until the second comes."""
        if text.isascii() and not self._half_pair:
            return text
        text = self._half_pair + text
        self._half_pair = text[-1] if "\ud800" <= text[-1] <= "\udbff" else ""
        whole = text.removesuffix(self._half_pair)
        return whole.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _read_block(block: dict[str, Any]) -> Piece:
    """One block of a list-valued `content`. A thinking block holds text, or blocks of its own."""
    if block["type"] != "thinking":
        return Piece(block["text"])
    inner = block["thinking"]
    return Piece(inner if isinstance(inner, str) else "".join(part["text"] for part in inner), True)


def _count(values: object, key: str) -> int | None:
    value = values.get(key) if isinstance(values, dict) else None
    return value if isinstance(value, int) else None


def _text(values: dict[str, Any], key: str) -> str | None:
    value = values.get(key)
    return value if isinstance(value, str) else None


def error_text(error: Any) -> str:
    """The message inside an error object, however the server nests it."""
    if isinstance(error, list) and error and isinstance(error[0], dict) and "error" in error[0]:
        return error_text(error[0])
    if isinstance(error, dict):
        for key in ("error", "message", "detail"):
            if error.get(key):
                return error_text(error[key])
    return error if isinstance(error, str) else json.dumps(error)


def _server_error(event: Any) -> RequestFailed:
    # OpenRouter passes a provider's rate limit on inside a stream that it has begun.
    limited = isinstance(event, dict) and _count(event.get("error"), "code") == 429
    cause = f"the server sent an error in the stream: {error_text(event)}"
    return RequestFailed(cause, retry=True, rate_limited=limited)
