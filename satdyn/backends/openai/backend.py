"""Any OpenAI-compatible server, streamed."""

import asyncio
import json
import math
import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any, Literal
from urllib.parse import quote, urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import orjson

from satdyn.backends.contract import Backend, Finish, Piece, Receiver, Request, RequestFailed
from satdyn.backends.openai.dialects import RequestWriter
from satdyn.backends.openai.sse import Completion, error_text
from satdyn.errors import UserError
from satdyn.settings import Model

# The small servers queue what they cannot run, and a queued request looks idle.
_CONCURRENCY = {"vllm": 256, "generic": 32, "llama.cpp": 4, "transformers": 4}
_CONNECT_SECONDS = 10
_OUTAGE_SECONDS = 20
_LONGEST_WAIT_SECONDS = 60
# So many refusals, and no request accepted: the fault is not in one prompt.
_MAX_REFUSALS = 20
_NO_MODEL = r"(?i)pinned to|(invalid|unknown|a valid) model|model.{0,80} not (found|exist)"
_UNREACHABLE = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
_BROKEN = (aiohttp.ClientError, TimeoutError)


@dataclass
class OpenAIBackend(Backend):
    model: Model
    writer: RequestWriter
    base_url: str
    api_key_env: str
    max_in_flight: int | None
    idle_timeout: float
    retries: int

    def __post_init__(self) -> None:
        self._key = os.environ.get(self.api_key_env, "").strip()
        self._session: aiohttp.ClientSession | None = None
        self._accepted = False
        self._n_refused = 0
        self._down_since: float | None = None

    async def start(self) -> None:
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError(f"{self.api_key_env} holds characters that no key has.")
        headers = {"Content-Type": "application/json"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        self._session = aiohttp.ClientSession(
            headers=headers,
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),
            proxy=_proxy(self.base_url),
            timeout=aiohttp.ClientTimeout(
                sock_connect=_CONNECT_SECONDS, sock_read=self.idle_timeout
            ),
        )
        self._listing = await self._list_models(self._session)
        self.writer.read_listing(self._listing)
        self.concurrency = self.max_in_flight or _CONCURRENCY[self.writer.dialect]

    async def generate(self, request: Request, receive: Receiver) -> Finish:
        completion = Completion()
        held: list[Piece] = []
        try:
            body, response = await self._send(request)
            streamed = response.content_type != "application/json"
            # Leaving this block hangs up, unless the reply has ended.
            async with response:
                while not completion.done:
                    block = await (response.content.readany() if streamed else _as_event(response))
                    if not request.live:
                        held += completion.feed(block)
                    elif any(receive(piece) for piece in completion.feed(block)):
                        return _finish("abort", completion, body)
        except RequestFailed as failure:
            cause = self._sanitise(str(failure))
            raise RequestFailed(cause, retry=failure.retry, wait=failure.wait) from None
        except _BROKEN as error:
            # After its finish reason a reply is whole, and only the token counts are lost.
            if not completion.reason:
                raise self._broken(error) from None
        if completion.reason is None:
            raise RequestFailed("the stream ended with no finish reason", retry=True)
        for reasoning in (True, False):
            if text := "".join([piece.text for piece in held if piece.reasoning is reasoning]):
                receive(Piece(text, reasoning))
        return _finish(completion.reason, completion, body)

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()

    def made_with(self) -> dict[str, str]:
        known = self.writer.dialect != "generic"
        return {"backend": "openai"} | ({"server": self.writer.dialect} if known else {})

    async def _list_models(self, session: aiohttp.ClientSession) -> list[dict[str, Any]]:
        """Shows that the server is up, and its kind. Not every server or key can list models."""
        url = f"{self.base_url}/models"
        timeout = aiohttp.ClientTimeout(sock_connect=_CONNECT_SECONDS, sock_read=_CONNECT_SECONDS)
        for pause in (0.25, 1.0, None):
            try:
                async with session.get(url, allow_redirects=False, timeout=timeout) as response:
                    if response.status == 503 and not pause:
                        raise self._down("HTTP 503, so it may still be loading")
                    if response.status not in (429, 500, 502, 503, 504):
                        listing = orjson.loads(await response.read())["data"]
                        return [entry for entry in listing if isinstance(entry, dict)]
            except _UNREACHABLE as error:
                if not pause or isinstance(error, TimeoutError):
                    raise self._down(str(error)) from None
            except (*_BROKEN, ValueError, LookupError, TypeError):
                break
            await asyncio.sleep(pause or 0)
        return []

    async def _send(self, request: Request) -> tuple[dict[str, Any], aiohttp.ClientResponse]:
        assert self._session is not None
        url = f"{self.base_url}/chat/completions"
        body = self.writer.body(request)
        while True:
            response = await self._session.post(url, data=orjson.dumps(body), allow_redirects=False)
            self._down_since = None
            if response.status == 200:
                self._accepted = True
                return body, response
            async with response:
                complaint = (await response.read()).decode(errors="replace")
            with suppress(ValueError):
                complaint = error_text(json.loads(complaint))
            if response.status in (400, 422):
                self.writer.learn(body, response.status, complaint)
            if body == (reworded := self.writer.body(request)):
                raise self._refusal(response, body, complaint)
            body = reworded

    def _refusal(
        self, response: aiohttp.ClientResponse, body: dict[str, Any], complaint: str
    ) -> Exception:
        status = response.status
        cause = f"HTTP {status}: {self._sanitise(complaint)}"
        server = f"The server at {self.base_url}"
        if status == 401 or (status == 403 and not self._accepted):
            # Its own words are left out, as they often hold a part of the key.
            problem = "refuses the key in" if self._key else "wants a key. Put it in"
            return UserError(f"{server} (HTTP {status}) {problem} {self.api_key_env}.")
        if status == 402 or (status == 429 and "exceeded your current quota" in complaint):
            return UserError(f"{server} says that the account has no credit left. {cause}")
        if 300 <= status < 400:
            return UserError(
                f"{server} redirects (HTTP {status}), and a key is sent to no other address. "
                "Give the final one as backend.base_url."
            )
        no_model = status in (404, 405) or (status < 429 and re.search(_NO_MODEL, complaint))
        if no_model and not self._accepted:
            names = ", ".join(str(entry.get("id")) for entry in self._listing[:8])
            return UserError(
                f"{server} does not serve {self.model.id} there. {cause}\n"
                + (
                    f"Set model.id to a name that it lists: {self._sanitise(names)}"
                    if names
                    else "Check model.id, and backend.base_url, which usually ends in /v1."
                )
            )
        if status in (404, 408, 409, 425, 429) or status >= 500:
            return RequestFailed(cause, retry=True, wait=_wait(response.headers))
        if not self._accepted:
            self._n_refused += 1
            advice = self.writer.advice(body, complaint)
            if advice or self._n_refused >= _MAX_REFUSALS:
                return UserError(f"{server} refuses the requests. {cause}\n{advice or ''}".strip())
        return RequestFailed(cause)

    def _broken(self, error: Exception) -> Exception:
        if isinstance(error, _UNREACHABLE):
            self._down_since = self._down_since or time.monotonic()
            if time.monotonic() - self._down_since > _OUTAGE_SECONDS:
                return self._down(str(error))
            return RequestFailed("the server cannot be reached", retry=True)
        if isinstance(error, TimeoutError):
            seconds = self.idle_timeout
            cause = f"the server was silent for {seconds:g} s (backend.idle_timeout)"
            return RequestFailed(cause, retry=True)
        return RequestFailed(f"the connection broke ({type(error).__name__})", retry=True)

    def _down(self, cause: str) -> UserError:
        return UserError(
            f"Cannot reach the server at {self.base_url}: {self._sanitise(cause)}\n"
            "Start it or correct backend.base_url, then run the same command again."
        )

    def _sanitise(self, text: str) -> str:
        """A server's words, made fit to print and store: one short line, without the key."""
        if self._key:
            for form in (self._key, quote(self._key, safe=""), json.dumps(self._key)[1:-1]):
                text = text.replace(form, "[key]")
        return "".join(filter(str.isprintable, " ".join(text.split())[:400]))


async def _as_event(response: aiohttp.ClientResponse) -> bytes:
    """A reply that came whole, although a stream was asked for, as the one event of a stream."""
    text = (await response.content.read()).strip()
    return b"data:" + b" ".join(text.splitlines()) + b"\n\n" if text[:1] == b"{" else text


def _finish(
    reason: Literal["stop", "length", "abort"], completion: Completion, body: dict[str, Any]
) -> Finish:
    usage = completion.usage
    n_tokens = _count(usage, "completion_tokens")
    if reason == "abort":
        # Usage usually comes last, so a stopped request has none. A chunk is at least a token.
        n_tokens = max(n_tokens or 0, completion.n_chunks)
    return Finish(
        reason,
        n_tokens=n_tokens,
        n_prompt_tokens=_count(usage, "prompt_tokens"),
        n_reasoning_tokens=_count(usage.get("completion_tokens_details"), "reasoning_tokens"),
        max_tokens=_count(body, "max_completion_tokens") or _count(body, "max_tokens"),
    )


def _count(values: object, key: str) -> int | None:
    value = values.get(key) if isinstance(values, dict) else None
    return value if isinstance(value, int) else None


def _wait(headers: Mapping[str, str]) -> float | None:
    """The pause that the server asks for, within bounds."""
    try:
        if "retry-after-ms" in headers:
            seconds = float(headers["retry-after-ms"]) / 1000
        elif "GMT" in headers["Retry-After"]:
            seconds = parsedate_to_datetime(headers["Retry-After"]).timestamp() - time.time()
        else:
            seconds = float(headers["Retry-After"])
    except (KeyError, ValueError):
        return None
    return None if math.isnan(seconds) else min(max(seconds, 0), _LONGEST_WAIT_SECONDS)


def _proxy(url: str) -> str | None:
    """The environment's proxy, looked up once: aiohttp would do so for every request."""
    parts = urlsplit(url)
    local = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return None if local or proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
