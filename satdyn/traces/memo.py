"""A cache for functions that are called for each word or sentence of a study."""

from collections.abc import Callable, Hashable
from itertools import islice
from typing import TypeVar

# Several times the different sentences of one batch of traces, which is analysed step by step.
_SIZE = 1 << 16

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class _Memo(dict[Key, Value]):
    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        if len(self) >= _SIZE:
            for oldest in list(islice(self, _SIZE // 4)):
                self.pop(oldest, None)
        value = self[key] = self._function(key)
        return value


def remembered(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Like `lru_cache`, but a hit is one look-up in a dict, since the oldest results go first."""
    return _Memo(function).__getitem__
