"""Answers that are stated in words: "Answer: 5", "the answer is B", under a heading, or bare."""

import re
from collections import deque
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from satdyn.tasks.math.boxes import LONGEST_ANSWER, MOST_CANDIDATES
from satdyn.tasks.math.choices import is_lone_letter, speaks_of_options
from satdyn.tasks.math.notation import CHANGES_A_NUMBER, is_integer, is_math, normalise
from satdyn.tasks.math.values.ratios import read_time
from satdyn.tasks.math.values.units import parse_unit, split_unit


class Strength(IntEnum):
    # Words after a label, from which no one value could be taken.
    PROSE = 0
    # A value taken out of a sentence, or alone on the last line.
    IMPLIED = 1
    # A box, or a value that is given as the answer.
    STATED = 2


class Candidate(NamedTuple):
    strength: Strength
    start: int
    end: int
    value: str
    # Whether it is offered as the last word, so that it casts doubt on another value before it.
    final: bool = False


# What introduces an answer, by kind.
_CUES = {
    "label": r"\banswers?(?: is| are)?[*_ \"]{0,4}(?:[:：]|(?<= )[-–—=→](?= ))|答案[是为]?[:：]",
    "heading": r"\banswer[*_ \r]{0,6}(?=\n)",
    "verb": r"\b(?:answers?(?: (?:to|here|for)\b[\w ]{0,30}?)?|(?:correct|right|best) (?:option"
    r"|choice))(?:,? (?:therefore|then),?)? (?:is|are|(?:should|must) be)\b|答案[是为]",
    "pick": r"\bI(?: would|'d| will|'ll)? (?:choose|pick|go with)\b"
    r"|\b(?:option|choice) (?=[*(]{0,3}[A-J][*)]{0,3} is (?:the )?(?:correct|right)\b)",
    "hashes": r"(?<!#)####(?!#)",
}
_ANY_CUE = "|".join(f"(?P<{kind}>{cue})" for kind, cue in _CUES.items())
# Most places are ruled out by their first characters, which is several times faster.
_CUE = re.compile(rf"(?=[abcior答#])(?:{_ANY_CUE})", re.IGNORECASE)
_LEAD_IN = re.compile(
    r"(?:[\s_]|\*(?! )|(?<=\*)\*|(?:\\\[|\$\$|```\w*)(?=\s)|:"
    r"|(?:indeed|therefore|thus|simply|just|still|exactly|actually|clearly|then),? )*+"
)
# What may stand before "answer". "A wrong answer" and "an earlier answer" are not the answer.
_OWN_ANSWER = re.compile(
    r"(?:^|[^A-Za-z\s]|\b(?:the|my|our|so|thus|hence|therefore|final|correct(?:ed)?|right|best|true"
    r"|actual|revised|exact|short|likely|required|desired))[ \t]*\Z",
    re.IGNORECASE | re.MULTILINE,
)
_HEADING = re.compile(r"(?:^|\n)[\W\d_]*(?:(?:the |my )?(?:final|correct) )?\Z", re.IGNORECASE)
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|suppose|assum\w+|maybe|perhaps|might|thought|tempting|otherwise)\b"
    r"(?!.*(?:[.!?;] |\b(?:so|but|thus|hence|therefore)\b)).*\Z",
    re.IGNORECASE,
)
# A line of a list: after a bullet, or as in "x = 2".
_ITEM = re.compile(r"[ \t]*(?:[-*•] +|(?=\$?[a-z](?:_\d)? ?= ?[-\d./]+[$, \r]*$))(.+)\n?", re.M)
_EXPLANATION = re.compile(
    r"(?:\.|!(?<!\d!))[* ]++[A-Z]|。"
    r"| \((?!(?:or )?(?:possibly|maybe|perhaps))[a-z]{2,}(?: |(?<=[a-z]{3})\))"
    r"|,? (?:since|because|which|as) |, not |(?:,? but|, and) (?=(?:I|[a-z]{2})\D*$)"
)
# Some models put a no-break or thin space around numbers.
_OTHER_SPACE = re.compile("[\u00a0\u2009\u202f]")
_BOLD = re.compile(r"(?<![\w)])\*\*|\*\*(?![\w(-])")
_FORMULA = re.compile(r"\$\$?([^$]+)\$|\\[(\[](.+?)\\[)\]]")
_NUMBER_IN_PROSE = re.compile(
    r"(?P<lead>[A-Za-z', ]+ |\D+ (?:is|equals) )?\\?\$?(?P<number>-?\d[\d,./:]*%?)"
    r"(?P<words> (?:an? )?[A-Za-z]{2}[A-Za-z /]*)?\.?"
)
_CLOSING_OPTION = re.compile(
    r"\b(?:corresponds to|matches|which is|this is) \**(?i:option|choice) [*(]*([A-J])[*).\s]*\Z"
)
_ROUNDED = re.compile(r"\b(?:approx\w*|about|roughly|around)\b|≈")
_WORD_ANSWER = re.compile(r"yes|no|true|false|none|no solutions?|impossible|undefined", re.I)
# A few words are an answer, unless they hold a number, lead on to one or point back at one.
_NO_PHRASE = re.compile(
    r"\d|:$|\b(?:above|see|shown|stated|box\w*|same|confirmed|verified|correct)\b", re.I
)


def find_statements(text: str) -> Iterator[Candidate]:
    text = _OTHER_SPACE.sub(" ", text)
    for cue in deque(_CUE.finditer(text), MOST_CANDIDATES):
        if statement := _read_statement(text, cue):
            yield statement
    if bare := _last_line(text):
        yield bare
    if option := _CLOSING_OPTION.search(text, max(0, len(text) - 60)):
        yield Candidate(Strength.IMPLIED, option.start(), len(text), option[1])


def _read_statement(text: str, cue: re.Match[str]) -> Candidate | None:
    lead_in = _LEAD_IN.match(text, cue.end())
    line, end = _line_at(text, lead_in.end() if lead_in else cue.end())
    # A box or a second cue in the line is a candidate by itself.
    if not line or "\\boxed" in line or _CUE.match(line):
        return None
    before = text[max(0, cue.start() - 120) : cue.start()]
    value, strength = (line, Strength.PROSE) if len(line) > LONGEST_ANSWER else _value_of(line)
    found = Candidate(strength, cue.start(), end, value, before.rstrip().lower().endswith("final"))
    is_own = not cue[0].lower().startswith("answer") or _OWN_ANSWER.search(before)
    match cue.lastgroup:
        case "label":
            return _labelled(found, line) if is_own else found._replace(strength=Strength.PROSE)
        case "heading":
            return _labelled(found, line) if _HEADING.search(before) else None
        case "hashes":
            # A heading such as "#### 2 cases" or "#### 1." has its text below.
            is_heading = text[end:].strip() and not re.fullmatch(r"[-$\d,./% ]*[\d%]", line)
            return found if strength is Strength.STATED and not is_heading else None
        case "pick" if not speaks_of_options(value):
            return None
    if not is_own or _SUPPOSED.search(before) or line.endswith("?"):
        return None
    if strength is Strength.STATED:
        return found
    # "The answer is Paris", but not "the answer is unique".
    is_name = re.fullmatch(r"[A-Z][a-z]+\.?", line)
    return found._replace(strength=Strength.IMPLIED) if is_name else None


def _labelled(found: Candidate, line: str) -> Candidate:
    """What is labelled as final replaces an earlier box, unless it rounds it or points back."""
    is_phrase = len(line.split()) <= 3 and not _NO_PHRASE.search(line)
    if _ROUNDED.search(line):
        return found._replace(strength=min(found.strength, Strength.IMPLIED), final=False)
    if found.final and (found.strength is Strength.IMPLIED or is_phrase):
        return found._replace(strength=Strength.STATED)
    return found._replace(final=found.final or found.strength is Strength.IMPLIED)


def _line_at(text: str, start: int) -> tuple[str, int]:
    """The value's text, up to any explanation, and where it ends. A list's lines are joined."""
    window = text[start : start + LONGEST_ANSWER + 1]
    items, at = [], 0
    while item := _ITEM.match(window, at):
        items.append(_BOLD.sub("", item[1]).strip().rstrip(",."))
        at = item.end()
    if items:
        return ", ".join(items), start + at
    line = window.partition("\n")[0]
    if len(line) <= LONGEST_ANSWER:
        line = _EXPLANATION.split(line, maxsplit=1)[0]
    # In bold, even A is an option's letter and no article.
    unmarked = _BOLD.sub("", re.sub(r"^A\*\* (?=[a-z])", "(A) ", line))
    return unmarked.strip(), start + len(line)


def _value_of(line: str) -> tuple[str, Strength]:
    """The one value that a line gives, with its unit; else the line itself."""
    line = re.sub(r'^"(.*)"[,}\s]*$|^(-?[\d.]+)\s*\}$', r"\1\2", line)
    if speaks_of_options(line):
        return line, Strength.STATED
    prose = _FORMULA.sub(" ", line)
    if not CHANGES_A_NUMBER.search(prose):
        formulas = list(_FORMULA.finditer(line))
        if len(formulas) == 1 and not re.search(r"\d", prose):
            lead, words = line[: formulas[0].start()], line[formulas[0].end() :]
            return _with_unit(formulas[0][1] or formulas[0][2], lead, words)
        if not read_time(normalise(line)) and (number := _NUMBER_IN_PROSE.fullmatch(line)):
            return _with_unit(number["number"].rstrip(",:"), number["lead"], number["words"])
    return line, Strength.STATED if _is_value(line) else Strength.PROSE


def _with_unit(value: str, lead: str | None, words: str | None) -> tuple[str, Strength]:
    unit = (words or "").strip(" .")
    if unit in ("%", "percent"):
        value += "\\%"
    elif parse_unit(unit) or read_time(f"1 {unit}"):
        value = rf"{value} \text{{{unit}}}"
    return value, Strength.IMPLIED if re.search("[A-Za-z]", lead or "") else Strength.STATED


def _is_value(text: str) -> bool:
    normalised = normalise(text)
    if is_integer(normalised) or _WORD_ANSWER.fullmatch(normalised) or read_time(normalised):
        return True
    value, unit = split_unit(text.rstrip("."))
    return is_math(value if parse_unit(unit) else text)


def _last_line(text: str) -> Candidate | None:
    """A value that is the whole response, or stands alone at its end."""
    lines = [line.strip() for line in text[-LONGEST_ANSWER:].split("\n")]
    lines = [line for line in lines if not re.fullmatch(r"|\\[\[\]]|\$\$|```\w*|-{3,}", line)]
    if not lines or (len(lines) == 1 and len(text) > LONGEST_ANSWER):
        return None
    line = _BOLD.sub("", lines[-1])
    if len(lines) == 1:
        value, strength = _value_of(line)
        # A long line that opens with a value goes on to say something about it.
        found = strength is Strength.STATED and (len(line.split()) <= 8 or is_math(line))
    else:
        # A last equation or list item is as likely a step of the work.
        value, is_step = line, re.search(r"[=<>≈≡→]|\\(?:approx|equiv)|^[-*•] |^\(?\w[.)] ", line)
        found = is_lone_letter(line) or (_is_value(line) and not is_step)
    if not found or "\\box" in line:
        return None
    is_result = is_integer(normalise(value)) and not "".join(lines[-2:-1]).endswith(":")
    return Candidate(Strength.IMPLIED, text.rfind(lines[-1]), len(text), value, is_result)
