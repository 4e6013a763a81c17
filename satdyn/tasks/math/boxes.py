"""The boxes of a response or a worked solution, with those that form one answer joined."""

import re
from collections import deque
from typing import NamedTuple

from satdyn.tasks.math.notation import normalise, without_wrappers

# Longer text is no final answer, and the bound keeps every later step cheap.
LONGEST_ANSWER = 2000
# Only a response's last boxes and statements are read.
MOST_CANDIDATES = 40

# An empty box only echoes the prompt.
_BOX = re.compile(r"\\(?:boxed|fbox|framebox)(?:\s*+\{(?!\s*+\})| ++(?=[-\d]))")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_BARE_ARGUMENT = re.compile(r"[^\s$]*?(?=\\[)\]]|[\s$]|\Z)")
_LONGEST_GAP = 100
_LAYOUT = re.compile(
    r"\\[()\[\],; \\]|\\q?quad|[$*&~]|^ *(?:[-•]|\d[.)]|\(?[a-z]\)) ", re.MULTILINE
)
_JOINS = re.compile(r"[,;]|\b(?:and|or|as well as)\b")
# Between two boxes, these show that the second follows from, restates or replaces the first.
_SEPARATES = re.compile(
    r"[.!?:](?!\d)|\b(?:so|thus|hence|therefore|then|but|no|not|rather|instead|actually|wait"
    r"|equivalently|simplif\w+|approximately|about|which|that|giv\w+|get|obtain|yield\w*|mean\w*"
    r"|answer|total|sum|product|finally|implies|rightarrow)\b",
    re.IGNORECASE,
)
_ANOTHER = re.compile(r"\.? ?(?:The (?:other|second|third)|Another) (?:root|solution|value) is")
_NAME = re.compile(r"(?<![\w\\^+/-])([A-Za-z]) ?= ?\$?\Z")


class NoAnswer(Exception):
    """The response commits to nothing readable. The message is the grade's `detail`."""


class Box(NamedTuple):
    content: str
    start: int
    end: int


def find_boxes(text: str) -> list[list[Box]]:
    """The last boxes, in groups such as the two of "the roots are [3] and [5]"."""
    openings = list(deque(_BOX.finditer(text), MOST_CANDIDATES))
    groups: list[list[Box]] = []
    for opening, following in zip(openings, [*openings[1:], None], strict=False):
        box = _read_box(text, opening, following.start() if following else len(text))
        if box is None and following is None:
            # Its start may be part of another number, and an earlier box may have been withdrawn.
            raise NoAnswer("unclosed_box")
        if box is None:
            continue
        gap = text[groups[-1][-1].end : box.start] if groups else None
        if gap is not None and _is_aside(gap):
            continue
        if gap is not None and _joins(gap):
            groups[-1].append(box)
        else:
            groups.append([box])
    return groups


def join_boxes(text: str, group: list[Box]) -> str:
    """A group's contents as one list. Values of different variables keep their names."""
    distinct = list({normalise(box.content[:LONGEST_ANSWER]): box for box in group}.values())
    if len(distinct) == 1:
        return distinct[0].content
    names = [_NAME.search(text[max(0, box.start - 8) : box.start]) for box in distinct]
    if len({name[1] for name in names if name}) == len(distinct):
        named = zip(filter(None, names), distinct, strict=True)
        return ", ".join(f"{name[1]} = {box.content}" for name, box in named)
    return ", ".join(box.content for box in distinct)


def reference_items(solution: str) -> tuple[str, str]:
    """The answer of a worked solution, as those of GSM8K and MATH are, and its last item."""
    try:
        groups = find_boxes(solution)
    except NoAnswer:
        groups = []
    if not groups:
        answer = solution.rpartition("####")[2].strip()
        return answer, answer
    return join_boxes(solution, groups[-1]).strip(), groups[-1][-1].content.strip()


def _read_box(text: str, opening: re.Match[str], limit: int) -> Box | None:
    start = opening.end()
    if text[start - 1] != "{":
        content = _BARE_ARGUMENT.findall(text, start, start + LONGEST_ANSWER + 1)[0]
        return Box(content, opening.start(), start + len(content))
    depth = 1
    for brace in _BRACE.finditer(text, start, limit):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if depth == 0:
            return Box(text[start : brace.start()], opening.start(), brace.end())
    return None


def _words_of(gap: str) -> str:
    return " ".join(_LAYOUT.sub(" ", without_wrappers(gap)).split())


def _is_aside(gap: str) -> bool:
    """Whether the box after this gap is denied, or only rounds the one before."""
    words = _words_of(gap[-_LONGEST_GAP:])
    denied = re.search(r"\b(?:not|rather than|instead of)\Z", words)
    return bool(denied or re.fullmatch(r"\\approx|≈|[,(]? ?(?:or )?(?:approximately|about)", words))


def _joins(gap: str) -> bool:
    if len(gap) > _LONGEST_GAP:
        return False
    words = _words_of(gap)
    if _SEPARATES.search(words):
        return _ANOTHER.match(words) is not None
    return bool(re.fullmatch(r"(?:[A-Za-z](?:_\{?\d\}?)? ?=)?", words) or _JOINS.search(words))
