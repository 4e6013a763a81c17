"""What differs between the kinds of server: one row for each."""

from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

Fields = dict[str, Any]

_TEMPLATE_ON = {"chat_template_kwargs": {"enable_thinking": True}}
_TEMPLATE_OFF = {"chat_template_kwargs": {"enable_thinking": False}}
_NOT_IN_OPENAI = ("top_k", "min_p", "repetition_penalty")


@dataclass(frozen=True)
class Host:
    name: str

    # It is known by its domain, or by its entries under /models: their owner or a key of theirs.
    domains: tuple[str, ...] = ()
    owners: tuple[str, ...] = ()
    entry_key: str | None = None

    # The small servers queue what they cannot run, and a queued request looks idle.
    concurrency: int = 32
    # The fields that switch thinking on and off.
    thinking: tuple[Fields, Fields] = (_TEMPLATE_ON, _TEMPLATE_OFF)
    # Its names for our fields. None: it refuses a field that we can do without.
    renamed: dict[str, str | None] = field(default_factory=dict)
    top_k_off: int = 0
    # Added to every request.
    extra: Fields = field(default_factory=dict)
    # The field for how far back the penalties look, which is set to the whole context.
    penalty_window: str | None = None
    # Settings that it takes only inside `generation_config`, a JSON string.
    in_generation_config: tuple[str, ...] = ()
    # Settings that it ignores without a word: always, and while it thinks.
    ignores: tuple[str, ...] = ()
    ignores_in_thinking: tuple[str, ...] = ()
    # It can count tokens in every chunk, so that a stopped request has an exact count.
    running_usage: bool = False

    # Unless a request states a limit, it cuts the reply at a small one of its own.
    needs_budget: bool = False
    # Past its context it drops the start of the text and goes on.
    shifts_context: bool = False
    # The route that tells its context, where /models does not.
    context_route: Literal["props", "api/ps"] | None = None
    # It passes each request on to one of several providers.
    mixes_providers: bool = False
    # It loads whichever model is asked for, so its list does not tell who will answer.
    loads_on_demand: bool = False
    # Any thinking that it shows is a summary.
    summarises: bool = False

    # The route that renders a chat without generating. With one, it can continue a reply.
    render_route: Literal["tokenize", "apply-template"] | None = None
    # Where that route is missing, it appends a last assistant message to the rendered prompt.
    appends_final_message: bool = False
    # The field that lists the special tokens to keep in a continuation's text.
    keeps_tokens: str | None = None


_ROWS = (
    Host("generic"),
    Host("vllm", owners=("vllm",), concurrency=256, running_usage=True, render_route="tokenize"),
    Host(
        "sglang",
        owners=("sglang",),
        concurrency=256,
        top_k_off=-1,
        running_usage=True,
        render_route="tokenize",
        appends_final_message=True,
    ),
    Host(
        "llama.cpp",
        owners=("llamacpp",),
        concurrency=4,
        renamed={"repetition_penalty": "repeat_penalty"},
        # By default it applies the temperature after the cuts, unlike the other engines.
        extra={"samplers": ["penalties", "temperature", "min_p", "top_k", "top_p"]},
        penalty_window="repeat_last_n",
        context_route="props",
        render_route="apply-template",
        keeps_tokens="preserved_tokens",
    ),
    Host(
        "transformers",
        concurrency=4,
        in_generation_config=_NOT_IN_OPENAI,
        ignores=("presence_penalty",),
        needs_budget=True,
        loads_on_demand=True,
    ),
    Host(
        "ollama",
        owners=("library",),
        concurrency=1,
        thinking=({}, {"reasoning_effort": "none"}),
        ignores=_NOT_IN_OPENAI,
        shifts_context=True,
        context_route="api/ps",
        loads_on_demand=True,
    ),
    Host(
        "openai",
        domains=("api.openai.com",),
        # Not "openai", which gateways give as the owner of every model.
        owners=("system", "openai-internal"),
        thinking=({}, {"reasoning_effort": "none"}),
        renamed={"max_tokens": "max_completion_tokens"},
    ),
    Host(
        "openrouter",
        domains=("openrouter.ai",),
        entry_key="top_provider",
        thinking=({"reasoning": {"enabled": True}}, {"reasoning": {"enabled": False}}),
        mixes_providers=True,
    ),
    Host(
        "deepseek",
        domains=("api.deepseek.com",),
        owners=("deepseek",),
        thinking=({"thinking": {"type": "enabled"}}, {"thinking": {"type": "disabled"}}),
        ignores=_NOT_IN_OPENAI,
        ignores_in_thinking=("temperature", "presence_penalty"),
    ),
    Host(
        "together",
        domains=("api.together.xyz", "api.together.ai"),
        thinking=(_TEMPLATE_ON, _TEMPLATE_OFF | {"reasoning": {"enabled": False}}),
        needs_budget=True,
    ),
    Host(
        "gemini",
        domains=("generativelanguage.googleapis.com",),
        owners=("google",),
        thinking=({}, {"reasoning_effort": "none"}),
        renamed={"seed": None},
        summarises=True,
    ),
    Host(
        "anthropic",
        domains=("api.anthropic.com",),
        entry_key="created_at",
        thinking=({}, {"thinking": {"type": "disabled"}}),
        ignores=("presence_penalty",),
        summarises=True,
    ),
    Host(
        "mistral",
        domains=("api.mistral.ai",),
        owners=("mistralai",),
        thinking=({}, {}),
        renamed={"seed": "random_seed"},
    ),
)
HOSTS = {host.name: host for host in _ROWS}


def recognise(base_url: str, entries: list[Fields], bare_list: bool) -> Host:
    """`entries` is the list under /models. Only Together gives it bare, with no `data` around."""
    for host in _ROWS:
        if urlsplit(base_url).hostname in host.domains:
            return host
    if not entries:
        return HOSTS["generic"]
    if bare_list and any("context_length" in entry for entry in entries):
        return HOSTS["together"]
    # `transformers serve` gives a status, or in earlier versions a file's time with its fraction.
    status, created = entries[0].get("status"), entries[0].get("created")
    if entries[0].get("owned_by") != "llamacpp" and (
        type(status) is dict or type(created) is float
    ):
        return HOSTS["transformers"]
    for host in _ROWS:
        # Most entries, since a gateway lists a few models of each of many owners.
        own = sum(e.get("owned_by") in host.owners or host.entry_key in e for e in entries)
        if own > len(entries) / 2:
            return host
    return HOSTS["generic"]
