"""Write a request so that this kind of server obeys all of it."""

import json
import logging
import re
from typing import Any, Literal

from satdyn.backends import weights
from satdyn.backends.contract import NEUTRAL_SAMPLING, Request
from satdyn.errors import UserError
from satdyn.settings import Message, Model

log = logging.getLogger(__name__)

Dialect = Literal["generic", "vllm", "llama.cpp", "transformers"]

_OPTIONAL = ("stream_options", "response_format")
_NOT_IN_OPENAI = ("top_k", "min_p", "repetition_penalty")
_UNKNOWN = r"(?i)unknown|unrecogni[sz]ed|unexpected|unsupported|not (supported|permitted|allowed)"
_TOO_LONG = r"(?i)context|too long|prompt has|input tokens"
_TOKEN = r"[A-Za-z]{1,5}|[!-~\n]"
_TEMPLATE_TOKENS = 64
_ASSUMED_CONTEXT = 32_768


class RequestWriter:
    """Writes the bodies of the requests to one server."""

    def __init__(self, model: Model, dialect: str, extra_body: dict[str, Any]) -> None:
        self._model = model
        self.dialect = dialect
        self._detect = dialect == "auto"
        self._extra_body = extra_body
        self._budget_field = "max_tokens"
        self._left_out: set[str] = set()

    def read_listing(self, listing: list[dict[str, Any]]) -> None:
        """Take the server's kind and context from what it lists under /models."""
        model = self._model
        entry = next((e for e in listing if e.get("id") == model.id), listing[0] if listing else {})
        if self._detect:
            self.dialect = _recognise(entry)
        served = entry.get("max_model_len") or (entry.get("meta") or {}).get("n_ctx")
        limits = [n for n in (model.context, served) if isinstance(n, int) and n > 0]
        self._context = min(limits, default=None)
        if model.context and self._context != model.context:
            log.warning(
                f"The server's context is {served:,} tokens, below the {model.context:,} of "
                f"{model.name}, so rollouts are cut there. Add model.context={served} to keep "
                "them apart from those with the whole context."
            )

    def body(self, request: Request) -> dict[str, Any]:
        body = {
            "model": self._model.id,
            "messages": request.messages,
            "seed": request.seed,
            "stream": True,
            "stream_options": {"include_usage": True},
            self._budget_field: self._budget(request),
            **request.sampling.model_dump(exclude={"max_tokens"}, exclude_none=True),
        }
        if self._model.thinking is not None:
            body["chat_template_kwargs"] = {"enable_thinking": self._model.thinking}
        if request.schema:
            schema = {"name": "reply", "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if self.dialect == "vllm" and request.live:
            # So that a stopped request has an exact count.
            body["stream_options"] = {"include_usage": True, "continuous_usage_stats": True}
        elif self.dialect == "llama.cpp":
            _for_llama_cpp(body)
        elif self.dialect == "transformers":
            _for_transformers(body)
        for key, value in self._extra_body.items():
            both = isinstance(value, dict) and isinstance(body.get(key), dict)
            body[key] = body[key] | value if both else value
        return {
            key: value
            for key, value in body.items()
            if value is not None and not (key in self._left_out and _has_no_effect(key, value))
        }

    def learn(self, body: dict[str, Any], status: int, complaint: str) -> None:
        """Word later requests as a refusal asks, where that leaves their meaning alone."""
        named = _named(body, complaint)
        if "max_tokens" in body and "max_completion_tokens" in complaint:
            if re.search(_UNKNOWN, complaint):
                self._budget_field = "max_completion_tokens"
        elif status == 422 and "unexpected fields" in complaint.lower():
            if self._detect:
                self.dialect = "transformers"
        elif re.search(_UNKNOWN, complaint) or "response_format" in named:
            self._left_out |= {key for key in named if _has_no_effect(key, body[key])}

    def advice(self, body: dict[str, Any], complaint: str) -> str | None:
        """What to change, if the complaint is about a setting and so holds for every request."""
        if re.search(_TOO_LONG, complaint):
            return None
        fixes = []
        for key in _named(body, complaint):
            if key in self._extra_body:
                fixes.append(f"another backend.extra_body.{key}")
            elif key in (*NEUTRAL_SAMPLING, "temperature"):
                fixes.append(f"sampling.{key}=null")
            elif key == self._budget_field:
                fixes.append("a lower sampling.max_tokens")
            elif key in ("chat_template_kwargs", "seed"):
                fixes.append(f"backend.extra_body.{key}=null")
        return f"Try {' and '.join(fixes)}." if fixes else None

    def _budget(self, request: Request) -> int | None:
        """None leaves it to the server, which some take for a small default of their own."""
        wanted = request.sampling.max_tokens
        if self._context is None and wanted is None and self.dialect == "transformers":
            self._context = _checkpoint_context(self._model)
        if self._context is None:
            return wanted
        room = self._context - _estimate_prompt_tokens(request.messages)
        # With no room by our count, the server's own count decides.
        return min(wanted or room, room) if room > 0 else wanted


def _recognise(entry: dict[str, Any]) -> Dialect:
    if entry.get("owned_by") == "vllm":
        return "vllm"
    if entry.get("owned_by") == "llamacpp":
        return "llama.cpp"
    # `transformers serve` gives a status, or in earlier versions a file's time with its fraction.
    if isinstance(entry.get("status"), dict) or isinstance(entry.get("created"), float):
        return "transformers"
    return "generic"


def _for_llama_cpp(body: dict[str, Any]) -> None:
    # By default it applies the temperature after the cuts, and penalties to 64 tokens only.
    body["samplers"] = ["penalties", "temperature", "min_p", "top_k", "top_p"]
    body["repeat_last_n"] = -1
    body["repeat_penalty"] = body.pop("repetition_penalty", None)


def _for_transformers(body: dict[str, Any]) -> None:
    if body.pop("presence_penalty", 0):
        raise UserError(
            "`transformers serve` ignores a presence penalty. Add sampling.presence_penalty=null, "
            "or use backend=transformers, which applies it."
        )
    config = {key: body.pop(key) for key in _NOT_IN_OPENAI if key in body}
    if "temperature" in body:
        config["do_sample"] = body["temperature"] > 0
    body["generation_config"] = json.dumps(config)


def _checkpoint_context(model: Model) -> int:
    try:
        return weights.config(model)["max_position_embeddings"]
    except (UserError, KeyError):
        log.warning(f"Assuming a context of {_ASSUMED_CONTEXT:,} tokens; model.context sets it.")
        return _ASSUMED_CONTEXT


def _estimate_prompt_tokens(messages: list[Message]) -> int:
    """More tokens than the prompt is likely to have: we lack the server's tokenizer."""
    text = "".join(message["content"] for message in messages)
    non_ascii_bytes = len(text.encode()) - len(text.encode("ascii", "ignore"))
    return len(re.findall(_TOKEN, text)) + non_ascii_bytes + _TEMPLATE_TOKENS


def _has_no_effect(key: str, value: object) -> bool:
    return key in _OPTIONAL or (key in NEUTRAL_SAMPLING and value == NEUTRAL_SAMPLING[key])


def _named(body: dict[str, Any], complaint: str) -> list[str]:
    words = set(re.findall(r"\w+", complaint))
    return [key for key in body if key in words]
