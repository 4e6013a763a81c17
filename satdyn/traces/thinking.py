"""Tell a response's thinking from its answer, whole or as it streams in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from satdyn.errors import UserError

# Pairs of opening and closing text. A pair with no opening is a token that is only dropped.
Markers = tuple[tuple[str, str], ...]
# The start and end of each stretch of a response that the model did not write, in order.
Spans = Sequence[tuple[int, int]]

# Special tokens that a server left in the text. GLM's box tokens stay: they mark the answer.
_SPECIAL_TOKEN = re.compile(
    r"<[|｜](?!(?:begin|end)_of_box)[\w▁]{3,40}[|｜]>|\[\|\w{3,40}\|\]|<turn\|>"
    r"|<(?:/s|eos|pad|end_of_(?:turn|utterance)|seed:eos|/longcat_s|SPECIAL_\d+)>"
)
_END_TOKEN = re.compile(rf"(?:{_SPECIAL_TOKEN.pattern})\s*\Z")
# With special tokens skipped, gpt-oss's text starts with its channel's name: "analysisWe need".
_BARE_CHANNEL = re.compile(r"\s*analysis[^\s:,.;]")
_FINAL_CHANNEL = "<|channel|>final"
# The rest of that channel's header, which may name a format or lack its last token.
_HEADER = re.compile(
    r"[ \w]{0,16}(?:<\|constrain\|>[ \w]{0,16})?<\|message\|>| ?<\|constrain\|>\w{0,8}"
)

# A model may write about a marker: in quotes, or as a word of its sentence. These patterns see
# this many characters on either side of it.
_CONTEXT = 64
_QUOTE_OPENS = re.compile(r"(?:^|[\s(])[`'\"“‘](?:<\w+>\.{0,3})?\Z")
_QUOTE_CLOSES = re.compile(r"[`'\"”’](?:[ .,;:)]|\Z)")
_SENTENCE_BEFORE = re.compile(r"[A-Za-z,>] ?\Z")
_SENTENCE_AFTER = re.compile(r" [a-z]|[.,;:)]|</?\w+> [a-z]")
_WORD_BEFORE = re.compile(
    r"\b(?:the|my|tag|token|marker|with|after|before|until|in|inside|within|between|and|closing"
    r"|opening|use|using|write|emit|output|type|print|say|see) \Z",
    re.IGNORECASE,
)
_WORD_AFTER = re.compile(
    r" (?:tags?|tokens?|markers?|blocks?|sections?|part|is|comes|ends|closes|goes|means|will|should"
    r"|must|and|to|when|above|later|yet)\b"
)


class Visible(NamedTuple):
    text: str
    # False once it is known to be answer. Unmarked text may yet end in a closing marker.
    thinking: bool
    # The stored field that holds it, and its offset there. None for a line break of our own.
    field: str = "response"
    start: int | None = None


@dataclass(frozen=True, slots=True)
class Parts:
    # None where there is none, or only an empty block.
    thinking: str | None
    # The text outside the thinking, without special tokens: what a grader reads.
    answer: str
    # False where the text ends inside its thinking.
    closed: bool
    # All visible text in the order written, with a line break where a marker stood.
    trace: str
    # The same text in pieces, each with its place in the stored fields.
    pieces: list[Visible]

    @property
    def work(self) -> str:
        """The text of the segments: the thinking, or the whole response where there is none.

        Leaked tokens stay, since stored labels and line scores are tied to these very lines.
        """
        return self.trace.strip() if self.thinking is None else self.thinking


def read_markers(path: Path) -> Markers:
    """The markers of a YAML list whose entries have `open` and `close`, or `drop`."""
    import yaml

    form = 'Write a list of entries such as: - {open: "<think>", close: "</think>"}'
    try:
        entries = yaml.safe_load(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UserError(f"Cannot read the markers file {path}: {error.strerror}.") from None
    except (UnicodeDecodeError, yaml.YAMLError):
        raise UserError(f"The markers file {path} is not YAML in UTF-8. {form}") from None
    if not isinstance(entries, list):
        raise UserError(f"The markers file {path} holds no list. {form}")
    for number, entry in enumerate(entries, 1):
        if not (
            isinstance(entry, dict)
            and set(entry) in ({"open", "close"}, {"drop"})
            and all(isinstance(text, str) and text.strip() for text in entry.values())
        ):
            raise UserError(
                f"Entry {number} of {path} needs open and close, or drop, as quoted text. {form}"
            )
    return tuple((e.get("open", ""), e.get("close") or e["drop"]) for e in entries)


@cache
def default_markers() -> Markers:
    return read_markers(Path(__file__).with_name("markers.yaml"))


def opens_thinking(prompt: str, markers: Markers) -> bool:
    """Whether a rendered prompt leaves the model inside its thinking."""
    return prompt.rstrip().endswith(tuple(start.rstrip() for start, _ in markers if start))


def has_end_token(response: str) -> bool:
    """Whether a response ends in a special token, which shows that the model stopped by itself."""
    return _END_TOKEN.search(response[-2 * _CONTEXT :]) is not None


def split_thinking(
    response: str, reasoning: str | None, opened: bool, markers: Markers, inserted: Spans = ()
) -> Parts:
    """`reasoning` is a server's separate field, and `opened` is what `opens_thinking` found."""
    opened = opened or (not reasoning and _BARE_CHANNEL.match(response) is not None)
    if not (reasoning or opened or inserted or _marker_table(markers).pattern.search(response)):
        whole = [Visible(response, True, start=0)]
        return Parts(None, _without_tokens(response), True, response, whole)
    stream = ThinkingStream(markers, inserted)
    visible = stream.feed(reasoning, reasoning=True) if reasoning else []
    visible += stream.feed(response) + stream.close()
    trace = "".join(part.text for part in visible)
    if not (stream.marked or opened):
        return Parts(None, _without_tokens(trace), True, trace, visible)
    thinking = "".join(part.text for part in visible if part.thinking).strip()
    answer = _without_tokens("".join(part.text for part in visible if not part.thinking))
    return Parts(thinking or None, answer, not stream.thinking, trace, visible)


def _without_tokens(answer: str) -> str:
    return _SPECIAL_TOKEN.sub("\n", answer).strip()


def _is_mention(before: str, after: str) -> bool:
    """Whether the marker between these two texts is only talked about."""
    return bool(
        _QUOTE_OPENS.search(before)
        or _QUOTE_CLOSES.match(after)
        or (_WORD_BEFORE.search(before) and _SENTENCE_AFTER.match(after))
        or (_SENTENCE_BEFORE.search(before) and _WORD_AFTER.match(after))
    )


class _MarkerTable(NamedTuple):
    pattern: re.Pattern[str]
    # Every proper prefix of a marker, and the length of the longest marker.
    prefixes: frozenset[str]
    longest: int
    # The markers that close each opening one. Thinking with no opening, "", takes any.
    closers: dict[str, set[str]]


@cache
def _marker_table(markers: Markers) -> _MarkerTable:
    tokens = sorted({text for pair in markers for text in pair if text}, key=len, reverse=True)
    closers: dict[str, set[str]] = {"": set()}
    for start, end in markers:
        if start:
            closers.setdefault(start, set()).add(end)
            closers[""].add(end)
    return _MarkerTable(
        re.compile("|".join(map(re.escape, tokens)) or "(?!)"),
        frozenset(token[:n] for token in tokens for n in range(1, len(token))),
        max(map(len, tokens), default=0),
        closers,
    )


class ThinkingStream:
    """Turns pieces of a response into its visible text, the same whatever the pieces.

    All that precedes the first closing marker is thinking, since a prompt may have opened it.
    Inserted text shows only as a line break, but a marker in it counts.
    """

    def __init__(self, markers: Markers, inserted: Spans = ()) -> None:
        self._table, self._inserted = _marker_table(markers), inserted
        self.thinking = True
        # Whether anything has shown that this response has thinking.
        self.marked = False
        self._opening = ""
        self._field = "response"
        self._n_fed = {"reasoning": 0, "response": 0}
        # The end of the text so far, from where a marker may start or awaits its context.
        self._held = ""
        # What precedes the held text in its field.
        self._before = ""
        self._after_marker = False
        self._line_open = False

    def feed(self, text: str, reasoning: bool = False) -> list[Visible]:
        """`reasoning` is True for text from a server's separate field."""
        visible: list[Visible] = []
        field = "reasoning" if reasoning else "response"
        self._n_fed[field] += len(text)
        if field != self._field:
            # Servers pad either field with white space while the other is being written.
            if not text.strip():
                return visible
            visible = self.close()
            self._end_line(visible)
            self.marked = True
            self.thinking, self._field, self._before = reasoning, field, ""
        self._scan(self._held + text, visible, last=False)
        return visible

    def close(self) -> list[Visible]:
        """What was held back in case it began a marker, or to see what follows one."""
        visible: list[Visible] = []
        self._scan(self._held, visible, last=True)
        return visible

    def _scan(self, text: str, visible: list[Visible], last: bool) -> None:
        at, offset = 0, self._n_fed[self._field] - len(text)
        while True:
            sure = len(text) if last else self._partial_marker_start(text, at)
            match = self._table.pattern.search(text, at)
            if match is None or match.start() >= sure:
                break
            marker, (start, end) = match[0], match.span()
            after = text[end : end + _CONTEXT]
            if len(after) < _CONTEXT and not last:
                sure = start
                break
            if _is_mention(self._text_before(text, start), after):
                self._emit(text[at:end], offset + end, visible)
                at = end
                continue
            self._emit(text[at:start], offset + start, visible)
            self._end_line(visible)
            self._apply_marker(marker)
            header = _HEADER.match(after) if marker == _FINAL_CHANNEL else None
            at = end + (header.end() if header else 0)
        self._emit(text[at:sure], offset + sure, visible)
        self._before, self._held = self._text_before(text, sure), text[sure:]

    def _text_before(self, text: str, place: int) -> str:
        return (self._before + text[max(0, place - _CONTEXT) : place])[-_CONTEXT:]

    def _partial_marker_start(self, text: str, at: int) -> int:
        for start in range(max(at, len(text) - self._table.longest), len(text)):
            if text[start:] in self._table.prefixes:
                return start
        return len(text)

    def _apply_marker(self, marker: str) -> None:
        closers = self._table.closers
        if self.thinking and marker in closers[self._opening]:
            self.marked, self.thinking, self._opening = True, False, ""
        elif marker in closers and not self._opening:
            self.marked, self.thinking, self._opening = True, True, marker

    def _emit(self, text: str, end: int, visible: list[Visible]) -> None:
        for ours, theirs in self._inserted:
            start = end - len(text)
            if ours < end and start < theirs:
                self._show(text[: max(ours - start, 0)], ours, visible)
                self._end_line(visible)
                text = text[theirs - start :]
        self._show(text, end, visible)

    def _show(self, text: str, end: int, visible: list[Visible]) -> None:
        if text := text.lstrip() if self._after_marker else text:
            visible.append(Visible(text, self.thinking, self._field, end - len(text)))
            self._after_marker, self._line_open = False, text[-1] != "\n"

    def _end_line(self, visible: list[Visible]) -> None:
        if self._line_open:
            visible.append(Visible("\n", self.thinking, self._field))
        self._after_marker, self._line_open = True, False
