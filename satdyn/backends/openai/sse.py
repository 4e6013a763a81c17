"""Read a streamed chat completion from its bytes."""

import json
from collections.abc import Iterator
from typing import Any, Literal

import orjson

from satdyn.backends.contract import Piece, RequestFailed

_REASONS: dict[str, Literal["stop", "length"]] = {
    "stop": "stop",
    "eos": "stop",
    "eos_token": "stop",
    "length": "length",
    "model_length": "length",
}


class Completion:
    """One reply, as far as it has come. Faults in it raise RequestFailed."""

    def __init__(self) -> None:
        self.reason: Literal["stop", "length"] | None = None
        self.usage: dict[str, Any] = {}
        self.n_chunks = 0
        self.done = False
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

    def _take_event(self) -> Any:
        """An event that spans lines, or holds half a surrogate pair, which orjson refuses."""
        text = b"\n".join(self._partial_event).decode(errors="replace")
        self._partial_event = []
        try:
            return json.loads(text.strip() or "{}")
        except ValueError:
            raise RequestFailed("the stream holds an event that is not JSON", retry=True) from None

    def _read(self, event: Any) -> list[Piece]:
        pieces = []
        try:
            if event.get("error") or event.get("object") == "error":
                raise _server_error(error_text(event))
            if usage := event.get("usage"):
                self.usage = dict(usage)
            for choice in event.get("choices") or ():
                if delta := choice.get("delta") or choice.get("message"):
                    if text := delta.get("reasoning") or delta.get("reasoning_content"):
                        pieces.append(Piece(self._whole(text), True))
                    if text := delta.get("content"):
                        pieces.append(Piece(self._whole(text)))
                if reason := choice.get("finish_reason"):
                    if reason not in _REASONS:
                        raise RequestFailed(
                            f"the server ended the reply with the reason {reason}",
                            retry=reason not in ("content_filter", "tool_calls"),
                        )
                    self.reason = _REASONS[reason]
        except (AttributeError, TypeError, ValueError):
            raise RequestFailed("the stream holds something that is no chat chunk") from None
        self.n_chunks += bool(pieces)
        return pieces

    def _whole(self, text: str) -> str:
        """Holds back the first half of a surrogate pair until the second comes."""
        if text.isascii() and not self._half_pair:
            return text
        text = self._half_pair + text
        self._half_pair = text[-1] if "\ud800" <= text[-1] <= "\udbff" else ""
        whole = text.removesuffix(self._half_pair)
        return whole.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def error_text(error: Any) -> str:
    """The message inside an error object, however the server nests it."""
    if isinstance(error, dict):
        for key in ("error", "message", "detail"):
            if error.get(key):
                return error_text(error[key])
    return error if isinstance(error, str) else json.dumps(error)


def _server_error(text: str) -> RequestFailed:
    return RequestFailed(f"the server sent an error in the stream: {text}", retry=True)
