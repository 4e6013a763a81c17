"""Compare the model that a server names with the one that was asked for."""

import re
from typing import NamedTuple

from satdyn.settings import Model

_DATE = re.compile(r"[-_@](20\d\d-?\d\d-?\d\d|\d\d-20\d\d|\d\d-\d\d|\d{4}|00\d)$")
_SUFFIX = re.compile(r"(\.gguf|[-:]latest|:free|@main|@[0-9a-f]{40})$")
_HUB_CACHE = re.compile(r"models--[^/]+?--([^/]+)/snapshots/[^/]+$")
_FAMILY = re.compile(
    r"(?<![a-z])(llama(?![._-]?(?:cpp|server|file))|qwen|mistral|gemma|phi(?![a-z])|olmo|smollm"
    r"|deepseek|gpt|claude|gemini|glm|kimi|grok|granite)"
)
_SIZE = re.compile(r"(?<![\d.a-z])(\d+(?:\.\d+)?[bm])(?![a-z])")


class Answerer(NamedTuple):
    name: str | None
    snapshot: str | None
    # The model and provider in the server's own words.
    as_stated: dict[str, str]


def identify(name: str, model: Model) -> tuple[str, str | None]:
    """Who answers under `name`, and its date if it has one. Any spelling of ours is `model.id`."""
    if is_same(name, model):
        return model.id, None
    short = _short(name)
    # The 1000 of checkpoint-1000 is no date, so only our own name can have one.
    date = _DATE.search(short)
    if date and is_same(short[: date.start()], model):
        return model.id, date[1].replace("-", "")
    return short, None


def is_same(name: str, model: Model) -> bool:
    return _letters(name) in (_letters(model.id), _letters(model.name))


def is_another_model(name: str, model: Model) -> bool:
    """Whether the names state different families or sizes. Any other name may be an alias."""
    if identify(name, model)[0] == model.id:
        return False
    for pattern in (_FAMILY, _SIZE):
        theirs, ours = (set(pattern.findall(_short(each))) for each in (name, model.id))
        if theirs and ours and not theirs & ours:
            return True
    return False


def _short(name: str) -> str:
    """Without its owner, folder or file type."""
    name = name.lower().replace("\\", "/").rstrip("/")
    cached = _HUB_CACHE.search(name)
    return _SUFFIX.sub("", cached[1] if cached else name.rpartition("/")[2])


def _letters(name: str) -> str:
    return re.sub(r"[-_: ]", "", _short(name))
