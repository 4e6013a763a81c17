"""The fields of an ingested row, checked one by one and made the same in every file format."""

import json
import math
import re
import unicodedata
from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal

from satdyn.errors import UserError
from satdyn.settings import Message
from satdyn.tasks.rows import CommaNumber, is_missing, parse_json

# Characters of one response with its reasoning: about two million tokens.
MAX_CHARS = 8_000_000

# Finish reasons as servers and harnesses spell them, in letters alone.
_STOPPED = re.compile(
    "stop(ped|sequence|string|word|token)?|eos(token)?|end((of)?(turn|text))?|completed?|finished"
    "|done|toolcalls|tooluse|functioncall"
)
_CUT = re.compile(
    "(max|model|context)?length|(token)?limit|max(new|output|completion)?tokens?|truncated"
    "|incomplete|modelcontextwindowexceeded"
)
_LOOP = re.compile("repetition(detected)?")
_FAILED = re.compile(
    "error(ed)?|failed|failure|abort(ed)?|cancell?ed|timed?out|contentfilter(ed)?|safety|refusal"
    "|recitation|blocklist|prohibitedcontent|guardrailintervened|insufficientsystemresource"
    "|[a-z]+error|ratelimit(ed)?|expired"
)
_UNKNOWN = ("unknown", "unspecified", "other", "none", "null", "nan", "na")
_COUNTS = ("n_tokens", "n_prompt_tokens", "n_reasoning_tokens")
_SAMPLING = (
    *("temperature", "top_p", "top_k", "min_p", "presence_penalty", "repetition_penalty"),
    *("reasoning_effort", "reasoning_tokens"),
)
_THOUSANDS = re.compile(r"[,\s](?=[0-9]{3}\b)")
_NO_NUMBER = ("na", "n/a", "nan", "none", "null")
# Inspect writes C, I and N for correct, incorrect and no answer.
_GRADES = {
    **dict.fromkeys(["true", "t", "1", "yes", "y", "correct", "c", "right", "pass"], True),
    **dict.fromkeys(["false", "f", "0", "no", "n", "incorrect", "i", "wrong", "fail"], False),
}
# The roles of OpenAI's chats, ShareGPT's and Gemini's.
_ROLES: dict[str, Literal["system", "user", "assistant"]] = {
    **dict.fromkeys(["system", "developer"], "system"),
    **dict.fromkeys(["user", "human"], "user"),
    **dict.fromkeys(["assistant", "gpt", "chatgpt", "model", "bot"], "assistant"),
}
# A server's error may quote a key.
_KEY = re.compile(
    r"\b(?:sk|hf|gsk|xai)[-_][\w*-]{6,}|\bAIza[\w-]{6,}|(?<=Bearer )\S+|(?<=key=)[\w-]+"
)


class NoRollout(Exception):
    """The row records a request that failed, which is never graded."""


def trace(values: Mapping[str, Any]) -> dict[str, Any]:
    """The fields of a Rollout that tell what was asked and what came back."""
    if "error" in values:
        raise NoRollout(_cause(values["error"]))
    reason = finish_reason(values.get("finish_reason"))
    reasoning = None if no_text(values.get("reasoning")) else text("reasoning", values["reasoning"])
    response = values["response"]
    if not isinstance(response, str) and absent(response):
        if reason is None and reasoning is None and "claim" not in values:
            raise UserError(
                'the response is null. Write "" for an empty one, or give a failed request the '
                "finish_reason error."
            )
        response = ""
    response = text("response", response)
    size = len(response) + len(reasoning or "")
    if size > MAX_CHARS:
        raise UserError(f"the response has {size:,} characters, over the limit of {MAX_CHARS:,}.")
    prompt = values.get("prompt")
    return {
        "response": response,
        "reasoning": reasoning,
        "finish_reason": reason,
        "prompt": str(prompt) if isinstance(prompt, str) and not no_text(prompt) else None,
        "messages": messages(values.get("messages", prompt)),
        "line_scores": line_scores(values.get("line_scores")),
        "logged_sampling": values.get("logged_sampling"),
        **{field: count(field, values[field]) for field in _COUNTS if field in values},
    }


def _cause(error: Any) -> str:
    if isinstance(error, dict):
        error = error.get("message") or error.get("code") or error
    return _KEY.sub("[key]", " ".join(str(error).split()))[:300].rstrip(".")


def no_text(value: Any) -> bool:
    """Whether a cell that would hold prose, a list or a number holds a word for nothing."""
    return is_missing(value) or (isinstance(value, str) and value.strip() in ("None", "null"))


def absent(value: Any) -> bool:
    """Null, a blank cell, or the NaN that pandas writes for them."""
    if isinstance(value, str):
        return not value or value.isspace()
    return value is None or (isinstance(value, float) and math.isnan(value))


def text(field: str, value: Any) -> str:
    if isinstance(value, str):
        return str(value)
    if isinstance(value, list | dict | bytes):
        raise UserError(f"{field} must be text, not {type(value).__name__}.")
    # A column of integers with a gap in it is saved as floats.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def name(field: str, value: Any) -> str | None:
    return None if value is None else unicodedata.normalize("NFC", text(field, value).strip())


def optional_name(field: str, value: Any) -> str | None:
    return None if is_missing(value) else name(field, value)


def variant(cells: Mapping[str, Any]) -> dict[str, str]:
    """Spelled alike in every format: a CSV file's 1.0 and TRUE are JSON's 1 and true."""
    found = {}
    for column, given in cells.items():
        cell = given.replace(",", ".") if isinstance(given, CommaNumber) else given
        written = optional_name(column, json.dumps(cell) if isinstance(cell, list | dict) else cell)
        if written is not None:
            whole = re.sub(r"^(-?[0-9]+)\.0+$", r"\1", written)
            found[column] = whole.lower() if whole.lower() in ("true", "false") else whole
    return found


def claim(value: Any) -> str:
    """Empty where the row's maker found no answer."""
    if is_missing(value):
        return ""
    if isinstance(value, CommaNumber):
        raise value.refusal("claim")
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], str):
        value = value[0]
    if isinstance(value, float) and not value.is_integer():
        # Python writes 1e-07, where LaTeX reads Euler's number.
        return f"{Decimal(repr(value)):f}"
    return json.dumps(value) if isinstance(value, list | dict) else text("claim", value).strip()


def grade(value: Any) -> bool | None:
    if no_text(value):
        return None
    written = re.sub(r"[.,]0+$", "", text("correct", value).strip().lower())
    if written not in _GRADES:
        raise UserError(f"correct is {written[:40]!r}, but must be true or false, or 1 or 0.")
    return _GRADES[written]


def reference(written: str) -> str:
    """An id as it is compared with a parent_id, whose gaps make pandas write 7 as 7.0."""
    return written[:-2] if written.endswith(".0") and written[:-2].isdecimal() else written


def level(value: Any) -> int | str | None:
    written = name("level", value)
    whole = written and re.fullmatch(r"(0|[1-9][0-9]{0,8})(?:[.,]0+)?", written)
    return int(whole[1]) if whole else written


def count(field: str, value: Any) -> int | None:
    written = name(field, value)
    if written is None or written.lower() in _NO_NUMBER or is_missing(written):
        return None
    whole = re.fullmatch(r"([0-9]{1,15})(?:[.,]00?)?", _THOUSANDS.sub("", written))
    if not whole:
        raise UserError(f"{field} is {written[:40]!r}, but must be a whole number from 0 up.")
    return int(whole[1])


def finish_reason(value: Any) -> Literal["stop", "length", "repetition"] | None:
    if isinstance(value, dict):
        value = value.get("type", value)
    written = optional_name("finish_reason", value)
    if written is None:
        return None
    key = re.sub("[^a-z]", "", written.lower()).removeprefix("finishreason")
    if _STOPPED.fullmatch(key):
        return "stop"
    if _CUT.fullmatch(key):
        return "length"
    if _LOOP.fullmatch(key):
        return "repetition"
    if _FAILED.fullmatch(key):
        raise NoRollout(f"finish_reason is {written}")
    if key not in _UNKNOWN:
        raise UserError(f"finish_reason is {written[:40]!r}. Use stop, length or error, or none.")
    return None


def messages(value: Any) -> list[Message]:
    """The turns of a chat up to the last user's. Anything that is no chat gives none."""
    turns: list[Message] = []
    for turn in value if isinstance(value, list) else ():
        if role := role_of(turn):
            content = turn.get("content") or turn.get("value")
            said = blocks(content, "text") or blocks(content, "input_text")
            turns.append({"role": role, "content": said})
    while turns and turns[-1]["role"] == "assistant":
        turns.pop()
    return turns


def role_of(turn: Any) -> Literal["system", "user", "assistant"] | None:
    written = turn.get("role") or turn.get("from") if isinstance(turn, dict) else None
    return _ROLES.get(str(written).lower())


def blocks(content: Any, kind: str) -> str:
    """One kind of a message's content, such as `text`. The content is text or typed blocks."""
    if not isinstance(content, list):
        return content if kind == "text" and isinstance(content, str) else ""
    typed = (block for block in content if isinstance(block, dict) and block.get("type") == kind)
    key = "text" if kind.endswith("_text") else kind
    return "\n".join(str(block.get(key) or "") for block in typed if not block.get("redacted"))


def line_scores(value: Any) -> list[float | None] | None:
    if no_text(value):
        return None
    try:
        scores = parse_json(value.replace("None", "null")) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        scores = None
    if not isinstance(scores, list):
        raise UserError("line_scores must be a list, as in [0, 80, null].")
    for score in scores:
        if not (type(score) in (int, float) and 0 <= score <= 100) and not absent(score):
            raise UserError(f"line_scores holds {str(score)[:40]!r}. A score is 0 to 100, or null.")
    return [None if absent(score) else float(score) for score in scores]


def logged_sampling(given: Any, budget: str | None = None) -> dict[str, float | str]:
    """The settings in a log's request that change the text. `budget` names its token limit."""
    given = given if isinstance(given, dict) else {}
    found = {key: given.get(key) for key in _SAMPLING} | {"max_tokens": given.get(budget)}
    if isinstance(given.get("reasoning"), dict):
        found["reasoning_effort"] = given["reasoning"].get("effort")
    # 1.0 and 1 are one setting.
    return {
        key: int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in found.items()
        if isinstance(value, int | float | str)
    }


def prompt_fields(prompt: Any) -> dict[str, Any]:
    """A log's prompt, which is either rendered text or a chat."""
    return {"prompt": prompt} if isinstance(prompt, str) else {"messages": messages(prompt)}
