"""Cut text into sentences, whole or as it streams in.

A line break ends a sentence, and so does `.`, `!` or `?` before a space. List numbers, decimals,
abbreviations, ellipses, factorials and `!` as negation do not. Each decision looks a fixed number
of characters either way, so the stream needs only a small window and agrees with the whole.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from satdyn.traces.thinking import Visible

_CLOSERS = r"""[*_)\]"'”’`$]{0,4}"""
_END = re.compile(
    rf"""
    [\n\r.!?。]
    (?: (?<=[\n\r。]) \n?
      | (?<=[^\s.]\.) (?={_CLOSERS}[ \t])
        (?<!\b[a-z]\.[a-z]\.) (?<!\b(?:vs|cf|eq|Eq)\.) (?<!\b(?:Fig|fig|Eqs)\.)
        (?<!\bresp\.) (?<!\bapprox\.) (?<!\\right\.) (?<!\\left\.)
        (?!(?<=\betc\.)\)?[ ][a-z])
        {_CLOSERS}
      | (?<=[^\s(|&][!?]) {_CLOSERS} (?=[ \t]) (?![ ](?:[-+=/×·<>≈∨∧)\\]|\*[ ]|[a-z](?![\d_])))
    )
    """,
    re.VERBOSE,
)
# How far _END looks behind and ahead of its first character.
_REACH = 9
_LIST_NUMBER = re.compile(
    r"[-*#>•_ ]*(?:(?:step|case|clause|c) ?)?(?:\d{1,3}(?:\.\d{1,2})*|[a-e]|[ivx]{1,4})\.[*_]*",
    re.IGNORECASE,
)
_LONGEST_LIST_NUMBER = 20


class Offsets(NamedTuple):
    """Sentence i is stored at `getattr(rollout, fields[i])[starts[i]:ends[i]]`."""

    fields: list[str]
    starts: list[int]
    ends: list[int]


def split_sentences(text: str) -> list[str]:
    """The sentences of a text, verbatim and trimmed."""
    return SentenceStream().feed(text + "\n")


def locate_sentences(pieces: Sequence[Visible]) -> tuple[list[str], Offsets]:
    """The sentences of a trace's visible text, and where each is stored.

    A marker or a change of field breaks the line, so every sentence is one stretch of one field.
    """
    stream = SentenceStream()
    sentences: list[str] = []
    fields: list[str] = []
    for piece in pieces:
        sentences += stream.feed(piece.text, piece.start)
        fields += [piece.field] * (len(sentences) - len(fields))
    for sentence in stream.close():
        sentences.append(sentence)
        fields.append(pieces[-1].field)
    starts = [end - len(sentence) for sentence, end in zip(sentences, stream.ends, strict=True)]
    return sentences, Offsets(fields, starts, stream.ends)


class SentenceStream:
    """Gives the sentences of `split_sentences`, however the text is cut into pieces."""

    def __init__(self) -> None:
        # The offset just past the last character of each sentence given so far.
        self.ends: list[int] = []
        self._position = 0
        # The open sentence, up to `_window[_start]`. Joined only when it may have ended.
        self._held: list[str] = []
        self._window = ""
        self._start = 0

    def feed(self, piece: str, at: int | None = None) -> list[str]:
        """The sentences that are now known to have ended.

        `at` is the piece's offset, by default that of the end of the last piece. It may jump
        only after a line break, where no sentence is open.
        """
        self._position = (self._position if at is None else at) + len(piece)
        window, start, held = self._window + piece, self._start, self._held
        offset = self._position - len(window)
        settled = max(len(window) - _REACH, window.rfind("\n") + 1)
        sentences = []
        for found in _END.finditer(window, start):
            mark, end = found.span()
            if mark >= settled:
                break
            text = window[start:end]
            start = end
            if held:
                text = "".join(held) + text
                held.clear()
            text = text.lstrip()
            sentence = text.rstrip()
            if len(sentence) <= _LONGEST_LIST_NUMBER:
                if not sentence:
                    continue
                if window[mark] == "." and _LIST_NUMBER.fullmatch(sentence):
                    held.append(sentence)
                    continue
            sentences.append(sentence)
            self.ends.append(offset + end - len(text) + len(sentence))
        if start < settled:
            held.append(window[start:settled])
            start = settled
        self._start = min(start, _REACH)
        self._window = window[start - self._start :]
        return sentences

    def close(self) -> list[str]:
        """The sentences that remain when the text has ended."""
        return self.feed("\n")
