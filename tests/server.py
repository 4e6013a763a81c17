"""A scripted OpenAI-compatible streaming server on loopback.

with Server(lambda body: Reply("So it is UNSAT.", reasoning="Let me see.")) as server:
    run("backend=openai", f"backend.base_url={server.url}")
assert len(server.requests) == 4
"""

import asyncio
import json
import re
import threading
from dataclasses import dataclass, field

from aiohttp import web


@dataclass
class Reply:
    text: str | None = ""
    reasoning: str | None = None
    reasoning_field: str = "reasoning_content"
    finish_reason: str | None = "stop"
    # Characters in a chunk. None: a word, with the space before it.
    piece_size: int | None = None
    # Seconds before each chunk.
    delay: float = 0
    # True counts a token for each chunk, False sends no usage, and a dict is sent as it is.
    usage: bool | dict = True
    # With any other status than 200, `text` is the error's message.
    status: int = 200
    # The whole body of the error, in place of one that holds `text`.
    error: dict | list | None = None
    headers: dict = field(default_factory=dict)
    # Added to every chunk, as in {"model": "who-answers"}.
    fields: dict = field(default_factory=dict)
    # Halfway through: "drop" the connection, send an "error" object, or "stall" for good.
    fault: str | None = None
    # Blocks of bytes to send in place of all the above.
    raw: list[bytes] | None = None


@dataclass
class Exchange:
    body: dict
    headers: dict
    # Characters of reasoning and text sent so far.
    n_sent: int = 0
    completed: bool = False
    hung_up: bool = False


class Server:
    """`script` maps a request's body to a Reply or a text. `models` is listed under /models.

    `routes` maps further paths, such as /tokenize, to functions from a body to a JSON answer.
    """

    def __init__(self, script, models=(), port=0, routes=None):
        self.script = script
        self.models = list(models)
        self.routes = {"/v1/models": lambda body: {"object": "list", "data": self.models}}
        self.routes |= routes or {}
        self.port = port
        self.exchanges = []
        self.most_in_flight = 0
        self._in_flight = 0

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    @property
    def requests(self):
        """The bodies of all generation requests, in order of arrival."""
        return [exchange.body for exchange in self.exchanges]

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=2**26)
        for path in self.routes:
            app.router.add_route("*", path, self._answer)
        app.router.add_post("/v1/chat/completions", self._complete)
        app.router.add_post("/v1/completions", self._complete)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.2)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()
        self.port = self._runner.addresses[0][1]

    async def _answer(self, request):
        body = await request.json() if request.can_read_body else None
        return web.json_response(self.routes[request.path](body))

    async def _complete(self, request):
        exchange = Exchange(await request.json(), dict(request.headers))
        self.exchanges.append(exchange)
        reply = self.script(exchange.body)
        if isinstance(reply, str):
            reply = Reply(reply)
        if reply.status != 200:
            error = reply.error or {"error": {"message": reply.text}}
            return web.json_response(error, status=reply.status, headers=reply.headers)
        response = web.StreamResponse(headers={"Content-Type": "text/event-stream"} | reply.headers)
        self._in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            await response.prepare(request)
            if reply.raw is None:
                await _stream(reply, request, response, exchange)
            for block in reply.raw or ():
                await response.write(block)
                await asyncio.sleep(reply.delay)
        except (asyncio.CancelledError, ConnectionError):
            exchange.hung_up = not exchange.completed
        finally:
            self._in_flight -= 1
        return response


def event(delta=None, finish_reason=None, **fields):
    """One chunk of a stream, as bytes."""
    choices = [{"index": 0, "delta": delta or {}, "finish_reason": finish_reason}]
    chunk = {"object": "chat.completion.chunk", "choices": choices} | fields
    return f"data: {json.dumps(chunk)}\n\n".encode()


async def _stream(reply, request, response, exchange):
    pattern = f"(?s).{{1,{reply.piece_size}}}" if reply.piece_size else r"\s*\S+|\s+"
    pieces = [
        (name, piece)
        for name, text in ((reply.reasoning_field, reply.reasoning), ("content", reply.text))
        for piece in re.findall(pattern, text or "")
    ]
    await response.write(event({"role": "assistant", "content": None}))
    for name, piece in pieces[: len(pieces) // 2] if reply.fault else pieces:
        if reply.delay:
            await asyncio.sleep(reply.delay)
        if "prompt" in exchange.body:
            await response.write(event(choices=[{"index": 0, "text": piece}], **reply.fields))
        else:
            await response.write(event({name: piece}, **reply.fields))
        exchange.n_sent += len(piece)
    if reply.fault == "drop":
        request.transport.close()
        return
    if reply.fault == "stall":
        await asyncio.Event().wait()
    if reply.fault == "error":
        ending = b'data: {"error": {"message": "the engine died"}}\n\n'
    else:
        ending = event(finish_reason=reply.finish_reason)
        if reply.usage:
            messages = exchange.body.get("messages", ())
            n_words = sum(len(message["content"].split()) for message in messages)
            counted = {
                "prompt_tokens": n_words or len(exchange.body.get("prompt", ())),
                "completion_tokens": len(pieces),
            }
            ending += event(choices=[], usage=counted if reply.usage is True else reply.usage)
        exchange.completed = True
    await response.write_eof(ending + b"data: [DONE]\n\n")
