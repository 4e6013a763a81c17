"""Learn what a server is, what it serves and under what context, without generating."""

import asyncio
import logging
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from satdyn.backends.openai import names
from satdyn.backends.openai.connection import BROKEN, UNREACHABLE, Connection
from satdyn.backends.openai.hosts import HOSTS, Fields, Host, recognise
from satdyn.settings import Model

log = logging.getLogger(__name__)

# Ollama's context on all but large GPUs.
_OLLAMA_CONTEXT = 4096


class ServerInfo(NamedTuple):
    host: Host
    # The names under /models. Empty where the server or the key cannot list them.
    listed: list[str]
    # The weights that it lists for our model, or its only ones.
    weights: str | None
    context: int | None


async def discover(connection: Connection, model: Model, dialect: str) -> ServerInfo:
    listing = await _list_models(connection)
    data = listing.get("data") if isinstance(listing, dict) else listing
    entries = [e for e in data if isinstance(e, dict)] if isinstance(data, list) else []
    host = HOSTS.get(dialect) or recognise(connection.base_url, entries, data is listing)
    if dialect == "auto" and host.name == "generic":
        with suppress(*BROKEN):
            if "version" in await connection.ask("api/version"):
                host = HOSTS["ollama"]
    entry = _entry_of(model, entries, host)
    # An adapter has the context of its base model.
    base = next((e for e in entries if e.get("id", "") == entry.get("parent")), entry)
    context = _listed_context(base, host, model)
    if context is None and host.context_route:
        ask_context = _ollama_context if host.context_route == "api/ps" else _llama_cpp_context
        try:
            context = await ask_context(connection, model)
        except BROKEN as error:
            raise connection.down(str(error) or "it does not tell its context") from None
    weights = entry.get("root") or entry.get("id")
    listed = [str(each.get("id")) for each in entries]
    return ServerInfo(host, listed, weights if isinstance(weights, str) else None, context)


async def _list_models(connection: Connection) -> Any:
    """Also shows that the server is up."""
    for pause in (0.25, 1.0, None):
        try:
            async with await connection.send(f"{connection.base_url}/models") as response:
                if response.status == 503 and not pause:
                    raise connection.down("HTTP 503, so it may still be loading")
                if response.status == 200:
                    return orjson.loads(await response.read())
                if response.status not in (429, 500, 502, 503, 504):
                    break
        except UNREACHABLE as error:
            if not pause or isinstance(error, TimeoutError):
                raise connection.down(str(error)) from None
        except (*BROKEN, ValueError):
            break
        await asyncio.sleep(pause or 0)
    return None


def _entry_of(model: Model, entries: list[Fields], host: Host) -> Fields:
    """A server with one model may answer to any name."""
    exact = [e for e in entries if model.id == e.get("id") or model.id in (e.get("aliases") or ())]
    alike = [e for e in entries if names.is_same(str(e.get("id")), model)]
    only = entries if len(entries) == 1 and not host.loads_on_demand else []
    return next(iter(exact or alike or only), {})


def _listed_context(entry: Fields, host: Host, model: Model) -> int | None:
    meta = entry.get("meta")
    own = entry.get("max_model_len") or (meta.get("n_ctx") if isinstance(meta, dict) else None)
    # A host may allow far fewer output tokens than its context, so that alone sets no budget.
    hosted = entry.get("context_length") if host.needs_budget or model.context else None
    return _positive(own or hosted)


async def _llama_cpp_context(connection: Connection, model: Model) -> int | None:
    settings = (await connection.ask("props")).get("default_generation_settings") or {}
    return _positive(settings.get("n_ctx"))


async def _ollama_context(connection: Connection, model: Model) -> int:
    async def loaded() -> int | None:
        running = (await connection.ask("api/ps")).get("models") or ()
        for entry in running:
            if names.is_same(str(entry.get("name") or entry.get("model")), model):
                return _positive(entry.get("context_length"))
        return None

    if context := await loaded():
        return context
    # With no prompt, this only loads the model.
    await connection.ask("api/generate", {"model": model.id})
    if context := await loaded():
        return context
    log.warning(
        f"Ollama does not tell its context for {model.id}, so {_OLLAMA_CONTEXT:,} is assumed. "
        "If you know it, give it as model.context, with backend.dialect=generic."
    )
    return _OLLAMA_CONTEXT


def _positive(value: object) -> int | None:
    return value if isinstance(value, int) and value > 1 else None
