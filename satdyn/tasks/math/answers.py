"""Find the answer that a response ends up with. Nothing here sees the reference."""

import re

from satdyn.tasks.math.boxes import LONGEST_ANSWER, NoAnswer, find_boxes, join_boxes
from satdyn.tasks.math.choices import is_lone_letter, option_letter, speaks_of_options
from satdyn.tasks.math.notation import normalise
from satdyn.tasks.math.statements import Candidate, Strength, find_statements

_GLM_BOX = re.compile(r"<\|begin_of_box\|>([^<]*+(?:<(?!\|)[^<]*+)*+)<\|end_of_box\|>")
_OTHER_TAG = re.compile(r"\[(/?)answer\]|<(/?)solution>", re.IGNORECASE)
_ONE_LINE_TAG = re.compile(
    r"<(?:final_)?answer>\s*+((?:[^<\n]|<(?!/?(?:final_)?answer>))++)"
    r"\s*+(?:</(?:final_)?answer>|\Z)",
    re.IGNORECASE,
)
_TAG = re.compile(r"</?(?:final_)?answer>", re.IGNORECASE)
# A base model goes on to a question of its own making.
_NEXT_QUESTION = re.compile(r"\n(?:Question|Problem|Q)(?: \d+)?:")
# Size and colour say nothing, and neither does an "Answer:" inside the box.
_EMPHASIS = re.compile(
    r"\\(?:(?:text)?color\s*\{[^{}]*\}|(?:[lL]arge|LARGE|[hH]uge|bf|boldsymbol|mathbf(?= +\w))\b)"
    r"|\\text(?:bf)?\{(?i:(?:the )?(?:final )?answer(?: is)?:? ?)\}:?|`"
)
_TAKEN_BACK = re.compile(
    r"\W*+(?:(?:but|wait|hmm|actually|oops|however|sorry|no|oh|though)\W++)*"
    r"(?:(?:that|this|it|which)(?: answer| result| value)?"
    r"(?:(?:'s| is| was) (?:wrong|incorrect|not (?:right|correct)|a mistake)"
    r"|(?: can't| cannot) be right)"
    r"|is (?:wrong|incorrect)|I(?: have|'ve)? (?:made an? (?:mistake|error)|was wrong|miscounted"
    r"|miscalculated)|scratch that|wait\W++no\b|no\W++wait\b)",
    re.IGNORECASE,
)
_EARLIER_TRY = re.compile(
    r"\b(?:(?:at|I|my) first|my initial|initially|originally)\b[^.\n]*\Z", re.IGNORECASE
)
_BUT = re.compile(r"[\\)\]$*, ]*+(?:but|however)\b")

# These lead to a value that is denied, or only shown as an example.
_DISOWNED = re.compile(
    r"(?:\b(?:not|rather than|instead of|box like|formatted like|e\.g\.)|n't(?: be)?"
    r"|\b(?:mistake|error|tempting|wrong|incorrect) (?:is |would be )?to \w+)[\\(\[$*, ]*+\Z",
    re.IGNORECASE,
)
_UNREAL = re.compile(r"\b(?:would|might|'d)\b[^.,\n]*\Z")
# Anywhere after an answer, these take it back, unless it is then given again.
_CORRECTED = re.compile(
    r"\bI(?: have|'ve)? (?:misread|misunderstood|miscounted|miscalculated"
    r"|made an? (?:mistake|error)|(?:cannot|can't|could not|couldn't) (?:determine|solve|find) "
    r"(?:it|th\w+ (?:answer|problem)))"
    r"|\bcorrection[*_]*:|\bthe correct (?:value|result|total|count|number) (?:is|should be)\b",
    re.IGNORECASE,
)


def find_answer(response: str, *, choice: bool = False) -> str:
    """The last box or stated answer. With `choice`, the last that speaks of the options."""
    text = _GLM_BOX.sub(r"\\boxed{\1}", response)
    text = _OTHER_TAG.sub(r"<\1\2answer>", text).replace('"final_answer"', '"final answer"')
    text = _TAG.sub("\n", _ONE_LINE_TAG.sub(r"\nFinal answer: \1\n", text))
    candidates = _candidates(text)
    if choice:
        candidates = [each for each in candidates if speaks_of_options(each.value)] or candidates
    if not candidates:
        raise NoAnswer("no_answer")
    chosen = max(candidates, key=lambda each: (each.strength, each.start))
    if len(chosen.value) > LONGEST_ANSWER:
        raise NoAnswer("answer_too_long")
    if not normalise(chosen.value):
        raise NoAnswer("no_answer")
    if _is_withdrawn(text, chosen) or _is_corrected(text, chosen):
        raise NoAnswer("answer_withdrawn")
    if any(_contradicts(each, chosen) for each in candidates):
        raise NoAnswer("conflicting_answers")
    return chosen.value if choice else _with_its_option(text, chosen, candidates)


def _candidates(text: str) -> list[Candidate]:
    """In the order written."""
    found = [
        Candidate(Strength.STATED, group[0].start, group[-1].end, join_boxes(text, group))
        for group in find_boxes(text)
    ]
    boxed = [range(each.start, each.end) for each in found]
    found += [each for each in find_statements(text) if not any(each.start in box for box in boxed)]
    stated = [each.end for each in found if each.strength is Strength.STATED]
    question = _NEXT_QUESTION.search(text, min(stated)) if stated else None
    return [
        each
        if len(each.value) > LONGEST_ANSWER
        else each._replace(value=_without_emphasis(each.value))
        for each in sorted(found, key=lambda each: each.start)
        if question is None or each.start < question.start()
    ]


def _without_emphasis(value: str) -> str:
    return _EMPHASIS.sub("", value).strip()


def _is_withdrawn(text: str, answer: Candidate) -> bool:
    before, after = text[max(0, answer.start - 80) : answer.start], text[answer.end :][:200]
    after = " ".join(after.split())
    if _TAKEN_BACK.match(after) or _DISOWNED.search(before):
        return True
    return bool((_EARLIER_TRY.search(before) or _UNREAL.search(before)) and _BUT.match(after))


def _is_corrected(text: str, answer: Candidate) -> bool:
    correction = _CORRECTED.search(text, answer.end)
    return correction is not None and not _repeats(text[correction.end() :], answer.value)


def _repeats(text: str, value: str) -> bool:
    words, value = normalise(text[-LONGEST_ANSWER:]), re.escape(normalise(value))
    return re.search(rf"(?<![\d.]){value}(?!\.?\d)", words) is not None


def _contradicts(later: Candidate, chosen: Candidate) -> bool:
    """Whether a later answer of a lower rank seems to give another value."""
    if not later.final or later.start <= chosen.start or later.strength >= chosen.strength:
        return False
    gives_value = re.search(r"\d|\b(?:no|not|none)\b", normalise(later.value))
    return gives_value is not None and not _repeats(later.value, chosen.value)


def _with_its_option(text: str, chosen: Candidate, candidates: list[Candidate]) -> str:
    """A value and an option's letter that are given one after the other, as "(B) 12"."""
    stated = [each for each in candidates if each.strength is Strength.STATED]
    if len(stated) < 2 or _is_withdrawn(text, stated[-2]):
        return chosen.value
    letter, value = sorted((each.value for each in stated[-2:]), key=is_lone_letter, reverse=True)
    if is_lone_letter(letter) and not speaks_of_options(value) and len(value) <= LONGEST_ANSWER:
        return f"({option_letter(letter)}) {value}"
    return chosen.value
