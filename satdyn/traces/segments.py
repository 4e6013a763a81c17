"""The non-empty lines of a trace, each at a depth in words (The Shape of Overthinking, 3.1)."""

from itertools import accumulate
from typing import NamedTuple


class Segments(NamedTuple):
    # Verbatim, trimmed.
    texts: list[str]
    # The number of whitespace-separated words before each.
    depths: list[int]
    n_words: int


def split_segments(text: str) -> Segments:
    """Only a line feed ends a line: `splitlines` would also break at the form feed of a `\\frac`
    that lost its backslash, and so misalign scores that were made elsewhere.
    """
    texts = list(filter(None, map(str.strip, text.split("\n"))))
    depths = list(accumulate(map(len, map(str.split, texts)), initial=0))
    return Segments(texts, depths[:-1], depths[-1])
