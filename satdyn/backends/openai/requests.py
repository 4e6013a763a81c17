"""Write a request so that this kind of server obeys all of it."""

import json
import logging
import re
from functools import cached_property

from satdyn.backends import weights
from satdyn.backends.contract import NEUTRAL_SAMPLING, Request, RequestFailed
from satdyn.backends.openai.hosts import HOSTS, Fields, Host
from satdyn.errors import UserError
from satdyn.settings import Model, Sampling
from satdyn.traces.thinking import default_markers
from satdyn.traces.tokens import estimate_tokens

log = logging.getLogger(__name__)

# Without these the text is drawn in the same way.
_OPTIONAL = ("stream_options", "response_format", "seed")
_UNKNOWN = r"(?i)unknown|unrecogni[sz]ed|unexpected|unsupported|not (support|permitted|allowed)"
_TOO_LONG = r"(?i)context|too long|prompt has|input tokens"
_ASSUMED_CONTEXT = 32_768


class RequestWriter:
    """Writes the bodies of the requests to one server, and rewords them as its refusals ask."""

    def __init__(
        self, model: Model, host: Host, served_context: int | None, extra_body: Fields
    ) -> None:
        self._model = model
        self.host = host
        self._extra_body = extra_body
        self._renamed = dict(host.renamed)
        self._left_out: set[str] = set()
        self._warned: set[str] = set()
        self.context = min(filter(None, (model.context, served_context)), default=None)

    def chat(self, request: Request) -> Fields:
        """The body for /chat/completions."""
        budget = self.budget(request.sampling.max_tokens, estimate_tokens(request.messages))
        body: Fields = {"messages": request.messages, "max_tokens": budget, **self._switch()}
        if request.schema:
            schema = {"name": "reply", "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return self._complete(request, body)

    def completion(self, request: Request, tokens: list[int], budget: int) -> Fields:
        """The body for /completions. Text in place of the tokens would get a second BOS token."""
        # Thinking markers may be special tokens.
        raw: Fields = {"skip_special_tokens": False, "spaces_between_special_tokens": False}
        if self.host.keeps_tokens:
            markers = {marker for pair in default_markers() for marker in pair if marker}
            raw[self.host.keeps_tokens] = sorted(markers)
        return self._complete(request, {"prompt": tokens, "max_tokens": budget, **raw})

    def budget(self, wanted: int | None, n_prompt_tokens: int) -> int | None:
        """What the context leaves. None leaves the limit to the server."""
        context = self.context
        if context is None and wanted is None and self.host.needs_budget:
            context = self.likely_context
        if context is None:
            return wanted
        room = context - n_prompt_tokens
        if room > 0:
            return min(wanted or room, room)
        if self.host.shifts_context:
            raise RequestFailed(f"the prompt may not fit the server's context of {context:,}")
        # With no room by our estimate, the server's own count decides.
        return wanted

    @cached_property
    def likely_context(self) -> int:
        """The context, or where nobody has stated it, the checkpoint's."""
        try:
            return self.context or weights.config(self._model)["max_position_embeddings"]
        except (UserError, KeyError):
            log.warning(f"Assuming a context of {_ASSUMED_CONTEXT:,}; model.context sets it.")
            return _ASSUMED_CONTEXT

    def learn(self, body: Fields, status: int, complaint: str) -> None:
        """Word later requests as a refusal asks, where that leaves their meaning alone."""
        named = _named(body, complaint)
        if "max_tokens" in body and "max_completion_tokens" in complaint:
            if re.search(_UNKNOWN, complaint):
                self._renamed["max_tokens"] = "max_completion_tokens"
        elif status == 422 and "unexpected fields" in complaint.lower():
            if self.host.name == "generic":
                self.host = HOSTS["transformers"]
        elif re.search(_UNKNOWN, complaint) or "response_format" in named:
            self._left_out |= {key for key in named if self._can_go(key, body[key])}
        elif "top_k" in named and body["top_k"] == 0:
            self._left_out.add("top_k")

    def advice(self, body: Fields, complaint: str) -> str | None:
        """What to change, if the complaint is about a setting and so holds for every request."""
        if re.search(_TOO_LONG, complaint):
            return None
        fixes = []
        for key in _named(body, complaint):
            if key in self._extra_body:
                fixes.append(f"another backend.extra_body.{key}")
            elif key in (*NEUTRAL_SAMPLING, "temperature"):
                fixes.append(f"sampling.{key}=null")
            elif key in ("max_tokens", "max_completion_tokens"):
                fixes.append("a lower sampling.max_tokens")
            elif key in (*self._switch(), "seed"):
                fixes.append(f"backend.extra_body.{key}=null")
        return f"Try {' and '.join(fixes)}." if fixes else None

    def _complete(self, request: Request, fields: Fields) -> Fields:
        usage = {"include_usage": True}
        if self.host.running_usage and request.live:
            usage["continuous_usage_stats"] = True
        ours = {
            "model": self._model.id,
            "seed": request.seed,
            "stream": True,
            "stream_options": usage,
            **fields,
            **self._sampling(request.sampling),
            **self.host.extra,
        }
        body = {name: v for key, v in ours.items() if (name := self._renamed.get(key, key))}
        for key, value in self._extra_body.items():
            both = isinstance(value, dict) and isinstance(body.get(key), dict)
            body[key] = body[key] | value if both else value
        return {
            key: value
            for key, value in body.items()
            if value is not None and not (key in self._left_out and self._can_go(key, value))
        }

    def _sampling(self, sampling: Sampling) -> Fields:
        host, fields = self.host, sampling.model_dump(exclude={"max_tokens"}, exclude_none=True)
        self._report_ignored(fields)
        if fields.get("top_k") == 0:
            fields["top_k"] = host.top_k_off
        if host.penalty_window:
            fields[host.penalty_window] = self.context or _ASSUMED_CONTEXT
        if host.in_generation_config:
            config = {key: fields.pop(key) for key in host.in_generation_config if key in fields}
            if "temperature" in fields:
                config["do_sample"] = fields["temperature"] > 0
            fields["generation_config"] = json.dumps(config)
        return fields

    def _report_ignored(self, fields: Fields) -> None:
        ignored = self.host.ignores
        if self._model.thinking is not False:
            ignored += self.host.ignores_in_thinking
        keys = [key for key in ignored if fields.get(key) not in (None, NEUTRAL_SAMPLING.get(key))]
        if not set(keys) - self._warned:
            return
        settings = ", ".join(f"sampling.{key}" for key in keys)
        if self.host.name == "transformers":
            # It serves the hub's own ids, so these rollouts would pool with ones that obey.
            raise UserError(
                f"`transformers serve` ignores {settings}. Set it to null, or use "
                "backend=transformers, which applies it."
            )
        self._warned.update(keys)
        log.warning(f"This server ({self.host.name}) ignores {settings}.")

    def _switch(self) -> Fields:
        if self._model.thinking is None:
            return {}
        on, off = self.host.thinking
        return on if self._model.thinking else off

    def _can_go(self, key: str, value: object) -> bool:
        """Whether the field may be left out. The replies show if the switch was needed."""
        if key in self._switch():
            return key not in self._extra_body
        return key in _OPTIONAL or (key in NEUTRAL_SAMPLING and value == NEUTRAL_SAMPLING[key])


def _named(body: Fields, complaint: str) -> list[str]:
    words = set(re.findall(r"\w+", complaint))
    return [key for key in body if key in words]
