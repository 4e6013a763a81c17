"""Counting a prompt's tokens without the server's tokenizer."""

import re

from satdyn.settings import Message

_TOKEN = re.compile(r"[A-Za-z]{1,5}|[!-~\n]")
_TEMPLATE_TOKENS = 64


def estimate_tokens(messages: list[Message]) -> int:
    """More than the prompt is likely to have. Format 1's budgets are read by this very count."""
    text = "".join(message["content"] for message in messages)
    non_ascii_bytes = len(text.encode()) - len(text.encode("ascii", "ignore"))
    return len(_TOKEN.findall(text)) + non_ascii_bytes + _TEMPLATE_TOKENS
