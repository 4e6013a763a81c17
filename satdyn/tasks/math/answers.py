"""Find the answer in a response and normalise it. Nothing here sees the gold answer."""

import re
from contextlib import suppress

# Longer text is no final answer, and the bound keeps every later step cheap.
LONGEST_ANSWER = 2000

# An empty box only echoes the prompt.
_BOX = re.compile(r"\\(?:boxed|fbox|framebox)(?:\s*+\{(?!\s*+\})| ++(?=[-\d]))")
_BRACE = re.compile(r"\\.|[{}]", re.DOTALL)
_BARE_ARGUMENT = re.compile(r"[^\s$]*?(?=\\[)\]]|[\s$]|\Z)")
_LABELS = [
    re.compile(rf"\b{label}(?: is)?[*_ ]{{0,4}}[:：](?:[\s*_]|\\\[(?=\s)|\$\$(?=\s))*+(?=\S)", re.I)
    for label in ("final answer", "answer")
]
_EXPLANATION = re.compile(
    r"\.[* ]++[A-Z]| \([a-z]{2,}(?: |(?<=[a-z]{3})\))|,? (?:since|because|which|as) "
)
_MATH = re.compile(r"\$\$?([^$]+)\$|\\[(\[](.+?)\\[)\]]")
_NUMBER_IN_PROSE = re.compile(
    r"(?:[A-Za-z', ]+ |\D+ (?:is|equals) )?\\?\$?(-?\d[\d,./]*)"
    r"(?: (?:an? )?[A-Za-z]{3}[A-Za-z ]*)?\.?"
)
_CHANGES_A_NUMBER = re.compile(
    r"\b(?:not?|or|than|least|most|minus|negative|root|sqrt|log|ln|sin|cos|tan|pi|squared|cubed"
    r"|factorial|half|twice|hundred|thousand|\w+illion)\b|n't",
    re.IGNORECASE,
)

_WRAPPER = re.compile(r"\\(?:text(?:bf|it|rm|normal)?|math(?:bf|rm|it)|mbox|bm)\s*\{([^{}]*)\}")
# Size and colour say nothing, and neither does an "Answer:" inside the box.
_EMPHASIS = re.compile(
    r"\\(?:(?:text)?color\s*\{[^{}]*\}|(?:[lL]arge|LARGE|[hH]uge|bf|boldsymbol|mathbf(?= +\w))\b)"
    r"|\\text(?:bf)?\{(?i:(?:the )?(?:final )?answer(?: is)?:? ?)\}:?|`"
)
# Contest solutions box an option's letter before its value.
_OPTION_AND_VALUE = re.compile(
    r"(?:\\(?:text|math)(?:bf|rm)? ?\{ ?\([A-E]\) ?\}|\([A-E]\)(?=\\? ))(?:[ ~]|\\[ ,;])*+(?=\S)"
)
_DECORATION = re.compile(r"\\(?:left|right|displaystyle)(?![a-z])|\\[!,;:()\[\]$]|\$")
_DEGREES = re.compile(r"(?:\^ ?\\circ|\^\{ ?\\circ ?\}|°|\\degree| degrees?)$")
_INTEGER = re.compile(r"([-+]?) ?([1-9]\d{0,2}(?:[, ]\d{3})+|\d+)(?:\.0*)?", re.ASCII)
_BRACKETED = re.compile(r"[({]+ ?(-?\d+) ?[)}]+")
# A trailing word is a unit if it is set as text, or stands apart from a bare number.
_WITH_UNIT = re.compile(
    r"(?P<value>.*?(?:[\d}]|\\pi))(?:[ ~]|\\[ ,;!])*+"
    r"(?P<unit>\\?%|\\(?:text|mathrm|mbox)\{(?![ie]\})[A-Za-z ./]+\}(?:\^\{?\d\}?)?)"
    r"|(?P<number>-?[\d.,]+) (?P<word>[A-Za-z]{2}[A-Za-z /]*)"
)
_LETTER = re.compile(
    r"(?:(?:option|choice|answer):? ?)?"
    r"(?:[(\[]([A-J])[)\]]|([A-J])(?:[).:]|(?<=(?-i:[A-J])) (?:[-–(]|is (?:the )?correct)|$))",
    re.IGNORECASE,
)
_SECOND_LETTER = re.compile(r"(?:,|/|\bor|\band) ?\(?[A-J](?:\)|$)")


class NoAnswer(Exception):
    """The response commits to nothing readable. The message is the grade's `detail`."""


def find_answer(response: str) -> str:
    """The last box, else what follows the last "final answer:", else the last "answer:"."""
    found = _boxed(response) or _labelled(response) or ""
    if len(found) > LONGEST_ANSWER:
        raise NoAnswer("answer_too_long")
    found = _EMPHASIS.sub("", found).strip()
    if not normalise(found):
        raise NoAnswer("no_answer")
    return found


def normalise(answer: str) -> str:
    """An answer without its typesetting. An integer comes out in its shortest form."""
    text = answer.replace("{,}", ",").replace("−", "-").replace("\\ ", " ")
    text = _DECORATION.sub("", _WRAPPER.sub(r"\1", _WRAPPER.sub(r"\1", text)))
    text = " ".join(re.sub(r"\\[dt]frac", r"\\frac", text).split())
    text = _DEGREES.sub("", text.lstrip("* ").rstrip("*. ")).strip()
    bracketed = _BRACKETED.fullmatch(text)
    if integer := _INTEGER.fullmatch(bracketed[1] if bracketed else text):
        digits = re.sub("[, ]", "", integer[2]).lstrip("0")
        return integer[1].strip("+") + digits if digits else "0"
    return text


def option_value(answer: str) -> str:
    """What follows the letter in an answer such as "(B) 12"; any other answer as it is."""
    found = _OPTION_AND_VALUE.match(answer)
    return answer[found.end() :] if found else answer


def split_unit(answer: str) -> tuple[str, str]:
    """LaTeX without its delimiters, and its unit or percent sign, which may be empty."""
    latex = " ".join(re.sub(r"(?<!\\)(?:\\?\$|\\[()\[\]])", "", answer).split())
    latex = latex if latex.endswith("\\right.") else latex.removesuffix(".")
    found = _WITH_UNIT.fullmatch(latex)
    unit = normalise(found["unit"] or found["word"]).lstrip("\\") if found else ""
    if found is None or _CHANGES_A_NUMBER.search(unit):
        return latex, ""
    return found["value"] or found["number"], unit


def reference_answer(solution: str) -> str:
    """The end of a reference that is a worked solution, as those of GSM8K and MATH are."""
    with suppress(NoAnswer):
        solution = _boxed(solution) or solution
    return solution.rpartition("####")[2].strip()


def is_integer(normalised: str) -> bool:
    return _INTEGER.fullmatch(normalised) is not None


def option_letter(answer: str, last: str = "J") -> str | None:
    """The one letter, A to `last`, that an answer to a multiple-choice question names."""
    text = normalise(answer).replace("*", "")
    found = _LETTER.match(text)
    if found is None or _SECOND_LETTER.search(text, found.end()):
        return None
    letter = (found[1] or found[2]).upper()
    return letter if letter <= last else None


def _last(pattern: re.Pattern[str], text: str) -> int | None:
    """Where the last match ends."""
    return max((match.end() for match in pattern.finditer(text)), default=None)


def _boxed(response: str) -> str | None:
    start = _last(_BOX, response)
    if start is None:
        return None
    if response[start - 1] != "{":
        return _BARE_ARGUMENT.findall(response, start, start + LONGEST_ANSWER + 1)[0]
    depth = 1
    for brace in _BRACE.finditer(response, start):
        depth += (brace[0] == "{") - (brace[0] == "}")
        if depth == 0:
            return response[start : brace.start()]
    # Its start may be part of another number, and an earlier box may have been withdrawn.
    raise NoAnswer("unclosed_box")


def _labelled(response: str) -> str | None:
    start = next(filter(None, (_last(label, response) for label in _LABELS)), None)
    if start is None:
        return None
    if repeated := _LABELS[1].match(response, start):
        start = repeated.end()
    line = response[start : start + LONGEST_ANSWER + 1].partition("\n")[0]
    if len(line) > LONGEST_ANSWER:
        return line
    line = _EXPLANATION.split(line, maxsplit=1)[0].replace("**", "").strip()
    if option_letter(line):
        return line
    prose = _MATH.sub(" ", line)
    if _CHANGES_A_NUMBER.search(prose):
        return line
    if len(formulas := _MATH.findall(line)) == 1 and not re.search(r"\d", prose):
        return "".join(formulas[0])
    number = _NUMBER_IN_PROSE.fullmatch(line)
    return number[1].rstrip(",") if number else line
