"""From what people type to what Hydra's override grammar accepts."""

import os
import re

from hydra.core.override_parser.types import Quote, QuotedString

from satdyn.errors import UserError

GROUPS = ("model", "backend", "task", "experiment")

# Hydra would refuse `run(1).csv` and `résultats`, and read the name `1.10` as a number.
_TEXT = re.compile(
    r"study|input|output|name|select|scorer|monitor|tagger|markers|problem_file|labels|shard"
    r"|task\.(path|templates|name|_target_)|model\.(id|name|revision|system_prompt)"
    r"|backend\.base_url|columns\..+"
)
_TEXT_LISTS = re.compile(r"conditions|arms|features|viewer\.(task|model|level|condition|ids)")
_SECRET = re.compile(
    r"(?i:[^=]*(api[-_]?key|hf_token|password|authorization)=)"
    r"|backend\.((.*\.)?(token|key)=|.*[{,]\s*api_?key:|base_url=.*[@?]|api_key_env=.*[a-z])"
)
# A comma inside brackets belongs to a label such as `m (top_k=5, top_p=0.9)`.
_COMMA = re.compile(r",(?![^()]*\))")


def to_override(argument: str, sweep: bool) -> str:
    key, equals, value = argument.partition("=")
    if not equals or key.startswith("~") or key.lstrip("+").startswith("hydra"):
        return argument
    name = key.lstrip("+")
    # Before Hydra sees it, since a sweep logs its arguments.
    if _SECRET.match(f"{name}={value}"):
        raise UserError(
            f"{name} may not hold a key or password. Put the key in the environment, as "
            "OPENAI_API_KEY or under the name, in capitals, that backend.api_key_env gives."
        )
    # Our own schema refuses unknown keys, with a better message, and knows which dicts are open.
    key = key if name in GROUPS or (key != name and "." not in name) else f"++{name}"
    if value == "null" or _quoted(value):
        return f"{key}={value}"
    if _TEXT_LISTS.fullmatch(name) and value.startswith("["):
        lists = re.findall(r"\[(.*?)\](?=,\[|$)", value) if value.endswith("]") else None
        if lists is not None:
            value = ",".join(f"[{_quote_each(items)}]" for items in lists)
    elif _TEXT.fullmatch(name) or _TEXT_LISTS.fullmatch(name) or not value.isascii():
        whole = not value or name == "model.system_prompt" or os.path.exists(value)
        several = not whole and (sweep or _TEXT_LISTS.fullmatch(name))
        value = _quote_each(value) if several else quote(value)
    return f"{key}={value}"


def _quoted(value: str) -> bool:
    return len(value) > 1 and value[0] in "'\"" and value[-1] == value[0]


def _quote_each(items: str) -> str:
    parts = filter(None, map(str.strip, _COMMA.split(items)))
    return ",".join(part if _quoted(part) else quote(part) for part in parts)


def quote(text: str) -> str:
    return QuotedString(text.replace("${", "\\${"), Quote.single).with_quotes()
