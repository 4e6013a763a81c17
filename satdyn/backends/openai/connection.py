"""HTTP to one server, with a key that goes nowhere else and shows in no message."""

import os
import re
from functools import partial
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp
import orjson

from satdyn.errors import UserError

CONNECT_SECONDS = 10
UNREACHABLE = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
BROKEN = (aiohttp.ClientError, TimeoutError)

# A word that shares so many characters in a row with the key is taken for a part of it.
_KEY_PART = 6
_WORD = re.compile(r"""[^\s'"`,;()\[\]{}]+""")
_MASK = re.compile(r"\*+|\.{2,}|[…•]+|x{4,}")


class Connection:
    def __init__(self, base_url: str, api_key_env: str, idle_timeout: float) -> None:
        self.base_url = base_url
        # Servers keep their own routes, such as /tokenize, beside /v1.
        self.root_url = base_url.removesuffix("/v1")
        self.api_key_env = api_key_env
        self.idle_timeout = idle_timeout
        self._key = os.environ.get(api_key_env, "").strip()
        self.has_key = bool(self._key)
        self._session: aiohttp.ClientSession | None = None

    def open(self) -> None:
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
        )

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()

    async def send(self, url: str, body: object = None) -> aiohttp.ClientResponse:
        """POST the body, or GET without one. Nothing that we GET takes long."""
        assert self._session is not None
        silence = CONNECT_SECONDS if body is None else self.idle_timeout
        request = partial(
            self._session.request,
            "GET" if body is None else "POST",
            url,
            data=None if body is None else orjson.dumps(body),
            allow_redirects=False,
            timeout=aiohttp.ClientTimeout(sock_connect=CONNECT_SECONDS, sock_read=silence),
        )
        try:
            return await request()
        except UNREACHABLE:
            raise
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError):
            # The connection that we kept had been closed, as llama-server does after a stream.
            return await request()

    async def ask(self, route: str, body: object = None) -> dict[str, Any]:
        """The JSON object at one of the server's own routes. Empty where it has no such route."""
        async with await self.send(f"{self.root_url}/{route}", body) as response:
            try:
                answer = orjson.loads(await response.read())
            except ValueError:
                return {}
        return answer if response.status == 200 and isinstance(answer, dict) else {}

    def down(self, cause: str) -> UserError:
        return UserError(
            f"Cannot reach the server at {self.base_url}: {self.sanitise(cause)}\n"
            "Start it or correct backend.base_url, then run the same command again."
        )

    def sanitise(self, text: str) -> str:
        """A server's words, made fit to print and store: one short line, with none of the key."""
        line = "".join(filter(str.isprintable, " ".join(text.split())[:2000]))
        return _WORD.sub(lambda word: "[key]" if self._is_key(word[0]) else word[0], line)[:400]

    def sanitise_name(self, name: str) -> str:
        """A model's name may well share a word with a local server's key, so less is hidden."""
        name = "".join(filter(str.isprintable, name))[:200]
        return self.sanitise(name) if _overlap(name, self._key, 2 * _KEY_PART) else name

    def _is_key(self, word: str) -> bool:
        """Servers quote a key whole, cut short, escaped, or with its middle masked."""
        key, word = self._key.lower(), word.lower().rstrip(":")
        if not key:
            return False
        last = re.split("[=:]", word.rstrip("."))[-1]
        if last == key or (len(last) > 3 and (key.startswith(last) or key.endswith(last))):
            return True
        if _overlap(word, key, _KEY_PART):
            return True
        shown = _MASK.split(word)
        return len(shown) > 1 and any(len(part) > 2 and part.strip(".") in key for part in shown)


def _overlap(text: str, key: str, length: int) -> bool:
    return any(text[at : at + length] in key for at in range(len(text) - length + 1))


def _proxy(url: str) -> str | None:
    """The environment's proxy, looked up once: aiohttp would do so for every request."""
    parts = urlsplit(url)
    local = parts.hostname in ("localhost", "127.0.0.1", "::1")
    return None if local or proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)
