"""Telling a key or password from a setting, since settings are stored, logged and published."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from satdyn.errors import UserError
from satdyn.hashing import digest

# These hold a secret wherever they stand; the rest only under `backend`, as `task.key` may not.
_NAME = re.compile(r"(api[-_]?key|hf_token|password|authorization)$", re.IGNORECASE)
_BACKEND_NAME = re.compile(
    r"((^|\.)(token|key|auth)|secret|credentials?|cookie|passwd|jwt|bearer"
    r"|(access|auth|api|bearer|session|refresh|hub|secret|private|subscription)[-_]?(token|key))$",
    re.IGNORECASE,
)
# Such a name is often harmless, as `eos_token` is, so its value decides.
_DOUBTFUL_NAME = re.compile(r"(token|(?<!cache_)key)$", re.IGNORECASE)
_RANDOM = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[\w.+/=-]{16,}")
_WELL_KNOWN = re.compile(
    r"(?<![\w/.-])(sk-(?=[\w-]*\d)[\w-]{20,}|hf_[A-Za-z0-9]{30,}|AIza[\w-]{30,}|Bearer \S{16,})"
)
_VARIABLE = re.compile(r"(API_?KEY|ACCESS_KEY|_TOKEN|SECRET|SECRET_KEY|PASSWORD)$")
_ENVIRONMENT = re.compile(r"\$\{\s*oc\.env:\W*(\w+)")


def refuse_secrets(values: Mapping[str, Any]) -> None:
    """`values` are nested settings. No message shows the value."""
    found = list(leaves(values))
    named = {str(value) for name, value in found if name == "backend.api_key_env"}
    keys = [value for name, value in os.environ.items() if _holds_key(name, value, name in named)]
    for name, value in found:
        read = _ENVIRONMENT.findall(str(value))
        reads_key = any(variable in named or _VARIABLE.search(variable) for variable in read)
        if reads_key or _is_secret(name, value) or any(key in str(value) for key in keys):
            raise UserError(
                f"{name} may not hold a key or password. Put the key in the environment, as "
                "OPENAI_API_KEY or under the name, in capitals, that backend.api_key_env gives."
            )


def without_secrets(extra: dict[str, Any]) -> dict[str, Any]:
    """A backend's stored settings. Those of format 1 may hold a key, which must go no further."""
    return {
        name: f"hidden-{digest(value)[:6]}"
        if not is_hidden(value) and _holds_secret(f"backend.{name}", value)
        else value
        for name, value in extra.items()
    }


def drop_secrets(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in without_secrets(settings).items() if not is_hidden(value)
    }


def is_hidden(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch("hidden-[0-9a-f]{6}", value))


def key_pattern() -> re.Pattern[str]:
    """Matches a key of a well-known form, or any that the environment holds."""
    keys = (value for name, value in os.environ.items() if _holds_key(name, value, False))
    return re.compile("|".join([*map(re.escape, keys), _WELL_KNOWN.pattern]))


def leaves(value: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """The values in nested dicts and lists, each under its dotted name."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, f"{name}.{key}" if name else str(key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, name)
    else:
        yield name, value


def _holds_secret(name: str, value: Any) -> bool:
    return any(_is_secret(*leaf) for leaf in leaves(value, name))


def _is_secret(name: str, value: Any) -> bool:
    if value is None or isinstance(value, bool) or value == "???":
        return False
    text = str(value)
    if _WELL_KNOWN.search(text) or _NAME.search(name):
        return True
    if name == "backend.base_url":
        return "@" in text or "?" in text
    if name == "backend.api_key_env":
        return text != text.upper()
    is_random = _DOUBTFUL_NAME.search(name) and _RANDOM.fullmatch(text)
    return name.startswith("backend.") and bool(_BACKEND_NAME.search(name) or is_random)


def _holds_key(variable: str, value: str, is_named: bool) -> bool:
    """Not a local server's stand-in such as EMPTY or lm-studio, which a path may well contain."""
    if is_named or _VARIABLE.search(variable):
        return len(value) >= 16 or (len(value) >= 8 and bool(re.search(r"^sk-|\d", value)))
    return variable.endswith("_KEY") and bool(_RANDOM.fullmatch(value)) and "/" not in value
