"""Responses that come as more than text: a chat, a message, an API's reply, or a list of them."""

import ast
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from satdyn.errors import UserError
from satdyn.study.ingest.fields import absent, blocks, messages, role_of
from satdyn.tasks.rows import parse_json

Fields = dict[str, Any]

# The fields that differ among the responses of one row, where a list gives one for each.
_OWN = ("claim", "correct", "reasoning", "line_scores")
# One value for all of them may be a sum or a count, and is not used.
_COUNTED = ("n_tokens", "n_reasoning_tokens", "sample")
_SHARED = ("id", "finish_reason", "error")
PER_RESPONSE = (*_OWN, *_COUNTED, *_SHARED)

_BLOCKS = ("text", "output_text", "reasoning", "thinking", "redacted_thinking", "refusal")
_TEXT_KEYS = ("content", "value", "text", "response")


def replies(cell: Any) -> list[Fields]:
    """The fields of each response in a cell."""
    if isinstance(cell, dict):
        return _of_object(cell)
    if not isinstance(cell, list):
        return [{"response": cell}]
    if not cell:
        return [{"error": "the list of responses is empty"}]
    if is_chat(cell):
        if role_of(cell[-1]) != "assistant":
            return [{"error": "the chat ends without a reply", "messages": cell}]
        return [_of_message(cell[-1]) | {"messages": cell[:-1]}]
    if all(isinstance(item, dict) and item.get("type") in _BLOCKS for item in cell):
        return [_of_message({"content": cell})]
    if any(isinstance(item, int | float) and not absent(item) for item in cell):
        raise UserError("response must be text, not a list of numbers.")
    failed = [{"error": "one of the row's responses is null"}]
    return [reply for item in cell for reply in (failed if item is None else replies(item))]


def is_chat(cell: Any) -> bool:
    return isinstance(cell, list) and any(role_of(turn) == "user" for turn in cell)


def value_for(field: str, value: Any, position: int, n_responses: int) -> Any:
    """Of a row's value for one of `PER_RESPONSE`, what belongs to one of its responses."""
    if field != "reasoning" or n_responses > 1:
        value = unpacked(value)
    if isinstance(value, list) and len(value) == n_responses:
        return value[position]
    if n_responses == 1 or absent(value) or (field in _SHARED and not isinstance(value, list)):
        return value
    if field in _COUNTED and not isinstance(value, list):
        return None
    raise UserError(
        f"the row has {n_responses} responses, so {field} must be a list of {n_responses}. Mend "
        f"it, or leave it out with columns.{field}=null."
    )


def unpacked(cell: Any) -> Any:
    """A list or object that a CSV cell holds as JSON, or as Python prints it. Else the cell."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        for parse in (parse_json, ast.literal_eval):
            with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
                return parse(cell.strip())
    return cell


def question_in(chat: Any) -> str | None:
    """All the user's turns, as the first may be a worked example and the last "Are you sure?"."""
    return "\n\n".join(turn["content"] for turn in messages(chat) if turn["role"] == "user") or None


def _of_object(value: Mapping[str, Any]) -> list[Fields]:
    if isinstance(value.get("choices"), list):
        return _of_completion(value, [_of_choice(choice) for choice in value["choices"]])
    if isinstance(value.get("output"), list):
        return _of_completion(value, [_of_output(value)])
    if isinstance(value.get("message"), dict) or not value.keys().isdisjoint(_TEXT_KEYS):
        return [_of_choice(value)]
    if value.get("error"):
        return [{"error": value["error"]}]
    raise UserError(
        f"the response is an object with the keys {', '.join(map(str, list(value)[:10]))}. Name "
        "its text with a dotted path, as in columns.response=output.text."
    )


def _of_completion(body: Mapping[str, Any], choices: list[Fields]) -> list[Fields]:
    shared = {"model": body.get("model"), "reply_id": body.get("id")}
    usage = body.get("usage") or {}
    shared["n_prompt_tokens"] = usage.get("prompt_tokens", usage.get("input_tokens"))
    # Usage is the sum over the choices.
    if len(choices) == 1:
        details = usage.get("completion_tokens_details") or usage.get("output_tokens_details") or {}
        shared["n_tokens"] = usage.get("completion_tokens", usage.get("output_tokens"))
        shared["n_reasoning_tokens"] = details.get("reasoning_tokens")
    return [shared | choice for choice in choices or [{"error": "the reply has no choices"}]]


def _of_choice(choice: Mapping[str, Any]) -> Fields:
    message = choice.get("message") or choice
    reason = choice.get("finish_reason") or choice.get("stop_reason")
    return _of_message(message) | {"finish_reason": reason}


def _of_output(body: Mapping[str, Any]) -> Fields:
    """A reply of OpenAI's Responses API. Its summary of the thinking is no trace."""
    content = [block for item in body["output"] for block in item.get("content") or ()]
    reason = (body.get("incomplete_details") or {}).get("reason") or body.get("status")
    return _of_message({"content": content}) | {"finish_reason": reason}


def _of_message(message: Mapping[str, Any]) -> Fields:
    content = next((message[key] for key in _TEXT_KEYS if message.get(key) is not None), None)
    if refusal := message.get("refusal") or blocks(content, "refusal"):
        return {"error": f"the model refused: {refusal}"}
    apart = (message.get(key) for key in ("reasoning_content", "reasoning", "thinking"))
    inside = (blocks(content, kind) for kind in ("reasoning", "thinking", "reasoning_text"))
    return {
        "response": blocks(content, "text") or blocks(content, "output_text"),
        "reasoning": next(filter(None, (*apart, *inside)), None),
    }
