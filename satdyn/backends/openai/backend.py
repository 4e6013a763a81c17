"""Any OpenAI-compatible server, streamed."""

import json
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import aiohttp

from satdyn.backends import template
from satdyn.backends.contract import (
    Backend,
    Finish,
    FinishReason,
    Piece,
    Receiver,
    Request,
    RequestFailed,
)
from satdyn.backends.openai import names
from satdyn.backends.openai.connection import BROKEN, UNREACHABLE, Connection
from satdyn.backends.openai.continuation import Call, as_final_message, as_tokens
from satdyn.backends.openai.discovery import discover
from satdyn.backends.openai.hosts import Fields
from satdyn.backends.openai.refusals import HttpError, Refusals
from satdyn.backends.openai.requests import RequestWriter
from satdyn.backends.openai.sse import Completion, error_text
from satdyn.backends.openai.tokenizer import Rendered, ServerTokenizer
from satdyn.errors import UserError
from satdyn.settings import Message, Model

log = logging.getLogger(__name__)

_OUTAGE_SECONDS = 20


class OpenAIBackend(Backend):
    def __init__(
        self,
        model: Model,
        connection: Connection,
        dialect: str,
        extra_body: Fields,
        concurrency: int | None,
        retries: int,
    ) -> None:
        self.retries = retries
        self._model = model
        self._connection = connection
        self._dialect = dialect
        self._extra_body = extra_body
        self._concurrency = concurrency
        self._down_since: float | None = None
        self._answerers: dict[tuple[str | None, str | None], names.Answerer] = {}
        self._shows_tokens: bool | None = None

    async def connect(self) -> None:
        connection, model = self._connection, self._model
        connection.open()
        self._server = server = await discover(connection, model, self._dialect)
        self._writer = RequestWriter(model, server.host, server.context, self._extra_body)
        self._tokenizer = ServerTokenizer(connection, server.host, model.id)
        self._refusals = Refusals(connection, model.id, server.listed)
        self.concurrency = self._concurrency or server.host.concurrency
        self.served_context = server.context
        self.told_nothing = not server.listed and server.context is None

    def describe(self) -> str:
        context = self._writer.context
        limit = f"a context of {context:,} tokens" if context else "no known context"
        return (
            f"Backend: the server at {self._connection.base_url} ({self._writer.host.name}), "
            f"with {limit}; requests at once: {self.concurrency}."
        )

    async def start(self) -> None:
        if self._server.weights:
            self._refuse_another_model(self._server.weights)
        if self._model.system_prompt is not None:
            rendered = await self._render_probe(template.PROBE)
            if rendered and rendered.text:
                template.check_system_prompt(self._model, rendered.text)
        if self._writer.host.mixes_providers and "provider" not in self._extra_body:
            log.warning(
                "This host mixes providers, and each one's rollouts are a variant of their own. "
                "backend.extra_body.provider.only=[NAME] keeps to one."
            )

    async def check_continuation(self) -> None:
        host = self._writer.host
        self._shows_tokens = await self._render_probe(template.PROBE[1:]) is not None
        if not (self._shows_tokens or host.appends_final_message):
            raise UserError(
                f"The server at {self._connection.base_url} ({host.name}) cannot continue a reply "
                "from a given text. backend=vllm and backend=transformers can, and so can the "
                "servers of vLLM, SGLang and llama.cpp if their /tokenize route can be reached."
            )

    async def generate(self, request: Request, receive: Receiver) -> Finish:
        completion = Completion()
        try:
            call = await self._prepare(request)
            if call.write is None:
                return _with_prefix(Finish("length", n_tokens=0, max_tokens=0), call)
            body, response = await self._send(call.route, call.write)
            # Leaving this block hangs up, unless the reply has ended.
            async with response:
                reason = await self._read(response, completion, request.live, receive)
        except RequestFailed as failure:
            failure.args = (self._connection.sanitise(str(failure)),)
            failure.cost = completion.cost()
            raise failure from None
        except BROKEN as error:
            raise self._explain_break(error, completion.cost()) from None
        finish = self._finish(reason, completion, body)
        if request.prefix:
            finish = _with_prefix(finish, call)
        self.tokens_made += max((finish.n_tokens or 0) - completion.n_chunks, 0)
        if reason == "stop" and not (completion.has_text or request.prefix):
            raise RequestFailed("the server sent an empty reply", cost=completion.cost())
        return finish

    async def close(self) -> None:
        await self._connection.close()

    def made_with(self) -> dict[str, str]:
        known = {} if self._writer.host.name == "generic" else {"server": self._writer.host.name}
        return {"backend": "openai", **known, "context": str(self._writer.context or "unknown")}

    async def _prepare(self, request: Request) -> Call:
        if request.prefix is None:
            return Call("chat/completions", lambda: self._writer.chat(request))
        if self._shows_tokens is None:
            await self.check_continuation()
        if self._shows_tokens:
            return await as_tokens(request, request.prefix, self._writer, self._tokenizer)
        return as_final_message(request, request.prefix, self._writer)

    async def _render_probe(self, messages: list[Message]) -> Rendered | None:
        try:
            return await self._tokenizer.render({"messages": messages})
        except RequestFailed:
            return None
        except BROKEN as error:
            raise self._connection.down(str(error)) from None

    async def _send(
        self, route: str, write: Callable[[], Fields]
    ) -> tuple[Fields, aiohttp.ClientResponse]:
        body = write()
        while True:
            response = await self._connection.send(f"{self._connection.base_url}/{route}", body)
            self._down_since = None
            if response.status == 200:
                self._refusals.accepted_any = True
                return body, response
            async with response:
                text = message = (await response.read()).decode(errors="replace")
            with suppress(ValueError):
                message = error_text(json.loads(text))
            if response.status in (400, 422):
                self._writer.learn(body, response.status, message)
            if body == (reworded := write()):
                error = HttpError(response.status, response.headers, text, message)
                raise self._refusals.explain(error, self._writer.advice(body, message))
            body = reworded

    async def _read(
        self,
        response: aiohttp.ClientResponse,
        completion: Completion,
        live: bool,
        receive: Receiver,
    ) -> FinishReason:
        streamed = response.content_type != "application/json"
        held: list[Piece] = []
        while not completion.done:
            try:
                block = await (response.content.readany() if streamed else _as_event(response))
            except BROKEN:
                # After its finish reason a reply is whole, and only the token counts are lost.
                if completion.reason:
                    break
                raise
            n_before, aborted = completion.n_chunks, False
            if live:
                aborted = any(receive(piece) for piece in completion.feed(block))
            else:
                held += completion.feed(block)
            self.tokens_made += completion.n_chunks - n_before
            if aborted:
                return "abort"
        if completion.reason is None:
            raise RequestFailed("the stream ended with no finish reason", retry=True)
        for reasoning in (True, False):
            if text := "".join([piece.text for piece in held if piece.reasoning is reasoning]):
                receive(Piece(text, reasoning))
        return completion.reason

    def _finish(self, reason: FinishReason, completion: Completion, body: Fields) -> Finish:
        n_prompt_tokens, n_tokens, n_reasoning_tokens = completion.counts()
        if reason == "abort":
            # Usage usually comes last, so a stopped request has none. A chunk is at least a token.
            n_tokens = max(n_tokens or 0, completion.n_chunks)
        named = (completion.model, completion.provider)
        if named not in self._answerers:
            self._answerers[named] = self._identify(*named)
        answerer = self._answerers[named]
        budget = body.get("max_completion_tokens") or body.get("max_tokens")
        return Finish(
            reason,
            n_tokens=n_tokens,
            n_prompt_tokens=n_prompt_tokens,
            n_reasoning_tokens=n_reasoning_tokens,
            max_tokens=budget if isinstance(budget, int) else None,
            summarised=completion.summarised or self._writer.host.summarises,
            answered_by=answerer.name,
            snapshot=answerer.snapshot,
            made_with=answerer.as_stated,
        )

    def _identify(self, name: str | None, provider: str | None) -> names.Answerer:
        model, sanitise = self._model, self._connection.sanitise_name
        named = {"model": name, "provider": provider}
        stated = {key: sanitise(value) for key, value in named.items() if value}
        via = f" via {stated['provider']}" if provider else ""
        # A reply that only repeats our name for the model tells less than the server's list.
        if name in (None, model.id):
            name = self._server.weights or name
        if not name:
            return names.Answerer(model.id + via if via else None, None, stated)
        name = sanitise(name)
        self._refuse_another_model(name)
        who, snapshot = names.identify(name, model)
        if who != model.id:
            log.warning(f"The server answers for {model.id} with {name}.")
        return names.Answerer(who + via, snapshot, stated)

    def _refuse_another_model(self, name: str) -> None:
        if names.is_another_model(name, self._model):
            name = self._connection.sanitise_name(name)
            raise UserError(
                f"The server at {self._connection.base_url} answers with {name}, which is not "
                f"{self._model.id}. Serve the model that you mean. To study this one, use "
                f"model=custom model.id={name}; if the server needs the other id, add "
                f"model.name={name} instead."
            )

    def _explain_break(self, error: Exception, cost: int) -> Exception:
        if isinstance(error, UNREACHABLE):
            self._down_since = self._down_since or time.monotonic()
            if time.monotonic() - self._down_since > _OUTAGE_SECONDS:
                return self._connection.down(str(error))
            cause = "the server cannot be reached"
        elif isinstance(error, TimeoutError):
            seconds = self._connection.idle_timeout
            cause = f"the server was silent for {seconds:g} s (backend.idle_timeout)"
        else:
            cause = f"the connection broke ({type(error).__name__})"
        return RequestFailed(cause, retry=True, cost=cost)


def _with_prefix(finish: Finish, call: Call) -> Finish:
    kept, n_kept_tokens, _ = call.prefix
    return replace(finish, prompt=call.prompt, kept=kept, n_kept_tokens=n_kept_tokens)


async def _as_event(response: aiohttp.ClientResponse) -> bytes:
    """A reply that came whole, although a stream was asked for, as the one event of a stream."""
    text = (await response.content.read()).strip()
    return b"data:" + b" ".join(text.splitlines()) + b"\n\n" if text[:1] == b"{" else text
