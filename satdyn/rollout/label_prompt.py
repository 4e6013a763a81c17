"""What the labeller is shown for one segment: the question, some lines before it, and itself."""

import json
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

from satdyn.hashing import digest
from satdyn.settings import Message
from satdyn.traces.labels import MOVES, SCHEMA

_MAX_QUESTION_CHARS = 4000
_MAX_LINE_CHARS = 2000
# Formulas without spaces would otherwise pass the bound on words at any length.
_CHARS_PER_WORD = 10

_INSTRUCTIONS = """\
You label a solver's reasoning, one line at a time. Do not solve the problem, and do not judge \
whether the solver is right. Say which move the line to label makes:

continue: it carries the current work forward.
stall: it hesitates, restates or repeats, and neither advances nor takes anything back.
backtrack: it withdraws a conclusion, revisits an assumption, redoes a derivation, or drops one \
approach for another.
exit: it ends the work or gives the final answer.

Reply with one JSON object: the likeliest move, then your confidence in each of the four, as \
whole numbers that add up to 100. The more decisive a reversal, the higher backtrack is: under 10 \
for ordinary progress, 20 to 40 for doubting and rechecking, 50 to 60 for admitting an error and \
redoing work, 70 or more for giving up an approach.

"""
# All that stays the same comes first, so that an engine's prefix cache serves it.
_CASE = "Problem:\n{question}\n\nEarlier lines:\n{context}\n\nLine to label:\n{line}"

# Engines that cannot enforce the schema learn the form from these. The numbers are round because
# tiny models answer odd ones with a row of 1s.
_EXAMPLE_QUESTION = "What is 15% of 80?"
_EXAMPLES = (
    ("A tenth of 80 is 8, so 5% is 3.", (90, 5, 5, 0)),
    ("Hold on, half of 8 is not 3. I will redo that.", (20, 20, 60, 0)),
    ("It is 4, and so the answer is 12.", (20, 0, 0, 80)),
)


class LabelPrompts:
    """The prompts for the segments of one trace.

    The context is the earlier lines that start within `context_words` of the segment. Its start
    moves in steps of half that, not line by line, so that a run of prompts shares one prefix.
    """

    def __init__(self, question: str | None, texts: Sequence[str], context_words: int) -> None:
        self._question = _clipped(question or "(not recorded)", _MAX_QUESTION_CHARS)
        self._lines = [_clipped(text, _MAX_LINE_CHARS) for text in texts]
        sizes = (max(len(line.split()), len(line) // _CHARS_PER_WORD) for line in self._lines)
        self._starts = list(accumulate(sizes, initial=0))
        self._context_words = context_words

    def messages(self, index: int) -> list[Message]:
        earliest = self._starts[index] - self._context_words
        step = max(1, self._context_words // 2)
        first = bisect_left(self._starts, earliest + -earliest % step, hi=index)
        context = ["[...]"] * (first > 0) + self._lines[first:index]
        return [*_PREAMBLE, _case(self._question, context, self._lines[index])]


def prompt_hash() -> str:
    """Labels that were asked for in other words are another scorer's."""
    return digest(_PREAMBLE, _CASE, SCHEMA, _MAX_QUESTION_CHARS, _MAX_LINE_CHARS, _CHARS_PER_WORD)


def _clipped(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}[...]"


def _case(question: str, context: Sequence[str], line: str, opening: str = "") -> Message:
    case = _CASE.format(question=question, context="\n".join(context) or "(none)", line=line)
    return {"role": "user", "content": opening + case}


def _preamble() -> list[Message]:
    messages: list[Message] = []
    lines = [line for line, _ in _EXAMPLES]
    for index, (line, numbers) in enumerate(_EXAMPLES):
        confidences = dict(zip(MOVES, numbers, strict=True))
        reply = {"move": max(confidences, key=confidences.__getitem__), **confidences}
        opening = "" if index else _INSTRUCTIONS
        messages.append(_case(_EXAMPLE_QUESTION, lines[:index], line, opening))
        messages.append({"role": "assistant", "content": json.dumps(reply)})
    return messages


_PREAMBLE = _preamble()
